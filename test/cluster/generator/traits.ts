import fc from "fast-check";

/** One of the keys, as often as its weight says. */
function weighted<Key extends string>(weights: Record<Key, number>) {
  const choices = Object.entries<number>(weights).flatMap(([key, weight]) => Array<Key>(weight).fill(key as Key));
  return fc.constantFrom(...choices);
}

const independent = fc.record({
  kind: weighted({ Deployment: 10, StatefulSet: 4, DaemonSet: 1, ReplicaSet: 1, Job: 1, CronJob: 1, Pod: 1 }),
  replicas: fc.constantFrom(1, 1, 1, 2, 2, 3, 3, 4),
  nodes: fc.constantFrom(1, 2, 2, 3, 3, 3, 4, 5),
  strategy: weighted({
    none: 12,
    recreate: 8,
    "stop-before-start": 4,
    "surge-only": 2,
    "half-unavailable": 2,
    "all-unavailable": 2,
    "recreate-with-rolling-block": 1,
  }),
  claim: weighted({ shared: 1, "per-pod": 1 }),
  accessMode: weighted({ ReadWriteOnce: 7, ReadWriteMany: 2, ReadWriteOncePod: 1 }),
  backend: weighted({ attached: 4, zonal: 2, shared: 3, "node-local": 2 }),
  binding: weighted({ immediate: 1, late: 1 }),
  volume: weighted({
    none: 24,
    matching: 4,
    named: 3,
    reserved: 2,
    "too-small": 1,
    "wrong-mode": 1,
    "wrong-class": 1,
  }),
  affinity: weighted({ none: 12, self: 4, "self-per-revision": 1, preferred: 1, "node-selector": 1, "node-name": 1 }),
  antiAffinity: weighted({ none: 14, self: 3, "self-per-revision": 1, preferred: 2 }),
  spread: weighted({ none: 14, hard: 3, "hard-skew-2": 1, soft: 2 }),
});

export type Traits = typeof independent extends fc.Arbitrary<infer Value> ? Value : never;

/** Drops what a kind cannot express, so that the traits describe the manifests exactly. */
export const traits = independent.map((drawn): Traits => {
  const { kind } = drawn;
  const claim = kind === "StatefulSet" ? drawn.claim : "shared";
  const revisioned = <T extends string>(value: T) =>
    value === "self-per-revision" && kind !== "Deployment" ? "self" : value;
  return {
    ...drawn,
    claim,
    replicas: kind === "Pod" || kind === "DaemonSet" ? 1 : drawn.replicas,
    strategy: kind === "Deployment" ? drawn.strategy : "none",
    volume: claim === "shared" ? drawn.volume : "none",
    affinity: revisioned(drawn.affinity),
    antiAffinity: revisioned(drawn.antiAffinity),
    // A node-local provisioner cannot choose a node without a pod.
    binding: drawn.backend === "node-local" ? "late" : drawn.binding,
  };
});
