import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claim, deployment, onNode, RECREATE, volume } from "../../server/src/rules/examples";
import { commitAll } from "../support/command";
import { startIndexed } from "../support/editor";
import { LINKED } from "../support/manifests";
import { temporaryFolder, yamlOf } from "../support/workspace";

const CAN_PLAN = { initializationOptions: { commands: ["claimcheck.planMove"] } };

const movesAt = async (editor, ...where) =>
  (await editor.codeActions(...where)).filter(({ command }) => command?.command === "claimcheck.planMove");

test("a claim offers a plan, which is written for that claim and not its namesake, and only once", async () => {
  const editor = await startIndexed(LINKED, CAN_PLAN);
  const [{ command }] = await movesAt(editor, "web/data.yaml", "accessModes");
  const params = {
    ...command.arguments[0],
    target: { kind: "namespace", namespace: "shop" },
    folder: editor.uri("plan"),
  };
  expect(await editor.request("claimcheck/writeMovePlan", params)).toEqual({ readme: editor.uri("plan/README.md") });
  expect(readFileSync(join(editor.root, "plan/README.md"), "utf8")).toContain("web/worker.yaml");
  expect((await editor.request("claimcheck/writeMovePlan", params)).refusal).toContain("exists already");
  expect((await editor.request("claimcheck/writeMovePlan", { ...params, at: undefined })).refusal).toContain(
    "ambiguous",
  );
});

test("a workload suggests its claims", async () => {
  const editor = await startIndexed(LINKED);
  const claimsAt = (name) => editor.request("claimcheck/movableClaims", editor.at(name, "replicas"));
  expect(await claimsAt("web/web.yaml")).toEqual(["data", "media"]);
  expect(await claimsAt("db/db.yaml")).toEqual(["state-db-0"]);
});

test("an editor that lacks the command is not offered it", async () => {
  expect(await movesAt(await startIndexed(LINKED), "web/data.yaml", "accessModes")).toEqual([]);
});

test.each([
  ["immutable-field", "volume.yaml", "node-1", "node-2", { kind: "node", node: "node-2" }],
  ["claim-dropped", "claim.yaml", "namespace: old", "namespace: new", { kind: "namespace", namespace: "new" }],
])("%s offers to move the claim as it was committed", async (rule, name, before, after, target) => {
  const files = {
    "web.yaml": yamlOf(deployment("web", { ...RECREATE, claims: ["data"] })),
    "claim.yaml": yamlOf(claim("data", { storageClassName: "" })).replace("metadata:", "metadata:\n  namespace: old"),
    "volume.yaml": yamlOf(volume("disk", onNode("node-1"))),
  };
  const root = temporaryFolder(files);
  commitAll(root);
  const editor = await startIndexed({}, CAN_PLAN, root);
  await editor.type(name, files[name].replace(before, after));
  await editor.expectRules(name, rule);
  const [{ command }] = await movesAt(editor, name, after, { only: ["quickfix"] });
  expect(command.arguments[0].claim).toBe("old/data");
  const params = { ...command.arguments[0], target, folder: editor.uri("plan") };
  expect(await editor.request("claimcheck/writeMovePlan", params)).toHaveProperty("readme");
});
