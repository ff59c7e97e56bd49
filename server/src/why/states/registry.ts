import { claimTerminating } from "./claim-terminating";
import { nodeVolumeLimit } from "./node-volume-limit";
import { provisionerNotRunning } from "./provisioner-not-running";
import { snapshotMissing } from "./snapshot-missing";
import type { ClusterState } from "./state";
import { volumeHeldByNode } from "./volume-held-by-node";
import { volumeNodeMissing } from "./volume-node-missing";

export const STATES: readonly ClusterState[] = [
  volumeHeldByNode,
  volumeNodeMissing,
  claimTerminating,
  provisionerNotRunning,
  snapshotMissing,
  nodeVolumeLimit,
];
