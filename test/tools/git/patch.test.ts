import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { patchOf } from "../../../server/src/host/patch";
import { temporaryFolder } from "../../support/workspace";

// Few texts repeat, as in manifests, among lines that occur once.
const line = fc.oneof(fc.constantFrom("---", "spec:", ""), fc.nat(200).map(String));
const unchanged = line.map((text) => [[text], [text]]);
const changed = fc.tuple(fc.array(line, { maxLength: 4 }), fc.array(line, { maxLength: 4 }));
const versions = fc
  .tuple(
    fc.array(fc.oneof({ arbitrary: unchanged, weight: 9 }, { arbitrary: changed, weight: 1 }), {
      maxLength: 80,
      size: "max",
    }),
    fc.constantFrom("\n", "\r\n"),
    fc.boolean(),
  )
  .map(([parts, end, isEnded]) =>
    [0, 1].map((side) => parts.flatMap((part) => part[side]).join(end) + (isEnded ? end : "")),
  );

test("git applies the patch of any edits, and gets the edited text", () => {
  const pairs = fc.sample(versions, { seed: 1, numRuns: 300 }).filter(([before, after]) => before !== after);
  const root = temporaryFolder(Object.fromEntries(pairs.map(([before], index) => [`${index}.yaml`, before])));
  const input = pairs
    .map(([before, after], index) => patchOf({ path: `${root}/${index}.yaml`, before, after }, `${index}.yaml`))
    .join("");
  execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd: root, input });

  expect(pairs.length).toBeGreaterThan(200);
  expect(pairs.map((_, index) => readFileSync(join(root, `${index}.yaml`), "utf8"))).toEqual(
    pairs.map(([, after]) => after),
  );
});
