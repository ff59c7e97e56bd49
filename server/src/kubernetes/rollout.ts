import type { Value } from "../source/value";
import { resolveShare } from "./scaling";
import type { Workload } from "./workload";

/** How a workload replaces its pods when its template changes. */
export type Rollout =
  /** An old pod ends before its successor starts. */
  | { readonly type: "stop-first" }
  | {
      readonly type: "rolling";
      /** How many pods may exist above, and be missing below, the replica count. */
      readonly surge: number;
      readonly unavailable: number;
      /** The written value that decides `unavailable`; nothing where it is all defaults. */
      readonly cause: Value | undefined;
    };

const STOP_FIRST: Rollout = { type: "stop-first" };

/** Where each kind keeps `maxSurge` and `maxUnavailable`, under `spec.strategy`. */
export const ROLLING_KEYS: Partial<Record<string, string>> = {
  Deployment: "rollingUpdate",
  DeploymentConfig: "rollingParams",
  Rollout: "canary",
};

/** Whether a rollout waits for an extra pod to be ready before it stops any old one. */
export function needsExtraPod(workload: Workload, replicas: number): boolean {
  const rollout = rolloutOf(workload, replicas);
  return replicas > 0 && rollout?.type === "rolling" && rollout.unavailable === 0;
}

/** Nothing where the manifest does not say, or says something that the API server will refuse. */
export function rolloutOf(workload: Workload, replicas: number): Rollout | undefined {
  const key = ROLLING_KEYS[workload.kind];
  if (key === undefined) return STOP_FIRST;
  const strategy = workload.spec("strategy");
  if (strategy?.hasUnknown) return undefined;
  const blueGreen = strategy?.get("blueGreen");
  if (blueGreen) return { type: "rolling", surge: replicas, unavailable: 0, cause: blueGreen };
  const type = strategy?.get("type");
  if (type?.text === "Recreate") return STOP_FIRST;
  if (type && type.text !== (workload.kind === "Deployment" ? "RollingUpdate" : "Rolling")) return undefined;

  const [maxSurge, maxUnavailable] = ["maxSurge", "maxUnavailable"].map((field) => strategy?.get(key, field));
  const surge = resolveShare(maxSurge?.text ?? "25%", replicas, Math.ceil);
  const unavailable = resolveShare(maxUnavailable?.text ?? "25%", replicas, Math.floor);
  if (surge === undefined || unavailable === undefined) return undefined;
  return {
    type: "rolling",
    surge,
    unavailable: Math.min(replicas, surge === 0 && unavailable === 0 ? 1 : unavailable),
    cause: maxUnavailable ?? type ?? strategy,
  };
}
