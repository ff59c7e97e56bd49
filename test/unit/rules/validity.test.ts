import { describe, expect, test } from "vitest";
import { analyse } from "../../support/analysis";
import { gives, offers, quiet } from "../../support/cases";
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
  quiet("a device", [
    db({ pod: { containers: [container({ volumeDevices: [{ name: "data", devicePath: "/dev/d" }] })] } }),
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
