import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { claim, deployment, RECREATE } from "../../server/src/rules/examples";
import { inClusters } from "../support/clusters";
import { checkJson, claimcheck } from "../support/command";
import { temporaryFolder, yamlOf } from "../support/workspace";

const CONFIG = ".claimcheck.yaml";
const DEFAULT = { "storageclass.kubernetes.io/is-default-class": "true" };

const node = (name, key) => ({
  apiVersion: "v1",
  kind: "Node",
  metadata: { name },
  spec: { taints: key && [{ key, effect: "NoSchedule" }] },
});
const storage = (kind, name, rest, metadata) => ({
  apiVersion: "storage.k8s.io/v1",
  kind,
  metadata: { name, ...metadata },
  ...rest,
});
const LIST = {
  apiVersion: "v1",
  items: [
    node("boss", "node-role.kubernetes.io/control-plane"),
    node("a"),
    node("gpu", "nvidia.com/gpu"),
    storage(
      "StorageClass",
      "old",
      { provisioner: "ebs.csi.aws.com" },
      { annotations: DEFAULT, creationTimestamp: "2020-01-01T00:00:00Z" },
    ),
    storage(
      "StorageClass",
      "files",
      { provisioner: "example.com/files" },
      { annotations: DEFAULT, creationTimestamp: "2024-01-01T00:00:00Z" },
    ),
    storage("StorageClass", "odd", { provisioner: "example.com/odd" }),
    storage("CSIDriver", "example.com/files", { spec: { attachRequired: false } }),
  ],
  kind: "List",
};
const TABLES = `NAME     STATUS   ROLES    AGE   VERSION
node/a   Ready    <none>   9d    v1.34.3
node/b   Ready    <none>   9d    v1.34.3

NAME                                          PROVISIONER         RECLAIMPOLICY   VOLUMEBINDINGMODE   ALLOWVOLUMEEXPANSION   AGE
storageclass.storage.k8s.io/old               ebs.csi.aws.com     Delete          Immediate           false                  9d
storageclass.storage.k8s.io/files (default)   example.com/files   Delete          Immediate           false                  9d
storageclass.storage.k8s.io/odd               example.com/odd     Delete          Immediate           false                  9d

NAME                                         ATTACHREQUIRED   PODINFOONMOUNT   MODES        AGE
csidriver.storage.k8s.io/example.com/files   false            false            Persistent   9d
`;

const read = (root, name = CONFIG) => readFileSync(join(root, name), "utf8");

test.each([
  ["YAML", yamlOf(JSON.parse(JSON.stringify(LIST)))],
  ["JSON", JSON.stringify(LIST, undefined, 4)],
  ["tables", TABLES],
])("the facts in %s are written, and end a false warning", (_, input) => {
  const root = temporaryFolder({
    "app.yaml": yamlOf(deployment("web", { replicas: 2, ...RECREATE, claims: ["data"] }), claim("data")),
  });
  expect(checkJson(root).status).toBe(1);
  const { status, stdout } = claimcheck(root, ["init", "-"], { input });
  expect([status, stdout]).toEqual([0, expect.stringContaining('Class "odd" uses example.com/odd')]);
  expect(parse(read(root))).toEqual({
    cluster: { nodes: 2, defaultStorageClass: "files", storageClasses: { old: "attached", files: "shared" } },
  });
  expect(checkJson(root).findings).toEqual([]);
});

test("the repository's configuration keeps its comments and other settings, and each change is listed", () => {
  const before =
    "# ours\r\ncluster:\r\n  nodes: 5 # at most\r\n  storageClasses: { odd: shared }\r\nexclude: [old]\r\n";
  const root = temporaryFolder({ [CONFIG]: before, ".git/HEAD": "", "apps/saved.txt": TABLES });
  const init = (...flags) => claimcheck(join(root, "apps"), ["init", "saved.txt", ...flags]).stdout;
  expect(init("--dry-run")).toContain("Would write to ../.claimcheck.yaml:\n  cluster.nodes: 2 (was 5)\n");
  expect(read(root)).toBe(before);
  init();
  expect(read(root)).toBe(
    "# ours\r\ncluster:\r\n  nodes: 2 # at most\r\n  storageClasses: { odd: shared, old: attached, files: shared }\r\n" +
      "  defaultStorageClass: files\r\nexclude: [old]\r\n",
  );
  expect(init()).toMatch(/^Nothing to add/);
});

test.each(["# only a comment", "cluster:\n", "---\n", "{}\n"])("a configuration of %j is filled in", (before) => {
  const root = temporaryFolder({ [CONFIG]: before });
  expect(claimcheck(root, ["init", "-"], { input: TABLES }).stderr).toBe("");
  expect(parse(read(root)).cluster.nodes).toBe(2);
});

test("bad input is refused, and nothing is written", () => {
  const files = { "broken.yaml": "cluster: [\n", "claim.yaml": yamlOf(claim("data")) };
  const root = temporaryFolder(files);
  for (const [args, input, reason] of [
    [[], "", "kubectl get nodes"],
    [["-"], "The connection to the server was refused", "lists no nodes and no classes"],
    [["-"], "apiVersion: v1\nkind: List\nitems: [", "standard input:"],
    [["-", "--config", "broken.yaml"], TABLES, "Nothing was changed"],
    [["-", "--config", "claim.yaml"], TABLES, "it is a manifest"],
  ]) {
    expect(claimcheck(root, ["init", ...args], { input })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(reason),
    });
  }
  expect(existsSync(join(root, CONFIG))).toBe(false);
  for (const [name, text] of Object.entries(files)) expect(read(root, name)).toBe(text);
});

test("a table with two defaults does not show which wins, and that is said", () => {
  const root = temporaryFolder({ "get.txt": TABLES.replace("/old          ", "/old (default)") });
  expect(claimcheck(root, ["init", "get.txt"]).stdout).toContain("defaultStorageClass to one of old, files.");
  expect(parse(read(root)).cluster).not.toHaveProperty("defaultStorageClass");
});

test("among several clusters, it writes only to the one that is named", () => {
  const root = temporaryFolder({ "get.txt": TABLES, ...inClusters("./app", "dev", "prod") });
  const init = (...flags) => claimcheck(root, ["init", "get.txt", ...flags]);
  expect(init()).toMatchObject({ status: 2, stderr: expect.stringContaining("several clusters: dev and prod") });
  expect(init("--cluster", "deb", "--dry-run").stdout).toContain('No manifest is known to go to cluster "deb"');
  expect(init("--cluster", "dev").stdout).toContain("clusters.dev.nodes: 2");
  init("--cluster", "prod");
  const facts = expect.objectContaining({ nodes: 2 });
  expect(parse(read(root))).toEqual({ clusters: { dev: facts, prod: facts } });
});

test("a table in colours reads as a plain one", () => {
  const input = "\x1b[1mNAME   STATUS   ROLES\x1b[0m\nn1     \x1b[32mReady\x1b[0m    <none>\n";
  const plain = input.replace(/.\[\d+m/g, "");
  const run = (text) => claimcheck(temporaryFolder(), ["init", "-", "--dry-run"], { input: text });
  expect(run(input)).toEqual(run(plain));
  expect(run(input).stdout).toContain("cluster.nodes: 1");
});

test("a saved snapshot holds no secret, and replaces no other file", () => {
  const parameters = { restuserkey: "hunter2", fsType: "xfs" };
  const volume = {
    apiVersion: "v1",
    kind: "PersistentVolume",
    metadata: { name: "pv", annotations: { note: "hunter2" } },
    spec: { mountOptions: ["password=hunter2"], csi: { driver: "d", volumeAttributes: { key: "hunter2" } } },
  };
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "s" }, stringData: { a: "hunter2" } };
  const input = yamlOf(node("a"), storage("StorageClass", "disk", { provisioner: "d", parameters }), volume, secret);
  const root = temporaryFolder({ "app.yaml": "mine" });
  const save = (name) => claimcheck(root, ["init", "-", "--snapshot", name], { input });
  expect([save("cluster.yaml").status, save("cluster.yaml").status]).toEqual([0, 0]);
  const saved = readFileSync(join(root, "cluster.yaml"), "utf8");
  expect([saved.includes("fsType: xfs"), saved.includes("hunter2")]).toEqual([true, false]);
  expect(parse(readFileSync(join(root, CONFIG), "utf8"))).toEqual({ cluster: { snapshot: "cluster.yaml" } });
  expect(save("app.yaml")).toMatchObject({ status: 2, stderr: expect.stringContaining("is not a snapshot") });
});
