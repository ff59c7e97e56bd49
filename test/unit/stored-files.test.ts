import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { parseBaseline } from "../../server/src/findings/baseline";
import { analyse, ROOT } from "../support/analysis";

const stored = (name) => readFileSync(new URL(`../cli/fixtures/${name}`, import.meta.url), "utf8");

test("a configuration with every setting of 295c3fe opens whole", () => {
  const config = stored("configuration-295c3fe.yaml");
  const files = {
    "cluster.yaml": "apiVersion: v1\nkind: Node\nmetadata: { name: a }\n",
    "known.json": stored("baseline-1.json"),
  };
  const { service } = analyse(files, { config });
  expect(service.mistakes()).toEqual([]);
  expect(service.revision.layout.configAt(ROOT).data).toEqual(parse(config, { version: "1.1" }));
});

test("a baseline as a1fc846 wrote it opens whole", () => {
  const text = stored("baseline-1.json");
  expect(parseBaseline(text)).toEqual({ entries: JSON.parse(text).findings });
});
