import { expect, test } from "vitest";
import { EBS, storageClass } from "../../../server/src/rules/examples";
import { startEditor } from "../../support/editor";
import { temporaryFolder, writeFiles, yamlOf } from "../../support/workspace";
import { createChartWithClaim, read } from "./charts";

const VALUES = "web/values.yaml";

test("a value has a hover and a definition, and follows a rename", async () => {
  const root = temporaryFolder({ "class.yaml": yamlOf(storageClass("fast", EBS)) });
  createChartWithClaim(root);
  writeFiles(root, { [VALUES]: `${read(root, VALUES)}  storageClass: fast\n` });
  const editor = await startEditor({}, {}, root);
  await editor.open(VALUES);
  await editor.expectRules(VALUES, "rwo-multi-replica");

  const { contents } = await editor.ask("hover", VALUES, "replicaCount: 2");
  expect(contents.value).toMatch(/2 pods[^]*Can it scale\?\*\* No/);
  const places = await editor.ask("definition", VALUES, "storageClass: fast");
  expect(places.map((place) => editor.show(place))).toEqual(["class.yaml: name: fast"]);

  await editor.type(VALUES, `# A line more, not yet rendered.\n${editor.text(VALUES)}`);
  await editor.apply(await editor.ask("rename", "class.yaml", "name: fast", { newName: "quick" }));
  expect(editor.text(VALUES)).toContain("\n  storageClass: quick\n");
});
