import { depthOf } from "./causes";
import { failuresIn, type Failure } from "./failures";
import type { Prediction } from "./predictions";
import type { Relations } from "./relations";
import type { Observation } from "./run";

/** `untried`: the control plane did not get as far as the fault, so it neither confirms the finding nor refutes it. */
export type Truth = "true" | "untried" | "false";

/** `info`: only an info names it. */
export type Naming = "named" | "info" | "missed";

export interface Comparison {
  /** Those of the first run, so that trying again cannot flatter the figure. */
  readonly failures: readonly (Failure & { readonly verdict: Naming })[];
  readonly predictions: readonly (Prediction & { readonly verdict: Truth })[];
}

export function compare(
  predictions: readonly Prediction[],
  runs: readonly Observation[][],
  relations: Relations,
): Comparison {
  const failuresByRun = runs.map((run) => failuresIn(run, relations));
  // A pod's further obstacles can confirm a finding, but only its first can excuse one.
  const firstObstacles = failuresIn(
    runs[0].map((stage) => ({ ...stage, pods: stage.pods?.map((pod) => ({ ...pod, furtherReasons: [] })) })),
    relations,
  );
  const namingOf = (failure: Failure): Naming => {
    const naming = predictions.filter((prediction) => names(prediction, failure));
    if (naming.some(({ severity }) => severity !== "info")) return "named";
    return naming.length > 0 ? "info" : "missed";
  };
  const truthOf = (prediction: Prediction): Truth => {
    // An error holds on any cluster, so it has no second chance.
    const tries = prediction.severity === "error" ? failuresByRun.slice(0, 1) : failuresByRun;
    if (tries.flat().some((failure) => confirms(failure, prediction, relations))) return "true";
    return isUntried(prediction, firstObstacles, runs[0], relations) ? "untried" : "false";
  };
  return {
    failures: failuresByRun[0].map((failure) => ({ ...failure, verdict: namingOf(failure) })),
    predictions: predictions.map((prediction) => ({ ...prediction, verdict: truthOf(prediction) })),
  };
}

/** Whether they agree on the object and the cause. A fault of the rollout does not explain a failure before it. */
export function names(prediction: Prediction, { stage, causes, objects }: Failure) {
  return (
    (stage === "rollout" || !prediction.isInRollout) &&
    [prediction.object, ...prediction.others].some((object) => objects.includes(object)) &&
    causes.some((cause) => prediction.faults.includes(cause))
  );
}

/** What is said of one workload's running pods is not confirmed by a failure that takes two revisions at once. */
function confirms(failure: Failure, prediction: Prediction, relations: Relations) {
  const recreates = relations.find(failure.objects[0])?.spec?.strategy?.type === "Recreate";
  const isOfOneRevision = failure.stage !== "rollout" || recreates;
  const isOfSeveral =
    [...new Set([prediction.object, ...prediction.others])].filter((id) => relations.isWorkload(id)).length > 1;
  return names(prediction, failure) && (isOfOneRevision || prediction.isInRollout || isOfSeveral);
}

function isUntried(
  prediction: Prediction,
  failures: readonly Failure[],
  run: readonly Observation[],
  relations: Relations,
) {
  const depth = Math.max(...prediction.faults.map((cause) => depthOf(cause, prediction.isInRollout)));
  const group = relations.groupOf(prediction.object);
  const stopsShort = ({ stage, causes, objects: [object] }: Failure) => {
    const reached = Math.min(...causes.map((cause) => depthOf(cause, stage === "rollout")));
    const stopsPods = reached !== depthOf("diverged", false) && reached !== depthOf("immutable", false);
    // A StatefulSet makes no further pod while one is stuck.
    return stopsPods && group.has(object) && (reached <= depth || object.includes("/StatefulSet/"));
  };
  // Nothing is done for a claim that waits for a pod, until one that mounts it is given a node.
  const { claims, pods } = run.findLast(({ stage }) => stage === "start" || stage === "peak");
  const claim = claims.find(({ id }) => id === prediction.object);
  const users = pods.filter((pod) => pod.claims.includes(prediction.object));
  const isIdle = /WaitForFirstConsumer/.test(claim?.reason ?? "") && users.every(({ reason }) => reason);
  // Nothing is pruned here, so only a new pod on a new claim shows a drop. These kinds keep the pods that they have.
  const keepsPods = /\/(ReplicaSet|Job|CronJob|Pod)\//.test(prediction.object);
  const makesNoPod =
    prediction.faults.includes("claim-abandoned") && (keepsPods || !relations.isEdited(prediction.object));
  return depth >= 0 && (makesNoPod || isIdle || failures.some(stopsShort));
}
