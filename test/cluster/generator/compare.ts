import { claimId } from "../harness/census";
import { depthOf, type Cause } from "./causes";
import { PREDICTED } from "./expectations";
import { failuresIn, type Failure } from "./failures";
import type { Prediction } from "./predictions";
import type { Relations } from "./relations";
import type { Observation } from "./run";

/** `untried`: the control plane did not get as far as the fault, so it neither bears the finding out nor refutes it. */
export type Truth = "true" | "untried" | "false";

/** `info`: only an info names it, along with the fact on which it depends. */
export type Naming = "named" | "info" | "missed";

export interface Comparison {
  /** Those of the first run, so that trying again cannot flatter the figure. */
  readonly failures: readonly (Failure & { readonly verdict: Naming })[];
  readonly predictions: readonly (Prediction & { readonly verdict: Truth })[];
}

const TITLES = /(Deployment|\w+Set|\w*Job|Pod) "([^"]+)"/g;
const CONDITION = /\b[Uu]nless\b|only if|only where|nothing brings the leader back|for as long as the other runs/;

export function compare(
  predictions: readonly Prediction[],
  runs: readonly Observation[][],
  relations: Relations,
): Comparison {
  const failuresByRun = runs.map((run) => failuresIn(run, relations));
  // A pod's further obstacles can bear a finding out, but only its first can excuse one.
  const firstObstacles = failuresIn(
    runs[0].map((stage) => ({ ...stage, pods: stage.pods?.map((pod) => ({ ...pod, furtherReasons: [] })) })),
    relations,
  );
  const namingOf = (failure: Failure): Naming => {
    const naming = predictions.filter((prediction) => names(prediction, failure));
    if (naming.some(({ severity }) => severity !== "info")) return "named";
    return naming.some(({ message }) => CONDITION.test(message)) ? "info" : "missed";
  };
  const truthOf = (prediction: Prediction): Truth => {
    // An error holds on any cluster, so it has no second chance.
    const tries = prediction.severity === "error" ? failuresByRun.slice(0, 1) : failuresByRun;
    if (tries.flat().some((failure) => bearsOut(failure, prediction, relations))) return "true";
    return isUntried(prediction, firstObstacles, runs[0], relations) ? "untried" : "false";
  };
  return {
    failures: failuresByRun[0].map((failure) => ({ ...failure, verdict: namingOf(failure) })),
    predictions: predictions.map((prediction) => ({ ...prediction, verdict: truthOf(prediction) })),
  };
}

function causesOf({ rule, message }: Prediction): readonly Cause[] {
  return PREDICTED[rule]?.find(([, words]) => words?.test(message) ?? true)?.[0] ?? [];
}

const isOfRollout = ({ message }: Prediction) => /\brollout\b/.test(message);

/** A finding is about its own object, and about any workload or rival claim that its message names. */
function objectsOf({ object, message }: Prediction) {
  const [namespace, kind] = object.split("/");
  const claims = kind === "PersistentVolumeClaim" ? [...message.matchAll(/claim "([^"]+)"/g)] : [];
  return [
    object,
    ...Array.from(message.matchAll(TITLES), ([, other, name]) => `${namespace}/${other}/${name}`),
    ...(/competes|names it too/.test(message) ? claims.map(([, name]) => claimId(namespace, name)) : []),
  ];
}

/** Whether they agree on the object and the cause. A fault of the rollout does not explain a failure before it. */
export function names(prediction: Prediction, { stage, causes, objects }: Failure) {
  return (
    (stage === "rollout" || !isOfRollout(prediction)) &&
    objectsOf(prediction).some((object) => objects.includes(object)) &&
    causesOf(prediction).some((cause) => causes.includes(cause))
  );
}

/** What is said of one workload's running pods is not borne out by a failure that takes two revisions at once. */
function bearsOut(failure: Failure, prediction: Prediction, relations: Relations) {
  const recreates = relations.find(failure.objects[0])?.spec?.strategy?.type === "Recreate";
  const isOfOneRevision = failure.stage !== "rollout" || recreates;
  const isOfSeveral = new Set(prediction.message.match(TITLES)).size > 1;
  return names(prediction, failure) && (isOfOneRevision || isOfRollout(prediction) || isOfSeveral);
}

function isUntried(
  prediction: Prediction,
  failures: readonly Failure[],
  run: readonly Observation[],
  relations: Relations,
) {
  const depth = Math.max(...causesOf(prediction).map((cause) => depthOf(cause, isOfRollout(prediction))));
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
  const makesNoPod = prediction.rule === "claim-dropped" && (keepsPods || /without its data/.test(prediction.message));
  return depth >= 0 && (makesNoPod || isIdle || failures.some(stopsShort));
}
