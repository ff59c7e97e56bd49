import { describe, expect, test } from "vitest";
import { analyse } from "../../support/analysis";
import { gives, offers, quiet, SNAPSHOT } from "../../support/cases";
import * as k from "../../support/objects";

const app = (name, claims = [name]) => k.deployment("db", { ...k.RECREATE, claims });
/** The mount stays at /data, whichever claim it leads to. */
const onClaim = (claimName) =>
  k.deployment("db", {
    ...k.RECREATE,
    mounts: ["data"],
    pod: { volumes: [{ name: "data", persistentVolumeClaim: { claimName } }] },
  });
const since = (...committed) => ({ committed });

describe("stale-binding", () => {
  const completed = k.annotated(k.claim("data", { storageClassName: "", volumeName: "disk" }), {
    "pv.kubernetes.io/bind-completed": "yes",
  });
  const selected = (spec) => k.annotated(k.claim("data", spec), { "volume.kubernetes.io/selected-node": "a" });
  const doomed = k.volume("disk", {
    ...k.NFS,
    persistentVolumeReclaimPolicy: "Delete",
    claimRef: { name: "data", uid: "1" },
  });
  offers("clean-export", "bind-completed", [completed]);
  offers("clean-export", "selected-node", [selected()]);
  offers("clean-export retain-volume", "a disk that would be destroyed", [doomed]);
  quiet("a free volume takes the claim back", [completed, k.volume("disk", k.NFS)]);
  quiet("selected-node on a bound claim", [selected({ volumeName: "disk" })]);
  quiet(
    "the node exists, and the snapshot is not judged",
    { "a.yaml": [selected()], "cluster.yaml": [k.object("v1", "Node", "a"), doomed] },
    SNAPSHOT,
  );

  test("it says when the disk would be destroyed", () => {
    expect(analyse([doomed]).findings[0].message).toContain("Delete will then destroy its data");
  });
});

describe("immutable-field", () => {
  const restores = (name, before, after, ...rest) =>
    offers("restore-value", name, [after, ...rest], since(before, ...rest));
  const [fixed, growing] = [false, true].map((allowVolumeExpansion) => ({
    ...k.storageClass("c", k.EBS),
    allowVolumeExpansion,
  }));
  const sized = (size, spec) => k.claim("data", { size, storageClassName: "c", ...spec });
  const remounted = (spec) => [k.job("seed", { ...spec, claims: ["new"] }), k.claim("old"), k.claim("new")];
  const seeded = (spec) => since(k.job("seed", { ...spec, claims: ["old"] }), k.claim("old"), k.claim("new"));
  gives("info immutable-field", "a Job's claim", remounted(), seeded());
  quiet(
    "that of a Job that deletes itself",
    remounted({ ttlSecondsAfterFinished: 60 }),
    seeded({ ttlSecondsAfterFinished: 60 }),
  );
  const manual = (size) => [
    k.claim("data", { size, storageClassName: "manual" }),
    k.volume("v", { size: "5Gi", storageClassName: "manual", ...k.NFS }),
  ];
  gives("info immutable-field", "growth on a written volume", manual("2Gi"), since(...manual("1Gi")));
  restores("a source", k.volume("v", k.NFS), k.volume("v", k.csi("nfs.csi.k8s.io")));
  restores("a claim's mode", k.claim("data"), k.claim("data", { mode: "ReadWriteOncePod" }));
  restores("a claim's class", sized("1Gi"), k.claim("data"));
  restores(
    "a class other than the default it got",
    k.claim("data"),
    sized("1Gi"),
    k.defaultClass(k.storageClass("d", k.EBS)),
  );
  restores("a shrink", sized("2Gi"), sized("2G"), growing);
  restores("growth without expansion", sized("1Gi"), sized("2Gi"), fixed);
  restores("parameters", fixed, { ...fixed, parameters: { type: "gp3" } });
  restores("a template's size", k.templated("db", { data: {} }), k.templated("db", { data: { size: "2Gi" } }));
  restores("serviceName", k.statefulSet("db", { serviceName: "a" }), k.statefulSet("db", { serviceName: "b" }));
  quiet("growth with expansion", [sized("2Gi"), growing], since(sized("1Gi"), fixed));
  gives("info immutable-field", "growth on an unknown class", [sized("2Gi")], since(sized("1Gi")));
  gives(
    "info immutable-field",
    "a class for a claim that had none",
    [k.claim("data", { storageClassName: "gp3" })],
    since(k.claim("data")),
  );
  quiet(
    "other spellings",
    [
      k.templated(
        "db",
        { data: { size: "1024Mi", volumeMode: "Filesystem" } },
        { podManagementPolicy: "OrderedReady" },
      ),
    ],
    since(k.templated("db", { data: {} })),
  );
  quiet(
    "a first nodeAffinity",
    [k.volume("v", { ...k.NFS, nodeAffinity: k.onNode("a").nodeAffinity })],
    since(k.volume("v", k.NFS)),
  );
  quiet("a new namesake elsewhere", { "app.yaml": [sized("2Gi")], "b/app.yaml": [sized("1Gi")] }, since(sized("2Gi")));
  gives(
    "warning immutable-field",
    "a move to another file hides no change",
    { "b/claim.yaml": [sized("1Gi")] },
    since(sized("2Gi")),
  );
  test("it names the file that the old value is from", () => {
    const { findings } = analyse({ "b/claim.yaml": [sized("1Gi")] }, { committed: { "a/old.yaml": [sized("2Gi")] } });
    expect(findings[0].message).toContain('storage was "2Gi" in a/old.yaml.');
  });
});

describe("claim-dropped", () => {
  const before = since(k.inNamespace("a", app("data")), k.inNamespace("a", k.claim("data")));
  const drops = (name, files, context = before) => gives("warning claim-dropped", name, files, context);
  drops("another namespace", [k.inNamespace("b", app("data")), k.inNamespace("b", k.claim("data"))]);
  drops("a StatefulSet in its place", [k.templated("db", { data: {} })]);
  drops("no longer mounted", [app("data", [])]);
  drops("a template becomes a claim", [app("data"), k.claim("data")], since(k.templated("db", { data: {} })));
  quiet(
    "the workload goes too",
    [k.deployment("other", { pod: { containers: [{ name: "other", image: "caddy" }] } })],
    before,
  );
  drops("another name, and no mount", [k.deployment("other")]);
  gives(
    "warning data-left-behind",
    "the old claim stays",
    [k.templated("db", { data: {} }), k.inNamespace("a", k.claim("data"))],
    before,
  );
  quiet(
    "another file",
    { "db.yaml": [app("data")], "storage/claim.yaml": [k.inNamespace("a", k.claim("data"))] },
    before,
  );
  quiet(
    "a clone",
    [onClaim("new"), k.claim("new", { dataSource: { kind: "PersistentVolumeClaim", name: "data" } })],
    before,
  );
  quiet(
    "the generated claim is mounted",
    [onClaim("data-db-0"), k.claim("data-db-0")],
    since(k.templated("db", { data: {} })),
  );
});

describe("as builds change", () => {
  const [DROPPED, REFUSED] = ["warning claim-dropped", "warning immutable-field"];
  const files = (size = "2Gi") => ({ "app/db.yaml": [app("data")], "app/claim.yaml": [k.claim("data", { size })] });
  const base = (size = "2Gi", resources = "db.yaml, claim.yaml") => ({
    ...files(size),
    "app/kustomization.yaml": `resources: [${resources}]`,
  });
  const overlay = (folder, rest = "") => ({ [`${folder}/kustomization.yaml`]: `resources: [../app]\n${rest}` });
  const patch = (text) =>
    `patches: [{ patch: '{ apiVersion: v1, kind: PersistentVolumeClaim, metadata: { name: data }, ${text} }' }]`;
  const flux = (file, spec) => ({ [file]: [k.flux("db", { path: "./app", ...spec })] });
  const envs = (prod) => ({ ...base(), ...overlay("dev"), ...overlay("prod", prod) });

  gives([DROPPED, "info claim-not-found"], "a claim that is no longer listed", base("2Gi", "db.yaml"), {
    committed: base(),
  });
  gives([DROPPED, "info claim-not-found"], "a claim that only another build keeps", envs(patch("$patch: delete")), {
    committed: envs(""),
  });
  gives(DROPPED, "a new name prefix", envs("namePrefix: p-"), { committed: envs("") });
  const tenants = (prefix) => ({
    ...base(),
    ...overlay("a", "namePrefix: a-"),
    ...overlay("b", `namePrefix: ${prefix}`),
    "kustomization.yaml": "resources: [a, b]",
  });
  gives(DROPPED, "a new prefix for one of two copies", tenants("c-"), { committed: tenants("b-") });
  gives(REFUSED, "plain files become a build", base("1Gi"), { committed: files() });
  gives(
    REFUSED,
    "an overlay is renamed",
    { ...base("1Gi"), ...overlay("production") },
    { committed: { ...base(), ...overlay("prod") } },
  );
  gives(
    DROPPED,
    "an application moves to another file and namespace",
    { ...base(), ...flux("new.yaml", { targetNamespace: "b" }) },
    { committed: { ...base(), ...flux("old.yaml", { targetNamespace: "a" }) } },
  );
  quiet("plain files become a build, and stay as they were", base(), { committed: files() });
  quiet(
    "one environment goes and another comes",
    { ...base("1Gi"), ...overlay("qa", "namespace: qa") },
    { committed: { ...base(), ...overlay("test", "namespace: test") } },
  );
  quiet(
    "a claim gets a build of its own",
    { ...base("2Gi", "db.yaml"), "storage/kustomization.yaml": "resources: [../app/claim.yaml]" },
    { committed: base() },
  );

  const smaller = patch("spec: { resources: { requests: { storage: 1Gi } } }");
  quiet("a first overlay", { ...base(), ...overlay("dev", smaller) }, { committed: base() });
  quiet("the last overlay goes", base("1Gi"), {
    committed: { ...base("1Gi"), ...overlay("dev", patch("spec: { resources: { requests: { storage: 9Gi } } }")) },
  });
  quiet(
    "an overlay gives way to a different one",
    { ...base(), ...overlay("dev", smaller) },
    { committed: { ...base(), ...overlay("staging") } },
  );
  const dev = { "dev/app.yaml": [app("data"), k.claim("data")] };
  gives(
    DROPPED,
    "a claim that only another folder keeps",
    { ...dev, "app/db.yaml": [app("data")] },
    { committed: { ...dev, ...files() } },
  );

  const [large, small] = ["50Gi", "1Gi"].map((size) => [app("data"), k.claim("data", { size })]);
  const within = (namespace) => [k.inNamespace(namespace, k.templated("db", { data: {} }))];
  quiet(
    "a folder moves, and a smaller copy comes",
    { "prod/a.yaml": large, "dev/a.yaml": small },
    { committed: { "k8s/a.yaml": large } },
  );
  quiet(
    "a folder moves, and a copy comes in another namespace",
    { "prod/a.yaml": within("prod"), "dev/a.yaml": within("dev") },
    { committed: { "k8s/a.yaml": within("prod") } },
  );
  quiet(
    "two environments come to share one claim's manifest",
    { "dev/db.yaml": [app("data")], "prod/db.yaml": [app("data")], "claim.yaml": [k.claim("data")] },
    { committed: { "dev/db.yaml": small, "prod/db.yaml": small } },
  );

  const renamed = [app("new"), k.claim("new")];
  gives(
    [DROPPED, DROPPED],
    "a folder becomes two, and neither keeps the claim",
    { "prod/a.yaml": renamed, "dev/a.yaml": renamed },
    { committed: { "k8s/a.yaml": small } },
  );
  gives(
    REFUSED,
    "files become a build, and a copy of the old ones is no stand-in",
    { ...base("1Gi"), "examples/claim.yaml": [k.claim("data", { size: "2Gi" })] },
    { committed: files() },
  );
  offers("", "a value is not restored across a move", { "dev/a.yaml": small }, { committed: { "k8s/a.yaml": large } });
  const cluster = (name) => ({
    ...base(),
    ...overlay(name),
    ...flux(`clusters/${name}.yaml`, { path: `./${name}`, targetNamespace: name }),
  });
  quiet("one cluster goes and another comes, with overlays that are alike", cluster("qa"), {
    committed: cluster("staging"),
  });

  const claimAt = (path, { "app/claim.yaml": claim, ...rest }) => ({ ...rest, [path]: claim });
  gives(
    [DROPPED, "info claim-not-found"],
    "a claim's file is renamed and not listed",
    claimAt("app/data.yaml", base("2Gi", "db.yaml")),
    {
      committed: base(),
    },
  );
  quiet("a claim is taken out, to be applied by hand", claimAt("once/claim.yaml", base("2Gi", "db.yaml")), {
    committed: base(),
  });
  gives(
    DROPPED,
    "an application no longer reaches the claim's file",
    claimAt("app/storage/claim.yaml", { ...base("2Gi", "db.yaml"), ...flux("flux.yaml") }),
    { committed: { ...base(), ...flux("flux.yaml") } },
  );
  const filedUnder = (namespace) => ({
    [`${namespace}/app/db.yaml`]: small,
    ...flux(`${namespace}/flux.yaml`, { path: `./${namespace}/app`, targetNamespace: namespace }),
  });
  gives(DROPPED, "an application moves with its folder to another namespace", filedUnder("b"), {
    committed: filedUnder("a"),
  });

  describe.each([
    { "kustomize.toolkit.fluxcd.io/prune": "disabled" },
    { "argocd.argoproj.io/sync-options": "Delete=false,Prune=false" },
  ])("a claim with %j", (annotations) => {
    const spared = since(app("data"), k.annotated(k.claim("data"), annotations));
    gives("info claim-not-found", "outlives its manifest", [app("data")], spared);
    test("keeps its data from a new claim", () => {
      const { findings } = analyse([app("new"), k.claim("new")], spared);
      expect(findings).toMatchObject([{ rule: "claim-dropped", message: expect.stringContaining("data stays in it") }]);
    });
  });
  const pruned = (annotations, ...rest) => ({
    "app/db.yaml": [app("data"), ...rest.map((one) => k.annotated(one, annotations))],
    ...flux("flux.yaml"),
  });
  test.each([
    [{ "kustomize.toolkit.fluxcd.io/prune": "disabled" }, false],
    [{ "argocd.argoproj.io/sync-options": "Prune=false" }, true],
    [{ "helm.sh/resource-policy": "keep" }, true],
  ])("under Flux, whether a claim with %j is dropped is %s", (annotations, isDropped) => {
    const { verdicts } = analyse(pruned(), { committed: pruned(annotations, k.claim("data")) });
    expect(verdicts.includes(DROPPED)).toBe(isDropped);
  });
  test("a deleted claim is not replaced by a made-up one", async () => {
    const fixesOf = (context) => {
      const analysis = analyse([app("data")], context);
      return analysis.fixes(analysis.findings.find(({ rule }) => rule === "claim-not-found"));
    };
    expect(await fixesOf(since(...large))).toEqual([]);
    expect(await fixesOf(since(k.claim("data")))).toMatchObject([{ id: "restore-claim" }]);
    expect(await fixesOf(since(app("data")))).toMatchObject([{ id: "create-claim" }]);
  });

  const labelled = (value) => k.withMetadata(k.deployment(value), { name: "web" });
  test("a selector is restored with its pod labels", async () => {
    const context = { committed: [labelled("old")] };
    const analysis = analyse([labelled("new")], context);
    const [fix] = await analysis.fixes();
    expect(analyse(analysis.after(fix), context).verdicts).toEqual([]);
    expect(fix.caution).toContain("old labels");
  });
  describe.each([
    ["plain", {}],
    ["built", { "kustomization.yaml": "resources: [web.yaml, service.yaml]" }],
  ])("with a %s Service", (_, rest) => {
    const served = (pods, selected) => ({
      "web.yaml": [labelled(pods)],
      "service.yaml": [
        k.object("v1", "Service", "web", { spec: { selector: { app: selected }, ports: [{ port: 80 }] } }),
      ],
      ...rest,
    });
    const context = { committed: served("old", "old") };
    offers("", "pods are not taken from it", served("new", "new"), context);
    offers("restore-value", "pods are given back to it", served("new", "old"), context);
  });
  test("a template is not restored without its mount", async () => {
    const analysis = analyse([k.templated("db", { store: {} })], { committed: [k.templated("db", { data: {} })] });
    expect(await analysis.fixes(analysis.findings.find(({ rule }) => rule === "immutable-field"))).toEqual([]);
  });

  const forced = (serviceName) => ({
    "app/db.yaml": [k.statefulSet("db", { serviceName })],
    ...flux("flux.yaml", { force: true }),
  });
  quiet("an application that re-creates by force", forced("new"), { committed: forced("old") });
  const doomed = (size) => ({
    "app/db.yaml": [
      k.templated("db", { data: { size } }, { persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" } }),
    ],
    ...flux("flux.yaml", { force: true }),
  });
  gives("warning claim-destroyed", "force that takes a StatefulSet's claims along", doomed("2Gi"), {
    committed: doomed("1Gi"),
  });

  offers(
    "restore-value",
    "a base is restored for all its builds",
    { ...envs(""), ...files("1Gi") },
    { committed: envs("") },
  );
  offers("", "one build's value is not restored into the base", envs(""), {
    committed: envs(patch("spec: { resources: { requests: { storage: 500Gi } } }")),
  });
});
