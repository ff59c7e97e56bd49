import { describe, expect, test } from "vitest";
import { analyse } from "../../support/analysis";
import { gives, nodes, offers, quiet, SNAPSHOT } from "../../support/cases";
import * as k from "../../support/objects";

const app = (claims, pod) => k.deployment("web", { ...k.RECREATE, claims, pod });
const ofClass = (storageClassName, spec, name = "data") => k.claim(name, { storageClassName, ...spec });

describe("claim-not-found", () => {
  offers("create-claim", "another number is another claim", [
    k.deployment("web", { ...k.RECREATE, claims: ["data-2"] }),
    k.claim("data-1"),
  ]);
  gives("info claim-not-found", "a custom resource mounts the similar claim", [
    k.deployment("web", { claims: ["media"] }),
    k.claim("media-cache"),
    k.object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "x", { spec: { values: { existingClaim: "media-cache" } } }),
  ]);
  gives("info claim-not-found", "no evidence", [app(["data"])]);
  gives("info claim-not-found", "a similar claim that is in use", [app(["data", "date"]), k.claim("data")]);
  gives("info claim-not-found", "a similar claim in another folder", {
    "a/web.yaml": [app(["date"])],
    "b/claim.yaml": [k.claim("data")],
  });
  gives("warning claim-not-found", "a dashed suffix", [app(["data-v2"]), k.claim("data")]);
  gives("warning claim-not-found", "another namespace", [
    k.inNamespace("a", app(["data"])),
    k.inNamespace("b", k.claim("data")),
  ]);
  quiet("a generated claim", [k.job("backup", { claims: ["data-db-0"] }), k.templated("db", { data: {} })]);
  quiet("an external claim", [app(["restore-1"])], { config: { externalClaims: ["restore-*"] } });
  quiet("a templated name", [app(["data"]), k.claim("${NAME}")]);
  offers("use-similar-name create-claim", "fixes, although a rollout then stalls", [
    k.deployment("web", { claims: ["dta"] }),
    k.claim("data"),
  ]);

  test("quiet: a build with a remote base", () => {
    const files = {
      "kustomization.yaml": "resources: [web.yaml, 'https://example.com/base']",
      "web.yaml": [app(["data"])],
    };
    expect(analyse(files)).toMatchObject({ verdicts: [], skipped: [{ reason: expect.stringContaining("remote") }] });
  });
});

describe("class-not-found", () => {
  quiet("the class of another zone", [
    k.storageClass("ssd-west-1a", k.EBS),
    k.claim("data", { storageClassName: "ssd-west-1b" }),
  ]);
  gives(
    "warning class-not-found",
    "absent from the snapshot",
    { "a.yaml": [ofClass("fast")], "cluster.yaml": [k.storageClass("gp3", k.EBS)] },
    SNAPSHOT,
  );
  quiet("undefined", [ofClass("fast")]);
  quiet("other digits", [ofClass("tier-2"), k.storageClass("tier-1", k.EBS)]);
  quiet("a well-known name", [
    ofClass("standard"),
    k.storageClass("standard1", k.EBS),
    k.storageClass("standart", k.EBS),
  ]);
  quiet("a volume carries it", [
    ofClass("archive"),
    k.storageClass("archives", k.EBS),
    k.volume("v", { storageClassName: "archive", ...k.NFS }),
  ]);
});

describe("claim-cannot-bind", () => {
  const naming = (spec, name) => ofClass("", { volumeName: "disk", ...spec }, name);
  const disk = (spec, name = "disk") => k.volume(name, { ...k.NFS, ...spec });
  const local = k.storageClass("local");
  const fails = (name, files) => gives("error claim-cannot-bind", name, files);
  fails("modes", [naming(), disk({ accessModes: ["ReadWriteMany"] })]);
  fails("volumeMode", [naming({ volumeMode: "Block" }), disk()]);
  fails("class", [naming(), disk({ storageClassName: "manual" })]);
  fails("the default class", [
    k.claim("data", { volumeName: "disk" }),
    disk(),
    k.defaultClass(k.storageClass("gp3", k.EBS)),
  ]);
  fails("reserved", [naming(), disk({ claimRef: { namespace: "a", name: "other" } })]);
  fails("named twice", [naming(), naming({}, "other"), disk()]);
  gives("warning claim-cannot-bind", "no static volume fits", [
    ofClass("local", { size: "2Gi" }),
    local,
    disk({ storageClassName: "local" }),
  ]);
  gives("warning claim-cannot-bind", "too few for a StatefulSet", [
    k.templated("db", { data: { storageClassName: "local" } }, { replicas: 2 }),
    local,
    disk({ storageClassName: "local" }),
  ]);
  gives("warning claim-cannot-bind", "a selector meets a provisioner", [
    ofClass("gp3", { selector: { matchLabels: { a: "b" } } }),
    k.storageClass("gp3", k.EBS),
  ]);
  gives("info claim-cannot-bind", "an undefined class", [
    ofClass("manual", { size: "2Gi" }),
    disk({ storageClassName: "manual" }),
  ]);
  quiet("they name each other", [naming({ size: "9Gi" }), disk({ claimRef: { namespace: "a", name: "data" } })]);
  quiet("an unknown default class", [k.claim("data", { volumeName: "disk" }), disk({ storageClassName: "manual" })]);
  quiet("a provisioner serves it", [
    ofClass("gp3", { size: "2Gi" }),
    k.storageClass("gp3", k.EBS),
    disk({ storageClassName: "gp3" }),
  ]);
  gives("info claim-cannot-bind", "the volumes are elsewhere", {
    "a/claim.yaml": [ofClass("local", { size: "2Gi" }), local],
    "b/volume.yaml": [disk({ storageClassName: "local" })],
  });
  quiet("a claim that is marked as bound takes its volume unchecked", [
    k.annotated(naming({ size: "2Gi" }), { "pv.kubernetes.io/bind-completed": "yes" }),
    disk(),
  ]);
  gives(["error claim-cannot-bind", "warning stale-binding"], "an exported volume of another claim", [
    naming(),
    disk({ claimRef: { name: "other", uid: "0b7c1c0e" } }),
  ]);
  quiet("equal sizes", [naming({ size: "1024Mi" }), disk()]);
  offers("match-volume", "several criteria at once", [
    naming({ size: "2Gi" }),
    disk({ accessModes: ["ReadWriteMany"], storageClassName: "manual" }),
  ]);
  offers("", "volumeMode is left to the user", [naming({ volumeMode: "Block" }), disk()]);
});

describe("access-mode-unsupported", () => {
  const deployedFrom = (cluster) => ({
    "infra/class.yaml": [k.defaultClass(k.storageClass("gp3", k.EBS))],
    "apps/claim.yaml": [k.claim("data", { mode: "ReadWriteMany" })],
    "clusters/aws/infra.yaml": [k.flux("infra", { path: "./infra" })],
    [`clusters/${cluster}/apps.yaml`]: [k.flux("apps", { path: "./apps" })],
  });
  gives("error access-mode-unsupported", "the default class of its cluster", deployedFrom("aws"));
  quiet("the default class of another cluster", deployedFrom("home"));
  const many = (className, spec) => ofClass(className, { mode: "ReadWriteMany", ...spec });
  gives("warning access-mode-unsupported", "by the class's name", [many("gp3")]);
  gives("error access-mode-unsupported", "in a template", [
    k.templated("db", { data: { mode: "ReadOnlyMany", storageClassName: "d" } }),
    k.storageClass("d", k.EBS),
  ]);
  quiet("a raw device", [many("gp3", { volumeMode: "Block" })]);
  quiet("an unknown driver", [many("d"), k.storageClass("d", "acme.example")]);
  quiet("a static volume anywhere", {
    "a/claim.yaml": [many("gp3")],
    "b/v.yaml": [k.volume("v", { storageClassName: "gp3", accessModes: ["ReadWriteMany"], ...k.NFS })],
  });
});

describe("node-name-late-binding", () => {
  const [pinned, late] = [app(["data"], { nodeName: "a" }), k.storageClass("late", "rancher.io/local-path")];
  offers("use-node-selector", "fix", [pinned, ofClass("late"), late]);
  quiet("pre-bound", [pinned, ofClass("late", { volumeName: "disk" }), late]);
  gives(
    ["info node-name-late-binding", "info placement-conflict: node-selection volume-elsewhere"],
    "a scheduled pod binds it, but on any node",
    [pinned, k.job("seed", { claims: ["data"] }), ofClass("late"), late],
  );
});

describe("zonal-immediate-binding", () => {
  const eager = k.storageClass("eager", k.EBS, "Immediate");
  const two = [app(["a", "b"]), ofClass("eager", {}, "a"), ofClass("eager", {}, "b")];
  const allowedTopologies = [{ matchLabelExpressions: [{ key: k.ZONE, values: ["z1"] }] }];
  offers("wait-for-consumer", "limited to a zone", [
    app(["data"], k.nodeAffinity(k.ZONE, "z1")),
    ofClass("eager"),
    eager,
  ]);
  quiet("one claim", [app(["data"]), ofClass("eager"), eager]);
  quiet("one allowed zone", [...two, { ...eager, allowedTopologies }]);
  quiet("a regional disk", [
    ...two,
    { ...eager, provisioner: "disk.csi.azure.com", parameters: { skuName: "Premium_ZRS" } },
  ]);
  quiet("one node", [...two, eager], nodes(1));
  quiet("one StatefulSet's templates", [
    k.templated("db", { a: { storageClassName: "eager" }, b: { storageClassName: "eager" } }),
    eager,
  ]);
});

describe("duplicate-volume", () => {
  const pair = (...handles) =>
    ["a", "b"].flatMap((name, index) => [
      ofClass("", { volumeName: name }, name),
      k.volume(name, k.csi("efs.csi.aws.com", handles[index])),
    ]);
  gives("warning duplicate-volume", "one handle", [app(["a", "b"]), ...pair("fs-1", "fs-1")]);
  quiet("two handles", [app(["a", "b"]), ...pair("fs-1:/a", "fs-1:/b")]);
});
