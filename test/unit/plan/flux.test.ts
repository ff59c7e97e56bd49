import { describe, expect, test } from "vitest";
import { asKind, inNamespace, object, storageClass, withMetadata } from "../../support/objects";
import { claim } from "../../support/objects";
import {
  cluster,
  data,
  folder,
  GROWN,
  holds,
  KEEP,
  kustomization,
  namespace,
  planBetween,
  release,
  REPLACED,
  SETTINGS,
  SHARED,
} from "./support";

const marker = (key, value) => ({ [`kustomize.toolkit.fluxcd.io/${key}`]: value });
const NO_PRUNE = marker("prune", "disabled");
const ONCE = marker("ssa", "IfNotPresent");
const FORCE = marker("force", "enabled");
const LEFT_ALONE = [marker("reconcile", "disabled"), marker("ssa", "Ignore")];
const labelled = (labels, spec = {}) => withMetadata(data(undefined, spec), { labels });

/** One Kustomization and its folder. */
const shop = (objects, spec = {}, name = "shop", metadata = {}) => ({
  ...cluster([kustomization(name, spec, metadata)]),
  ...folder(objects),
});
const NOTHING = cluster([]);
const released = (objects, spec = {}, name = "shop", metadata = {}) =>
  cluster([release(name, objects, spec, metadata)]);

describe("a Kustomization", () => {
  test.each([
    ["prunes", shop([data()]), shop([]), "destroy data"],
    ["does not prune", shop([data()], { prune: false }), shop([], { prune: false }), "orphan data"],
    ["starts to prune", shop([data()], { prune: false }), shop([]), "destroy data"],
    ["stops pruning, perhaps too late", shop([data()]), shop([], { prune: false }), "destroy data"],
    ["is suspended", shop([data()], { suspend: true }), shop([], { suspend: true }), "destroy data later"],
    ["is resumed", shop([data()], { suspend: true }), shop([]), "destroy data"],
    ["fails to apply", shop([data(), claim("logs")]), shop([claim("logs", SHARED)]), "destroy data later, refuse logs"],
    ["sees prune: disabled", shop([data(NO_PRUNE)]), shop([]), "orphan data"],
    ["sees it as a label, in any case", shop([labelled(marker("prune", "Disabled"))]), shop([]), "orphan data"],
    [
      "gets it too late",
      shop([data()]),
      shop([withMetadata(data(NO_PRUNE), { name: "new" })]),
      "destroy data, create new",
    ],
    ["sees IfNotPresent", shop([data(ONCE)]), shop([]), "destroy data"],
    ["created it with both markers", shop([data({ ...ONCE, ...NO_PRUNE })]), shop([]), "orphan data"],
    ...LEFT_ALONE.flatMap((alone) => [
      [`never applied ${Object.values(alone)}`, shop([data(alone)]), shop([]), "destroy data"],
      [
        `never applied a marker beside ${Object.values(alone)}`,
        shop([data({ ...alone, ...NO_PRUNE })]),
        shop([]),
        "destroy data",
      ],
    ]),
    ["sees Helm's marker", shop([data(KEEP)]), shop([]), "destroy data"],
    [
      "sees Argo CD's marker",
      shop([data({ "argocd.argoproj.io/sync-options": "Prune=false" })]),
      shop([]),
      "destroy data",
    ],
    [
      "ignores the file from now on",
      shop([data()]),
      { ...shop([data()]), ".sourceignore": "app.yaml\n" },
      "destroy data",
    ],
  ])("that a claim leaves %s", holds);

  test.each([
    [{}, undefined, "destroy data"],
    [{ prune: false }, undefined, "orphan data"],
    [{ prune: false, deletionPolicy: "Delete" }, undefined, "destroy data"],
    [{ prune: false, deletionPolicy: "WaitForTermination" }, undefined, "destroy data"],
    [{ deletionPolicy: "Orphan" }, undefined, "orphan data"],
    [{ suspend: true }, undefined, "orphan data"],
    [{}, NO_PRUNE, "orphan data"],
    [{}, ONCE, "destroy data"],
  ])("is deleted with %j, and its claim has %j", (spec, annotations, expected) => {
    holds("", shop([data(annotations)], spec), NOTHING, expected);
    holds("", shop([data(annotations)], spec), { ...NOTHING, ...folder([data(annotations)]) }, expected);
  });

  const nested = { ...folder([kustomization("shop")], "all"), ...folder([data()]) };
  const two = (first, second, spec = {}) => ({
    ...cluster([kustomization("shop", spec), kustomization("blog", { path: "./apps/blog" })]),
    ...folder(first),
    ...folder(second, "blog"),
  });
  const parentKeeps = (name) => ({ ...cluster([kustomization(name)], "prod", { prune: false }), ...folder([data()]) });

  test.each([
    [
      "is deleted through its parent",
      { ...cluster([kustomization("all", { path: "./apps/all" })]), ...nested },
      { ...NOTHING, ...nested },
      "destroy data",
    ],
    ["is itself marked", shop([data()], {}, "shop", { annotations: NO_PRUNE }), NOTHING, "orphan data"],
    [
      "moves to another file",
      shop([data()]),
      { ...NOTHING, "clusters/prod/shop.yaml": [kustomization("shop")], ...folder([data()]) },
      "",
    ],
    [
      "follows its folder",
      shop([data()]),
      { ...cluster([kustomization("shop", { path: "./apps/store" })]), ...folder([data()], "store") },
      "",
    ],
    [
      "gets another path",
      shop([data()]),
      { ...shop([data()], { path: "./apps/store" }), ...folder([], "store") },
      "destroy data",
    ],
    [
      "gets another targetNamespace",
      shop([data()], { targetNamespace: "a" }),
      shop([data()], { targetNamespace: "b" }),
      REPLACED,
    ],
    ["gets a namePrefix", shop([data()]), shop([data()], { namePrefix: "eu-" }), "destroy data, create eu-data"],
    ["gets a nameSuffix", shop([data()]), shop([data()], { nameSuffix: "-eu" }), "destroy data, create data-eu"],
    [
      "gets another API version",
      {
        ...cluster([asKind("kustomize.toolkit.fluxcd.io/v1beta2", "Kustomization", kustomization("shop"))]),
        ...folder([data()]),
      },
      shop([data()]),
      "",
    ],
    ["is renamed", shop([data()]), shop([data()], {}, "store"), "race data"],
    ["goes to another namespace", shop([data()]), shop([data()], {}, "shop", { namespace: "shop" }), "race data"],
    ["is renamed, and its claim was marked", shop([data(NO_PRUNE)]), shop([data(NO_PRUNE)], {}, "store"), ""],
    ["is renamed as its claim is marked", shop([data()]), shop([data(NO_PRUNE)], {}, "store"), "race data"],
    ["is renamed, and would orphan", shop([data()], { deletionPolicy: "Orphan" }), shop([data()], {}, "store"), ""],
    ["is renamed under a parent that does not prune", parentKeeps("shop"), parentKeeps("store"), ""],
    ["gives a claim to another", two([data()], []), two([], [data()]), "race data"],
    ["gives a marked claim to another", two([data(NO_PRUNE)], []), two([], [data(NO_PRUNE)]), ""],
    [
      "gives a claim to another, and does not prune",
      two([data()], [], { prune: false }),
      two([], [data()], { prune: false }),
      "",
    ],
    ["gives a claim to another that cannot apply it", two([data()], []), two([], [data(undefined, SHARED)]), REPLACED],
    ["gives a claim to another that leaves it alone", two([data(ONCE)], []), two([], [data(ONCE)]), REPLACED],
    [
      "goes to another cluster",
      { ...shop([data()]), ...cluster([], "test") },
      { ...NOTHING, ...cluster([kustomization("shop")], "test"), ...folder([data()]) },
      REPLACED,
    ],
  ])("%s", holds);

  const tenant = (annotations = undefined) => inNamespace("shop", data(annotations));

  test.each([
    ["its claim", shop([namespace("shop"), tenant()]), shop([tenant()]), "destroy data"],
    ["a marked claim", shop([namespace("shop"), tenant(NO_PRUNE)]), shop([]), "destroy data"],
    ["another's claim", two([namespace("shop")], [tenant()]), two([], [tenant()]), "destroy data"],
    [
      "a release's kept claim",
      cluster([namespace("shop"), release("shop", [data(KEEP)])]),
      released([data(KEEP)]),
      "destroy data",
    ],
    ["a marker of its own", shop([namespace("shop", NO_PRUNE), tenant()]), shop([tenant()]), ""],
    [
      "a claim, and a new owner",
      two([namespace("shop")], [tenant()]),
      two([], [namespace("shop"), tenant()]),
      "race data",
    ],
    [
      "a namesake in another cluster",
      { ...shop([namespace("shop")]), ...cluster([tenant()], "test") },
      { ...shop([]), ...cluster([tenant()], "test") },
      "unread",
    ],
  ])("prunes a Namespace that has %s", holds);

  const classed = (size) => ({
    ...shop([data(undefined, { size, storageClassName: "fixed" })], { force: true }),
    "classes.yaml": [storageClass("fixed", "disk.example.com")],
  });
  const ignoring = { ignore: [{ paths: ["/spec/accessModes"] }] };

  test.each([
    ["fails", shop([data()]), shop([data(undefined, SHARED)]), "refuse data"],
    ["grows it", shop([data()]), shop([data(undefined, GROWN)]), "grow data"],
    ["forces", shop([data()]), shop([data(undefined, SHARED)], { force: true }), REPLACED],
    ["forces a shrink", shop([data(undefined, GROWN)], { force: true }), shop([data()], { force: true }), REPLACED],
    [
      "has nothing to force",
      shop([data()], { force: true }),
      shop([data(undefined, GROWN)], { force: true }),
      "grow data",
    ],
    ["does not force what is forbidden", classed("1Gi"), classed("2Gi"), "refuse data"],
    ["forces until it is itself updated", shop([data()], { force: true }), shop([data(undefined, SHARED)]), REPLACED],
    ["sees force in the old revision", shop([data(FORCE)]), shop([data(undefined, SHARED)]), REPLACED],
    ["sees force as a new label", shop([data()]), shop([labelled(marker("force", "Enabled"), SHARED)]), REPLACED],
    [
      "forces despite prune: disabled",
      shop([data(NO_PRUNE)]),
      shop([data({ ...NO_PRUNE, ...FORCE }, SHARED)]),
      REPLACED,
    ],
    ...[ONCE, ...LEFT_ALONE].flatMap((skip) => [
      [`skips it for ${Object.values(skip)}`, shop([data()]), shop([data(skip, SHARED)], { force: true }), ""],
      [`skips growth for ${Object.values(skip)}`, shop([data(skip)]), shop([data(skip, GROWN)]), ""],
    ]),
    ["no longer sees IfNotPresent", shop([data(ONCE)]), shop([data(undefined, SHARED)]), "refuse data"],
    ["fails despite spec.ignore", shop([data()], ignoring), shop([data(undefined, SHARED)], ignoring), "refuse data"],
  ])("whose claim is edited %s", holds);

  test.each([[ONCE, "create data"], ...LEFT_ALONE.map((alone) => [alone, ""])])(
    "gets a claim with %j",
    (annotations, expected) => holds("", shop([]), shop([data(annotations)]), expected),
  );

  test.each([ONCE, ...LEFT_ALONE])("would never apply a marker beside %j, so none is advised", (annotations) => {
    const [{ safeRoute }] = planBetween(shop([data(annotations)]), shop([])).claims;
    expect(safeRoute).toContain("Retain");
    expect(safeRoute).not.toContain("merge the annotation");
  });
});

describe("a HelmRelease", () => {
  const policy = (value) => ({ "helm.sh/resource-policy": value });

  test.each([
    ["drops a claim", released([data()]), released([SETTINGS]), "destroy data"],
    [
      "drops it while suspended",
      released([data()], { suspend: true }),
      released([SETTINGS], { suspend: true }),
      "destroy data later",
    ],
    ["drops a kept claim", released([data(KEEP)]), released([SETTINGS]), "orphan data"],
    ["drops one with Keep", released([data(policy("Keep"))]), released([SETTINGS]), "destroy data"],
    ["drops one with Flux's marker", released([data(NO_PRUNE)]), released([SETTINGS]), "destroy data"],
    [
      "fails to upgrade",
      released([data(), claim("logs")]),
      released([claim("logs", SHARED)]),
      "destroy data later, refuse logs",
    ],
    ...[
      ["post-upgrade", "destroy data later"],
      ["pre-upgrade,post-upgrade", "destroy data"],
    ].map(([events, fate]) => [
      `fails to upgrade, with a ${events} hook`,
      released([data({ "helm.sh/hook": events }), claim("logs")]),
      released([data({ "helm.sh/hook": events }), claim("logs", SHARED)]),
      `${fate}, refuse logs, create data`,
    ]),
    ["is deleted", released([data()]), NOTHING, "destroy data"],
    ["is deleted while suspended", released([data()], { suspend: true }), NOTHING, "orphan data"],
    ["is deleted, with Keep", released([data(policy("Keep"))]), NOTHING, "orphan data"],
    ["is deleted, with any policy", released([data(policy("other"))]), NOTHING, "orphan data"],
    [
      "leaves, but has Flux's marker",
      released([data()], {}, "shop", { annotations: NO_PRUNE }),
      NOTHING,
      "orphan data",
    ],
    ["is renamed", released([data()]), released([data()], {}, "store"), REPLACED],
    [
      "is renamed, with a pinned releaseName",
      released([data()], { releaseName: "x" }),
      released([data()], { releaseName: "x" }, "store"),
      REPLACED,
    ],
    ["spells out its releaseName", released([data()]), released([data()], { releaseName: "shop" }), ""],
    [
      "stops creating its namespace",
      released([data()], { install: { createNamespace: true } }),
      released([data()]),
      "",
    ],
  ])("%s", holds);

  test.each([
    [{ releaseName: "store" }, REPLACED],
    [{ targetNamespace: "shop" }, REPLACED],
    [{ targetNamespace: "shop", releaseName: "shop" }, ""],
    [{ storageNamespace: "flux-system" }, REPLACED],
    [{ chart: "other" }, REPLACED],
    [{ chart: "other", upgrade: { chartNameChangeStrategy: "InPlaceUpdate" } }, ""],
  ])("gets %j", (spec, expected) => {
    holds("", released([data()]), released([data()], spec), expected);
    holds("", released([data(KEEP)]), released([data(KEEP)], spec), "");
  });

  test("follows its chart to another folder", () => {
    const moved = {
      "charts/moved/app/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
      "charts/moved/app/templates/all.yaml": "",
    };
    holds("", released([data()]), { ...released([data()], { chart: "moved/app" }), ...moved }, "");
  });

  const two = (first, second, spec = {}) =>
    cluster([release("shop", [SETTINGS, ...first]), release("blog", second, spec)]);
  const beside = (inChart, inFolder) => ({
    ...cluster([release("shop", [SETTINGS, ...inChart]), kustomization("shop", { targetNamespace: "shop" })]),
    ...folder(inFolder),
  });

  test.each([
    ["gives a claim to another", two([data()], []), two([], [data()]), REPLACED],
    ["gives a kept claim to another", two([data(KEEP)], []), two([], [data(KEEP)]), ""],
    [
      "gives it to one that will not adopt it",
      two([data(KEEP)], []),
      two([], [data(KEEP)], { upgrade: { disableTakeOwnership: true } }),
      "refuse data",
    ],
    ["gives a claim to a Kustomization", beside([data()], []), beside([], [data()]), REPLACED],
    ["gives a kept claim to a Kustomization", beside([data(KEEP)], []), beside([], [data()]), ""],
    ["takes a claim from a Kustomization", beside([], [data()]), beside([data()], []), REPLACED],
    ["takes a marked claim from a Kustomization", beside([], [data(NO_PRUNE)]), beside([data()], []), ""],
    [
      "takes it, and uninstalls between attempts",
      shop([data(NO_PRUNE)], { targetNamespace: "shop" }),
      {
        ...cluster([
          kustomization("shop", { targetNamespace: "shop" }),
          release("shop", [data(undefined, SHARED)], { install: { remediation: { retries: 3 } } }),
        ]),
        ...folder([]),
      },
      REPLACED,
    ],
  ])("%s", holds);

  const UNINSTALLS = "destroy data, destroy logs, create data, create logs";

  test.each([
    [{}, "refuse data"],
    [{ remediation: { retries: 3 } }, "refuse data"],
    [{ remediation: { strategy: "uninstall" } }, "refuse data"],
    [{ remediation: { strategy: "uninstall", retries: 1 } }, UNINSTALLS],
    [{ remediation: { strategy: "uninstall", remediateLastFailure: true } }, UNINSTALLS],
    [{ remediation: { strategy: "uninstall", retries: 1 }, strategy: { name: "RetryOnFailure" } }, "refuse data"],
    [{ force: true }, "refuse data"],
  ])("cannot change a claim, under upgrade: %j", (upgrade, expected) => {
    const objects = (spec) => [data(undefined, spec), claim("logs"), withMetadata(data(KEEP), { name: "kept" })];
    holds("", released(objects({}), { upgrade }), released(objects(SHARED), { upgrade }), expected);
  });

  test.each([
    [{ force: true }, ""],
    [{ force: true, serverSideApply: "disabled" }, "refuse data"],
  ])("replaces an unchanged claim only without server-side apply: %j", (upgrade, expected) =>
    holds("", released([data()], { upgrade }), released([data(), SETTINGS], { upgrade }), expected),
  );

  const hook = (events, rest = {}) => data({ "helm.sh/hook": events, ...rest });
  const [ALWAYS, INSTALL] = ["pre-install,pre-upgrade", "pre-install"];
  const deleting = (when) => ({ "helm.sh/hook-delete-policy": when });
  const upgraded = (one) => [released([one]), released([one, SETTINGS])];

  test.each([
    ["is made again at an upgrade", ...upgraded(hook(ALWAYS)), REPLACED],
    ["is made again despite keep", ...upgraded(hook(ALWAYS, KEEP)), REPLACED],
    ["is deleted when the hooks succeed", ...upgraded(hook(ALWAYS, deleting("hook-succeeded"))), REPLACED],
    ["is deleted only when they fail", ...upgraded(hook(ALWAYS, deleting("hook-failed"))), ""],
    ["runs only at install", ...upgraded(hook(INSTALL)), ""],
    ["sees no upgrade", released([hook(ALWAYS)]), released([hook(ALWAYS)], { interval: "1h" }), ""],
    ["outlives an uninstall", released([hook(ALWAYS)]), NOTHING, "orphan data"],
    ["is not pruned", released([hook(ALWAYS)]), released([SETTINGS]), "orphan data"],
    [
      "is deleted by the next install",
      released([hook(INSTALL, KEEP)]),
      released([hook(INSTALL, KEEP)], { releaseName: "store" }),
      REPLACED,
    ],
    ["was an ordinary claim", released([data()]), released([hook(INSTALL)]), "destroy data"],
    [
      "was an ordinary claim, and is pruned after it has run",
      released([data()]),
      released([hook(ALWAYS)]),
      "destroy data",
    ],
    [
      "was an ordinary claim, and brings keep before the pruning",
      released([data()]),
      released([hook(ALWAYS, KEEP)]),
      REPLACED,
    ],
    [
      "was an ordinary claim, and brings keep in vain",
      released([data()]),
      released([hook(INSTALL, KEEP)]),
      "destroy data",
    ],
    [
      "was an ordinary claim, and brings keep where no hook runs",
      released([data()]),
      released([hook(ALWAYS, KEEP)], { upgrade: { disableHooks: true } }),
      "destroy data",
    ],
    ["was a kept claim", released([data(KEEP)]), released([hook(INSTALL)]), ""],
    ["becomes an ordinary claim", released([hook(ALWAYS)]), released([data()]), ""],
    ["is new, and not for an upgrade", released([SETTINGS]), released([hook(INSTALL)]), ""],
  ])("has a hook claim that %s", holds);
});

describe("a source is read from the working tree, so a change of what it names is not compared", () => {
  const source = (spec, kind = "GitRepository") =>
    object("source.toolkit.fluxcd.io/v1", kind, "deploy", { spec: { url: "https://example.com/deploy", ...spec } });
  const sourceRef = (kind = "GitRepository") => ({ kind, name: "deploy" });
  const folderFrom = (spec, kind = undefined) => ({
    ...cluster([source(spec, kind), kustomization("shop", { sourceRef: sourceRef(kind) })]),
    ...folder([data()]),
  });
  const chartAt = (tag) => {
    const own = release("shop", [data()]);
    own.spec.chart.spec.sourceRef = sourceRef();
    return cluster([source({ ref: { tag } }), own]);
  };
  test.each([
    ["another branch", folderFrom({ ref: { branch: "main" } }), folderFrom({ ref: { branch: "next" } }), "unread"],
    ["an artifact", folderFrom({}), folderFrom({}, "OCIRepository"), "unread"],
    ["a chart's tag", chartAt("v1"), chartAt("v2"), "unread"],
    ["another interval", folderFrom({ interval: "1m" }), folderFrom({ interval: "5m" }), ""],
  ])("%s", holds);
});
