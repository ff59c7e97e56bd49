import { expect, test } from "vitest";
import { moveGuide } from "../../server/src/procedures/move/guide";
import { planMove } from "../../server/src/procedures/move/procedure";
import { moveScript } from "../../server/src/procedures/move/script";
import { analyse, ROOT } from "../support/analysis";
import * as k from "../support/objects";
import { yamlOf } from "../support/workspace";

const STORE = { namespace: "store" };
const NODE = { node: "new" };
const shop = (...objects) => objects.map((object) => k.inNamespace("shop", object));

function plan(files, reference, target = STORE, { committed = undefined, ...options } = {}) {
  const { request } = planMove(analyse(files, { committed }).service.graph(), reference, target, {
    home: ROOT,
    ...options,
  });
  return {
    ...request,
    along: request.companions.map(({ name, isNumbered }) => (isNumbered ? `${name}-N` : name)).sort(),
    stops: request.workloads.map(({ name }) => name).sort(),
    edits: request.manifests.map(({ file, line, change }) => `${file}:${line ?? ""} ${change}`),
  };
}

const BASE = {
  "base/kustomization.yaml": "resources: [app.yaml]\n",
  "base/app.yaml": [k.deployment("web", { claims: ["data", "media"] }), k.claim("data"), k.claim("media")],
};
const overlay = (namespace) => `resources: [../base]\nnamespace: ${namespace}\n`;

test("a claim takes along those of its workloads, and theirs, and no others", () => {
  const files = shop(
    k.deployment("web", { claims: ["data", "media"] }),
    k.cronJob("backup", { claims: ["media", "by-hand"] }),
    k.deployment("viewer", { claims: ["by-hand"] }),
    k.deployment("other", { claims: ["apart"] }),
    ...["data", "media", "apart"].map((name) => k.claim(name)),
  );
  const { along, stops, edits, doubts } = plan(files, "data");
  expect({ along, stops, doubts }).toEqual({
    along: ["by-hand", "media"],
    stops: ["backup", "viewer", "web"],
    doubts: [],
  });
  expect(edits).toHaveLength(5);
});

test("an overlay's namespace takes along all that it sets, in that overlay alone", () => {
  const files = {
    ...BASE,
    "base/app.yaml": [...BASE["base/app.yaml"], k.claim("idle"), k.templated("db", { state: {} })],
    "prod/kustomization.yaml": overlay("prod"),
    "test/kustomization.yaml": overlay("test"),
  };
  const { along, stops, edits, doubts, companions } = plan(files, "prod/data");
  expect({ along, stops }).toEqual({ along: ["idle", "media", "state-db-N"], stops: ["db", "web"] });
  expect(companions.find(({ name }) => name === "idle").reason).toBe(
    "prod/kustomization.yaml:2 sets its namespace too",
  );
  expect(edits).toEqual([expect.stringMatching(/^prod\/kustomization.yaml:2 set the namespace to store/)]);
  expect(doubts).toEqual(["prod/kustomization.yaml:2 sets the namespace of a whole build"]);
});

test.each(["", "namespace: shop\n"])("an edit that two overlays share is refused (%j)", (setting) => {
  const files = {
    ...BASE,
    "base/kustomization.yaml": `resources: [app.yaml]\n${setting}`,
    "prod/kustomization.yaml": "resources: [../base]\n",
    "test/kustomization.yaml": "resources: [../base]\nnamePrefix: test-\n",
  };
  expect(() => plan(files, "data")).toThrow(/would also move .* of test, .* First set the present namespace in prod/);
  expect(plan({ ...files, "prod/kustomization.yaml": overlay("shop") }, "shop/data").along).toEqual(["media"]);
});

test("an edit to a base warns of overlays that were not read", () => {
  const files = { ...BASE, "prod/kustomization.yaml": "resources: [../base]\n" };
  expect(plan(files, "data").edits[0]).toMatch(/^base\/app.yaml.* make the change in prod instead$/);
});

test("two overlays that each set the same namespace are told apart", () => {
  const files = { ...BASE, "eu/kustomization.yaml": overlay("shop"), "us/kustomization.yaml": overlay("shop") };
  expect(() => plan(files, "shop/data")).toThrow(/ambiguous: .*built by eu.*built by us/);
});

test("a StatefulSet takes every pod's claims to another namespace, and one pod's to another node", () => {
  const files = shop(k.templated("db", { data: {}, log: {} }), k.cronJob("backup", { claims: ["log-db-1", "dumps"] }));
  expect(plan(files, "data-db-0")).toMatchObject({
    along: ["data-db-N", "dumps", "log-db-1", "log-db-N"],
    stops: ["backup", "db"],
  });
  expect(plan(files, "data-db-2", NODE)).toMatchObject({ along: ["log-db-2"], stops: ["db"] });
});

test("a pinned volume takes along the pod's other pinned volumes, and no shared one", () => {
  const pair = (name, source) => [k.claim(name, { storageClassName: "", volumeName: name }), k.volume(name, source)];
  const files = [
    k.deployment("web", { claims: ["data", "log", "share"] }),
    ...[pair("data", k.onNode("old")), pair("log", k.onNode("old")), pair("share", k.NFS)].flat(),
  ];
  const { along, edits } = plan(files, "data", NODE);
  expect(along).toEqual(["log"]);
  expect(edits).toEqual([expect.stringContaining('volume "data"'), expect.stringContaining('volume "log"')]);
});

test("a claim name that is filled in later is a doubt", () => {
  const files = shop(k.deployment("web", { claims: ["data", "${CACHE}"] }), k.claim("data"));
  expect(plan(files, "data").doubts).toEqual([`Deployment "web" leaves a claim's name to be filled in`]);
});

test("an unread release that names the claim has to stop and follow, and may have other claims", () => {
  const chart = { spec: { chart: "photos", sourceRef: { kind: "HelmRepository", name: "charts" } } };
  const spec = { chart, values: { persistence: { existingClaim: "data" } } };
  const files = shop(k.claim("data"), k.object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "photos", { spec }));
  const request = plan(files, "data");
  expect(request.doubts).toEqual([expect.stringMatching(/^HelmRelease "photos" names claim "data" at app.yaml:/)]);
  expect(moveScript(request)).toContain("LEAVE_OTHERS=false");
  expect(moveGuide(request, "plan")).toMatch(/stop them yourself\. Each must move.*\n\n- HelmRelease "photos"/);
});

test("a claim that was just deleted is still mounted, and must be put back", () => {
  const [web, data, media] = shop(...BASE["base/app.yaml"]);
  const { along, stops, edits } = plan([media, web], "shop/data", STORE, { committed: [web, data, media] });
  expect({ along, stops }).toEqual({ along: ["media"], stops: ["web"] });
  expect(edits).toEqual([
    expect.stringMatching(/^app.yaml: put claim "data" back, in namespace store/),
    expect.stringMatching(/^app.yaml:17 .*Deployment "web"/),
    expect.stringMatching(/^app.yaml:5 .*claim "media"/),
  ]);
});

test("a workload that was edited before its claims still takes them all along", () => {
  const [web, ...claims] = shop(...BASE["base/app.yaml"]);
  const edited = [k.inNamespace("store", web), ...claims];
  const { along, stops, edits } = plan(edited, "shop/data", STORE, { committed: [web, ...claims] });
  expect({ along, stops }).toEqual({ along: ["media"], stops: ["web"] });
  expect(edits).toEqual([expect.stringContaining('claim "data"'), expect.stringContaining('claim "media"')]);
});

test.each(["data", "shop/data"])("an overlay that was edited already is planned as committed (%s)", (reference) => {
  const at = (namespace) => ({ ...BASE, "prod/kustomization.yaml": overlay(namespace) });
  expect(plan(at("store"), reference, STORE, { committed: at("shop") })).toMatchObject({
    namespace: "shop",
    along: ["media"],
    stops: ["web"],
    edits: [],
  });
});

const FAST = { className: "fast" };

test("a class move is of one claim, as its manifest describes it, on the workload's nodes", () => {
  const pod = { ...k.onHost("one"), tolerations: [{ key: "storage", operator: "Exists" }] };
  const files = [k.deployment("web", { claims: ["data", "media"], pod }), k.claim("data", { size: "3Gi" })];
  expect(plan(files, "data", FAST)).toMatchObject({
    along: [],
    stops: ["web"],
    target: { size: "3Gi", accessModes: ["ReadWriteOnce"] },
    placement: pod,
    edits: [expect.stringContaining('give claim "data" the storageClassName fast')],
  });
});

test("a class move parts the claim from its old volume, and keeps that", () => {
  const files = [
    k.claim("data", { storageClassName: "", volumeName: "disk" }),
    k.volume("disk", { ...k.NFS, persistentVolumeReclaimPolicy: "Delete" }),
  ];
  expect(plan(files, "data", { ...FAST, size: "500Mi" }).manifests.map(({ change }) => change)).toEqual([
    'set the class of claim "data" to fast',
    'set the size of claim "data" to 500Mi',
    'remove volumeName from claim "data"',
    expect.stringContaining('volume "disk" to Retain'),
  ]);
});

test("a claim that was renamed to change its class comes back in the new one, and is mounted again", () => {
  const app = (name, spec) => [k.deployment("web", { claims: [name] }), k.claim(name, spec)];
  const renamed = yamlOf(app("data", { storageClassName: "fast" })).replaceAll(
    /^( {2}name|.*claimName): data$/gm,
    "$&-2",
  );
  expect(plan({ "app.yaml": renamed }, "data", { ...FAST, size: "5Gi" }, { committed: app("data") }).edits).toEqual([
    expect.stringContaining('put claim "data" back, with the class fast and the size 5Gi'),
    expect.stringMatching(/^app.yaml:\d+ have Deployment "web" mount claim "data" again/),
  ]);
});

test("a class that overlays share is not to be edited for all", () => {
  const files = { ...BASE, "prod/kustomization.yaml": overlay("prod"), "test/kustomization.yaml": overlay("test") };
  expect(plan(files, "prod/data", FAST).edits).toEqual([expect.stringMatching(/alone.*serves claim "data" of test$/)]);
});

test("a raw block device is not copied", () => {
  expect(() => plan([k.claim("data", { volumeMode: "Block" })], "data", FAST)).toThrow(/raw block device/);
});
