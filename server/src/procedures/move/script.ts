import { shellWord } from "./quoting";
import { destinationOf, type MoveRequest } from "./request";
import CLASS_MOVE from "./shell/class.sh";
import COPY_COMMANDS from "./shell/copy.sh";
import NAMESPACE_MOVE from "./shell/namespace.sh";
import NODE_MOVE from "./shell/node.sh";
import SHARED_STEPS from "./shell/steps.sh";
import SUPPORT from "./shell/support.sh";

const MOVES = {
  namespace: { summary: "Moves claims, with their volumes, to another namespace.", steps: NAMESPACE_MOVE },
  node: { summary: "Pins the volumes of claims to another node. It copies no data.", steps: NODE_MOVE },
  class: {
    summary: "Copies a claim's data to a new volume, and binds that under the old name.",
    steps: `${CLASS_MOVE}\n${COPY_COMMANDS}`,
  },
};

/** The text of move.sh. What the manifests say enters it in the assignments at its top, and nowhere else. */
export function moveScript(request: MoveRequest): string {
  const { summary, steps } = MOVES[request.target.kind];
  const body = ["", steps, SHARED_STEPS, SUPPORT].join("\n");
  return `#!/usr/bin/env bash
# ${summary}
# Written by Claimcheck. README.md gives the reason for each step.
#
# Each step looks at the cluster first and does only what is still to do, so after an
# interruption, run the script again. It never forces and never removes a finalizer.
set -euo pipefail

${assignments(request).join("\n")}
${body}
main "$@"
`;
}

function assignments(request: MoveRequest): string[] {
  const { claim, companions, namespace, target } = request;
  const named = companions.filter(({ isNumbered }) => !isNumbered).map(({ name }) => name);
  const numbered = companions.filter(({ isNumbered }) => isNumbered).map(({ name }) => name);
  return [
    `CLAIMS=(${[claim, ...named].map(shellWord).join(" ")})`,
    `NUMBERED=(${numbered.map(shellWord).join(" ")}) # Every claim of such a name, a dash and an ordinal goes along.`,
    `NAMESPACE=${shellWord(namespace ?? "")}${namespace === undefined ? " # that of the kubectl context, unless --namespace is given" : ""}`,
    `TARGET=${shellWord(destinationOf(target))}`,
    `TARGET_KIND=${target.kind}`,
    `DESTINATION="$TARGET_KIND $TARGET"`,
    ...ownAssignments(request),
  ];
}

function ownAssignments({ target, doubts, consequences, placement = {} }: MoveRequest): string[] {
  switch (target.kind) {
    case "namespace":
      return [
        `LEAVE_OTHERS=${doubts.length === 0 && !consequences?.bystanders.length} # Whether the namespace's other claims are known to stay.`,
      ];
    case "node":
      return [];
    case "class":
      return [
        `SIZE=${shellWord(target.size ?? "")} # Empty for that of the old claim, as are the modes.`,
        `ACCESS_MODES=${shellWord(target.accessModes ? JSON.stringify(target.accessModes) : "")}`,
        `POD_PLACEMENT=${shellWord(JSON.stringify({ spec: placement }))} # A patch to the pods that copy.`,
        '[ -z "$SIZE" ] || DESTINATION="$DESTINATION, size $SIZE"',
      ];
  }
}
