import { describe, expect, test } from "vitest";
import * as k from "../../support/objects";
import { analyse } from "../../support/analysis";
import { gives, quiet } from "../../support/cases";

describe("binding-ambiguous", () => {
  const FAULT = "warning binding-ambiguous";
  const MANUAL = { storageClassName: "manual" };
  const volume = (name, spec = {}) => k.volume(name, { ...MANUAL, nfs: { server: "nfs", path: `/${name}` }, ...spec });
  const claim = (name, spec = {}) => k.claim(name, { ...MANUAL, ...spec });
  const pair = (name, spec = {}) => [volume(`${name}-pv`, spec), claim(`${name}-pvc`, spec)];

  gives([FAULT, FAULT], "a pair in each file", {
    "a.yaml": [volume("one"), claim("a")],
    "b.yaml": [volume("two"), claim("b")],
  });
  quiet("only one fits the larger claim", [...pair("a"), ...pair("b", { size: "5Gi" })]);
  quiet("classes of their own", [...pair("a"), ...pair("b", { storageClassName: "b" })]);
  quiet("a pool of disks", [volume("disk-1"), volume("disk-2"), claim("a"), claim("b")]);
  quiet("a claim template", [volume("data-0"), volume("data-1"), k.templated("db", { data: MANUAL }, { replicas: 2 })]);
  quiet("one export", [volume("a", k.NFS), volume("b", k.NFS), claim("a"), claim("b")]);
  quiet("other folders", { "a/app.yaml": pair("a"), "b/app.yaml": pair("b") });

  test("the fix names the volume of every claim that takes part", async () => {
    const analysis = analyse(["a", "b", "c"].flatMap((name) => pair(name)));
    const [fix] = await analysis.fixes();
    expect(analysis.after(fix)["app.yaml"].match(/volumeName: .*/g)).toEqual(
      ["a", "b", "c"].map((name) => `volumeName: ${name}-pv`),
    );
  });
});

describe("quota-exceeded", () => {
  const FAULT = "error quota-exceeded";
  const quota = (hard, rest = {}) => k.object("v1", "ResourceQuota", "team", { spec: { hard, ...rest } });
  const range = (limits) =>
    k.object("v1", "LimitRange", "team", { spec: { limits: [{ type: "PersistentVolumeClaim", ...limits }] } });
  const set = k.templated("db", { data: { size: "4Gi", storageClassName: "fast" } }, { replicas: 3 });
  const SMALL = { "requests.storage": "10Gi" };

  gives(FAULT, "each replica counts", [quota(SMALL), set]);
  gives(FAULT, "the number of claims", [quota({ persistentvolumeclaims: 2 }), set]);
  gives(FAULT, "one class", [quota({ "fast.storageclass.storage.k8s.io/requests.storage": "10Gi" }), set]);
  gives(FAULT, "too large", [range({ max: { storage: "2Gi" } }), set]);
  gives(FAULT, "too small", [range({ min: { storage: "2Gi" } }), k.claim("data")]);
  quiet("just enough", [quota({ "requests.storage": "12Gi" }), range({ max: { storage: "4Gi" } }), set]);
  quiet("claims that the set adopts", [
    quota({ "requests.storage": "12Gi" }),
    set,
    k.claim("data-db-0", { size: "4Gi", storageClassName: "fast" }),
  ]);
  quiet("two versions of the quota", {
    "a.yaml": [quota(SMALL), set],
    "b.yaml": [quota({ "requests.storage": "1Ti" })],
  });
  quiet("another class", [quota({ "slow.storageclass.storage.k8s.io/requests.storage": "10Gi" }), set]);
  quiet("another namespace", [k.inNamespace("a", quota(SMALL)), k.inNamespace("b", set)]);
  quiet("a quota with a scope", [quota(SMALL, { scopes: ["BestEffort"] }), set]);
  quiet("two versions of one claim", {
    "a.yaml": [quota(SMALL), k.claim("data", { size: "8Gi" })],
    "b.yaml": [k.claim("data", { size: "8Gi" })],
  });
});
