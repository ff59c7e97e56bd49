import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claim, deployment, RECREATE } from "../../server/src/rules/examples";
import { inClusters } from "../support/clusters";
import { startIndexed } from "../support/editor";
import { defaultClass, storageClass as classOf } from "../support/objects";
import { yamlOf } from "../support/workspace";

const CONFIG = ".claimcheck.yaml";

const app = (storageClassName, more = {}) => ({
  "app/web.yaml": yamlOf(deployment("web", { replicas: 2, ...RECREATE, claims: ["uploads"] })),
  "app/claim.yaml": yamlOf(claim("uploads", { storageClassName })),
  ...more,
});
const storageClass = (name, provisioner) =>
  yamlOf({ apiVersion: "storage.k8s.io/v1", kind: "StorageClass", metadata: { name }, provisioner });

async function offers(editor) {
  const actions = await editor.codeActions("app/web.yaml", "replicas", { only: ["quickfix"] });
  return actions.filter(({ title }) => title.startsWith("Tell Claimcheck"));
}

async function tell(editor, statement) {
  const { command } = (await offers(editor)).find(({ title }) => title.includes(statement));
  await editor.request("workspace/executeCommand", command);
}

const onDisk = (editor, name = CONFIG) => readFileSync(join(editor.root, name), "utf8");

const ONE_NODE = { nodes: 1 };
const BACKENDS = ["attached", "shared", "node-local", "host-path"].map((fast) => ({ storageClasses: { fast } }));

test.each([
  ["an undefined class", app("fast"), [...BACKENDS, ONE_NODE]],
  ["an unknown provisioner", app("fast", { "c.yaml": storageClass("fast", "example.com/x") }), [...BACKENDS, ONE_NODE]],
  ["a known provisioner", app("fast", { "c.yaml": storageClass("fast", "ebs.csi.aws.com") }), [ONE_NODE]],
  [
    "no class",
    app(undefined, { "c.yaml": storageClass("fast", "ebs.csi.aws.com") }),
    [{ defaultStorageClass: "fast" }, ONE_NODE],
  ],
  [
    "a default class that nothing deploys",
    app(undefined, { "spare/c.yaml": yamlOf(defaultClass(classOf("fast", "ebs.csi.aws.com"))) }),
    [{ defaultStorageClass: "fast" }, ONE_NODE],
  ],
  ["all stated", app("fast", { [CONFIG]: "cluster: { nodes: 3, storageClasses: { fast: attached } }" }), []],
])("only what a finding assumes can be stated: %s", async (_, files, facts) => {
  const found = await offers(await startIndexed(files));
  expect(found.map(({ command }) => command.arguments[0].facts)).toEqual(facts);
});

test("a finding that no fact would change offers none", async () => {
  const editor = await startIndexed(
    app("fast", { "app/claim.yaml": yamlOf(claim("uploads", { mode: "ReadWriteOncePod" })) }),
  );
  await editor.expectRules("app/web.yaml", "rwop-multi-pod");
  expect(await offers(editor)).toEqual([]);
});

test("a fact makes the configuration, clears the finding and says what it wrote", async () => {
  const editor = await startIndexed(app("fast"));
  await tell(editor, "network filesystem");
  expect(onDisk(editor)).toBe("cluster:\n  storageClasses:\n    fast: shared\n");
  await editor.expectRules("app/web.yaml");
  expect(editor.sent("window/showMessage")).toEqual([
    { type: 3, message: "Wrote cluster.storageClasses.fast: shared to .claimcheck.yaml." },
  ]);
});

test("the configuration in force is edited, and keeps its comments", async () => {
  const before = "# ours\ncluster:\n  # for now\n  defaultStorageClass: fast # see the wiki\nexclude: [old]\n";
  const editor = await startIndexed(app(undefined, { [CONFIG]: "{}", [`app/${CONFIG}`]: before }));
  await tell(editor, "a disk");
  await tell(editor, "has one node");
  expect(onDisk(editor, `app/${CONFIG}`)).toBe(
    before.replace("exclude", "  storageClasses:\n    fast: attached\n  nodes: 1\nexclude"),
  );
  await editor.expectRules("app/web.yaml");
});

test("unsaved changes are kept, and a broken configuration is left alone", async () => {
  const editor = await startIndexed(app("fast", { [CONFIG]: "cluster: [\n" }));
  await expect(tell(editor, "has one node")).rejects.toThrow(".claimcheck.yaml was not changed: ");
  await editor.type(CONFIG, "exclude: [old]\n");
  editor.connection.onRequest("workspace/applyEdit", async ({ edit }) => (await editor.apply(edit), { applied: true }));
  await tell(editor, "has one node");
  expect([editor.text(CONFIG), onDisk(editor)]).toEqual(["exclude: [old]\ncluster:\n  nodes: 1\n", "cluster: [\n"]);
});

test("an answer about one cluster says nothing of another", async () => {
  const editor = await startIndexed(app("fast", inClusters("./app", "dev", "prod")));
  await tell(editor, 'cluster "dev" has one node');
  expect(onDisk(editor)).toBe("clusters:\n  dev:\n    nodes: 1\n");
  await editor.expectRules("app/web.yaml", "rwo-multi-replica");
  expect(new Set((await offers(editor)).map(({ command }) => command.arguments[0].cluster))).toEqual(new Set(["prod"]));
  await tell(editor, 'network filesystem in cluster "prod"');
  await editor.expectRules("app/web.yaml");
});

test("an answer that reaches every cluster says so", async () => {
  const editor = await startIndexed(app("fast", inClusters("./other", "dev", "prod")));
  expect((await offers(editor)).at(-1).title).toBe("Tell Claimcheck that every cluster has one node");
});
