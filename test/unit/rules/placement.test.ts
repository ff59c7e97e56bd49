import { describe } from "vitest";
import { gives, nodes, offers, quiet, SNAPSHOT } from "../../support/cases";
import * as k from "../../support/objects";

const WEB = k.app("web");
const web = (replicas, pod, options = {}) => k.deployment("web", { replicas, ...k.RECREATE, pod, ...options });
const pinned = (name, node) => [
  k.claim(name, { storageClassName: "", volumeName: name }),
  k.volume(name, k.onNode(node)),
];
const local = k.claim("data", { storageClassName: "local-path" });
const DATA = { claims: ["data"] };

describe("placement-conflict", () => {
  const fails = (cause, name, files) => gives(`error placement-conflict: ${cause}`, name, files);
  const warns = (cause, name, files) => gives(`warning placement-conflict: ${cause}`, name, files);
  fails("no-volume node-selection volume-elsewhere", "a volume against a selector", [
    web(1, k.onHost("b"), DATA),
    ...pinned("data", "a"),
  ]);
  fails("no-volume node-selection volume-elsewhere", "a volume against nodeName", [
    web(1, { nodeName: "b" }, DATA),
    ...pinned("data", "a"),
  ]);
  fails("no-volume volume-elsewhere", "two volumes", [
    web(1, {}, { claims: ["a", "b"] }),
    ...pinned("a", "a"),
    ...pinned("b", "b"),
  ]);
  fails("affinity anti-affinity", "affinity against anti-affinity", [
    web(2, k.affinity({ podAffinity: k.term(WEB), podAntiAffinity: k.term(WEB) })),
  ]);
  fails("affinity", "drawn to pods that it shuns", [
    web(1, k.affinity({ podAffinity: k.term(k.app("db")), podAntiAffinity: k.term(k.app("db")) })),
  ]);
  fails("affinity anti-affinity", "drawn to pods that shun it", [
    web(1, k.near(k.app("db"))),
    k.deployment("db", { pod: k.apartFrom(WEB) }),
  ]);
  fails("affinity", "terms for two pods", [
    web(1, k.affinity({ podAffinity: [k.term(k.app("a")), k.term(k.app("b"))] })),
  ]);
  fails("affinity", "each waits for the other", [
    web(1, k.near(k.app("db"))),
    k.deployment("db", { pod: k.near(WEB) }),
  ]);
  fails("anti-affinity volume-elsewhere", "sharers that repel", [
    web(1, k.apartFrom(k.app("db")), DATA),
    k.deployment("db", DATA),
    local,
  ]);
  warns("affinity spread", "affinity against a spread", [web(2, { ...k.near(WEB), ...k.spread(WEB) })]);
  warns("spread volume-elsewhere", "a volume against a spread", [web(2, k.spread(WEB), DATA), local]);
  warns("anti-affinity volume-elsewhere", "only once scaled", [
    web(1, k.apartFrom(WEB), DATA),
    k.hpa("web", { maxReplicas: 2 }),
    local,
  ]);
  quiet("zone affinity and hostname anti-affinity", [
    web(2, k.affinity({ podAffinity: k.term(WEB, k.ZONE), podAntiAffinity: k.term(WEB) })),
  ]);
  quiet("within maxSkew", [web(2, { ...k.near(WEB), ...k.spread(WEB, { maxSkew: 2 }) })]);
  quiet("a soft spread", [web(2, k.spread(WEB, { whenUnsatisfiable: "ScheduleAnyway" }), DATA), local]);
  quiet("a spread over the one selected node", [web(2, { ...k.onHost("a"), ...k.spread(WEB) })]);
  quiet("a node's full name", [web(1, { nodeName: "a.internal" }, DATA), ...pinned("data", "a")]);
  quiet("a leader that can start alone", [web(1, k.near(k.app("db"))), k.deployment("db")]);
  offers("convert-to-statefulset", "a claim for each pod helps", [web(2, k.apartFrom(WEB), DATA), local]);
});

describe("negated-pod-affinity", () => {
  const negative = { key: "tier", operator: "DoesNotExist" };
  offers("use-anti-affinity", "DoesNotExist", [web(1, k.near({ matchExpressions: [negative] }))]);
  offers("use-anti-affinity", "beside other terms", [
    web(
      1,
      k.affinity({ podAffinity: k.term({ matchExpressions: [negative, negative] }), podAntiAffinity: k.term(WEB) }),
    ),
  ]);
  quiet("a positive part", [web(1, k.near({ ...WEB, matchExpressions: [negative] }))]);
});

describe("selector-matches-nothing", () => {
  quiet("an operator's label with the application's name", [
    k.deployment("web", { pod: k.near({ matchLabels: { "cnpg.io/cluster": "web" } }) }),
  ]);
  const backup = k.deployment("backup", { pod: k.apartFrom(k.app("postgres")) });
  backup.spec.template.metadata.labels = { app: "backup", "app.kubernetes.io/part-of": "postgres" };
  quiet("the name of the group that it is part of", [backup]);
  offers("select-own-pods", "no selector", [web(2, k.spread(undefined))]);
  offers("select-own-pods", "a near miss", [
    k.deployment("website", { replicas: 2, ...k.RECREATE, pod: k.apartFrom(k.app("websiet")) }),
  ]);
  offers("select-own-pods", "the workload's own label", [
    k.withMetadata(web(2, k.apartFrom({ matchLabels: { tier: "front" } })), { labels: { tier: "front" } }),
  ]);
  quiet("pods from elsewhere", [web(2, k.apartFrom(k.app("database")))]);
  quiet("a known pod matches", [web(2, k.apartFrom(k.app("webs"))), k.deployment("webs")]);
});

describe("not-enough-nodes", () => {
  const node = (name, zone, spec) =>
    k.withMetadata(k.object("v1", "Node", name, { spec }), { labels: { [k.HOSTNAME]: name, [k.ZONE]: zone } });
  const taints = [{ key: "node-role.kubernetes.io/control-plane", effect: "NoSchedule" }];
  const cluster = [node("a", "z1"), node("b", "z1"), node("c", "z2", { taints })];
  const fires = (cause, name, files, context) => gives(`warning not-enough-nodes: ${cause}`, name, files, context);
  fires("spread", "minDomains", [web(3, k.spread(WEB, { minDomains: 3 }))], nodes(2));
  fires(
    "anti-affinity taint",
    "a tainted node does not count",
    { "web.yaml": [web(3, k.apartFrom(WEB))], "cluster.yaml": cluster },
    SNAPSHOT,
  );
  fires(
    "anti-affinity taint",
    "zones",
    { "web.yaml": [web(2, k.affinity({ podAntiAffinity: k.term(WEB, k.ZONE) }))], "cluster.yaml": cluster },
    SNAPSHOT,
  );
  fires("anti-affinity", "and not the rollout too", [web(3, k.apartFrom(WEB), { strategy: undefined })], nodes(2));
  quiet("an unknown cluster", [web(30, k.apartFrom(WEB))]);
  quiet("maxSkew is not one pod per node", [web(3, k.spread(WEB))], nodes(2));
});

describe("anti-affinity-rollout", () => {
  const rolling = (replicas, pod = k.apartFrom(WEB), options = {}) =>
    web(replicas, pod, { strategy: undefined, ...options });
  quiet("an unknown cluster", [rolling(3)]);
  gives("warning anti-affinity-rollout: anti-affinity rollout", "as many nodes as pods", [rolling(3)], nodes(3));
  gives("warning anti-affinity-rollout: anti-affinity volume-elsewhere rollout", "one pod on a local disk", [
    rolling(1, undefined, DATA),
    local,
  ]);
  quiet("a spare node", [rolling(3)], nodes(4));
  quiet("25% of four is one", [rolling(4)], nodes(4));
  quiet(
    "revisions told apart",
    [rolling(3, k.affinity({ podAntiAffinity: k.term(WEB, k.HOSTNAME, { matchLabelKeys: ["pod-template-hash"] }) }))],
    nodes(3),
  );
});

describe("drain-blocked", () => {
  const strict = k.budget("web", { app: "web" }, { minAvailable: 1 });
  const stable = k.withMetadata(k.deployment("web", { replicas: 5 }), { name: "stable" });
  quiet("more of its pods are in another folder", {
    "canary/app.yaml": [strict, k.deployment("web")].map((one) => k.inNamespace("shop", one)),
    "stable/app.yaml": [k.inNamespace("shop", stable)],
  });
  quiet("a Rollout runs the Deployment's pods", [
    strict,
    k.deployment("web"),
    k.object("argoproj.io/v1alpha1", "Rollout", "web", {
      spec: { replicas: 3, workloadRef: { kind: "Deployment", name: "web" } },
    }),
  ]);
  quiet("KEDA's HTTP add-on scales it", [
    strict,
    k.deployment("web"),
    k.object("http.keda.sh/v1alpha1", "HTTPScaledObject", "web", { spec: { scaleTargetRef: { name: "web" } } }),
  ]);
  const guard = (spec, name = "web") => k.budget(name, { app: "web" }, spec);
  offers("allow-one-eviction", "percentages round up", [web(3), guard({ minAvailable: "67%" })]);
  offers("allow-one-eviction", "none unavailable", [web(3), guard({ maxUnavailable: 0 })]);
  offers("allow-one-eviction", "an autoscaler's minimum", [
    web(5),
    k.hpa("web", { minReplicas: 2, maxReplicas: 9 }),
    guard({ minAvailable: 2 }),
  ]);
  offers("", "two budgets", [web(3), guard({ maxUnavailable: 1 }), guard({ minAvailable: 1 }, "other")]);
  quiet("no pods", [guard({ minAvailable: 1 })]);
  quiet("all its pods count", [web(1), k.withMetadata(web(1), { name: "canary" }), guard({ minAvailable: 1 })]);
  quiet("another namespace", [k.inNamespace("a", web(1)), k.inNamespace("b", guard({ minAvailable: 1 }))]);
  quiet("a templated count", [web("${COUNT}"), guard({ minAvailable: 1 })]);
});
