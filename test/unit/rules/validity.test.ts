import { describe, expect, test } from "vitest";
import { analyse } from "../../support/analysis";
import { gives, offers, quiet, SNAPSHOT } from "../../support/cases";
import * as k from "../../support/objects";

const WEB = k.app("web");
const withPod = (pod) => k.deployment("web", { pod });

describe("claim templates", () => {
  const container = (fields) => ({ name: "init", image: "busybox", ...fields });
  const db = (options) => k.templated("db", { data: {} }, { mounts: [], ...options });
  offers("use-similar-name", "a slip in the mount is one finding", [db({ mounts: ["dta"] })]);
  quiet("an init container mounts it", [
    db({ pod: { initContainers: [container({ volumeMounts: [{ name: "data", mountPath: "/d" }] })] } }),
  ]);
  offers("", "a version label that the pods get from the same line is not removed", {
    "db.yaml": [k.templated("db", { data: {} })],
    "kustomization.yaml":
      "resources: [db.yaml]\nlabels: [{ pairs: { version: v1, team: a }, includeTemplates: true }]\n",
  });
  const labelled = (labels) => [
    k.statefulSet("db", {
      mounts: ["data"],
      volumeClaimTemplates: [{ metadata: { name: "data", labels }, spec: k.claimSpec() }],
    }),
  ];
  for (const labels of [{ chart: "redis" }, { "helm.sh/chart": "neo4j" }, { chart: "${NAME}" }, { version: "stable" }])
    quiet(`no version in ${JSON.stringify(labels)}`, labelled(labels));
  quiet("a version that is written by hand, and is no image's tag", labelled({ version: "v2" }));
  for (const labels of [{ chart: "redis-1.2.3" }, { chart: "redis-${VERSION}" }, { version: "${TAG}" }])
    gives("warning claim-template-version-label", JSON.stringify(labels), labelled(labels));

  const HOST = { hostPath: { path: "/srv/db" } };
  const LOST = "is lost with the pod. Mount it.";
  test.each([
    [
      "a hostPath",
      HOST,
      {},
      '/files is on hostPath volume "old", which stays behind on its node. If the data is there, copy',
    ],
    ["NFS", k.NFS, {}, '/files is on nfs volume "old". If'],
    ["an emptyDir", { emptyDir: {} }, {}, LOST],
    ["a hostPath that is only read", HOST, { readOnly: true }, LOST],
    ["the node's clock", HOST, { mountPath: "/etc/localtime" }, LOST],
    [
      "a hostPath that PostgreSQL writes",
      HOST,
      { mountPath: "/var/lib/postgresql/data" },
      "on hostPath",
      "postgres:17",
    ],
    ["a hostPath that PostgreSQL does not write", HOST, {}, LOST, "postgres:17"],
  ])("an unmounted template beside %s", (_, source, mount, words, image = "nginx") => {
    const containers = [container({ image, volumeMounts: [{ name: "old", mountPath: "/files", ...mount }] })];
    const { findings } = analyse([db({ pod: { containers, volumes: [{ name: "old", ...source }] } })]);
    expect(findings).toMatchObject([{ rule: "claim-template-unmounted", message: expect.stringContaining(words) }]);
  });
  quiet("a device", [
    k.templated(
      "db",
      { data: { volumeMode: "Block" } },
      { pod: { containers: [container({ volumeDevices: [{ name: "data", devicePath: "/dev/d" }] })] } },
    ),
  ]);
});

describe("rejected-field", () => {
  const withSpec = (original, spec) => ({ ...original, spec: { ...original.spec, ...spec } });
  const corrected = {
    "a short mode": k.claim("data", { mode: "RWO" }),
    "a mode that is no list": withSpec(k.claim("data"), { accessModes: "ReadWriteOnce" }),
    "no mode": withSpec(k.claim("data"), { accessModes: undefined }),
    "a misspelt key": k.claim("data", { storageClass: "gp3" }),
    "a size in a template": k.templated("db", { data: { size: "6gi" } }),
    "a reclaim policy": k.volume("v", { ...k.NFS, persistentVolumeReclaimPolicy: "retain" }),
    "a binding mode": k.storageClass("c", k.EBS, "WaitForFirstConsumr"),
    "no surge and none unavailable": k.deployment("web", k.rolling(0, "0%")),
    "a quoted number": k.deployment("web", k.rolling("1", 1)),
    "quoted replicas": k.deployment("web", { replicas: "3" }),
    "a selector that misses": withSpec(k.deployment("web"), { selector: k.app("other") }),
    "a mount with no volume": k.deployment("web", {
      mounts: ["cach"],
      pod: { volumes: [{ name: "cache", emptyDir: {} }] },
    }),
    "no topology key": withPod(k.affinity({ podAffinity: { labelSelector: WEB } })),
    "bare labels as a selector": withPod(k.near({ app: "web" })),
    "a preferred term's shape": withPod(k.affinity({ podAffinity: { weight: 1, podAffinityTerm: k.term(WEB) } })),
    "maxSkew 0": withPod(k.spread(WEB, { maxSkew: 0 })),
  };
  for (const [name, object] of Object.entries(corrected)) offers("correct-value", name, [object]);

  const sizeAlone = (name) => withSpec(k.claim(name), { accessModes: undefined });
  const RESIZED = sizeAlone("data-db-0");
  quiet("only a size, over a StatefulSet's claim", [RESIZED, k.templated("db", { data: {} })]);
  quiet("only a size, over an operator's claim", [
    sizeAlone("db-1"),
    k.object("postgresql.cnpg.io/v1", "Cluster", "db", { spec: { instances: 1, storage: { size: "1Gi" } } }),
  ]);
  quiet("only a size, over an external claim", [RESIZED], { config: { externalClaims: ["data-*"] } });
  quiet("only a size, over a live claim", { "app.yaml": [RESIZED], "cluster.yaml": [k.claim("data-db-0")] }, SNAPSHOT);
  gives("info rejected-field", "only a size, over nothing in sight", [RESIZED]);
  gives("warning rejected-field", "only a size, and mounted", [
    sizeAlone("data"),
    k.deployment("web", { claims: ["data"] }),
  ]);
  gives("error rejected-field", "a class and no mode", [withSpec(RESIZED, { storageClassName: "gp3" })]);
  gives("error rejected-field", "a key that must both match and not match", [
    withPod(
      k.affinity({ podAntiAffinity: k.term(WEB, k.HOSTNAME, { matchLabelKeys: ["a"], mismatchLabelKeys: ["a"] }) }),
    ),
  ]);

  const surplus = {
    "strategy on a StatefulSet": k.statefulSet("db", k.RECREATE),
    "rollingUpdate under Recreate": k.deployment("web", { strategy: { type: "Recreate", rollingUpdate: {} } }),
    "Exists with values": withPod(k.near(k.appIs("Exists", "web"))),
    "minDomains on a soft spread": withPod(k.spread(WEB, { whenUnsatisfiable: "ScheduleAnyway", minDomains: 2 })),
  };
  for (const [name, object] of Object.entries(surplus)) offers("remove-field", name, [object]);

  gives("error rejected-field", "In without values", [withPod(k.apartFrom(k.appIs("In")))]);
  gives("error rejected-field", "templates on a Deployment", [
    k.asKind("apps/v1", "Deployment", k.templated("db", { data: {} }, { serviceName: undefined })),
  ]);
  gives("error rejected-field", "a local volume on no node", [k.volume("v", { local: { path: "/d" } })]);
  quiet("templated values", [
    k.claim("data", { size: "${SIZE}", mode: "{{ mode }}" }),
    k.deployment("web", k.rolling("$SURGE", "<n>")),
  ]);
  quiet("a null rollingUpdate", [k.deployment("web", { strategy: { type: "Recreate", rollingUpdate: null } })]);
  quiet(
    "other quantities",
    ["1e9", "1.5Gi", "500M", 1000].map((size, index) => k.claim(`c${index}`, { size })),
  );

  test("a corrected size never means less", async () => {
    const analysis = analyse([k.claim("data", { size: "6GB" })]);
    expect(analysis.after((await analysis.fixes())[0])["app.yaml"]).toContain("storage: 6Gi\n");
  });
});
