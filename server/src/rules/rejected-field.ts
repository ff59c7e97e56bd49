import { patchesIn } from "../source/patches";
import { depthOf, type KubeObject } from "../kubernetes/object";
import { OperatorClaim } from "../kubernetes/operated";
import { Claim, StorageClass, Volume } from "../kubernetes/storage";
import type { Rejection, Rejections } from "../kubernetes/validation/rejection";
import {
  claimRejections,
  classRejections,
  NO_ACCESS_MODE,
  usualAccessMode,
  volumeRejections,
} from "../kubernetes/validation/storage";
import { workloadRejections } from "../kubernetes/validation/workload";
import { viewOf } from "../kubernetes/views";
import { Workload } from "../kubernetes/workload";
import { isMadeElsewhere } from "../storage/adoption";
import type { Graph } from "../graph/graph";
import { usersOf } from "../storage/mounts";
import { correctValue } from "../fixes/correct-value";
import { removeField } from "../fixes/remove-field";
import { claim, deployment, RECREATE } from "./examples";
import type { Note, Report, Rule } from "./rule";

const sized = (size: string) => [claim("data", { size }), deployment("db", { ...RECREATE, claims: ["data"] })];

export const rejectedField: Rule = {
  id: "rejected-field",
  severity: "error",
  faults: ["invalid"],
  summary: "The API server refuses a storage, replica count, strategy, affinity or spread field.",
  symptom:
    "`kubectl apply` fails, often after it has applied the objects before this one. Some faults in a StatefulSet show only when it creates a pod.",
  cause:
    "Typical ones are a size such as `6GB`, a bad or missing access mode, a mount with no volume, `rollingUpdate` under " +
    "Recreate, `strategy` on a StatefulSet, `In` without values, and a selector that misses its own template.",
  limits:
    "It is no schema validator: other fields are left to the tools that are. An unknown field is refused by kubectl and by " +
    "server-side apply, while some other clients only warn and drop it. A claim that gives only a size can resize one " +
    "that exists: it is quiet where a StatefulSet, an operator, `externalClaims` or the snapshot accounts for that one, a " +
    "warning where a workload mounts it, and otherwise info.",
  example: { bad: sized("6GB"), good: sized("6Gi") },
  fixes: [correctValue, removeField],
  hides: "all",
  check: {
    workload: report,
    *claim(graph, claim) {
      yield* report(graph, claim);
      if (claim.givesOnlySize) yield* reportSizeAlone(graph, claim);
    },
    object: (graph, object) =>
      object instanceof Volume || object instanceof StorageClass ? report(graph, object) : [],
  },
};

function rejectionsOf(object: KubeObject): Rejections {
  if (object instanceof Workload) return workloadRejections(object);
  // What an operator's resource may leave out is for its own schema to say.
  if (object instanceof Claim) return object instanceof OperatorClaim ? [] : claimRejections(object);
  if (object instanceof Volume) return volumeRejections(object);
  return object instanceof StorageClass ? classRejections(object) : [];
}

/** The patch of an overlay without which the object would not be refused for this reason. */
function patchBehind(object: KubeObject, { at, reason }: Rejection): Note | undefined {
  const own = depthOf(object, at.origin);
  if (own === 0 || own === Infinity) return undefined;
  const countIn = (one: KubeObject) => [...rejectionsOf(one)].filter((other) => other.reason === reason).length;
  const count = countIn(object);
  for (const patch of patchesIn(object.value, (origin) => depthOf(object, origin) < own)) {
    const without = patch.undo();
    if (without && countIn(viewOf(object.kind, without, object.site)) < count)
      return { at: patch.at, message: "This patch brings it about", isCause: true, isDecisive: true };
  }
  return undefined;
}

function* report(graph: Graph, object: KubeObject): Generator<Report> {
  for (const rejection of rejectionsOf(object)) {
    const { at, reason, correction, surplus, isOmission } = rejection;
    yield {
      at,
      about: reason,
      isOmission,
      message: `The API server will refuse ${object.title}: ${reason}.`,
      notes: [patchBehind(object, rejection)],
      fixes: () => [
        correctValue(graph, object, correction),
        surplus === undefined ? undefined : removeField(graph, object, [at], surplus),
      ],
    };
  }
}

/** It is accepted over a claim that exists. One that a workload mounts is more likely meant to be complete. */
function* reportSizeAlone(graph: Graph, claim: Claim): Generator<Report> {
  if (isMadeElsewhere(graph, claim)) return;
  yield {
    at: claim.heading,
    about: NO_ACCESS_MODE,
    isOmission: true,
    severity: usersOf(graph, claim).length > 0 ? "warning" : "info",
    message:
      `Unless the cluster has ${claim.title} already, the API server will refuse it: ${NO_ACCESS_MODE}. If this only ` +
      "resizes a claim that is made elsewhere, list it under externalClaims.",
    fixes: () => [correctValue(graph, claim, usualAccessMode(claim))],
  };
}
