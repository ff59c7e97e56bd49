import { expect, test } from "vitest";
import { planned as plannedMove } from "../support/moves";
import * as k from "../support/objects";

const STORE = { namespace: "store" };
const WEB = [k.deployment("web", { claims: ["data"] }), k.claim("data", { storageClassName: "slow" })];
const DATABASE = k.object("postgresql.cnpg.io/v1", "Cluster", "db", {
  spec: { instances: 1, storage: { size: "1Gi" } },
});

const deployed = (name) =>
  k.flux(name, { path: name, prune: true, sourceRef: { kind: "GitRepository", name: "flux-system" } });
const shop = (objects, namespace = "shop") => ({
  "flux.yaml": [deployed("shop")],
  "shop/kustomization.yaml": `namespace: ${namespace}\nresources: [app.yaml]\n`,
  "shop/app.yaml": objects,
});

async function planned(files, target = STORE, { reference = "shop/data", committed = undefined } = {}) {
  const { bystanders, untried, guide } = await plannedMove(files, reference, target, { committed });
  return { names: bystanders.map(({ name }) => name), untried, readme: guide };
}

test("an operator's database that the edit destroys is named before anything else", async () => {
  const { names, readme } = await planned(shop([...WEB, DATABASE]));
  expect(names).toEqual(["db-1"]);
  expect(readme).toMatch(/the edits reach other claims[^]*`db-1`, of Cluster "db".*: destroy\.[^]*## 1\. Back up/);
});

test("and so it is where the edit has been made already", async () => {
  const [committed, edited] = ["shop", "store"].map((namespace) => shop([...WEB, DATABASE], namespace));
  expect((await planned(edited, STORE, { committed })).names).toEqual(["db-1"]);
});

test("so is another build's claim, where the edit takes their Namespace", async () => {
  const files = {
    ...shop([...WEB, k.object("v1", "Namespace", "shop")]),
    "flux.yaml": [deployed("shop"), deployed("blog")],
    "blog/claim.yaml": [k.inNamespace("shop", k.claim("posts"))],
  };
  expect((await planned(files)).names).toEqual(["posts"]);
});

test.each([STORE, { className: "fast", size: "512Mi" }])(
  "the claims that move to %j are accounted for",
  async (target) => {
    const { names, untried, readme } = await planned(shop([...WEB, k.templated("queue", { log: {} })]), target);
    expect([names, untried]).toEqual([[], []]);
    expect(readme).not.toContain("reach other claims");
  },
);

test("a claim whose class comes from the same anchor is named", async () => {
  const claimOf = (name, className) =>
    `  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: ${name}, namespace: shop}, spec: {storageClassName: ${className}, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}\n`;
  const files = {
    "app.yaml": `apiVersion: v1\nkind: List\nitems:\n${claimOf("data", "&class slow")}${claimOf("logs", "*class ")}`,
  };
  const { names, readme } = await planned(files, { className: "fast" });
  expect(names).toEqual(["logs"]);
  expect(readme).toContain("a setting of its own");
});

test("an edit that takes a person is said to be untried", async () => {
  const files = { "flux.yaml": [deployed("shop")], "shop/app.yaml": [k.inNamespace("shop", WEB[0])] };
  const committed = { ...files, "shop/app.yaml": WEB.map((one) => k.inNamespace("shop", one)) };
  expect((await planned(files, STORE, { committed })).readme).toMatch(
    /could not try them.*\n\n- `shop\/app.yaml`: put claim/,
  );
});
