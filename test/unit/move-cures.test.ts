import { describe, expect, test } from "vitest";
import { commandOf } from "../../server/src/plan/moves";
import { commandsFor, mounting, planBetween, planned, set, web } from "../support/moves";
import * as k from "../support/objects";

const NEW = { name: "new" };
const user = (name, claimName, ...rest) => k.deployment(name, { ...k.RECREATE, pod: mounting(claimName, ...rest) });
const disk = (name, spec = {}) =>
  k.volume(name, {
    storageClassName: "manual",
    persistentVolumeReclaimPolicy: "Delete",
    ...k.csi("ebs.csi.aws.com"),
    ...spec,
  });
const on = (volumeName) => ({ storageClassName: "manual", volumeName });
const SCALED = { persistentVolumeClaimRetentionPolicy: { whenScaled: "Delete" } };
const postgres = (name, tag) => [
  user("db", name, { mountPath: "/var/lib/postgresql/data" }, `postgres:${tag}`),
  k.claim(name),
];
const flux = (name, path, spec = {}) =>
  k.flux(name, { path, prune: true, sourceRef: { kind: "GitRepository", name: "flux-system" }, ...spec });

describe("a scale-down that deletes claims is not cured", () => {
  const scaled = (template, replicas) => [set("db", { data: template }, { ...SCALED, replicas })];

  test.each([
    ["by a growth", { size: "9Gi" }, { size: "9Gi" }],
    ["by a copy", { storageClassName: "fast" }, { className: "fast" }],
  ])("%s", async (_, template, target) => {
    const committed = scaled({}, 3);
    const { approved, failures, texts } = await planned(scaled(template, 1), "data-db-0", target, { committed });
    expect(approved).toEqual(["data-db-0"]);
    expect(failures.join()).toMatch(/data-db-1: .*scaled down.*data-db-2: /);
    expect(planBetween(committed, texts).fails).toBe(true);
  });

  test("where the tool would have re-created the StatefulSet by force", async () => {
    const forced = (objects) => ({ "flux.yaml": [flux("db", "db", { force: true })], "db/app.yaml": objects });
    const committed = forced(scaled({}, 2));
    const { failures } = await planned(forced(scaled({ size: "9Gi" }, 1)), "data-db-0", { size: "9Gi" }, { committed });
    expect(failures.join()).toContain('deletes claim "data-db-1"');
  });
});

describe.each([
  [
    "its volume is renamed",
    [disk("a"), ...web("old", on("a"))],
    [disk("b"), ...web("new", on("b"))],
    'no longer have volume "a"',
  ],
  [
    "it names another volume",
    [disk("a"), disk("b", k.csi("ebs.csi.aws.com", "disk-2")), ...web("old", on("a"))],
    [disk("a"), disk("b", k.csi("ebs.csi.aws.com", "disk-2")), ...web("new", on("b"))],
    'is to get volume "b"',
  ],
  ["it becomes a block device", web("old"), web("new", { volumeMode: "Block" }), "has the volumeMode Block"],
  [
    "another claim gets the same name",
    [...web("old"), user("worker", "other"), k.claim("other")],
    [...web("new"), user("worker", "new")],
    'the data of claim "other" in "new"',
  ],
])("where a claim is renamed and %s", (_, committed, files, cause) => {
  test("the plan gives no command", () => {
    expect(planBetween(committed, files).fails).toBe(true);
    expect(commandsFor(committed, files)).toEqual([]);
  });

  test("the move is refused", async () => {
    await expect(planned(files, "old", NEW, { committed })).rejects.toThrow(cause);
  });
});

test("a claim that keeps its written volume is renamed and approved", async () => {
  const files = (name) => [disk("a"), ...web(name, on("a"))];
  expect(commandsFor(files("old"), files("new"))).toEqual(["old --to-name new"]);
  expect((await planned(files("new"), "old", NEW, { committed: files("old") })).approved).toEqual(["old"]);
});

test("a claim is not moved to the name that the manifests give another", async () => {
  const files = (a, b) => [...web(a), user("worker", b), k.claim(b)];
  await expect(planned(files("a2", "b2"), "a", { name: "b2" }, { committed: files("a", "b") })).rejects.toThrow(
    'the data of claim "b" in "b2"',
  );
});

const overlays = (objects) => ({
  "base/kustomization.yaml": "resources: [app.yaml]\n",
  "base/app.yaml": objects,
  "prod/kustomization.yaml": "resources: [../base]\nnamespace: prod\n",
  "test/kustomization.yaml": "resources: [../base]\nnamespace: test\n",
});

test.each([
  [
    "two workloads that shared it part",
    [...web("old"), user("worker", "old")],
    [...web("new"), user("worker", "other"), k.claim("other")],
    '"worker" will start',
  ],
  [
    "one of two workloads looks in another directory",
    [...web("old"), user("worker", "old")],
    [...web("new"), user("worker", "new", { subPath: "inner" })],
    '"worker" had claim "old" at /data, and will not find',
  ],
  ["the workload looks under a third name", web("old"), [...web("other"), k.claim("new")], '"web" will start'],
  ["the server cannot open the old data", postgres("old", "15"), postgres("new", "17"), "postgres:15 to postgres:17"],
  ["the server's version is not known", postgres("old", "15"), postgres("new", "latest"), "to postgres:latest"],
  [
    "the old claim would be made again",
    overlays(web("old")),
    overlays([...web("new"), k.claim("old")]),
    "makes it again, empty",
    "prod/old",
  ],
])("a rename is not approved where %s", async (_, committed, files, failure, reference = "old") => {
  const { approved, failures, texts } = await planned(files, reference, NEW, { committed });
  expect(approved).toEqual([]);
  expect(failures.join()).toContain(failure);
  expect(planBetween(committed, texts).fails).toBe(true);
});

test("a new namespace does not hide a new major version", async () => {
  const files = (namespace, tag) => postgres("data", tag).map((one) => k.inNamespace(namespace, one));
  const committed = files("shop", "15");
  const { approved } = await planned(files("store", "17"), "shop/data", { namespace: "store" }, { committed });
  expect(approved).toEqual([]);
});

test("a minor version is no obstacle", async () => {
  const { approved, failures } = await planned(postgres("new", "15.2"), "old", NEW, {
    committed: postgres("old", "15.1"),
  });
  expect([approved, failures]).toEqual([["old"], []]);
});

describe("the guide", () => {
  test("says that a larger template leaves the renamed claims small", async () => {
    const files = [set("pg", { data: { size: "9Gi" } })];
    const { guide } = await planned(files, "data-db-0", { name: "data-pg-0" }, { committed: [set("db")] });
    expect(guide.match(/^- .*asks for.*/gm)).toEqual(["- `data-pg-N` has 1Gi, and its template asks for 9Gi"]);
  });

  test("does not resume a controller that the change removes", async () => {
    const files = (controller, name) => ({ "flux.yaml": [flux(controller, "shop")], "shop/app.yaml": web(name) });
    const { guide } = await planned(files("store", "new"), "old", NEW, { committed: files("shop", "old") });
    expect(guide.match(/^flux \w+/gm)).toEqual(["flux suspend"]);
  });

  test("checks against the revision that the move was given", async () => {
    const { guide } = await planned(web("new"), "old", NEW, { committed: web("old"), since: "origin/main" });
    expect(guide).toContain("# Rename claim `old` to `new`\n");
    expect(guide).toContain("`claimcheck plan --since origin/main`");
  });

  test("orders the moves of two templates that grow together", async () => {
    const sized = (size) => [set("db", { data: { size }, log: { size } })];
    const { guide } = await planned(sized("9Gi"), "data-db-0", { size: "9Gi" }, { committed: sized("5Gi") });
    expect(guide).toContain("apply this patch before you plan that move");
    expect(guide).not.toContain("Do not begin");
  });
});

test("a growth to the committed size is refused", async () => {
  const files = [set("db", { data: { size: "5Gi" } })];
  await expect(planned(files, "data-db-0", { size: "5Gi" }, { committed: files })).rejects.toThrow("has the size 5Gi");
});

test("the command for a chart on its own asks for the names in the cluster", () => {
  const move = { claim: "release-name-data", source: "", target: { name: "release-name-files" } };
  expect(commandOf(move, undefined, String).replaceAll("\\", "")).toContain(
    "--live-name release-name-data=RELEASE-data --live-name release-name-files=RELEASE-files",
  );
});
