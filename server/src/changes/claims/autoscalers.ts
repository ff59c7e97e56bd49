import type { Value } from "../../source/value";
import { Autoscaler } from "../../kubernetes/scaling";
import { isWorkload, type Workload } from "../../kubernetes/workload";
import { KEY } from "../../index/keys";
import { podCountOf } from "../../graph/pods";
import type { Comparison } from "../matching/comparison";
import { deletionOf } from "./deletions";
import type { ClaimChange } from "./claim-change";
import { claimsOfPods, goesWith } from "./held-claims";

/** The claims that `whenScaled: Delete` takes once an autoscaler's bounds go down. The StatefulSet itself need not change. */
export function fatesByAutoscalers(comparison: Comparison): ClaimChange[] {
  const { pairs, gone, come, before } = comparison;
  const targets = [...pairs.flatMap((pair) => [pair.before, pair.after]), ...gone, ...come].flatMap(({ object }) =>
    object instanceof Autoscaler && object.targetKind === "StatefulSet"
      ? (object.target?.get("name")?.string ?? [])
      : [],
  );
  return [...new Set(targets)]
    .flatMap((name) => before.everywhere(KEY.named("StatefulSet", name)))
    .filter(isWorkload)
    .flatMap((set) => fatesOf(comparison, set));
}

function fatesOf(comparison: Comparison, set: Workload): ClaimChange[] {
  const successor = comparison.successorOf(set);
  if (!successor || !isWorkload(successor)) return [];
  const old = podCountOf(comparison.before, set);
  const next = podCountOf(comparison.after, successor);
  const scaler = next?.autoscaler;
  const replicas = successor.spec("replicas");
  // With neither an autoscaler nor a count, the set stays as large as it is.
  if (!old || !next || !(scaler ?? replicas)) return [];

  const lost = (from: number, to: number, trigger: Value) =>
    claimsOfPods(comparison.before, set, from, to)
      .filter((held) => goesWith({ ...held, holder: successor }, "whenScaled"))
      .map((held): ClaimChange => {
        const reason = `${set.title} may have this pod, and can now be scaled down to ${from} under whenScaled: Delete.`;
        return {
          ...held,
          ...deletionOf(comparison, held, reason),
          cause: "scaled-down",
          at: trigger.origin,
          trigger,
          successor,
        };
      });
  const boundAt = (key: "minKey" | "maxKey") => scaler?.spec(scaler[key]) ?? scaler?.heading ?? next.cause;
  return [...lost(next.max, old.max, boundAt("maxKey")), ...lost(next.min, old.min, boundAt("minKey"))];
}
