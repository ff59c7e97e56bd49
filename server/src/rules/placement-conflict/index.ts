import { convertToStatefulSet } from "../../fixes/convert-to-statefulset";
import { app, apartFrom, claim, deployment, onNode, RECREATE, storageClass, volume } from "../examples";
import type { Rule } from "../rule";
import { affinityConflict } from "./affinity";
import { crowding } from "./crowding";
import { nodeConflict, sharerConflict } from "./nodes";

const onLocalDisk = (pod = {}) => [
  deployment("web", { replicas: 2, ...RECREATE, claims: ["data"], pod }),
  claim("data", { storageClassName: "local" }),
  volume("disk-1", { storageClassName: "local", ...onNode("node-1") }),
  storageClass("local"),
];

export const placementConflict: Rule = {
  id: "placement-conflict",
  severity: "error",
  summary: "A workload's placement rules and volumes leave some of its pods no node.",
  symptom: "Pods stay Pending with `FailedScheduling`, however many nodes are added.",
  cause:
    "Two requirements exclude each other: a pinned volume against anti-affinity, a selector or another volume; affinity " +
    "against anti-affinity on one key; affinity or a pinned volume against a hard spread, once the pods exceed " +
    "`maxSkew`; a DaemonSet against whatever holds its pods on one node; or workloads that each wait for the other. It " +
    "is a warning where it takes a second node, an autoscaler or a rollout to show.",
  limits:
    "Quiet where the keys differ in a way that leaves room, as with zone affinity and hostname anti-affinity. It does " +
    "not weigh taints, resources or ports. Only info where a Job's pods crowd one another, since they can run in turn. " +
    "That the kubelet refuses a volume on a `nodeName` that it excludes rests on upstream documentation, since the " +
    "suite's kubelets are simulated.",
  example: { bad: onLocalDisk(apartFrom(app("web"))), good: onLocalDisk() },
  fixes: [convertToStatefulSet],
  check: {
    *workload(graph, workload) {
      const report = nodeConflict(graph, workload) ?? affinityConflict(graph, workload) ?? crowding(graph, workload);
      if (report) yield report;
    },
    *mountable(graph, claim) {
      const report = sharerConflict(graph, claim);
      if (report) yield report;
    },
  },
};
