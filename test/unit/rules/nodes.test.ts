import { describe, expect, test } from "vitest";
import { analyse } from "../../support/analysis";
import { gives, nodes, offers, quiet, SNAPSHOT } from "../../support/cases";
import * as k from "../../support/objects";

const [WEB, DB] = [k.app("web"), k.app("db")];
const DATA = { claims: ["data"] };
const TAINT = { key: "dedicated", value: "batch", effect: "NoSchedule" };

const web = (replicas, pod, options = {}) => k.deployment("web", { replicas, ...k.RECREATE, pod, ...options });
const db = (replicas, pod, options = {}) => k.deployment("db", { replicas, ...k.RECREATE, pod, ...options });
const node = (name, zone, taints = []) =>
  k.withMetadata(k.object("v1", "Node", name, { spec: { taints } }), {
    labels: { [k.HOSTNAME]: name, [k.ZONE]: zone, pool: taints.length > 0 ? "batch" : "main" },
  });
const zonal = (mode = "WaitForFirstConsumer") => [
  k.claim("data", { storageClassName: "disks" }),
  k.storageClass("disks", k.EBS, mode),
];
const pinned = (name, host) => [
  k.claim(name, { storageClassName: "", volumeName: name }),
  k.volume(name, k.onNode(host)),
];
const local = k.claim("data", { storageClassName: "local-path" });

/** Defines tests on a cluster with these nodes. */
const on =
  (...live) =>
  (verdicts, name, objects) =>
    gives(verdicts, name, { "cluster.yaml": live, "app.yaml": objects }, SNAPSHOT);

describe("with a tainted node", () => {
  const it = on(node("a", "east"), node("b", "east"), node("c", "west", [TAINT]));
  const batch = (...tolerations) => web(1, { nodeSelector: { pool: "batch" }, tolerations });
  it("warning not-enough-nodes: node-selection taint", "no toleration", [batch()]);
  it("warning not-enough-nodes: node-selection taint", "a toleration of another value", [
    batch({ ...TAINT, value: "gpu" }),
  ]);
  it("warning not-enough-nodes: node-selection taint", "a toleration of another effect", [
    batch({ operator: "Exists", effect: "NoExecute" }),
  ]);
  it([], "the very toleration", [batch(TAINT)]);
  it([], "a toleration of the key", [batch({ key: "dedicated", operator: "Exists" })]);
  it([], "a toleration of everything", [batch({ operator: "Exists" })]);
  it([], "nodeName skips the scheduler", [web(1, { nodeName: "c" })]);
  it([], "a DaemonSet runs no pod there", [k.daemonSet("agent", { pod: k.onHost("c") })]);
  it("warning not-enough-nodes: no-volume taint volume-elsewhere", "a volume on it", [
    web(1, {}, DATA),
    ...pinned("data", "c"),
  ]);
  it("warning not-enough-nodes: no-volume node-selection volume-elsewhere", "a volume outside the zone", [
    web(1, k.nodeAffinity(k.ZONE, "west"), DATA),
    ...pinned("data", "a"),
  ]);
  it("info not-enough-nodes: node-selection", "a pool that may grow from zero", [
    web(1, { nodeSelector: { pool: "gpu" } }),
  ]);
  it("warning placement-conflict: spread taint", "a spread counts it", [web(3, k.spread(WEB))]);
  it([], "a spread that honours taints", [web(3, k.spread(WEB, { nodeTaintsPolicy: "Honor" }))]);
  it([], "a spread with a node for each pod", [web(2, k.spread(WEB))]);
  it("info placement-conflict: affinity taint", "a leader that tolerates it", [
    web(1, k.near(DB)),
    db(1, { tolerations: [TAINT] }),
  ]);
  it("warning zonal-immediate-binding", "a pool in one zone", [
    web(1, { nodeSelector: { pool: "main" } }, DATA),
    ...zonal("Immediate"),
  ]);
  on(node("a", "east", [{ key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" }]))([], "a cordon", [web(1)]);
  on(node("a", "east"), node("c", "east", [TAINT]))("warning rwo-shared-claim", "a sharer that tolerates it", [
    web(1, {}, DATA),
    db(1, { tolerations: [TAINT] }, DATA),
    k.claim("data"),
  ]);
});

describe("with one node in each zone", () => {
  const it = on(node("a", "east"), node("b", "west"));
  it([], "a zonal disk holds the replicas together", [web(2, {}, DATA), ...zonal()]);
  it([], "and a rollout", [k.deployment("web", DATA), ...zonal()]);
  it([], "and its sharers", [web(1, {}, DATA), db(1, {}, DATA), ...zonal()]);
  it([], "so does affinity for the zone", [
    web(2, k.affinity({ podAffinity: k.term(WEB, k.ZONE) }), DATA),
    k.claim("data"),
  ]);
  it("warning placement-conflict: anti-affinity volume-elsewhere", "against anti-affinity", [
    web(2, k.apartFrom(WEB), DATA),
    ...zonal(),
  ]);
  it("warning placement-conflict: volume-elsewhere", "against a DaemonSet", [k.daemonSet("agent", DATA), ...zonal()]);
  it("warning zonal-immediate-binding", "pods that gather, with early disks of their own", [
    k.templated("web", { state: { storageClassName: "disks" } }, { replicas: 2, pod: k.near(WEB) }),
    k.storageClass("disks", k.EBS, "Immediate"),
  ]);
  it(
    "warning placement-conflict: affinity no-volume volume-elsewhere",
    "pods that stay in a zone, with a written volume in each",
    [
      k.templated(
        "web",
        { data: { storageClassName: "local" } },
        { replicas: 2, pod: k.affinity({ podAffinity: k.term(WEB, k.ZONE) }) },
      ),
      k.storageClass("local"),
      ...["a", "b"].map((host) => k.volume(host, { storageClassName: "local", ...k.onNode(host) })),
    ],
  );
  it("info placement-conflict: affinity volume-elsewhere", "a leader can leave the zone", [
    web(1, k.near(DB), DATA),
    db(1),
    ...zonal(),
  ]);
  it(
    [
      "warning placement-conflict: anti-affinity volume-elsewhere",
      "warning placement-conflict: spread volume-elsewhere",
    ],
    "against anti-affinity and a spread",
    [web(2, { ...k.apartFrom(WEB), ...k.spread(WEB) }, DATA), ...zonal()],
  );
  on(node("a", "east"), node("b", "west"), node("c", "west"))(
    "info placement-conflict: affinity anti-affinity",
    "or two, for pods that keep apart",
    [web(2, k.affinity({ podAffinity: k.term(WEB, k.ZONE), podAntiAffinity: k.term(WEB) }))],
  );
  on(node("a", "east"), node("b", "west"), node("c", "west"))("warning rwo-multi-replica", "but for one zone", [
    web(2, {}, DATA),
    ...zonal(),
  ]);
});

describe("a follower", () => {
  const follower = web(1, { ...k.near(DB), ...k.onHost("a") });
  const both = k.appIs("In", "web", "db");
  gives("warning placement-conflict: affinity node-selection", "on another node than its leader", [
    follower,
    db(1, k.onHost("b")),
  ]);
  gives("info placement-conflict: affinity node-selection", "of a leader that can go anywhere", [follower, db(1)]);
  quiet("on its leader's node", [follower, db(1, k.onHost("a"))]);
  quiet("of a DaemonSet", [follower, k.daemonSet("db")]);
  gives("info placement-conflict: affinity volume-elsewhere", "with a local volume", [
    web(1, k.near(DB), DATA),
    db(1),
    local,
  ]);
  quiet("with its leader's local volume", [web(1, k.near(DB), DATA), db(1, {}, DATA), local]);
  const apart = (replicas) => web(replicas, k.affinity({ podAffinity: k.term(DB), podAntiAffinity: k.term(WEB) }));
  gives("warning placement-conflict: affinity anti-affinity", "with more pods to keep apart than its leader has", [
    apart(3),
    db(2),
  ]);
  quiet("with as many", [apart(2), db(2, k.apartFrom(DB))]);
  gives("info placement-conflict: affinity anti-affinity", "with as many, which may share a node", [apart(2), db(2)]);
  gives("info placement-conflict: affinity", "of a CronJob", [web(1, k.near(DB)), k.cronJob("db")]);
  gives("info placement-conflict: affinity anti-affinity", "that repels one who may start first", [
    web(1, k.affinity({ podAffinity: k.term(both), podAntiAffinity: k.term(DB) })),
    db(1),
  ]);
  gives("info rwo-rolling-update", "with a disk that its leader can leave behind", [
    k.deployment("web", { ...DATA, pod: k.near(DB) }),
    db(1),
    k.claim("data"),
  ]);
  gives("error placement-conflict: affinity", "with two faults in one term", [
    web(1, { ...k.affinity({ podAffinity: k.term(DB), podAntiAffinity: k.term(DB) }), ...k.onHost("a") }),
    db(1, k.onHost("b")),
  ]);
  gives("warning placement-conflict: affinity anti-affinity", "that repels its partner", [
    web(1, k.affinity({ podAffinity: k.term(both), podAntiAffinity: k.term(DB) })),
    db(1, k.near(both)),
  ]);
  gives(
    "warning placement-conflict: affinity",
    "that is a DaemonSet",
    [k.daemonSet("agent", { pod: k.near(DB) }), db(1)],
    nodes(3),
  );
  gives("info placement-conflict: node-selection volume-elsewhere", "of a volume that another may make", [
    web(1, k.onHost("a"), DATA),
    db(1, {}, DATA),
    local,
  ]);
});

describe("two workloads that repel each other", () => {
  const pair = (replicas, pod) => [web(1, k.apartFrom(DB)), db(replicas, pod)];
  gives("warning not-enough-nodes: anti-affinity", "on one node", pair(1), nodes(1));
  gives("warning not-enough-nodes: anti-affinity", "where one needs every node", pair(2, k.apartFrom(DB)), nodes(2));
  gives("info not-enough-nodes: anti-affinity", "where one may take every node", pair(2), nodes(2));
  quiet("with a node to spare", pair(2), nodes(3));
  quiet("on an unknown cluster", pair(2));
  const named = web(1, { ...k.apartFrom(DB), nodeName: "a" });
  gives("info not-enough-nodes: anti-affinity", "where the one with the term has nodeName", [named, db(1)], nodes(1));
  gives(
    "info not-enough-nodes: anti-affinity volume-elsewhere",
    "where one is tied to its disk",
    [...pair(1).with(1, db(1, {}, DATA)), local],
    nodes(3),
  );
});

describe("a rollout beside a rival", () => {
  const rolling = (pod) => [k.deployment("web", { ...DATA, pod }), k.claim("data")];
  const [apart, fromBoth] = [k.apartFrom(WEB), k.apartFrom(k.appIs("In", "web", "db"))];
  const two = on(node("a", "east"), node("b", "east"));
  quiet("that takes the other of two nodes", [...rolling(), db(1, apart)], nodes(2));
  quiet("that it keeps away from", [...rolling(k.apartFrom(DB)), db(1)], nodes(2));
  quiet("that takes all the other nodes", [...rolling(), db(2, fromBoth)], nodes(3));
  two("info not-enough-nodes: anti-affinity node-selection", "that is pinned to the other node", [
    ...rolling(k.apartFrom(DB)),
    db(1, { nodeSelector: { [k.HOSTNAME]: "a" } }),
  ]);
  gives("warning rwo-rolling-update", "that leaves two nodes", [...rolling(), db(1, apart)], nodes(3));
  gives("warning rwo-rolling-update", "that is scaled to 0", [...rolling(), db(0, apart)], nodes(2));
  gives("warning rwo-rolling-update", "on an unknown number of nodes", [...rolling(), db(1, apart)]);
});

describe("written volumes", () => {
  const LOCAL = { storageClassName: "local" };
  const pool = (...hosts) => hosts.map((host, index) => k.volume(`disk-${index}`, { ...LOCAL, ...k.onNode(host) }));
  const claims = [k.claim("one", LOCAL), k.claim("two", LOCAL)];
  const both = [web(1, {}, { claims: ["one", "two"] }), ...claims, k.storageClass("local")];
  gives("warning claim-cannot-bind", "fewer than the claims", [...both, ...pool("a")]);
  quiet("one in each claim's file", {
    "one.yaml": [claims[0], pool("a", "b")[0]],
    "two.yaml": [claims[1], pool("a", "b")[1]],
  });
  gives("info claim-cannot-bind", "of an undefined class", [...claims, ...pool("a")]);
  gives("warning placement-conflict: no-volume volume-elsewhere", "on two nodes, for one pod", [
    ...both,
    ...pool("a", "b"),
  ]);
  const gathered = [k.templated("web", { data: LOCAL }, { replicas: 2, pod: k.near(WEB) }), k.storageClass("local")];
  gives("warning placement-conflict: affinity no-volume volume-elsewhere", "on two nodes, for pods that gather", [
    ...gathered,
    ...pool("a", "b"),
  ]);
  quiet("on one node, for pods that gather", [...gathered, ...pool("a", "a")]);
  const choosy = [web(1, k.onHost("a"), { claims: ["one"] }), claims[0], ...pool("a", "b")];
  gives(
    "info placement-conflict: no-volume node-selection volume-elsewhere",
    "bound before the pod can choose",
    choosy,
  );
  quiet("bound for the pod", [...choosy, k.storageClass("local")]);
  const other = k.volume("other", { storageClassName: "old", ...k.NFS });
  gives("info claim-cannot-bind", "unused, and of another class", [claims[0], other, k.storageClass("local")]);
  quiet("unused, and of no class", [claims[0], k.volume("other", k.NFS)]);
  quiet("of another claim's class", [claims[0], other, k.claim("two", { storageClassName: "old" })]);
  quiet("on one node, for one pod", [...both, ...pool("a", "a")]);
  gives("warning claim-cannot-bind", "reserved for a claim that is no StatefulSet's", [
    k.templated("db", { data: LOCAL }, { replicas: 2 }),
    k.storageClass("local"),
    k.volume("other", { ...k.NFS, claimRef: { name: "uploads" } }),
    ...pool("a"),
  ]);
  gives("warning claim-cannot-bind", "out of a StatefulSet's reach", [
    k.templated("db", { data: LOCAL }, { replicas: 2, pod: k.onHost("a") }),
    k.storageClass("local"),
    ...pool("a", "b"),
  ]);
});

describe("volumes in a folder of their own", () => {
  const LOCAL = { storageClassName: "local" };
  const disk = (options = {}) => k.volume("disk", { ...LOCAL, ...k.NFS, ...options });
  const apart = (app, ...store) => ({ "app/all.yaml": app, "storage/all.yaml": [k.storageClass("local"), ...store] });
  const [one, two] = [k.claim("one", { ...LOCAL, size: "1Gi" }), k.claim("two", { ...LOCAL, size: "1Gi" })];
  const set = (replicas) => k.templated("db", { data: LOCAL }, { replicas });
  quiet("enough", apart([one], disk()));
  quiet("none at all", apart([one]));
  gives("info claim-cannot-bind", "fewer than the claims", apart([one, two], disk()));
  gives("info claim-cannot-bind", "fewer than the pods", apart([set(2)], disk()));
  gives("info claim-cannot-bind", "reserved for another", apart([one], disk({ claimRef: { name: "two" } })));
  gives("info claim-cannot-bind", "of a class with a like name", apart([one], disk({ storageClassName: "local-old" })));
  quiet("of an unrelated class", apart([one], disk({ storageClassName: "archive" })));
  quiet("that are another app's", apart([k.claim("big", { ...LOCAL, size: "9Gi" })], disk(), two));
  offers("", "no fix points a claim at one", apart([k.claim("big", { ...LOCAL, size: "9Gi" })], disk()));
});

describe("a claim of another app", () => {
  const owner = (options) => [db(1, {}, DATA), k.claim("data", options)];
  const placed = (namespace, objects) => objects.map((one) => k.inNamespace(namespace, one));
  const borrower = { "web/all.yaml": placed("shop", [web(1, {}, DATA)]) };
  gives(["info claim-not-found", "info rwo-shared-claim"], "in a namespace that nothing shows", {
    ...borrower,
    "db/all.yaml": owner(),
  });
  gives(["info claim-not-found", "info rwop-multi-pod"], "that serves one pod", {
    ...borrower,
    "db/all.yaml": owner({ mode: "ReadWriteOncePod" }),
  });
  gives("warning rwo-shared-claim", "where neither names a namespace", {
    "web/all.yaml": [web(1, {}, DATA)],
    "db/all.yaml": owner(),
  });
  gives("warning rwo-shared-claim", "in the same namespace, with a namesake in none", {
    ...borrower,
    "db/all.yaml": placed("shop", owner()),
    "wiki/all.yaml": [k.claim("data", { mode: "ReadWriteMany" })],
  });
});

describe("a DaemonSet", () => {
  const it = on(node("a", "east"), node("b", "east"), node("c", "west", [TAINT]));
  const agent = (pod, options = {}) => k.daemonSet("agent", { pod, ...options });
  const AGENT = k.app("agent");
  it("warning placement-conflict: anti-affinity", "with one pod in each zone", [
    agent(k.affinity({ podAntiAffinity: k.term(AGENT, k.ZONE) })),
  ]);
  it([], "with one pod on each node", [agent(k.apartFrom(AGENT))]);
  it([], "that names a tainted node, and so runs no pod", [agent({ nodeName: "c" }, DATA), ...zonal()]);
  it(["error rwop-multi-pod", "warning placement-conflict: affinity"], "that gathers around a claim for one pod", [
    agent(k.near(AGENT), DATA),
    k.claim("data", { mode: "ReadWriteOncePod" }),
  ]);
});

describe("no false warning", () => {
  quiet("of a selector that nodeName passes by", [web(1, { ...k.near(k.app("wbe")), nodeName: "a" })]);
  gives("error claim-cannot-bind", "of one volume twice, where two claims name it", [
    web(1, {}, { claims: ["one", "two"] }),
    ...["one", "two"].map((name) => k.claim(name, { storageClassName: "", volumeName: "disk" })),
    k.volume("disk", k.csi("rbd.csi.ceph.com")),
  ]);
  gives("warning rwo-multi-replica", "of a hostPath, where a disk keeps pods off other nodes", [
    web(2, {}, { claims: ["data", "files"] }),
    k.claim("data"),
    k.claim("files", { storageClassName: "manual" }),
    k.volume("files", { storageClassName: "manual", hostPath: { path: "/srv" } }),
  ]);
});

describe("a claim with no class", () => {
  const disks = k.storageClass("disks", k.EBS);
  on(disks)("warning class-not-found", "where the snapshot has no default", [k.claim("data")]);
  on(node("a", "east"))("info class-not-found", "where the snapshot has no classes", [k.claim("data"), disks]);
  on(k.defaultClass(disks))([], "where the snapshot has a default", [k.claim("data")]);
  on(disks)([], "where the manifests have one", [k.claim("data"), k.defaultClass(k.storageClass("other", k.EBS))]);
  on(disks)([], "where a volume has no class either", [k.claim("data"), k.volume("data", k.NFS)]);
});

describe("a budget", () => {
  const budget = (spec) => k.budget("web", { app: "web" }, spec);
  gives("warning drain-blocked", "over a DaemonSet too", [budget({ maxUnavailable: 1 }), web(2), k.daemonSet("web")]);
  gives("info drain-blocked", "over a Job too", [budget({ minAvailable: "50%" }), web(2), k.job("web")]);
  quiet("with a number, over a Job too", [budget({ minAvailable: 1 }), web(2), k.job("web")]);
  gives("warning drain-blocked", "over a CronJob, which adds no pod", [
    budget({ minAvailable: 1 }),
    web(1),
    k.cronJob("web"),
  ]);
  gives("warning drain-blocked", "over a bare Pod", [budget({ maxUnavailable: 1 }), k.barePod("web")]);
  quiet("with the slack of a bare Pod", [budget({ maxUnavailable: 0 }), web(1), k.barePod("web")]);
});

describe("more than two workloads", () => {
  const named = (name, pod, replicas = 1) => k.deployment(name, { replicas, ...k.RECREATE, pod });
  const rivals = (...names) => names.map((name) => named(name, k.apartFrom(k.appIs("In", ...names))));
  const both = (leader, rival) =>
    k.affinity({ podAffinity: k.term(k.app(leader)), podAntiAffinity: k.term(k.app(rival)) });
  gives("warning not-enough-nodes: anti-affinity", "three rivals on two nodes", rivals("a", "b", "c"), nodes(2));
  quiet("three rivals on three nodes", rivals("a", "b", "c"), nodes(3));
  gives("error placement-conflict: affinity anti-affinity", "a chain that ends in a rival", [
    named("a", both("b", "c")),
    named("b", k.near(k.app("c"))),
    named("c"),
  ]);
  gives("warning placement-conflict: affinity node-selection", "a chain that ends on another node", [
    named("a", { ...k.near(k.app("b")), ...k.onHost("one") }),
    named("b", k.near(k.app("c"))),
    named("c", k.onHost("two")),
  ]);
  gives(
    "error placement-conflict: affinity",
    "one that can never run is in no other's way",
    [named("a", k.affinity({ podAffinity: [k.term(WEB), k.term(DB)] })), named("c", k.apartFrom(k.app("a")))],
    nodes(1),
  );
  quiet(
    "a search beyond its budget",
    ["a", "b", "c", "d"].map((name) => named(name, k.apartFrom(k.appIs("In", "a", "b", "c", "d")), 100)),
    nodes(399),
  );
});

describe("a spread", () => {
  const overZones = (selector) => k.spread(selector, { topologyKey: k.ZONE });
  const inZoneOfDb = k.affinity({ podAffinity: k.term(DB, k.ZONE) });
  quiet("over the zones of a leader, which may be all that there are", [
    db(3, k.affinity({ podAntiAffinity: k.term(DB, k.ZONE) })),
    web(6, { ...inZoneOfDb, ...overZones(WEB) }),
  ]);
  const bare = (name) => k.withMetadata(k.object("v1", "Node", name, {}), { labels: { [k.HOSTNAME]: name } });
  on(bare("a"), bare("b"))("warning not-enough-nodes: spread", "over zones that no node has", [web(2, overZones(WEB))]);
  on(bare("a"), bare("b"))("warning placement-conflict: affinity", "or affinity", [db(1), web(1, inZoneOfDb)]);

  test("that counts more workloads than a problem holds raises no warning", () => {
    const names = [..."abcdefg"];
    const shared = overZones(k.appIs("In", ...names));
    const tolerations = (name) => (name === "g" ? [{ operator: "Exists" }] : []);
    const apps = names.map((name) =>
      k.deployment(name, {
        replicas: name === "g" ? 4 : 1,
        ...k.RECREATE,
        pod: { ...shared, tolerations: tolerations(name) },
      }),
    );
    const live = [node("a", "east"), node("b", "west"), node("c", "north", [TAINT])];
    const { findings } = analyse({ "cluster.yaml": live, "app.yaml": apps }, SNAPSHOT);
    expect(findings.filter(({ severity }) => severity !== "info")).toEqual([]);
  });
});

gives(
  "warning not-enough-nodes: anti-affinity",
  "five sets that repel each other are short of nodes once, whatever else they spread over",
  {
    "cluster.yaml": Array.from({ length: 12 }, (_, index) => node(`n${index}`, `zone-${index % 3}`)),
    "app.yaml": [..."abcde"].map((name, _, all) =>
      k.deployment(name, {
        replicas: 3,
        ...k.RECREATE,
        pod: { ...k.apartFrom(k.appIs("In", ...all)), ...k.spread(k.app(name), { topologyKey: k.ZONE }) },
      }),
    ),
  },
  SNAPSHOT,
);
