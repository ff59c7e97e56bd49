import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startIndexed } from "../support/editor";
import { LINKED } from "../support/manifests";
import { CAN_PLAN, movesAt } from "../support/moves";

test("a claim offers a plan, which is written for that claim and not its namesake, and only once", async () => {
  const editor = await startIndexed(LINKED, CAN_PLAN);
  const [{ command }] = await movesAt(editor, "web/data.yaml", "accessModes");
  const params = {
    ...command.arguments[0],
    target: { kind: "namespace", namespace: "shop" },
    folder: editor.uri("plan"),
  };
  expect(await editor.request("claimcheck/writeMovePlan", params)).toEqual({ readme: editor.uri("plan/README.md") });
  expect(readFileSync(join(editor.root, "plan/README.md"), "utf8")).toContain("web/worker.yaml");
  expect((await editor.request("claimcheck/writeMovePlan", params)).refusal).toContain("exists already");
  expect((await editor.request("claimcheck/writeMovePlan", { ...params, at: undefined })).refusal).toContain(
    "ambiguous",
  );
});

test("a workload suggests its claims", async () => {
  const editor = await startIndexed(LINKED);
  const claimsAt = (name) => editor.request("claimcheck/movableClaims", editor.at(name, "replicas"));
  expect(await claimsAt("web/web.yaml")).toEqual(["data", "media"]);
  expect(await claimsAt("db/db.yaml")).toEqual(["state-db-0"]);
});

test("an editor that lacks the command is not offered it", async () => {
  expect(await movesAt(await startIndexed(LINKED), "web/data.yaml", "accessModes")).toEqual([]);
});
