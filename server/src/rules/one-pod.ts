import type { Claim } from "../kubernetes/storage";
import { onePodLimitOf } from "../storage/backend";
import type { Graph } from "../graph/graph";
import type { ResolvedMount } from "../storage/mounts";

/** The words for a claim that only one pod can mount. */
export interface OnePod {
  /** Follows the claim's title. */
  readonly fault: string;
  /** The state in which a second pod stays. */
  readonly state: string;
  /** What a driver does can change with its version, so that is a warning. */
  readonly severity: "error" | "warning";
}

export function onePodOf(graph: Graph, claim: Claim): OnePod | undefined {
  const limit = onePodLimitOf(graph, claim);
  if (limit?.by !== "driver") return limit && { fault: "is ReadWriteOncePod", state: "Pending", severity: "error" };
  const fault = `serves one pod, since its class uses ${limit.provisioner} without ${limit.parameter}`;
  return { fault, state: "in ContainerCreating", severity: "warning" };
}

export function onePodMounts(graph: Graph, mounts: readonly ResolvedMount[]): (ResolvedMount & OnePod)[] {
  return mounts.flatMap((mount) => {
    const onePod = onePodOf(graph, mount.claim);
    return onePod ? [{ ...mount, ...onePod }] : [];
  });
}
