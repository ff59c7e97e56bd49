import { rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { claim } from "../../../server/src/rules/examples";
import { helmRelease } from "../../support/chart-repositories";
import { commitAll } from "../../support/command";
import { startIndexed } from "../../support/editor";
import { temporaryFolder, writeFiles, yamlOf } from "../../support/workspace";

function committed(files) {
  const root = temporaryFolder(files);
  commitAll(root);
  return startIndexed({}, {}, root);
}

const expectRows = (editor, rows) =>
  editor.until(async () => {
    const plan = await editor.request("claimcheck/plan", {});
    expect(plan).toMatchObject({ summary: expect.stringContaining("unchanged"), rows });
    return plan;
  });

test("the plan has unsaved edits and deleted files, read or not, until they are committed", async () => {
  const files = {
    "data.yaml": yamlOf(claim("data")),
    "logs.yaml": yamlOf(claim("logs", { size: "5Gi" })),
    "notes.yaml": helmRelease("notes", "https://charts.example.com", "notes", "1.0.0"),
  };
  const editor = await committed(files);
  for (const name of ["data.yaml", "notes.yaml"]) rmSync(join(editor.root, name));
  await editor.changedOnDisk({ "data.yaml": "deleted", "notes.yaml": "deleted" });
  await editor.type("logs.yaml", files["logs.yaml"].replace("5Gi", "2Gi"));
  const place = (name, isPast) => ({ uri: editor.uri(name), isPast });
  const { pastTexts } = await expectRows(editor, [
    { kind: "destroy", name: "data", fails: true, place: place("data.yaml", true) },
    { kind: "refuse", name: "logs", fails: true, place: place("logs.yaml", false) },
    { kind: "not-compared", name: "notes.yaml", fails: true, place: place("notes.yaml", true) },
  ]);
  expect(Object.values(pastTexts)).toEqual([files["data.yaml"], files["notes.yaml"]]);
  commitAll(editor.root);
  await expectRows(editor, [{ kind: "refuse" }]);
});

test("a listed file that git comes to ignore is no change", async () => {
  const editor = await committed({ "kustomization.yaml": "resources: [local.yaml]", ".gitignore": "" });
  await expectRows(editor, []);
  writeFiles(editor.root, { "local.yaml": yamlOf(claim("data")) });
  await editor.changedOnDisk({ "local.yaml": "created" });
  await expectRows(editor, [{ kind: "create" }]);
  writeFiles(editor.root, { ".gitignore": "local.yaml" });
  await editor.changedOnDisk({ ".gitignore": "changed" });
  await expectRows(editor, []);
});

test.each([
  ["a repository that ignores it", { ".gitignore": "prod\n" }, true],
  ["a repository", {}, true],
  ["a folder without git", {}, false],
])("a repository that is open inside %s is compared with its own HEAD", async (_, files, hasGit) => {
  const root = temporaryFolder({ ...files, "outer.yaml": yamlOf(claim("outer")) });
  if (hasGit) commitAll(root);
  writeFiles(root, { "prod/data.yaml": yamlOf(claim("data")), "prod/logs.yaml": yamlOf(claim("logs")) });
  commitAll(join(root, "prod"));
  rmSync(join(root, "prod/data.yaml"));
  const workspaceFolders = [root, join(root, "prod")].map((path) => ({ uri: pathToFileURL(path).href, name: path }));
  const editor = await startIndexed({}, { workspaceFolders }, root);
  const { summary } = await expectRows(editor, [{ kind: "destroy", name: "data", fails: true }]);
  expect(summary).toContain("2 unchanged");
});
