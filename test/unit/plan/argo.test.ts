import { describe, test } from "vitest";
import { claim, inNamespace, object, withMetadata } from "../../support/objects";
import { data, folder, GROWN, holds, KEEP, namespace, REPLACED, SETTINGS, SHARED } from "./support";

const FINALIZER = "resources-finalizer.argocd.argoproj.io";
const PRUNES = { automated: { prune: true } };
const options = (list) => ({ "argocd.argoproj.io/sync-options": list });
const withOptions = (...syncOptions) => ({ syncPolicy: { ...PRUNES, syncOptions } });

const specOf = (path, rest) => ({
  source: { repoURL: "https://git.example.com/deploy.git", path },
  destination: { server: "https://kubernetes.default.svc", namespace: "shop" },
  syncPolicy: PRUNES,
  ...rest,
});

const application = (name, { path = "apps/shop", finalizers = [FINALIZER], ...spec } = {}) =>
  withMetadata(object("argoproj.io/v1alpha1", "Application", name, { spec: specOf(path, spec) }), {
    namespace: "argocd",
    finalizers,
  });

const shop = (objects, spec = {}, name = "shop") => ({
  "argo/apps.yaml": [application(name, spec)],
  ...folder(objects),
});

describe("an Application", () => {
  test.each([
    [{}, undefined, "destroy data"],
    [{ syncPolicy: {} }, undefined, "orphan data"],
    [{ syncPolicy: { automated: {} } }, undefined, "orphan data"],
    [{ syncPolicy: { automated: { prune: true, enabled: false } } }, undefined, "orphan data"],
    [{}, KEEP, "destroy data"],
    [{}, options("Validate=false, Prune=false"), "orphan data"],
    [{}, options("Prune=confirm"), "orphan data"],
    [{}, options("prune=false"), "destroy data"],
    [{}, options("Delete=false"), "destroy data"],
    [{}, { "kustomize.toolkit.fluxcd.io/prune": "disabled" }, "destroy data"],
    [{}, { "argocd.argoproj.io/hook": "PreSync" }, "orphan data"],
    [{}, { "argocd.argoproj.io/hook": "PostDelete" }, "orphan data"],
  ])("with %j loses a claim with %j", (spec, annotations, expected) =>
    holds("", shop([data(annotations)], spec), shop([], spec), expected),
  );

  test.each([
    [undefined, "destroy data"],
    ["v3.3.9", "destroy data"],
    ["v3.4.0", "orphan data"],
  ])("reads Prune and Delete in its own options by the version of Argo CD: %s", (version, expected) => {
    const argo = { "install/values.yaml": version && `image: quay.io/argoproj/argocd:${version}\n` };
    const sparing = (objects) => ({ ...shop(objects, withOptions("Prune=false", "Delete=false")), ...argo });
    holds("", sparing([data()]), sparing([]), expected);
    holds("", sparing([data()]), argo, expected);
    holds("", sparing([data(options("Prune=true"))]), sparing([]), "destroy data");
    holds("", sparing([data()]), { ...shop([]), ...argo }, "destroy data");
  });

  const only = (objects, automated) => ({
    "argo/apps.yaml": [application("shop", { syncPolicy: { automated } })],
    "apps/shop/app.yaml": objects ?? "# nothing\n",
  });

  test.each([
    [
      "stops where it would prune everything",
      only([data()], { prune: true }),
      only(undefined, { prune: true }),
      "destroy data later",
    ],
    [
      "is allowed to",
      only([data()], { prune: true, allowEmpty: true }),
      only(undefined, { prune: true, allowEmpty: true }),
      "destroy data",
    ],
    [
      "gets a marker too late",
      shop([data()]),
      shop([withMetadata(data(options("Prune=false")), { name: "new" })]),
      "destroy data, create new",
    ],
  ])("%s", holds);

  test.each([
    [{}, undefined, "destroy data"],
    [{ finalizers: [`${FINALIZER}/background`], syncPolicy: {} }, undefined, "destroy data"],
    [{ finalizers: [`${FINALIZER}/foreground`] }, undefined, "destroy data"],
    [{ finalizers: [] }, undefined, "orphan data"],
    [{}, KEEP, "orphan data"],
    [{}, { "helm.sh/resource-policy": "Keep" }, "destroy data"],
    [{}, options("Prune=false"), "destroy data"],
    [{}, options("Delete=false"), "orphan data"],
    [{}, options("Delete=confirm"), "orphan data"],
  ])("with %j is deleted, and its claim has %j", (spec, annotations, expected) => {
    holds("", shop([data(annotations)], spec), {}, expected);
    holds("", shop([data(annotations)], spec), folder([data(annotations)]), expected);
  });

  const two = (first, second, spec = {}) => ({
    "argo/apps.yaml": [application("shop"), application("blog", { path: "apps/blog", ...spec })],
    ...folder(first),
    ...folder(second, "blog"),
  });
  const to = (destination) => ({ destination: { namespace: "shop", ...destination } });
  const tenant = inNamespace("shop", data(options("Prune=false,Delete=false")));
  const exclusive = withOptions("FailOnSharedResource=true");

  test.each([
    ["is renamed", shop([data()]), shop([data()], {}, "store"), "race data"],
    ["is renamed, with no finalizer", shop([data()], { finalizers: [] }), shop([data()], {}, "store"), ""],
    ["is renamed, with Delete=false", shop([data(options("Delete=false"))]), shop([data()], {}, "store"), ""],
    [
      "follows its folder",
      shop([data()]),
      { "argo/apps.yaml": [application("shop", { path: "apps/store" })], ...folder([data()], "store") },
      "",
    ],
    ["gives a claim to another", two([data()], []), two([], [data()]), "race data"],
    ["gives a marked claim to another", two([data(options("Prune=false"))], []), two([], [data()]), ""],
    ["gives it to one that takes nothing over", two([data()], [], exclusive), two([], [data()], exclusive), REPLACED],
    ["goes to another namespace", shop([data()]), shop([data()], to({ namespace: "store" })), REPLACED],
    ["goes to another cluster", shop([data()], to({ name: "eu" })), shop([data()], to({ name: "us" })), REPLACED],
    ["leaves its own cluster", shop([data()]), shop([data()], to({ name: "us" })), REPLACED],
    ["prunes a Namespace", shop([namespace("shop"), tenant]), shop([tenant]), "destroy data"],
    ["spares a marked Namespace", shop([namespace("shop", options("Prune=false")), tenant]), shop([tenant]), ""],
    ["stops creating its namespace", shop([data()], withOptions("CreateNamespace=true")), shop([data()]), ""],
  ])("%s", holds);

  const ignoring = { ignoreDifferences: [{ kind: "PersistentVolumeClaim", jsonPointers: ["/spec/accessModes"] }] };
  const synced = (one, spec = {}) => [shop([one], spec), shop([one, SETTINGS], spec)];
  const edited = (spec, old = undefined, next = old) => [shop([data(old)], spec), shop([data(next, SHARED)], spec)];

  test.each([
    ["fails", ...edited({}), "refuse data"],
    ["grows a claim", shop([data()]), shop([data(undefined, GROWN)]), "grow data"],
    [
      "prunes although an apply fails",
      shop([data(), claim("logs")]),
      shop([claim("logs", SHARED)]),
      "destroy data, refuse logs",
    ],
    [
      "replaces an unchanged claim",
      ...synced(data(), withOptions("Replace=true", "ServerSideApply=true")),
      "refuse data",
    ],
    ["replaces it for an old annotation", shop([data(options("Replace=true"))]), shop([data()]), "refuse data"],
    ["forces for an old annotation", ...edited({}, options("Force=true"), {}), REPLACED],
    [
      "forces for a new one, whatever else it says",
      ...edited({}, undefined, options("Force=true,Prune=false,Delete=false")),
      REPLACED,
    ],
    ["has nothing to force", ...synced(data(options("Force=true"))), ""],
    ["forces and replaces at each sync", ...synced(data(options("Force=true,Replace=true"))), REPLACED],
    ["does not read Force in its own options", ...edited(withOptions("Force=true")), "refuse data"],
    ["only hides a difference", ...edited(ignoring), "refuse data"],
    ["respects an ignored difference", ...edited({ ...ignoring, ...withOptions("RespectIgnoreDifferences=true") }), ""],
  ])("%s", holds);

  test.each([
    [{ "argocd.argoproj.io/hook": "PreSync" }, REPLACED],
    [{ "helm.sh/hook": "pre-install" }, REPLACED],
    [{ "helm.sh/hook": "post-upgrade", ...KEEP }, REPLACED],
    [{ "helm.sh/hook": "pre-install", "argocd.argoproj.io/hook": "Skip" }, ""],
    [{ "helm.sh/hook": "pre-delete" }, ""],
    [{ "argocd.argoproj.io/hook": "Sync", "argocd.argoproj.io/hook-delete-policy": "HookFailed" }, ""],
  ])("syncs a claim with %j", (annotations, expected) => holds("", ...synced(data(annotations)), expected));
});

describe("an ApplicationSet", () => {
  const set = (generator, { finalizers = undefined, ...syncPolicy } = {}, name = "apps") => {
    const spec = specOf("{{path}}", { destination: { name: "in-cluster", namespace: "shop" } });
    const template = { metadata: { name: "{{path.basename}}", finalizers }, spec };
    const written = object("argoproj.io/v1alpha1", "ApplicationSet", name, {
      spec: { generators: [generator], template, syncPolicy },
    });
    return { "argo/set.yaml": [inNamespace("argocd", written)], ...folder([], "blog") };
  };
  const FOLDERS = { git: { repoURL: "https://git.example.com/deploy.git", directories: [{ path: "apps/*" }] } };
  const list = (...names) => ({
    list: { elements: names.map((name) => ({ path: `apps/${name}`, "path.basename": name })) },
  });
  const SHOP = folder([data()]);

  test.each([
    [{}, "destroy data", "race data", "destroy data"],
    [{ preserveResourcesOnDeletion: true }, "orphan data", "", "orphan data"],
    [{ finalizers: ["example.com/other"] }, "orphan data", "", "orphan data"],
    [{ finalizers: [FINALIZER], preserveResourcesOnDeletion: true }, "destroy data", "race data", "destroy data"],
    [{ applicationsSync: "create-only" }, "orphan data", "", "destroy data"],
    [{ applicationsSync: "create-update" }, "orphan data", "", "destroy data"],
  ])("with %j", (policy, gone, renamed, deleted) => {
    const before = { ...set(FOLDERS, policy), ...SHOP };
    holds("", before, set(FOLDERS, policy), gone);
    holds("", { ...set(list("shop", "blog"), policy), ...SHOP }, { ...set(list("blog"), policy), ...SHOP }, gone);
    holds("", before, { ...set(FOLDERS, policy), ...folder([data()], "store") }, renamed);
    holds("", before, SHOP, deleted);
    holds("", before, { ...set(FOLDERS, policy), ...folder([]) }, "destroy data");
  });

  test("is renamed, which deletes its Applications", () =>
    holds("", { ...set(FOLDERS), ...SHOP }, { ...set(FOLDERS, {}, "all"), ...SHOP }, "race data"));

  test("takes another generator that gives the same Applications", () =>
    holds("", { ...set(FOLDERS), ...SHOP }, { ...set(list("shop", "blog")), ...SHOP }, ""));
});

describe("without git, a change of the revision that a source names is not compared", () => {
  const from = (source, objects = [data()]) => shop(objects, { source: { ...specOf("apps/shop").source, ...source } });
  const generated = (revision) => {
    const generators = [{ git: { repoURL: specOf("").source.repoURL, revision, directories: [{ path: "apps/*" }] } }];
    const template = { metadata: { name: "{{path.basename}}" }, spec: specOf("{{path}}") };
    const set = object("argoproj.io/v1alpha1", "ApplicationSet", "apps", { spec: { generators, template } });
    return { "argo/apps.yaml": [set], ...folder([data()]) };
  };
  test.each([
    ["a generator's revision", generated("HEAD"), generated("v1"), "unread"],
    ["another tag", from({ targetRevision: "v1" }), from({ targetRevision: "v2" }), "unread"],
    ["another repository", from({}), from({ repoURL: "https://git.example.com/other.git" }), "unread"],
    ["a mirror", from({}), from({ repoURL: "git@mirror.example.com:us/deploy" }), ""],
    ["the default branch by name", from({ targetRevision: "HEAD" }), from({ targetRevision: "main" }), ""],
    ["an app with no data", from({}, []), from({ targetRevision: "v2" }, []), ""],
    ["one that may have had data", from({ targetRevision: "v1" }, []), from({ targetRevision: "v2" }, []), "unread"],
  ])("%s", holds);
});
