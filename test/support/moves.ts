import { commandOf } from "../../server/src/plan/moves";
import { planOf } from "../../server/src/plan/plan";
import { linesOf } from "../../server/src/plan/summary";
import type { MoveRequest } from "../../server/src/procedures/move/request";
import { moveGuide } from "../../server/src/procedures/move/guide";
import { planMove } from "../../server/src/procedures/move/procedure";
import { completeMove } from "../../server/src/procedures/move/trial";
import { analyse, nameOf, ROOT } from "./analysis";
import { claim, deployment, RECREATE, templated } from "./objects";
import { yamlOf } from "./workspace";

export const toNamespace: MoveRequest = {
  claim: "data",
  namespace: "shop",
  target: { namespace: "archive" },
  companions: [],
  doubts: [],
  workloads: [{ kind: "Deployment", name: "web" }],
  manifests: [{ file: "shop/claim.yaml", line: 5, change: "Set the namespace to archive." }],
};
export const toNode: MoveRequest = { ...toNamespace, target: { node: "node-2" } };
export const toClass: MoveRequest = { ...toNamespace, target: { className: "fast" } };
export const toName: MoveRequest = {
  ...toNamespace,
  target: { name: "files" },
  arrivals: [{ name: "data", newName: "files", patch: {} }],
};
export const toSize: MoveRequest = {
  ...toNamespace,
  claim: "data-db-0",
  target: { size: "20Gi" },
  companions: [{ name: "data-db", isNumbered: true, reason: "" }],
  template: { name: "data", set: "db" },
};

/** Plans a move of files in memory, with all that its trial shows. */
export async function planned(files, reference, target, { committed = undefined, ...options } = {}) {
  const { service, after } = analyse(files, { committed });
  const draft = planMove(service.graph(), reference, target, { home: ROOT, moves: service.change?.moves, ...options });
  const { request, edits } = await completeMove(service, draft);
  return { ...request, ...request.consequences, guide: moveGuide(request, "plan"), texts: after({ files: edits }) };
}

export const mounting = (claimName, mount = {}, image = "nginx") => ({
  containers: [{ name: "app", image, volumeMounts: [{ name: "data", mountPath: "/data", ...mount }] }],
  volumes: [{ name: "data", persistentVolumeClaim: { claimName } }],
});
export const web = (name, spec = {}, mount = {}) => [
  deployment("web", { ...RECREATE, pod: mounting(name, mount) }),
  claim(name, spec),
];
export function set(name, templates = { data: {} }, spec = {}) {
  const volumeMounts = Object.keys(templates).map((one) => ({ name: one, mountPath: `/${one}` }));
  const object = templated(name, templates, { replicas: 2, ...spec });
  object.spec.template.spec.containers = [{ name: "app", image: "nginx", volumeMounts }];
  return object;
}

export const planBetween = (committed, files) => planOf(analyse(files, { committed }).service.comparing);

export function commandsFor(committed, files) {
  const moves = linesOf(planBetween(committed, files)).flatMap((line) => (line.fails ? (line.moves ?? []) : []));
  const commands = moves.map((move) => commandOf(move, undefined, (path) => nameOf({ path })));
  return [...new Set(commands)].map((command) => command.replace(/^claimcheck move | --out .*/g, ""));
}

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
