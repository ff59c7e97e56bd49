import { describe, expect, test } from "vitest";
import { claim, deployment, RECREATE } from "../../../server/src/rules/examples";
import { analyse } from "../../support/analysis";
import * as k from "../../support/objects";
import { yamlOf } from "../../support/workspace";

const web = (name = "data") => yamlOf([deployment("web", { ...RECREATE, claims: [name] })]);
const DATA = `# The only copy of the uploads.\n${yamlOf([claim("data")])}`;
const listing = (...entries) => `resources:\n${entries.map((entry) => `  - ${entry}\n`).join("")}`;
const flux = (name = "apps") =>
  `apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata:\n  name: ${name}\nspec:\n  path: ./apps\n  prune: true\n`;
const argo = (name) =>
  `apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: ${name}\n  finalizers: [resources-finalizer.argocd.argoproj.io]\n` +
  "spec:\n  source: {path: apps}\n  syncPolicy: {automated: {prune: true}}\n";

const fatesOf = (files, committed) =>
  analyse(files, { committed }).service.change.claimChanges.map(({ action, name }) => `${action} ${name}`);

async function fixed(committed, files, id) {
  const analysis = analyse(files, { committed });
  const finding = analysis.findings.find(({ rule }) => ["claim-dropped", "claim-destroyed"].includes(rule));
  const fixes = (await analysis.fixes(finding)).filter((fix) => fix.id === id);
  return { fixes, fix: fixes[0], files: fixes[0] && analysis.after(fixes[0]) };
}

const without = (files, name) => Object.fromEntries(Object.entries(files).filter(([other]) => other !== name));

describe("restore-claim gives back the committed bytes", () => {
  const folder = { "flux.yaml": flux(), "apps/web.yaml": web(), "apps/storage/data.yaml": DATA };
  const listed = { ...folder, "apps/kustomization.yaml": listing("storage/data.yaml # uploads", "web.yaml") };
  const unlisted = { ...listed, "apps/kustomization.yaml": listing("web.yaml") };
  const crlf = (text) => text.replaceAll("\n", "\r\n");
  test.each([
    ["of a first document", { "app.yaml": `${DATA}---\n${web()}` }, { "app.yaml": web() }],
    ["of a last document", { "app.yaml": `${web()}---\n${DATA}` }, { "app.yaml": web() }],
    ["in a file with CRLF", { "app.yaml": crlf(`${web()}---\n${DATA}`) }, { "app.yaml": crlf(web()) }],
    ["of an emptied file", { "web.yaml": web(), "data.yaml": DATA }, { "web.yaml": web(), "data.yaml": "" }],
    ["of a plain file", { "web.yaml": web(), "data.yaml": DATA }, { "web.yaml": web() }],
    ["of a file in a folder that Flux applies whole", folder, without(folder, "apps/storage/data.yaml")],
    ["of a file that is still listed", listed, without(listed, "apps/storage/data.yaml")],
    ["of a file and its listing", listed, without(unlisted, "apps/storage/data.yaml")],
    ["of a listing alone", listed, unlisted],
  ])("%s", async (_, committed, edited) => {
    expect((await fixed(committed, edited, "restore-claim")).files).toEqual(committed);
  });
});

test("restore-claim keeps a renamed claim beside the new one, and says what is mounted", async () => {
  const committed = { "app.yaml": `${web()}---\n${DATA}` };
  const edited = { "app.yaml": `${web("new")}---\n${yamlOf([claim("new")])}` };
  const { fix, files } = await fixed(committed, edited, "restore-claim");
  expect(fix.title).toBe('Restore claim "data" in app.yaml (Deployment "web" still mounts "new")');
  expect(fatesOf(files, committed)).toEqual(["create new"]);
});

test("restore-claim keeps a JSON file one value", async () => {
  const list = (...items) => ({ "app.json": JSON.stringify({ apiVersion: "v1", kind: "List", items }, undefined, 2) });
  const user = deployment("web", { ...RECREATE, claims: ["data"] });
  const { files } = await fixed(list(user, claim("data")), list(user), "restore-claim");
  expect(JSON.parse(files["app.json"])).toEqual(JSON.parse(list(user, claim("data"))["app.json"]));
});

test("restore-claim takes back the one value that did it, and no other edit", async () => {
  const app = (prefix, tag) => ({
    "flux.yaml": flux(),
    "apps/app.yaml": `${web()}---\n${DATA}`,
    "apps/kustomization.yaml": `commonAnnotations: {tag: ${tag}}\nnamePrefix: ${prefix}\n${listing("app.yaml")}`,
  });
  const { fixes, files } = await fixed(app("a-", "one"), app("b-", "two"), "restore-claim");
  expect(fixes).toHaveLength(1);
  expect(files).toEqual(app("a-", "two"));
});

test("claim-not-found does not suggest externalClaims for a claim that the git revision has", () => {
  const messageOf = (committed) =>
    analyse({ "app.yaml": web() }, { committed }).findings.find(({ rule }) => rule === "claim-not-found").message;
  expect(messageOf({ "app.yaml": web() })).toContain("externalClaims");
  expect(messageOf({ "app.yaml": `${web()}---\n${DATA}` })).not.toContain("externalClaims");
});

describe.each([
  ["Flux", flux, {}, "kustomize.toolkit.fluxcd.io/prune: disabled"],
  [
    "Argo CD",
    argo,
    { "argocd.argoproj.io/sync-options": "ServerSideApply=true, Prune=true" },
    'sync-options: "ServerSideApply=true,Prune=false,Delete=false"',
  ],
])("where an owner of %s is renamed", (_, owner, annotations, marker) => {
  const data = yamlOf([{ ...claim("data"), metadata: { name: "data", annotations } }]);
  const [committed, edited] = ["apps", "shop"].map((name) => ({ "owner.yaml": owner(name), "apps/data.yaml": data }));

  test("restore-value gives it its name back", async () => {
    expect((await fixed(committed, edited, "restore-value")).files).toEqual(committed);
  });

  test("protect-claim keeps the claim once it is merged first, and not before", async () => {
    const { fix, files } = await fixed(committed, edited, "protect-claim");
    expect(fix.title).toContain("merge this first");
    expect(files["apps/data.yaml"].replaceAll('"', "")).toContain(marker.replaceAll('"', ""));
    expect(fatesOf(files, committed)).toEqual(fatesOf(edited, committed));
    expect((await fixed(committed, files, "protect-claim")).fixes).toEqual([]);
    const mergedFirst = { ...committed, "apps/data.yaml": files["apps/data.yaml"] };
    expect([fatesOf(mergedFirst, committed), fatesOf(files, mergedFirst)]).toEqual([[], []]);
  });
});

test("under force, only the value is offered, since no marker stops that", async () => {
  const app = (mode) => ({
    "flux.yaml": `${flux()}  force: true\n`,
    "apps/data.yaml": yamlOf([claim("data", { mode })]),
  });
  const analysis = analyse(app("ReadWriteMany"), { committed: app("ReadWriteOnce") });
  expect((await analysis.fixes()).map((fix) => [fix.id, analysis.after(fix)])).toEqual([
    ["restore-value", app("ReadWriteOnce")],
  ]);
});

describe("restore-claim leaves nothing of the claim's behind", () => {
  const bound = yamlOf([claim("data", { volumeName: "disk", storageClassName: "" })]);
  const disk = `# On the NAS.\n${yamlOf([k.volume("disk", k.NFS)])}`;
  const spare = yamlOf([claim("spare")]);
  const joined = (...documents) => documents.join("---\n");
  const rest = { "web.yaml": web() };
  const whole = { ...rest, "storage.yaml": joined(disk, bound, spare) };

  test.each([
    ["a deleted file", whole, rest],
    ["an emptied file", whole, { ...rest, "storage.yaml": "" }],
    ["a volume in the same file", { "app.yaml": joined(disk, bound, web()) }, { "app.yaml": web() }],
    [
      "a volume in another file",
      { ...rest, "a.yaml": disk, "b.yaml": bound, "kustomization.yaml": listing("a.yaml", "b.yaml", "web.yaml") },
      { ...rest, "kustomization.yaml": listing("web.yaml") },
    ],
  ])("%s", async (_, committed, edited) => {
    expect((await fixed(committed, edited, "restore-claim")).files).toEqual(committed);
  });

  test("and names what comes along, but does not repeat what has moved", async () => {
    const { fix, files } = await fixed(whole, { ...rest, "spare.yaml": spare }, "restore-claim");
    expect(fix.title).toBe('Restore claim "data" in storage.yaml, with PersistentVolume "disk"');
    expect(files["storage.yaml"]).toBe(joined(disk, bound));
  });
});
