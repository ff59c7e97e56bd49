import { element } from "./element";
import type { MapNode } from "./layout";

const SEVERITIES = ["error", "warning", "info"] as const;

/** The lines below each box's name. A box names its build only where those beside it have another. */
function detailsAmong(nodes: readonly MapNode[]): (node: MapNode) => string[] {
  const hasSeveralBuilds = new Set(nodes.flatMap(({ build }) => build ?? [])).size > 1;
  return ({ detail, sharedClass, appCount, build, exposure }) =>
    [
      detail,
      exposure?.backups,
      sharedClass && `class ${sharedClass}`,
      appCount ? `used by ${appCount} apps` : "",
      hasSeveralBuilds && build && `build ${build}`,
    ].filter((line): line is string => Boolean(line));
}

/** Buttons for the nodes of one app. */
export function boxesFor(nodes: readonly MapNode[], targetsOf: (node: MapNode) => readonly MapNode[]) {
  const detailsOf = detailsAmong(nodes);
  return new Map(nodes.map((node) => [node, buttonFor(node, detailsOf(node), targetsOf(node))]));
}

function buttonFor(node: MapNode, details: readonly string[], targets: readonly MapNode[]): HTMLButtonElement {
  const { column, kind, name, findings, actions, isResolved } = node;
  const severity = SEVERITIES.find((level) => findings.some((finding) => finding.severity === level));
  const tags = [...new Set(actions.map(({ action }) => action))].map((one) => element("span", `action ${one}`, one));
  const button = element(
    "button",
    ["node", column, severity, !isResolved && "unresolved"].filter(Boolean).join(" "),
    element("span", "detail", kind),
    element("span", "name", name),
    ...details.map((line) => element("span", "detail", line)),
    element("span", "actions", ...tags),
    ...(severity ? [element("span", "badge", severity === "info" ? "i" : "!")] : []),
  );
  const where = (["namespace", "build", "folder", "cluster"] as const).flatMap((key) =>
    node[key] === undefined ? [] : `${key} ${node[key]}`,
  );
  const lines = [
    `${kind} ${name}`,
    ...new Set([...details, ...(node.exposure ? [node.exposure.removal] : []), ...where]),
    ...actions.map(({ action, claim, reason }) => `${action} ${claim}: ${reason}`),
    ...findings.map((finding) => `${finding.severity}: ${finding.message}`),
  ];
  button.title = lines.join("\n");
  button.ariaLabel = [...lines, ...targets.map((target) => `Uses ${target.kind} ${target.name}`)].join("\n");
  button.dataset.key = JSON.stringify([kind, name, where, node.place.uri]);
  return button;
}
