import type { Cluster } from "./cluster";
import type { State } from "./state";

export interface Outcome {
  readonly result: "ran" | "stuck at start" | "stuck in rollout" | "eviction refused" | "rejected";
  readonly reasons: readonly string[];
}

/** Takes manifests through their life: applied, started, asked to drain, autoscaled, one cron tick, and a rollout. */
export async function outcomeOf(cluster: Cluster, yaml: string, send: "apply" | "post" = "apply"): Promise<Outcome> {
  const rejected = await cluster[send](yaml);
  if (rejected.length > 0) return { result: "rejected", reasons: rejected };

  let state = await cluster.settle();
  const refusals = state.complete && cluster.has("poddisruptionbudgets") ? await cluster.refusedEvictions() : [];
  if (state.complete && cluster.has("horizontalpodautoscalers")) state = await cluster.autoscale();
  if (state.complete && cluster.has("cronjobs")) state = await cluster.tickCronJobs();
  if (!state.complete) return { result: "stuck at start", reasons: reasonsIn(state) };

  state = await cluster.rollout();
  if (!state.complete) return { result: "stuck in rollout", reasons: reasonsIn(state) };
  return { result: refusals.length > 0 ? "eviction refused" : "ran", reasons: refusals };
}

function reasonsIn({ stuckPods, unboundClaims, failedCreate }: State) {
  return [...new Set([...[...stuckPods, ...unboundClaims].map(({ reason }) => reason), ...failedCreate])];
}
