/** The ways in which a cluster fails to do what the manifests ask for. */
export type Fault =
  // The API server.
  | "invalid"
  | "immutable"
  | "over-quota"
  // Binding.
  | "claim-missing"
  | "claim-not-yet-applied"
  | "stale-binding"
  | "class-missing"
  | "mode-refused"
  | "selector-refused"
  | "no-volume"
  | "no-consumer"
  // The scheduler, by the filter that refuses a node.
  | "one-pod"
  | "volume-elsewhere"
  | "node-selection"
  | "taint"
  | "affinity"
  | "anti-affinity"
  | "spread"
  // Attaching and mounting.
  | "multi-attach"
  | "mount-failed"
  // Pods that run, and not as they should.
  | "diverged"
  | "beside-the-avoided"
  | "term-ignored"
  | "server-fails"
  | "data-not-kept"
  | "wrong-data"
  | "locked-out"
  // Evictions.
  | "budget-spent"
  | "budgets-overlap"
  // A change.
  | "claim-deleted"
  | "claim-abandoned"
  // Nothing fails until the data is needed.
  | "no-backup";

/** A disk cannot follow a pod to another node. Where that is in another zone, the scheduler already knows. */
export const DISK_ELSEWHERE: readonly Fault[] = ["multi-attach", "volume-elsewhere"];

export const UNSCHEDULABLE: readonly Fault[] = [
  "taint",
  "node-selection",
  "volume-elsewhere",
  "spread",
  "affinity",
  "anti-affinity",
];
