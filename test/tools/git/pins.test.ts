import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  application,
  chartOfClaims,
  chartRelease,
  claims,
  fluxKustomization,
  gitRepository,
  planJson,
} from "../../support/checkouts";
import { checkJson, claimcheck, commitAll, git, placesOf } from "../../support/command";
import { startIndexed } from "../../support/editor";
import { CLAIM, WEB } from "../../support/manifests";
import { temporaryFolder, writeFiles, yamlOf } from "../../support/workspace";

const URL = "https://git.example.com/acme/infra.git";

const argo = (targetRevision, path = "apps") => ({
  "prod.yaml": application({ source: { repoURL: URL, targetRevision, path } }),
});
const flux = (ref) => ({ "prod.yaml": yamlOf(gitRepository(URL, ref), fluxKustomization("shop", "apps")) });
const folder = (...names) => ({ "apps/claims.yaml": claims(...names) });

/** A repository with a tagged commit for each release, and then one with the files of `now`. */
function released(releases, now) {
  const root = temporaryFolder();
  git(root, "init", "--quiet", "--initial-branch=main");
  git(root, "remote", "add", "origin", URL);
  for (const [tag, files] of Object.entries(releases)) {
    writeFiles(root, files);
    commitAll(root);
    git(root, "tag", "--annotate", "--message=release", tag);
  }
  writeFiles(root, now);
  commitAll(root);
  return root;
}

const BOTH = folder("notes", "wiki");
const RELEASES = { "v1.0.0": BOTH, "v1.1.0": folder("notes", "wiki", "blog"), "v2.0.0": folder("wiki") };

function after(root, files, ...args) {
  writeFiles(root, files);
  return planJson(root, args.length > 0 ? args : undefined);
}

const generated = (revision) => ({
  "prod.yaml": yamlOf({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "ApplicationSet",
    metadata: { name: "apps", namespace: "argocd" },
    spec: {
      generators: [{ git: { repoURL: URL, revision, files: [{ path: "envs/*.yaml" }] } }],
      template: {
        metadata: { name: "shop" },
        spec: {
          source: { repoURL: URL, path: "apps/{{name}}" },
          destination: { namespace: "shop" },
          syncPolicy: { automated: { prune: true } },
        },
      },
    },
  }),
  "apps/notes/claims.yaml": claims("notes", "wiki"),
  "apps/wiki/claims.yaml": claims("wiki"),
});

const lent = (targetRevision) => ({
  ...chartOfClaims(),
  "prod.yaml": application({
    sources: [
      { repoURL: URL, path: "chart", helm: { valueFiles: ["$values/envs/prod.yaml"] } },
      { repoURL: URL, targetRevision, ref: "values" },
    ],
  }),
});

const inAppOfApps = (targetRevision) => ({
  "prod.yaml": application({ source: { repoURL: URL, targetRevision, path: "argo" } }, "root"),
});
const child = (path) => ({ "argo/shop.yaml": application({ source: { repoURL: URL, path } }) });

test.each([
  ["an Application", argo, BOTH, folder("wiki")],
  ["a Flux Kustomization", (tag) => flux({ tag }), BOTH, folder("wiki")],
  [
    "the chart of a HelmRelease",
    (tag) => ({ "prod.yaml": yamlOf(gitRepository(URL, { tag }), chartRelease("chart")) }),
    chartOfClaims("notes", "wiki"),
    chartOfClaims("wiki"),
  ],
  ["lent values", lent, { "envs/prod.yaml": "names: [notes, wiki]" }, { "envs/prod.yaml": "names: [wiki]" }],
  ["a git generator", generated, { "envs/prod.yaml": "name: notes" }, { "envs/prod.yaml": "name: wiki" }],
  ["an app of apps", inAppOfApps, { ...child("apps"), ...BOTH, "less/claims.yaml": claims("wiki") }, child("less")],
])("with %s pinned, an edit passes and its promotion is gated", (_, pinnedTo, old, next) => {
  const root = released({ v1: old, v2: { "README.md": "" } }, pinnedTo("v1"));
  expect(after(root, pinnedTo("v2")).lines).toEqual([]);
  expect(after(root, { ...pinnedTo("v1"), ...next })).toMatchObject({ status: 0, notCompared: [] });
  commitAll(root);
  git(root, "tag", "v3");
  const { lines } = after(root, pinnedTo("v3"));
  expect(lines).toEqual([expect.stringMatching(/^destroy notes (prod.yaml|apps\/(notes\/)?claims.yaml)$/)]);
});

test("a promotion sits on the line that makes it, and can be approved", () => {
  const root = released(RELEASES, argo("v1.0.0"));
  const [destroyed] = after(root, argo("v2.0.0")).claims;
  const line = argo("v2.0.0")["prod.yaml"].split("\n")[destroyed.range.start.line - 1];
  expect([destroyed.revision, line.trim()]).toEqual(["after", "targetRevision: v2.0.0"]);
  expect(claimcheck(root, ["plan", "--since", "HEAD", "--approve", "retired"]).status).toBe(0);
});

test("an app that is pinned, unpinned or removed is judged by what its revision has", () => {
  const root = released(RELEASES, argo("v1.0.0"));
  expect(after(root, argo("HEAD")).lines).toEqual(["destroy notes prod.yaml"]);
  rmSync(join(root, "prod.yaml"));
  expect(planJson(root).lines).toEqual(["destroy notes prod.yaml", "destroy wiki prod.yaml"]);
  writeFiles(root, { ...argo("HEAD"), ...folder("wiki", "new") });
  commitAll(root);
  expect(after(root, argo(git(root, "rev-parse", "--short", "v2.0.0^{}").trim())).lines).toEqual([
    "destroy new apps/claims.yaml",
  ]);
});

test("the plan says which edits wait for a promotion", () => {
  const root = released(RELEASES, argo("v2.0.0"));
  expect(after(root, folder("other"))).toMatchObject({ status: 0, notPromoted: ["apps"], notDeployed: [] });
});

test("a branch is a pin, unless the change is made on it or merged into it", () => {
  const root = released({}, { ...argo("prod"), ...BOTH });
  git(root, "branch", "prod");
  const gated = ["destroy notes apps/claims.yaml"];
  expect(after(root, folder("wiki")).lines).toEqual([]);
  expect(planJson(root, ["--since", "prod..."]).lines).toEqual(gated);
  expect(planJson(root, ["--since", git(root, "rev-parse", "HEAD").trim()]).lines).toEqual(gated);
  git(root, "update-ref", "refs/remotes/origin/prod", "HEAD");
  expect(planJson(root, ["--since", "origin/prod"]).lines).toEqual(gated);
  git(root, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/prod");
  expect(planJson(root).lines).toEqual(gated);
  git(root, "symbolic-ref", "--delete", "refs/remotes/origin/HEAD");
  git(root, "checkout", "--quiet", "prod");
  expect(planJson(root, ["--since", "main"]).lines).toEqual(gated);
});

test("a range that takes the next release is gated at the edit, and one that was left behind at its promotion", () => {
  const root = released(RELEASES, flux({ semver: "1.x" }));
  expect(after(root, flux({ semver: ">=1.0.0" })).lines).toEqual(["destroy blog prod.yaml", "destroy notes prod.yaml"]);
  commitAll(root);
  expect(after(root, flux({ semver: "2.x" })).lines).toEqual([]);
  expect(after(root, folder("other")).lines).toEqual(["destroy wiki apps/claims.yaml"]);
});

test("a cluster whose own source is pinned reads its list of apps from the working tree, and the apps from the pin", () => {
  const cluster = (tag) => ({
    "clusters/prod/sync.yaml": yamlOf(
      gitRepository(URL, { tag }, "flux-system"),
      fluxKustomization("flux-system", "clusters/prod", "flux-system"),
      fluxKustomization("shop", "apps", "flux-system"),
    ),
  });
  const root = released(RELEASES, cluster("v1.0.0"));
  const { lines } = after(root, cluster("v2.0.0"));
  expect(lines).toEqual(["destroy notes clusters/prod/sync.yaml", "not-compared clusters/prod/sync.yaml"]);
});

test.each([
  ["shallow", ["--depth=1", "--no-tags"]],
  ["partial", ["--filter=blob:none"]],
])("in a %s clone, the working tree is checked and a promotion is not compared", (_, options) => {
  const full = released(
    { v1: BOTH, v2: folder("wiki") },
    { ...argo("v1"), "apps/claims.yaml": CLAIM, "apps/web.yaml": WEB },
  );
  git(full, "config", "uploadpack.allowFilter", "true");
  const root = temporaryFolder();
  git(root, "clone", "--quiet", ...options, `file://${full}`, ".");
  git(root, "remote", "add", "upstream", URL);
  expect(checkJson(root)).toMatchObject({ skipped: [], findings: [{ file: "apps/web.yaml" }] });
  expect(after(root, argo("v2"))).toMatchObject({
    status: 1,
    claims: [],
    notCompared: [
      { file: "prod.yaml", reason: expect.stringContaining("v1 and v2"), remedy: expect.stringContaining("git fetch") },
    ],
  });
});

const FAULTY = { "apps/claim.yaml": CLAIM.replace("1Gi", "1GB") };

test("a fault is shown in the working tree while that has it, and then on the pin, which no fix edits", () => {
  const root = released({ v1: FAULTY }, argo("v1"));
  expect(placesOf(checkJson(root))).toEqual(["rejected-field apps/claim.yaml"]);
  writeFiles(root, { "apps/claim.yaml": CLAIM });
  expect(checkJson(root).findings).toMatchObject([
    { file: "prod.yaml", message: expect.stringMatching(/From apps\/claim.yaml:\d+ at v1/), fixes: [], related: [] },
  ]);
});

test("no fix writes to pinned values, and the map leads to the pin", () => {
  const chart = {
    "chart/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
    "chart/values.yaml": "replicas: 2\n",
    "chart/templates/all.yaml": `${CLAIM}---\n${WEB.replace("replicas: 2", "replicas: {{ .Values.replicas }}")}`,
    "prod-values.yaml": "other: 1\n",
  };
  const source = { repoURL: URL, targetRevision: "v1", path: "chart", helm: { valueFiles: ["/prod-values.yaml"] } };
  const root = released({ v1: chart }, { "prod.yaml": application({ source }) });
  rmSync(join(root, "chart"), { recursive: true });
  expect(placesOf(checkJson(root))).toEqual(["rwo-multi-replica prod.yaml"]);
  const { stdout } = claimcheck(root, ["fix", "--apply", "single-replica", "--dry-run"]);
  expect(stdout).not.toContain("prod-values.yaml");
  const { nodes } = JSON.parse(claimcheck(root, ["graph", "--format", "json"]).stdout);
  expect(new Set(nodes.map(({ file }) => file))).toEqual(new Set(["prod.yaml"]));
});

test("a fix of the working tree is offered although the pin keeps the fault", () => {
  const root = released({ v1: { "apps/web.yaml": WEB, "apps/claim.yaml": CLAIM } }, argo("v1"));
  claimcheck(root, ["fix", "--apply", "single-replica"]);
  expect(readFileSync(join(root, "apps/web.yaml"), "utf8")).toContain("replicas: 1");
  expect(git(root, "status", "--porcelain")).toBe(" M apps/web.yaml\n");
});

test("a link in a pinned revision is followed inside it, and not out of it", () => {
  const outside = temporaryFolder({ "claim.yaml": claims("private") });
  const root = released({}, { "shared/claim.yaml": claims("notes"), "apps/none.txt": "" });
  symlinkSync("../shared/claim.yaml", join(root, "apps/inside.yaml"));
  symlinkSync(join(outside, "claim.yaml"), join(root, "apps/outside.yaml"));
  commitAll(root);
  git(root, "tag", "v1");
  for (const name of ["apps", "shared"]) rmSync(join(root, name), { recursive: true });
  writeFiles(root, argo("v1"));
  const { skipped, summary } = checkJson(root);
  expect(summary.objects).toBe(2);
  expect(skipped).toContainEqual(expect.objectContaining({ cause: "outside-repository", file: "prod.yaml" }));
});

test("the editor reads a pin only where it is trusted, and follows a tag that moves", async () => {
  const root = released({ v1: FAULTY }, { ...argo("v1"), "apps/claim.yaml": CLAIM });
  const restricted = await startIndexed({}, { initializationOptions: { trusted: false } }, root);
  await restricted.open("prod.yaml");
  await restricted.expectRules("prod.yaml");
  const editor = await startIndexed({}, {}, root);
  await editor.expectRules("prod.yaml", "rejected-field");
  const symbols = await editor.request("workspace/symbol", { query: "data" });
  expect(symbols.map(({ location }) => location.uri).sort()).toEqual(
    ["apps/claim.yaml", "prod.yaml"].map((name) => editor.uri(name)),
  );
  git(root, "tag", "--force", "v1");
  await editor.expectRules("prod.yaml");
});
