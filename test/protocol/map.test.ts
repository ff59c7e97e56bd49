import { expect, test } from "vitest";
import { layOut } from "../../client/webview/layout";
import { claim, deployment } from "../../server/src/rules/examples";
import { startIndexed } from "../support/editor";
import { ADOPTED, LINKED, OVERLAID } from "../support/manifests";
import { yamlOf } from "../support/workspace";

async function linksOn(editor, params) {
  const { nodes, edges } = await editor.request("claimcheck/map", params);
  const name = (id) => nodes.find((node) => node.id === id).name;
  return edges.map(({ from, to, isResolved }) => `${name(from)} ${isResolved ? "->" : "-?"} ${name(to)}`).sort();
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

test("a large workspace opens on the current object, says what it leaves out, and can be filtered", async () => {
  const application = (n) => [
    `${n}/app.yaml`,
    yamlOf(deployment(`app-${n}`, { claims: [`data-${n}`] }), claim(`data-${n}`, { storageClassName: "" })),
  ];
  const editor = await startIndexed(Object.fromEntries(Array.from({ length: 100 }, (_, n) => application(n))));
  expect(await linksOn(editor, { at: editor.at("7/app.yaml", "kind") })).toEqual(["app-7 -> data-7"]);
  const { nodes, omitted } = await editor.request("claimcheck/map", { scope: "workspace" });
  expect([nodes.length, omitted]).toEqual([150, 50]);
  expect(await linksOn(editor, { scope: "workspace", filter: "claim data-99" })).toEqual(["app-99 -> data-99"]);
});

test("rows run in alphabetical order", async () => {
  const names = ["a", "b", "c"];
  const files = names.map((name) => [`${name}.yaml`, yamlOf(deployment(name, { claims: [name] }), claim(name))]);
  const editor = await startIndexed(Object.fromEntries(files));
  const { boxes } = layOut(await editor.request("claimcheck/map", {}));
  expect(boxes.map(({ node }) => node.name)).toEqual([...names, ...names, "(the default)"]);
});

test("a StatefulSet leads to the written claims that its pods adopt", async () => {
  const links = await linksOn(await startIndexed(ADOPTED), {});
  expect(links.filter((link) => link.startsWith("db "))).toEqual(["db -> state", "db -> state-db-1"]);
});
