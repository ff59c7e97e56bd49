import { describe, expect, test } from "vitest";
import { isParsedAtOnce } from "../../../server/src/files/manifest-file";
import { analyse, ROOT } from "../../support/analysis";
import { annotated, claimSpec, hpa, inNamespace, object, statefulSet, withMetadata } from "../../support/objects";
import {
  cluster,
  data,
  folder,
  holds,
  KEEP,
  kustomization,
  namespace,
  planBetween,
  release,
  REPLACED,
  SETTINGS,
} from "./support";

const NO_PRUNE = { "kustomize.toolkit.fluxcd.io/prune": "disabled" };
const INVALID = { labels: { version: "1.4.0+build7" } };
const shop = (objects, spec = {}, others = []) => ({
  ...cluster([kustomization("shop", spec), ...others]),
  ...folder(objects),
});
const postgres = (instances = 1) =>
  object("postgresql.cnpg.io/v1", "Cluster", "db", { spec: { instances, storage: { size: "1Gi" } } });

describe("a CustomResourceDefinition", () => {
  const definition = (kind = "Cluster", group = "postgresql.cnpg.io") =>
    object("apiextensions.k8s.io/v1", "CustomResourceDefinition", `${kind.toLowerCase()}s.${group}`, {
      spec: { group, names: { kind } },
    });
  const CRD = definition();
  const HOOK = annotated(CRD, { "helm.sh/hook": "pre-upgrade" });
  const beside = (...objects) => shop([postgres()], {}, objects);
  const inChart = (...objects) => beside(release("operator", [SETTINGS, ...objects]));
  const plain = (...paths) => ({
    "apps/db.yaml": [postgres()],
    ...Object.fromEntries(paths.map((path) => [path, [CRD]])),
  });
  const listed = (...resources) => ({
    ...plain("crds/crd.yaml"),
    "crds/kustomization.yaml": `resources: [${resources.join()}]\n`,
  });
  const inFolder = { ...beside(kustomization("crds", { path: "./apps/crds" })), ...folder([CRD], "crds") };
  const releases = (...objects) => cluster([release("shop", [data()]), ...objects]);

  test.each([
    ["is pruned", beside(CRD), beside(), "destroy db-1"],
    ["gives way to another", beside(CRD), beside(definition("Pooler")), "destroy db-1"],
    ["is marked", beside(annotated(CRD, NO_PRUNE)), beside(), ""],
    ["is edited", beside(CRD), beside(annotated(CRD, { version: "2" })), ""],
    ["is of another group", beside(definition("Cluster", "cluster.x-k8s.io")), beside(), ""],
    ["is of another cluster", { ...beside(), ...cluster([CRD], "test") }, { ...beside(), ...cluster([], "test") }, ""],
    ["goes to another Kustomization", beside(CRD), inFolder, "race db-1"],
    ["goes with its Kustomization", inFolder, beside(), "destroy db-1"],
    ["leaves a chart", inChart(CRD), inChart(), "destroy db-1"],
    ["leaves a chart that keeps it", inChart(annotated(CRD, KEEP)), inChart(), ""],
    ["is a hook", inChart(HOOK), inChart(HOOK, data()), "create data"],
    ["goes with its release", inChart(CRD), beside(), "destroy db-1"],
    ["leaves a chart for a Kustomization", inChart(CRD), beside(CRD), "destroy db-1, create db-1"],
    ["leaves a plain file", plain("crds/a.yaml"), plain(), "destroy db-1"],
    ["moves to another plain file", plain("crds/a.yaml"), plain("base/b.yaml"), ""],
    ["leaves a kustomization", listed("crd.yaml"), listed(), "destroy db-1"],
    [
      "is that of the releases",
      releases(definition("HelmRelease", "helm.toolkit.fluxcd.io")),
      releases(),
      "destroy data",
    ],
  ])("%s", holds);

  test("is no object of a check", () => {
    const { service } = analyse([CRD]);
    expect(service.revision.files.file(`${ROOT}/app.yaml`).resources.map(isParsedAtOnce)).toEqual([false]);
  });
});

describe("an owner that does not itself leave the manifests", () => {
  const team = (objects, claim = data()) => ({
    ...cluster([kustomization("teams", { path: "./apps/teams" }), ...objects]),
    ...folder([kustomization("shop", {}, { namespace: "team" })], "teams"),
    ...folder([inNamespace("shop", claim)]),
  });
  const forced = (...objects) => cluster(objects, "prod", { force: true });
  const tenant = inNamespace("shop", data());

  test.each([
    ["goes with its Namespace", team([namespace("team")]), team([]), "destroy data, unread"],
    [
      "goes with its Namespace, and spares a marked claim",
      team([namespace("team")], data(NO_PRUNE)),
      team([], data(NO_PRUNE)),
      "unread",
    ],
    ["is forced", forced(release("shop", [data()])), forced(release("shop", [data()], {}, INVALID)), "destroy data"],
    [
      "is a Namespace that is forced",
      forced(namespace("shop"), tenant),
      forced(withMetadata(namespace("shop"), INVALID), tenant),
      "destroy data",
    ],
  ])("%s", holds);
});

test.each([
  [INVALID, true, "destroy data"],
  [INVALID, false, "refuse data"],
  [{ labels: { chart: "a".repeat(64) } }, true, "destroy data"],
  [{ annotations: { "backup policy": "daily" } }, true, "destroy data"],
  [
    { labels: { "example.com/version": "1.4.0_b-7", empty: "", later: "${VERSION}" }, annotations: { note: "a + b" } },
    true,
    "",
  ],
])("a claim gets %j, with force: %j", (metadata, force, expected) =>
  holds("", shop([data()], { force }), shop([withMetadata(data(), metadata)], { force }), expected),
);

test.each([
  ["Kustomization", (objects) => shop(objects, { suspend: true }), NO_PRUNE],
  ["HelmRelease", (objects) => cluster([release("shop", [SETTINGS, ...objects], { suspend: true })]), KEEP],
])("a suspended %s may not have applied a marker, so none counts or is advised", (_, owning, marker) => {
  const [{ action, safeRoute }] = planBetween(owning([data(marker)]), owning([])).claims;
  expect(action).toBe("destroy");
  expect(safeRoute).not.toContain("annotation");
});

describe("a HelmRelease", () => {
  const web = (app) => object("apps/v1", "Deployment", "web", { spec: { selector: { matchLabels: { app } } } });
  const RETRIES = { upgrade: { remediation: { retries: 3 } } };
  const owning = (inFolder, inChart, spec = RETRIES) =>
    shop(inFolder, { targetNamespace: "shop" }, [release("shop", inChart, spec)]);
  const before = owning([data(NO_PRUNE)], [web("a")]);

  test.each([
    ["rolls back", before, owning([], [web("b"), data()]), "destroy data"],
    ["rolls back, and keeps it", before, owning([], [web("b"), data(KEEP)]), ""],
    ["does not roll back", before, owning([], [web("b"), data()], {}), ""],
    ["does not fail", before, owning([], [web("a"), data()]), ""],
  ])("takes a claim over, and %s", holds);

  const released = (objects, spec = {}) => cluster([release("shop", objects, spec)]);
  const valued = (values, spec = {}) => {
    const one = release("shop", [], spec);
    return cluster([{ ...one, spec: { ...one.spec, values } }]);
  };
  const REUSES = { upgrade: { preserveValues: true } };
  const COMMON = { commonMetadata: { annotations: KEEP } };
  const UNINSTALLS = { upgrade: { remediation: { retries: 1, strategy: "uninstall" } } };
  const NO_HOOKS = { upgrade: { disableHooks: true } };
  const hook = data({ "helm.sh/hook": "pre-install,pre-upgrade" });
  const named = (name, chart) => ({
    ...released([data()], { chart }),
    [`charts/${chart}/Chart.yaml`]: `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`,
  });

  test.each([
    ["has its chart renamed in place", named("app", "app"), named("notes", "app"), REPLACED],
    ["has its chart's folder renamed", named("app", "app"), named("app", "other"), ""],
    ["keeps a claim by commonMetadata", released([data()], COMMON), released([SETTINGS], COMMON), "orphan data"],
    ["loses a value that it preserves", released([data()], REUSES), valued({ image: { tag: "2" } }, REUSES), ""],
    ["overrides a value that it preserves", released([data()], REUSES), released([SETTINGS], REUSES), "destroy data"],
    ["stops preserving as it loses a value", released([data()], REUSES), valued({}), "destroy data"],
    [
      "uninstalls by the failed revision",
      released([web("a"), data(KEEP)], UNINSTALLS),
      released([web("b"), data()], UNINSTALLS),
      REPLACED,
    ],
    ["runs no hooks", released([hook], NO_HOOKS), released([hook, SETTINGS], NO_HOOKS), ""],
  ])("%s", holds);

  const referring = (names, values = undefined) => {
    const valuesFrom = names.map((name) => ({
      kind: "ConfigMap",
      name,
      targetPath: name === "size" ? "objects[0].spec.resources.requests.storage" : undefined,
    }));
    const one = release("shop", [], { valuesFrom });
    const map = (name, text) => object("v1", "ConfigMap", name, { data: { "values.yaml": text } });
    return cluster([
      { ...one, spec: { ...one.spec, values } },
      map("all", JSON.stringify({ objects: [data()] })),
      map("size", "5Gi"),
    ]);
  };

  test.each([
    ["a targetPath that comes last wins", referring(["all"]), referring(["all", "size"]), "grow data"],
    ["a later reference overrides a targetPath", referring(["all"]), referring(["size", "all"]), ""],
  ])("%s", holds);
});

describe("an Application", () => {
  const FINALIZER = "resources-finalizer.argocd.argoproj.io";
  const repoURL = "https://git.example.com/deploy.git";
  const specOf = (source) => ({
    source: { repoURL, ...source },
    destination: { namespace: "shop" },
    syncPolicy: { automated: { prune: true } },
  });
  const application = (source) => ({
    "argo/app.yaml": [
      withMetadata(object("argoproj.io/v1alpha1", "Application", "shop", { spec: specOf(source) }), {
        finalizers: [FINALIZER],
      }),
    ],
  });
  const app = (objects, rest = {}) => ({ ...application({ path: "apps/shop" }), ...folder(objects), ...rest });
  const REPLACING = namespace("shop", { "argocd.argoproj.io/sync-options": "Force=true,Replace=true" });
  const hook = (key, event) => ({ [`${key}/hook`]: event });
  const CRD = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "clusters.postgresql.cnpg.io", {
    spec: { group: "postgresql.cnpg.io", names: { kind: "Cluster" } },
  });

  test.each([
    [
      "makes a claim a hook that no sync runs",
      app([data()]),
      app([data(hook("helm.sh", "pre-delete"))]),
      "destroy data",
    ],
    ["makes a claim a hook of a sync", app([data()]), app([data(hook("argocd.argoproj.io", "PreSync"))]), REPLACED],
    ["skips a claim", app([data()]), app([data(hook("argocd.argoproj.io", "Skip"))]), ""],
    [
      "makes its Namespace a hook",
      app([namespace("shop"), data()]),
      app([namespace("shop", hook("argocd.argoproj.io", "PreSync")), data()]),
      REPLACED,
    ],
    [
      "only updates a Namespace that it is to replace",
      app([REPLACING, data()]),
      app([REPLACING, data(), SETTINGS]),
      "",
    ],
    ["loses a CustomResourceDefinition", app([CRD, postgres()]), app([postgres()]), ""],
  ])("%s", holds);

  const chart = (source, rest = {}) => ({
    ...application({ path: "charts/app", ...source }),
    ...rest,
  });
  const KUSTOMIZED = {
    "charts/app/kustomization.yaml": "resources: [claim.yaml]\n",
    "charts/app/claim.yaml": [data()],
  };

  test.each([
    [{}, "create data"],
    [{ helm: { valueFiles: [] } }, "create data"],
    [{ helm: { releaseName: "shop" } }, ""],
  ])("with %j gets a kustomization beside its chart", (source, expected) => {
    const { claims } = planBetween(chart(source), chart(source, KUSTOMIZED));
    expect(
      claims
        .filter(({ build }) => build === "shop")
        .map(({ action, name }) => `${action} ${name}`)
        .join(),
    ).toBe(expected);
  });

  const set = (label = "app.kubernetes.io/instance", annotations = undefined) => {
    const one = statefulSet("db", {
      volumeClaimTemplates: [{ metadata: { name: "data", annotations }, spec: claimSpec() }],
    });
    return { ...one, spec: { ...one.spec, selector: { matchLabels: { [label]: "shop" } } } };
  };
  const configured = (settings) => ({ "argo/cm.yaml": [object("v1", "ConfigMap", "argocd-cm", { data: settings })] });
  const installed = (version) => ({
    "install/kustomization.yaml": `resources: [https://raw.githubusercontent.com/argoproj/argo-cd/${version}/manifests/install.yaml]\n`,
  });

  test.each([
    ["an unknown version", set(), {}, "destroy"],
    ["version 2", set(), installed("v2.14.1"), "destroy"],
    ["version 3", set(), installed("v3.0.0"), "orphan"],
    [
      "labels in version 3",
      set(),
      { ...installed("v3.0.0"), ...configured({ "application.resourceTrackingMethod": "label" }) },
      "destroy",
    ],
    ["annotations", set(), configured({ "application.resourceTrackingMethod": "annotation+label" }), "orphan"],
    [
      "a label of its own",
      set(),
      configured({ "application.instanceLabelKey": "argocd.argoproj.io/instance" }),
      "orphan",
    ],
    ["another selector", set("app"), {}, "orphan"],
    [
      "a marked template",
      set(undefined, { "argocd.argoproj.io/sync-options": "Prune=false,Delete=false" }),
      {},
      "orphan",
    ],
  ])("tracks the claims of a deleted StatefulSet, with %s", (_, one, argo, action) => {
    holds("", app([one], argo), app([], argo), `${action} data-db-0`);
    holds("", app([one], argo), argo, `${action} data-db-0`);
  });

  const generated = (path, spec = {}) => ({
    "argo/set.yaml": [
      object("argoproj.io/v1alpha1", "ApplicationSet", "apps", {
        spec: {
          goTemplate: true,
          generators: [{ git: { repoURL, directories: [{ path }] } }],
          template: { metadata: { name: "{{.path.basename}}" }, spec: specOf({ path: "{{.path.path}}" }) },
          ...spec,
        },
      }),
    ],
    ...folder([], "blog"),
  });
  const SHOP = folder([data()]);
  const KEEPS = { syncPolicy: { applicationsSync: "create-update" } };
  const patched = (finalizers) => generated("apps/*", { templatePatch: `metadata: { finalizers: ${finalizers} }` });

  test.each([
    [
      "knows no braces",
      { ...generated("apps/*"), ...SHOP },
      { ...generated("apps/{shop,blog}"), ...SHOP },
      "destroy data",
    ],
    ["knows classes", { ...generated("apps/*"), ...SHOP }, { ...generated("apps/[a-s]???"), ...SHOP }, ""],
    [
      "keeps its finalizer under a patch",
      { ...patched("[example.com/audit]"), ...SHOP },
      patched("[example.com/audit]"),
      "destroy data",
    ],
    ["loses it to a null", { ...patched("null"), ...SHOP }, patched("null"), "orphan data"],
    ["lifts its policy", { ...generated("apps/*", KEEPS), ...SHOP }, generated("apps/*"), "destroy data"],
    ["gets a policy too late", { ...generated("apps/*"), ...SHOP }, generated("apps/*", KEEPS), "destroy data"],
  ])("of a set that %s", holds);

  test("of a set is deleted once its folder lies deeper, since ** is *", () => {
    const moved = { ...generated("apps/**"), ...folder([data()], "team/shop") };
    expect(planBetween({ ...generated("apps/**"), ...SHOP }, moved).claims[0]).toMatchObject({
      action: "destroy",
      build: "shop",
    });
  });
});

describe("an autoscaler", () => {
  const scaled = (bounds, whenScaled = "Delete") => ({
    "apps/set.yaml": [
      statefulSet("db", {
        replicas: undefined,
        volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claimSpec() }],
        persistentVolumeClaimRetentionPolicy: { whenScaled },
      }),
    ],
    "apps/hpa.yaml": bounds && [
      hpa("db", {
        scaleTargetRef: { kind: "StatefulSet", name: "db" },
        minReplicas: bounds[0],
        maxReplicas: bounds[1],
      }),
    ],
  });

  test.each([
    ["gets a lower maximum", scaled([1, 4]), scaled([1, 2]), "destroy data-db-2, destroy data-db-3"],
    ["gets a lower minimum", scaled([2, 4]), scaled([1, 4]), "destroy data-db-1"],
    ["gets a higher maximum", scaled([1, 2]), scaled([1, 4]), ""],
    ["gets a lower maximum, and the claims are kept", scaled([1, 4], "Retain"), scaled([1, 2], "Retain"), ""],
    ["goes, and leaves the count as it is", scaled([1, 4]), scaled(undefined), ""],
  ])("%s", holds);
});

describe("an operator", () => {
  const resource = (group, kind, spec) =>
    shop([withMetadata(object(`${group}/v1`, kind, "x", { spec }), { labels: { "strimzi.io/cluster": "k" } })]);
  const search = (...nodeSets) => resource("elasticsearch.k8s.elastic.co", "Elasticsearch", { nodeSets });
  const nodes = (name, roles = undefined) => ({ name, count: 1, config: { "node.roles": roles } });
  const pool = (replicas, deleteClaim) =>
    resource("kafka.strimzi.io", "KafkaNodePool", {
      replicas,
      storage: { type: "persistent-claim", size: "1Gi", deleteClaim },
    });
  const prometheus = (spec = {}, template = {}, whenDeleted = "Delete") =>
    resource("monitoring.coreos.com", "Prometheus", {
      persistentVolumeClaimRetentionPolicy: { whenDeleted },
      storage: { volumeClaimTemplate: { spec: claimSpec(), ...template } },
      ...spec,
    });
  const LOST = "destroy prometheus-x-db-prometheus-x-0, create prometheus-x-db-prometheus-x-0";
  const ORDERED = { podManagementPolicy: "OrderedReady" };

  test.each([
    ["gives up copies", shop([postgres(3)]), shop([postgres(1)]), "remove db-2, remove db-3"],
    ["gives up all", shop([postgres(2)]), shop([postgres(0)]), "destroy db-1, destroy db-2"],
    [
      "moves shards to another set",
      search(nodes("a")),
      search(nodes("b")),
      "remove elasticsearch-data-x-es-a-0, create elasticsearch-data-x-es-b-0",
    ],
    [
      "has no set left for the shards",
      search(nodes("a"), nodes("b", ["master"])),
      search(nodes("b", ["master"])),
      "destroy elasticsearch-data-x-es-a-0",
    ],
    ["learns too late to keep a claim", pool(2, true), pool(1, false), "destroy data-k-x-1"],
    ["learns too late to delete a claim", pool(2, false), pool(1, true), "orphan data-k-x-1"],
    ["re-creates its set for a policy", prometheus(), prometheus(ORDERED), LOST],
    ["re-creates its set for a Service", prometheus(), prometheus({ serviceName: "metrics" }), LOST],
    ["re-creates its set for a label", prometheus(), prometheus({}, { metadata: { labels: { team: "a" } } }), LOST],
    ["re-creates its set, and keeps the claims", prometheus({}, {}, "Retain"), prometheus(ORDERED, {}, "Retain"), ""],
    [
      "sees its defaults spelled out",
      prometheus(),
      prometheus({ podManagementPolicy: "Parallel", serviceName: "prometheus-operated" }),
      "",
    ],
  ])("%s", holds);

  test.each([
    [pool(2, true), pool(1, true), "First merge deleteClaim: false, in a change of its own."],
    [shop([postgres(1)]), shop([postgres(0)]), "Keep one member, or first set its volume's reclaim policy to Retain."],
  ])("is advised only by a field that it has: %#", (before, after, route) => {
    expect(planBetween(before, after).claims.map(({ safeRoute }) => safeRoute)).toEqual([route]);
  });
});
