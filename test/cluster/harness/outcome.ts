import type { Cluster } from "./cluster";
import type { State } from "./state";

export interface Outcome {
  readonly result: "ran" | "stuck at start" | "stuck in rollout" | "rejected";
  readonly reasons: readonly string[];
}

/** Takes manifests through their life: applied, started, autoscaled to the maximum, one cron tick, and a rollout. */
export async function outcomeOf(cluster: Cluster, yaml: string): Promise<Outcome> {
  const rejected = await cluster.apply(yaml);
  if (rejected.length > 0) return { result: "rejected", reasons: rejected };

  let state = await cluster.settle();
  if (state.complete && yaml.includes("HorizontalPodAutoscaler")) state = await cluster.autoscale();
  if (state.complete && yaml.includes("CronJob")) state = await cluster.tickCronJobs();
  if (!state.complete) return { result: "stuck at start", reasons: reasonsIn(state) };

  state = await cluster.rollout();
  return state.complete ? { result: "ran", reasons: [] } : { result: "stuck in rollout", reasons: reasonsIn(state) };
}

function reasonsIn({ stuckPods, unboundClaims, failedCreate }: State) {
  return [...new Set([...[...stuckPods, ...unboundClaims].map(({ reason }) => reason), ...failedCreate])];
}
