import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startIndexed } from "../support/editor";
import { LINKED } from "../support/manifests";
import { CAN_PLAN, movesAt, OVERLAYS } from "../support/moves";
import * as k from "../support/objects";
import { yamlOf } from "../support/workspace";

test("a claim offers a plan, which is written for that claim and not its namesake, and only once", async () => {
  const editor = await startIndexed(LINKED, CAN_PLAN);
  const [{ command }] = await movesAt(editor, "web/data.yaml", "accessModes");
  const params = {
    ...command.arguments[0],
    target: { namespace: "shop" },
    folder: editor.uri("plan"),
  };
  expect(await editor.request("claimcheck/writeMovePlan", params)).toEqual({
    readme: editor.uri("plan/README.md"),
    script: editor.uri("plan/move.sh"),
    edit: {
      documentChanges: expect.arrayContaining([
        expect.objectContaining({ textDocument: expect.objectContaining({ uri: editor.uri("web/data.yaml") }) }),
      ]),
    },
  });
  expect(readFileSync(join(editor.root, "plan/README.md"), "utf8")).toContain("web/worker.yaml");
  expect((await editor.request("claimcheck/writeMovePlan", params)).refusal).toContain("exists already");
  expect((await editor.request("claimcheck/writeMovePlan", { ...params, at: undefined })).refusal).toContain(
    "ambiguous",
  );
});

const listAt = async (editor, ...where) => editor.request("claimcheck/movableClaims", editor.at(...where));
const nearOf = (claims) => claims.filter(({ isNear }) => isNear).map(({ claim }) => claim);

test("a workload suggests its claims, and then the others", async () => {
  const editor = await startIndexed(LINKED);
  expect(nearOf(await listAt(editor, "web/web.yaml", "replicas"))).toEqual(["data", "media"]);
  const claims = await listAt(editor, "db/db.yaml", "replicas");
  expect(nearOf(claims)).toEqual(["state-db-0"]);
  expect(await editor.request("claimcheck/movableClaims", {})).toHaveLength(claims.length);
  expect(claims.length).toBeGreaterThan(2);
});

test("the claim under the cursor comes first, once for each overlay", async () => {
  const editor = await startIndexed(OVERLAYS);
  for (const text of ["claimName: media", 'mountPath: "/media']) {
    expect(nearOf(await listAt(editor, "base/web.yaml", text))).toEqual([
      ...["shop/media", "test/media", "shop/media"],
      ...["shop/data", "test/data", "shop/data"],
    ]);
  }
});

test("a choice from the list says which overlay is meant", async () => {
  const editor = await startIndexed(OVERLAYS);
  const { claim, source } = (await listAt(editor, "base/web.yaml", "claimName: media")).find(
    ({ label }) => label === "us",
  );
  const target = { namespace: "store" };
  await editor.request("claimcheck/writeMovePlan", { claim, source, target, folder: editor.uri("plans/one") });
  const readme = readFileSync(join(editor.root, "plans/one/README.md"), "utf8");
  expect(readme).toContain("`us/kustomization.yaml:2`");
  expect(readme).toContain("[move.sh](move.sh), beside this guide in `plans/one`");
});

test("each answer can be checked by itself, in an editor's words, and nothing is written", async () => {
  const editor = await startIndexed({ ...OVERLAYS, "taken/move.sh": "mine" });
  const refusal = async (params) =>
    (await editor.request("claimcheck/writeMovePlan", { claim: "test/data", dryRun: true, ...params })).refusal;
  const target = { className: "fast" };
  expect(await refusal({})).toBeUndefined();
  expect(await refusal({ claim: "data" })).toMatch(/^(?!.*PATH).*ambiguous/);
  expect(await refusal({ target: { namespace: "My Shop" } })).toContain("not a valid namespace");
  expect(await refusal({ target: { ...target, size: "lots" } })).toContain("not a valid size");
  expect(await refusal({ target, folder: editor.uri("taken") })).toContain("exists already");
  expect(await refusal({ target, folder: editor.uri("free") })).toBeUndefined();
  expect(existsSync(join(editor.root, "free"))).toBe(false);
});

test("an editor that lacks the command is not offered it", async () => {
  expect(await movesAt(await startIndexed(LINKED), "web/data.yaml", "accessModes")).toEqual([]);
});

test("only names that exist are offered, and an operator's claim gets the operator's own way", async () => {
  const database = k.object("postgresql.cnpg.io/v1", "Cluster", "db", {
    spec: { instances: 2, storage: { size: "1Gi" } },
  });
  const scratch = { name: "scratch", ephemeral: { volumeClaimTemplate: { spec: k.claim("scratch").spec } } };
  const editor = await startIndexed({
    "app.yaml": yamlOf(database, k.deployment("web", { pod: { volumes: [scratch] } })),
  });
  expect((await editor.request("claimcheck/movableClaims", {})).map(({ claim }) => claim)).toEqual(["db-1", "db-2"]);
  expect(nearOf(await listAt(editor, "app.yaml", "instances"))).toEqual(["db-1", "db-2"]);
  expect((await editor.request("claimcheck/writeMovePlan", { claim: "db-1", dryRun: true })).refusal).toContain(
    "bootstrap.recovery",
  );
});
