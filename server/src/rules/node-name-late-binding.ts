import { capitalised } from "../source/wording";
import { BINDING_ANNOTATIONS } from "../kubernetes/binding";
import { HOSTNAME } from "../kubernetes/nodes";
import type { Claim } from "../kubernetes/storage";
import { classOf } from "../storage/classes";
import { agreed, type Graph } from "../graph/graph";
import { claimsOf, usersOf } from "../storage/mounts";
import { podCountOf } from "../graph/pods";
import { volumesOf } from "../storage/volumes";
import { useNodeSelector } from "../fixes/use-node-selector";
import { assumedClass } from "./assumptions";
import { claim, deployment, EBS, RECREATE, storageClass } from "./examples";
import { cause, note } from "./notes";
import type { Rule } from "./rule";

const placed = (pod = {}) => [
  deployment("db", { ...RECREATE, claims: ["data"], pod }),
  claim("data", { storageClassName: "disks" }),
  storageClass("disks", EBS),
];

export const nodeNameLateBinding: Rule = {
  id: "node-name-late-binding",
  severity: "error",
  faults: ["no-consumer"],
  summary: "A pod with `nodeName` uses a claim that waits for the scheduler.",
  symptom:
    "The claim stays Pending, `waiting for first consumer to be created before binding`, although the pod exists.",
  cause: "A WaitForFirstConsumer claim is bound by the scheduler, and `nodeName` skips the scheduler.",
  limits:
    "Quiet where the claim is pre-bound or its class is not defined, and only info where a scheduled pod also uses it. The " +
    "suite shows the real controller leaving the claim unbound; the kubelet that then cannot mount it is simulated.",
  example: { bad: placed({ nodeName: "node-1" }), good: placed({ nodeSelector: { [HOSTNAME]: "node-1" } }) },
  fixes: [useNodeSelector],
  check: {
    *workload(graph, workload) {
      const { nodeName } = workload;
      const claims = nodeName?.string ? claimsOf(graph, workload).filter((one) => awaitsScheduler(graph, one)) : [];
      const forever = claims.find((one) => usersOf(graph, one).every((user) => user.workload.nodeName?.string));
      const claim = forever ?? claims[0];
      if (!nodeName || !claim || (workload.kind === "DaemonSet" && podCountOf(graph, workload)?.max === 0)) return;
      const condition = forever ? "" : ` unless another pod that mounts ${claim.title} is scheduled`;
      const [definition] = classOf(graph, claim).definitions;
      yield {
        at: nodeName,
        severity: forever ? undefined : "info",
        message:
          `The pods of ${workload.title} will never start${condition}. It sets nodeName, which skips the scheduler, and ` +
          `${claim.title} stays Pending until the scheduler places a pod. Use a nodeSelector.`,
        notes: [
          note(claim.heading, `${capitalised(claim.title)} is defined here`),
          cause(definition?.value.get("volumeBindingMode"), "Its class waits for the first consumer"),
          assumedClass(graph, claim),
        ],
        fixes: () => [useNodeSelector(graph, workload)],
      };
    },
  },
};

function awaitsScheduler(graph: Graph, claim: Claim): boolean {
  if (agreed(classOf(graph, claim).definitions, ({ bindingMode }) => bindingMode) !== "WaitForFirstConsumer")
    return false;
  const { pairing } = volumesOf(graph, claim);
  return (pairing === "none" || pairing === "unnamed") && !claim.annotation(BINDING_ANNOTATIONS.selectedNode);
}
