import { convertToStatefulSet } from "../fixes/convert-to-statefulset";
import { UNSCHEDULABLE } from "../kubernetes/faults";
import { app, apartFrom, claim, deployment, onNode, RECREATE, storageClass, volume } from "./examples";
import { placementReports } from "./placement/reports";
import type { Rule } from "./rule";

const onLocalDisk = (pod = {}) => [
  deployment("web", { replicas: 2, ...RECREATE, claims: ["data"], pod }),
  claim("data", { storageClassName: "local" }),
  volume("disk-1", { storageClassName: "local", ...onNode("node-1") }),
  storageClass("local"),
];

export const placementConflict: Rule = {
  id: "placement-conflict",
  severity: "error",
  faults: UNSCHEDULABLE,
  summary: "A workload's placement rules and volumes leave some of its pods no node.",
  symptom: "Pods stay Pending with `FailedScheduling`.",
  cause:
    "Constraints exclude each other, within one workload or across several: selectors, pinned or zonal volumes, affinity, " +
    "anti-affinity and hard spreads. Claimcheck [tries every way to place the pods](../scheduling.md), and names the fewest " +
    "constraints that leave none. It is a warning where it takes a second node, an autoscaler or a rollout to show, or where pods " +
    "from elsewhere could match a term.",
  limits:
    "It does not weigh resources or ports, and knows taints only from a snapshot. Only info where a Job's pods crowd one another, since " +
    "they can run in turn, and where it depends on the node that another pod, or a volume, lands on. " +
    "That the kubelet refuses a volume on a `nodeName` that it excludes rests on upstream documentation, since the " +
    "suite's kubelets are simulated.",
  example: { bad: onLocalDisk(apartFrom(app("web"))), good: onLocalDisk() },
  fixes: [convertToStatefulSet],
  check: { workload: placementReports("placement-conflict") },
};
