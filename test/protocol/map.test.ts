import { expect, test } from "vitest";
import { layOut } from "../../client/webview/layout";
import { startIndexed } from "../support/editor";
import { ADOPTED, LINKED, OVERLAID } from "../support/manifests";
import { manyApps } from "../support/many-apps";
import { claim, cronJob, deployment, inNamespace, storageClass, withMetadata } from "../support/objects";
import { yamlOf } from "../support/workspace";

async function linksOn(editor, params) {
  const { nodes, edges } = await editor.request("claimcheck/map", params);
  const name = (id) => nodes.find((node) => node.id === id).name;
  return edges.map(({ from, to, isResolved }) => `${name(from)} ${isResolved ? "->" : "-?"} ${name(to)}`).sort();
}

async function appsOn(editor, params) {
  const { nodes, apps } = await editor.request("claimcheck/map", params);
  const nameOf = (id) => nodes.find((node) => node.id === id).name;
  return apps.map((app) => `${app.name} (${app.where}): ${app.nodes.map(nameOf).join(", ")}`);
}

test("a small workspace is drawn whole, with its findings and its loose ends", async () => {
  const editor = await startIndexed(LINKED);
  expect(await linksOn(editor, { at: editor.at("web/web.yaml", "replicas") })).toEqual([
    "backup -> state",
    "blog -> data",
    "data -> fast",
    "data -? (the default)",
    "db -> state",
    "media -> share",
    "state -> fast",
    "web -> data",
    "web -> media",
    "worker -> data",
  ]);
  const web = (await editor.request("claimcheck/map", {})).nodes.find(({ name }) => name === "web");
  expect(web.findings).toContainEqual(expect.objectContaining({ rule: "rwo-multi-replica", severity: "warning" }));
  expect(editor.show(web.place)).toBe("web/web.yaml: name: web");
});

test("an object is drawn with those that share its storage, and follows an edit", async () => {
  const editor = await startIndexed(LINKED);
  const around = (name) => linksOn(editor, { scope: "object", at: editor.at(name, "kind") });
  expect(await around("web/share.yaml")).toEqual(["data -> fast", "media -> share", "web -> data", "web -> media"]);
  expect(await around("web/worker.yaml")).toContain("web -> data");
  await editor.type("web/worker.yaml", yamlOf(deployment("worker", { claims: ["typo"] })));
  expect(await around("web/worker.yaml")).toEqual(["worker -? typo"]);
});

test("a build is drawn as it is built", async () => {
  const editor = await startIndexed(OVERLAID);
  expect(await linksOn(editor, { scope: "build", at: editor.at("prod/kustomization.yaml", "namePrefix") })).toEqual([
    "prod-images -? fast",
    "prod-resizer -> prod-images",
    "prod-shop -> prod-images",
  ]);
});

test("a large workspace opens on the current object, and the filter looks beyond it", async () => {
  const editor = await startIndexed({
    ...manyApps(300),
    "odd/odd.yaml": yamlOf(deployment("odd", { claims: ["typo"] })),
  });
  const at = editor.at("apps/app-07/app.yaml", "kind");
  expect(await linksOn(editor, { at })).toEqual(["app-07 -> app-07-data", "app-07-data -> standard"]);
  expect(await linksOn(editor, { at, scope: "object", filter: "claim APP-299" })).toEqual([
    "app-299 -> app-299-data",
    "app-299-data -> standard",
  ]);
  expect(await linksOn(editor, { at, filter: "typo" })).toEqual(["odd -? typo"]);
  expect(await appsOn(editor, { at, filter: "class fast" })).toHaveLength(30);
  expect(await appsOn(editor, { at, filter: "rwo-multi-replica" })).toHaveLength(15);

  const { nodes, apps, omitted, summary } = await editor.request("claimcheck/map", { scope: "workspace" });
  expect([nodes.length + omitted, summary]).toEqual([634, "301 apps."]);
  expect(omitted).toBeGreaterThan(0);
  expect(apps.filter((app) => app.nodes.length < 2)).toEqual([]);
});

test("a filtered map keeps a class's true count, and both sides of a finding", async () => {
  const editor = await startIndexed(manyApps(6));
  const params = { filter: "rwo-shared-claim" };
  expect(await appsOn(editor, params)).toEqual([
    "app-05 and app-05-backup (namespace media · folder apps/app-05): app-05, app-05-data, app-05-backup",
  ]);
  const { nodes } = await editor.request("claimcheck/map", params);
  expect(nodes.filter(({ column }) => column === "class")).toMatchObject([{ name: "standard", appCount: 5 }]);
});

test("an app is its workloads of one name and place, and whatever shares their claims", async () => {
  const part = (name) =>
    withMetadata(deployment(name, { claims: [name] }), { labels: { "app.kubernetes.io/instance": "wiki" } });
  const alone = [deployment("solo", { claims: ["solo"] }), claim("solo")];
  const editor = await startIndexed({
    "all/wiki.yaml": yamlOf(part("pages"), claim("pages"), part("index"), claim("index")),
    "all/blog.yaml": yamlOf(deployment("blog", { claims: ["b"] }), cronJob("copy", { claims: ["b"] }), claim("b")),
    "all/solo.yaml": yamlOf(["one", "two"].flatMap((name) => alone.map((object) => inNamespace(name, object)))),
    "shop/kustomization.yaml": "resources: [spare.yaml]\n",
    "shop/spare.yaml": yamlOf(claim("spare", { storageClassName: "own" }), storageClass("own")),
  });
  expect(await appsOn(editor, {})).toEqual([
    "blog and copy (folder all): blog, b, copy",
    "solo (namespace one · folder all): solo, solo",
    "solo (namespace two · folder all): solo, solo",
    "spare (build shop): spare, own",
    "wiki (folder all): pages, pages, index, index",
  ]);
});

test("a class that several apps share is drawn once, and named on their boxes", async () => {
  const { nodes, apps } = await (await startIndexed(manyApps(4))).request("claimcheck/map", {});
  const inApps = new Set(apps.flatMap((app) => app.nodes));
  expect(nodes.filter(({ id }) => !inApps.has(id))).toMatchObject([{ name: "standard", appCount: 3 }]);
  const claims = nodes.filter(({ column }) => column === "claim");
  expect(claims.map(({ sharedClass }) => sharedClass)).toEqual(["standard", "standard", "standard", undefined]);
});

test("rows run in alphabetical order", async () => {
  const names = ["a", "b", "c"];
  const files = names.map((name) => [`${name}.yaml`, yamlOf(deployment(name, { claims: ["data"] }))]);
  const editor = await startIndexed(Object.fromEntries(files));
  const { boxes } = layOut(await editor.request("claimcheck/map", {}), () => ({ width: 176, height: 60 }));
  expect(boxes.map(({ node }) => node.name)).toEqual([...names, "data"]);
});

test("a StatefulSet leads to the written claims that its pods adopt", async () => {
  const links = await linksOn(await startIndexed(ADOPTED), {});
  expect(links.filter((link) => link.startsWith("db "))).toEqual(["db -> state", "db -> state-db-1"]);
});
