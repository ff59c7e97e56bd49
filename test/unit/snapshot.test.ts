import { describe, expect, test } from "vitest";
import { inventoryOf } from "../../server/src/inventory/inventory";
import { readDump } from "../../server/src/live/dump";
import { LiveCluster } from "../../server/src/live/live-cluster";
import { savedSnapshotOf } from "../../server/src/live/saving";
import { SourceText } from "../../server/src/source/text";
import { planOf } from "../../server/src/plan/plan";
import { totalsOf } from "../../server/src/plan/summary";
import { analyse } from "../support/analysis";
import { inClusters } from "../support/clusters";
import * as k from "../support/objects";

const MINUTE = 60_000;
const shop = (object) => k.inNamespace("shop", object);
const data = (spec = {}) => shop(k.claim("data", { storageClassName: "disk", ...spec }));
const OTHER = shop(k.claim("other"));
const DISK = k.storageClass("disk", k.EBS);

const node = (age) => {
  const conditions = [{ type: "Ready", status: "True", lastHeartbeatTime: new Date(Date.now() - age).toISOString() }];
  return k.object("v1", "Node", "node-1", { status: { conditions } });
};

/** A claim as the cluster has it, and its volume. */
function bound(name, { policy = "Delete", size = "1Gi", className = "disk" } = {}) {
  const spec = { size, storageClassName: className };
  const volume = k.volume(`pv-${name}`, {
    ...spec,
    ...k.csi(k.EBS),
    persistentVolumeReclaimPolicy: policy,
    claimRef: { name, namespace: "shop" },
  });
  return [
    {
      ...shop(k.claim(name, { ...spec, volumeName: `pv-${name}` })),
      status: { phase: "Bound", capacity: { storage: size } },
    },
    { ...volume, status: { phase: "Bound" } },
  ];
}

const withSnapshot = (objects, live, age = MINUTE) => ({
  "app.yaml": [...objects, OTHER, DISK],
  "cluster.yaml": [node(age), ...bound("other"), ...live],
  ".claimcheck.yaml": [{ cluster: { snapshot: "cluster.yaml" } }],
});

function planFor(before, after, live, age = MINUTE) {
  const { service } = analyse(withSnapshot(after, live, age), { committed: withSnapshot(before, live, age) });
  return planOf(service.comparing);
}
const linesOf = ({ claims }) =>
  claims.map(({ action, name, size, fails }) => `${action} ${name} ${size}${fails ? " fails" : ""}`);

describe("the plan takes the snapshot's word", () => {
  test("on a volume's own policy and real size, for each claim of a template", () => {
    const set = shop(
      k.templated(
        "db",
        { data: { storageClassName: "disk" } },
        { replicas: 2, persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" } },
      ),
    );
    const live = [...bound("data-db-0", { size: "7Gi" }), ...bound("data-db-1", { policy: "Retain" })];
    expect(linesOf(planFor([set], [], live))).toEqual(["destroy data-db-0 7Gi fails", "release data-db-1 1Gi"]);
  });

  test("that a claim was never applied, and says how old it is", () => {
    const plan = planFor([data()], [], [], 5.5 * MINUTE);
    expect(plan).toMatchObject({ fails: false, claims: [{ excuse: { by: "not in the cluster" } }] });
    expect(totalsOf(plan)).toContain("The snapshot is 5 minutes old.");
  });

  test("that a move to another name is done", () => {
    const app = (name) => [shop(k.deployment("web", { ...k.RECREATE, claims: [name] })), shop(k.claim(name))];
    expect(planFor(app("old"), app("new"), bound("new")).fails).toBe(false);
    expect(planFor(app("old"), app("new"), bound("old")).fails).toBe(true);
  });

  test("that a move to another class is done", () => {
    const plan = (className) => planFor([data()], [data({ storageClassName: "fast" })], bound("data", { className }));
    expect([plan("fast").fails, plan("disk").fails]).toEqual([false, true]);
  });

  test("that a template has grown", () => {
    const set = (size) => shop(k.templated("db", { data: { size } }));
    const plan = (size) => planFor([set("1Gi")], [set("2Gi")], [set(size), ...bound("data-db-0", { size })]);
    expect([plan("2Gi").fails, plan("1Gi").fails]).toEqual([false, true]);
  });

  test("that a claim is larger already than it is to grow", () => {
    const { claims } = planFor([data()], [data({ size: "2Gi" })], bound("data", { size: "5Gi" }));
    expect(claims).toMatchObject([{ action: "refuse", reason: expect.stringContaining("the snapshot shows 5Gi") }]);
  });
});

describe("a change takes along the claims that only the snapshot shows", () => {
  const set = (replicas, persistentVolumeClaimRetentionPolicy) =>
    shop(k.templated("db", { data: { storageClassName: "disk" } }, { replicas, persistentVolumeClaimRetentionPolicy }));
  const live = [...bound("data-db-0", { policy: "Retain" }), ...bound("data-db-1"), ...bound("data-db-2")];

  test("of a StatefulSet that is deleted or scaled down", () => {
    const LOST = ["destroy data-db-1 1Gi fails", "destroy data-db-2 1Gi fails"];
    expect(linesOf(planFor([set(1, { whenDeleted: "Delete" })], [], live))).toEqual([...LOST, "release data-db-0 1Gi"]);
    expect(linesOf(planFor([set(2, { whenScaled: "Delete" })], [set(1, { whenScaled: "Delete" })], live))).toEqual(
      LOST,
    );
    expect(linesOf(planFor([set(2, {})], [set(1, {})], live))).toEqual(["orphan data-db-1 1Gi"]);
  });

  test("of a deleted namespace", () => {
    const plan = planFor([k.object("v1", "Namespace", "shop")], [], bound("by-hand", { size: "9Gi" }));
    expect(linesOf(plan)).toEqual(["destroy by-hand 9Gi fails", "destroy other 1Gi fails"]);
  });
});

describe("the snapshot's Retain excuses nothing", () => {
  const DESTROYED = ["destroy data 1Gi fails"];

  test("for a claim that has been made again in another class", () =>
    expect(linesOf(planFor([data()], [], bound("data", { policy: "Retain", className: "old" })))).toEqual(DESTROYED));

  test("where the volume's manifest says Delete", () => {
    const [, volume] = bound("data");
    const plan = planFor([data({ volumeName: "pv-data" }), volume], [volume], bound("data", { policy: "Retain" }));
    expect(linesOf(plan)).toEqual(DESTROYED);
  });

  test("where it may be another overlay's claim, and nor does an absence", () => {
    const revision = (...resources) => ({
      ...withSnapshot([], bound("data", { policy: "Retain" })),
      "base/kustomization.yaml": [{ resources: ["data.yaml"] }],
      "base/data.yaml": [data()],
      "staging/kustomization.yaml": [{ resources: ["../base"] }],
      "prod/kustomization.yaml": [{ resources: ["web.yaml", ...resources] }],
      "prod/web.yaml": [k.deployment("web")],
      "prod/ledger.yaml": [shop(k.claim("ledger", { storageClassName: "disk" }))],
    });
    const { service } = analyse(revision(), { committed: revision("../base", "ledger.yaml") });
    expect(linesOf(planOf(service.comparing))).toEqual([...DESTROYED, "destroy ledger 1Gi fails"]);
  });
});

describe("an absence passes no deletion", () => {
  test("in one whose time lies ahead", () => expect(planFor([data()], [], [], -30 * MINUTE).fails).toBe(true));

  test("in an old snapshot", () => expect(planFor([data()], [], [], 120 * MINUTE).fails).toBe(true));

  test("in one of some namespaces only", () => {
    const [, volume] = bound("elsewhere");
    expect(planFor([data()], [], [volume]).fails).toBe(true);
  });

  test("in one that may be another cluster's", () => {
    const revision = (objects) => ({
      ...withSnapshot([], []),
      ...inClusters("./apps", "dev", "prod"),
      "apps/app.yaml": [shop(k.claim("third")), ...objects],
    });
    const { service } = analyse(revision([]), { committed: revision([data()]) });
    expect(linesOf(planOf(service.comparing))).toEqual(["destroy data 1Gi fails", "destroy data 1Gi fails"]);
  });
});

test("the inventory lists what no manifest owns", () => {
  const [, volume] = bound("gone", { policy: "Retain" });
  const live = [
    ...bound("data", { size: "3Gi", policy: "Retain" }),
    ...bound("stray"),
    { ...volume, status: { phase: "Released" } },
  ];
  const entries = inventoryOf(analyse(withSnapshot([data()], live)).service.graph(), () => true);
  expect(entries.map(({ name, size, survives, source }) => `${name} ${size} ${survives} ${source}`)).toEqual([
    "other 1Gi false manifest",
    "data 3Gi true manifest",
    "pv-gone 1Gi true released-volume",
    "stray 1Gi true unowned-claim",
  ]);
});

test("a saved snapshot has no password from a volume's address", () => {
  const address = "https://me:hunter2@files.example/";
  const csi = { driver: "webdav", volumeHandle: address, volumeAttributes: { share: address } };
  const cluster = new LiveCluster();
  readDump(new SourceText("/dump", JSON.stringify(k.volume("pv", { csi }))), cluster);
  expect(savedSnapshotOf(cluster).match(/https:[^\s"]*/g)).toEqual(Array(2).fill("https://files.example/"));
});
