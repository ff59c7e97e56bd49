import { describe, expect, test } from "vitest";
import { analyse, textOf } from "../../support/analysis";
import { gives, nodes, offers, quiet, SNAPSHOT } from "../../support/cases";
import * as k from "../../support/objects";

const data = k.claim("data");
const web = (options = {}) => k.deployment("web", { replicas: 3, claims: ["data"], ...options });
const single = (name, options = {}) => k.deployment(name, { ...k.RECREATE, claims: ["data"], ...options });
const ofClass = (storageClassName) => k.claim("data", { storageClassName });
const bound = (spec) => [k.claim("data", { storageClassName: "", volumeName: "disk" }), k.volume("disk", spec)];
const SELF = k.near(k.app("web"));

describe("rwo-multi-replica", () => {
  const reader = { name: "web", image: "nginx", volumeMounts: [{ name: "data", mountPath: "/data", readOnly: true }] };
  offers("colocate single-replica", "no empty claim for each pod that only reads", [
    k.deployment("web", { replicas: 2, claims: ["data"], pod: { containers: [reader] } }),
    k.claim("data"),
  ]);
  const fires = (name, files, context) => gives("warning rwo-multi-replica", name, files, context);
  for (const [apiVersion, kind] of [
    ["apps/v1", "StatefulSet"],
    ["apps/v1", "ReplicaSet"],
    ["argoproj.io/v1alpha1", "Rollout"],
  ]) {
    fires(kind, [k.asKind(apiVersion, kind, web()), data]);
  }
  for (const [apiVersion, kind] of [
    ["v1", "ReplicationController"],
    ["apps.openshift.io/v1", "DeploymentConfig"],
  ]) {
    fires(kind, [k.object(apiVersion, kind, "web", { spec: { ...web().spec, selector: { app: "web" } } }), data]);
  }
  fires("DaemonSet", [k.daemonSet("web", { claims: ["data"] }), data]);
  fires("parallel Job", [k.job("web", { parallelism: 2, claims: ["data"] }), data]);
  fires("parallel CronJob", [k.cronJob("web", { parallelism: 2, claims: ["data"] }), data]);
  fires("autoscaler", [single("web"), k.hpa("web", { maxReplicas: 2 }), data]);
  fires("KEDA's default maximum", [
    single("web"),
    data,
    k.object("keda.sh/v1alpha1", "ScaledObject", "s", { spec: { scaleTargetRef: { name: "web" } } }),
  ]);
  fires("zone affinity", [web({ pod: k.affinity({ podAffinity: k.term(k.app("web"), k.ZONE) }) }), data]);
  fires("a pool label", [web({ pod: { nodeSelector: { pool: "apps" } } }), data]);
  fires("two hostnames", [web({ pod: k.nodeAffinity(k.HOSTNAME, "a", "b") }), data]);
  fires("a leader that is itself spread", [
    web({ pod: k.near(k.app("api")) }),
    k.deployment("api", { replicas: 2 }),
    data,
  ]);
  fires("a static attached volume", [web(), ...bound(k.csi(k.EBS))]);
  fires("an inline disk", [
    k.deployment("web", { replicas: 2, pod: { volumes: [{ name: "d", gcePersistentDisk: { pdName: "d" } }] } }),
  ]);
  fires("a claim that only the snapshot has", { "web.yaml": [web()], "cluster.yaml": [data] }, SNAPSHOT);

  quiet("completions cap parallelism", [k.job("web", { parallelism: 2, completions: 1, claims: ["data"] }), data]);
  quiet("an autoscaler caps replicas", [web(k.RECREATE), k.hpa("web", { maxReplicas: 1 }), data]);
  quiet("an autoscaler of a nearer namesake", {
    "a/web.yaml": [single("web"), data],
    "b/web.yaml": [k.deployment("web"), k.hpa("web", { maxReplicas: 5 })],
  });
  quiet("nodeName", [web({ pod: { nodeName: "a" } }), data]);
  quiet("a hostname selector", [web({ pod: k.onHost("a") }), data]);
  quiet("one hostname by affinity", [web({ pod: k.nodeAffinity(k.HOSTNAME, "a") }), data]);
  const follower = web({ pod: k.near(k.app("api")) });
  gives("info rwo-multi-replica", "a single leader, which can move", [follower, k.deployment("api"), data]);
  quiet("a leader that stays put", [follower, k.deployment("api", { pod: k.onHost("a") }), data]);
  quiet("a one-node cluster", [web(), data], nodes(1));
  quiet("a second, node-local volume", [
    web({ claims: ["data", "near"] }),
    data,
    k.claim("near", { storageClassName: "local-path" }),
  ]);
  quiet("a shared class name", [web(), ofClass("nfs-client")]);
  quiet("a shared default class", [web(), data, k.defaultClass(k.storageClass("files", "efs.csi.aws.com"))]);
  quiet("a configured backend", [web(), ofClass("fast")], {
    config: { cluster: { storageClasses: { fast: "shared" } } },
  });
  quiet("a driver that does not attach", [
    web(),
    ofClass("fast"),
    k.storageClass("fast", "acme.example"),
    k.object("storage.k8s.io/v1", "CSIDriver", "acme.example", { spec: { attachRequired: false } }),
  ]);
  quiet("a volume that allows many nodes", [
    web(),
    ...bound({ ...k.csi(k.EBS), accessModes: ["ReadWriteOnce", "ReadWriteMany"] }),
  ]);
  quiet("a claim template", [k.templated("web", { data: {} }, { replicas: 3 })]);
  quiet("an ephemeral volume", [
    k.deployment("web", {
      replicas: 3,
      pod: { volumes: [{ name: "d", ephemeral: { volumeClaimTemplate: { spec: k.claimSpec() } } }] },
    }),
  ]);
  quiet("templated replicas", [web({ replicas: "${COUNT}" }), data]);
  quiet("a templated class", [web(), ofClass("${CLASS}")]);
  quiet("a templated mode", [web(), k.claim("data", { mode: "${MODE}" })]);
  quiet("rivals that disagree", {
    "web/web.yaml": [web()],
    "a/claim.yaml": [data],
    "b/claim.yaml": [k.claim("data", { mode: "ReadWriteMany" })],
  });
  fires("rivals that agree", {
    "web/web.yaml": [web()],
    "a/claim.yaml": [data],
    "b/claim.yaml": [k.claim("data", { size: "9Gi" })],
  });

  test("the assumption is stated only where it is made", () => {
    expect(analyse([web(), data]).findings[0].message).toContain("This assumes an attached disk");
    expect(analyse([web(), ofClass("gp3")]).findings[0].message).not.toContain("assumes");
  });

  test("it sits on the autoscaler's maximum where that raises the count", () => {
    expect(textOf(analyse([single("web"), k.hpa("web", { maxReplicas: 4 }), data]).findings[0].span)).toBe(
      "maxReplicas: 4",
    );
  });

  offers("", "a DaemonSet has no fix", [k.daemonSet("web", { claims: ["data"] }), data]);
  offers("colocate single-replica", "a static volume cannot be multiplied", [web(), ...bound(k.csi(k.EBS))]);
  offers("colocate single-replica", "a long name cannot be a StatefulSet's", [
    k.deployment("w".repeat(53), { replicas: 2, claims: ["data"] }),
    data,
  ]);
  offers("convert-to-statefulset single-replica", "anti-affinity rules out colocating", [
    web({ ...k.RECREATE, pod: k.apartFrom(k.app("web")) }),
    data,
  ]);
  offers("convert-to-statefulset single-replica", "so does a term for other pods", [
    web({ pod: k.affinity({ podAffinity: k.term(k.app("db"), k.ZONE) }) }),
    data,
  ]);
});

describe("rwo-rolling-update", () => {
  quiet("a class that is named for a network filesystem", [
    k.deployment("web", { claims: ["data"] }),
    k.claim("data", { storageClassName: "managed-nfs-storage" }),
  ]);
  const one = (options) => [web({ replicas: 1, ...options }), data];
  gives("warning rwo-rolling-update", "50% of one is none", one(k.rolling(1, "50%")));
  gives("warning rwo-rolling-update", "affinity for each revision", [
    web({
      pod: k.affinity({ podAffinity: k.term(k.app("web"), k.HOSTNAME, { matchLabelKeys: ["pod-template-hash"] }) }),
    }),
    data,
  ]);
  gives(
    "error rwo-rolling-update",
    "ReadWriteOncePod on one node and any backend",
    [web({ replicas: 1 }), k.claim("data", { mode: "ReadWriteOncePod", storageClassName: "nfs-client" })],
    nodes(1),
  );
  quiet("maxSurge 0 alone", one(k.rolling(0)));
  quiet("maxUnavailable 100%", one(k.rolling(1, "100%")));
  quiet("held on one node", one({ pod: SELF }));
  quiet("no replicas", one({ replicas: 0 }));
  quiet("a StatefulSet", [k.statefulSet("web", { claims: ["data"] }), data]);
  offers("stop-before-start use-recreate colocate", "fixes", one());
  offers("stop-before-start use-recreate", "one node does not help ReadWriteOncePod", [
    web({ replicas: 1 }),
    k.claim("data", { mode: "ReadWriteOncePod" }),
  ]);
});

describe("rwo-shared-claim", () => {
  const suspended = k.cronJob("restore", { claims: ["data"] });
  suspended.spec.suspend = true;
  gives("info rwo-shared-claim", "a suspended CronJob is started by hand", [
    k.deployment("web", { ...k.RECREATE, claims: ["data"] }),
    suspended,
    k.claim("data"),
  ]);
  const both = (pod) => [single("api", { pod }), single("web", { pod }), data];
  gives("warning rwo-shared-claim", "a CronJob", [single("web"), k.cronJob("backup", { claims: ["data"] }), data]);
  gives("warning rwo-shared-claim", "different nodes", [
    single("api", { pod: k.onHost("a") }),
    single("web", { pod: k.onHost("b") }),
    data,
  ]);
  gives("info rwo-shared-claim", "a Job", [single("web"), k.job("seed", { claims: ["data"] }), data]);
  gives("info rwo-shared-claim", "a bare Pod", [single("web"), k.barePod("debug", { claims: ["data"] }), data]);
  gives("info rwo-shared-claim", "a follower", [single("web"), single("api", { pod: SELF }), data]);
  quiet("one node", both(k.onHost("a")));
  quiet("alternatives", { "a.yaml": [single("web")], "b.yaml": [single("web")], "claim.yaml": [data] });
  quiet("two namespaces", [k.inNamespace("a", single("api")), k.inNamespace("b", single("web")), data]);
  quiet("each has its own claim of that name", {
    "a/app.yaml": [single("api"), data],
    "b/app.yaml": [single("web"), data],
  });
  quiet("one is scaled to zero", [single("api", { replicas: 0 }), single("web"), data]);
});

describe("rwop-multi-pod", () => {
  const onePod = k.claim("data", { mode: "ReadWriteOncePod" });
  gives("error rwop-multi-pod", "replicas on one node", [web({ pod: SELF }), onePod]);
  gives("error rwop-multi-pod", "two workloads", [single("api"), single("web"), onePod]);
  gives("info rwop-multi-pod", "a Job beside a Deployment", [
    single("web"),
    k.job("seed", { claims: ["data"] }),
    onePod,
  ]);
  quiet("Jobs take turns", [k.job("a", { claims: ["data"] }), k.job("b", { claims: ["data"] }), onePod]);
  gives("info rwop-multi-pod", "a parallel Job runs its pods in turn", [
    k.job("a", { parallelism: 2, claims: ["data"] }),
    onePod,
  ]);
  offers("convert-to-statefulset single-replica", "fixes", [web(), onePod]);
  offers("single-replica", "scaling down where claims are kept", [
    k.templated("db", { own: {} }, { replicas: 3, claims: ["data"] }),
    onePod,
  ]);
  offers("", "no scaling down where that deletes claims", [
    k.templated(
      "db",
      { own: {} },
      { replicas: 3, claims: ["data"], persistentVolumeClaimRetentionPolicy: { whenScaled: "Delete" } },
    ),
    onePod,
  ]);
});

describe("host-path-diverges", () => {
  const directory = { hostPath: { path: "/data" } };
  gives("warning host-path-diverges", "two workloads", [single("api"), single("web"), ...bound(directory)]);
  quiet("a DaemonSet", [k.daemonSet("web", { claims: ["data"] }), ...bound(directory)]);
  quiet("a pinned directory", [web(), ...bound({ ...directory, nodeAffinity: k.onNode("a").nodeAffinity })]);

  const logger = single("web", { claims: ["data", "logs"] });
  const severitiesWith = (...others) =>
    analyse([logger, ...others, k.claim("logs"), k.claim("more"), ...bound(directory)]).findings.flatMap(
      ({ rule, severity }) => (rule === "host-path-diverges" ? severity : []),
    );
  const [onLogs, follower] = [{ claims: ["logs"] }, single("api", { pod: k.near(k.app("third")) })];
  test.each([
    ["the two share a disk as well", [], [single("api", { claims: ["data", "logs"] })]],
    ["one follows a third that shares a disk with the other", ["info"], [follower, single("third", onLogs)]],
    [
      "a third shares a disk with each",
      ["info"],
      [single("api", { claims: ["data", "more"] }), single("third", { claims: ["logs", "more"] })],
    ],
    [
      "only a Job shares a disk with each",
      ["warning"],
      [single("api", { claims: ["data", "more"] }), k.job("third", { claims: ["logs", "more"] })],
    ],
    ["only one mounts a claim that is not known", ["warning"], [single("api", { claims: ["data", "unknown"] })]],
    ["a third is tied to only one", ["warning"], [single("api"), single("third", onLogs)]],
  ])("where %s, it gives %j", (_, severities, others) => expect(severitiesWith(...others)).toEqual(severities));

  const onBoth = { claims: ["data", "elsewhere"] };
  test.each([
    ["replicas", [web(onBoth)]],
    ["two workloads", [single("api", onBoth), single("web", onBoth)]],
  ])("is info for %s that share a claim that is not known", (_, workloads) => {
    const { verdicts } = analyse([...workloads, ...bound(directory)]);
    expect(verdicts.filter((verdict) => verdict.endsWith("diverges"))).toEqual(["info host-path-diverges"]);
  });
});
