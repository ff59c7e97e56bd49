import type { MoveRequest } from "../../server/src/procedures/move/request";
import { claim, deployment } from "./objects";
import { yamlOf } from "./workspace";

export const toNamespace: MoveRequest = {
  claim: "data",
  namespace: "shop",
  target: { kind: "namespace", namespace: "archive" },
  companions: [],
  doubts: [],
  workloads: [{ kind: "Deployment", name: "web" }],
  manifests: [{ file: "shop/claim.yaml", line: 5, change: "Set the namespace to archive." }],
};
export const toNode: MoveRequest = { ...toNamespace, target: { kind: "node", node: "node-2" } };
export const toClass: MoveRequest = { ...toNamespace, target: { kind: "class", className: "fast" } };

const overlay = (namespace) => `resources: [../base]\nnamespace: ${namespace}\n`;

/** Two of the three give a claim the same namespace and name. */
export const OVERLAYS = {
  "base/kustomization.yaml": "resources: [web.yaml, claims.yaml]\n",
  "base/web.yaml": yamlOf(deployment("web", { claims: ["data", "media"], strategy: { type: "Recreate" } })),
  "base/claims.yaml": yamlOf(claim("data"), claim("media", { size: "8Gi" })),
  "eu/kustomization.yaml": overlay("shop"),
  "test/kustomization.yaml": overlay("test"),
  "us/kustomization.yaml": overlay("shop"),
};

export const CAN_PLAN = { initializationOptions: { commands: ["claimcheck.planMove"] } };

export const movesAt = async (editor, ...where) =>
  (await editor.codeActions(...where)).filter(({ command }) => command?.command === "claimcheck.planMove");
