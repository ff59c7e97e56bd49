import { shellWord } from "./quoting";
import type { MoveRequest } from "./request";
import { NAMESPACE_MOVE } from "./script-namespace";
import { NODE_MOVE } from "./script-node";
import { SHARED_STEPS } from "./script-steps";
import { SUPPORT } from "./script-support";

/** The text of move.sh. Names enter it in the three assignments below, and nowhere else. */
export function moveScript({ claim, namespace, target }: MoveRequest): string {
  const [summary, destination, move] =
    target.kind === "namespace"
      ? ["Moves a claim, with its volume, to another namespace.", target.namespace, NAMESPACE_MOVE]
      : ["Pins the volume of a claim to another node. It copies no data.", target.node, NODE_MOVE];

  return `#!/usr/bin/env bash
# ${summary}
# Written by Claimcheck. README.md gives the reason for each step.
#
# Each step looks at the cluster first and does only what is still to do, so after an
# interruption, run the script again. It never forces and never removes a finalizer.
set -euo pipefail

CLAIM=${shellWord(claim)}
NAMESPACE=${shellWord(namespace ?? "")}${namespace === undefined ? " # that of the kubectl context, unless --namespace is given" : ""}
TARGET=${shellWord(destination)}
TARGET_KIND=${target.kind}
${move}${SHARED_STEPS}${SUPPORT}
main "$@"
`;
}
