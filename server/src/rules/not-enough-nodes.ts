import { UNSCHEDULABLE } from "../kubernetes/faults";
import { apartFrom, app, deployment, RECREATE } from "./examples";
import { placementReports } from "./placement/reports";
import type { Rule } from "./rule";

const apart = (replicas: number) => [deployment("web", { replicas, ...RECREATE, pod: apartFrom(app("web")) })];

export const notEnoughNodes: Rule = {
  id: "not-enough-nodes",
  severity: "warning",
  faults: UNSCHEDULABLE,
  summary: "The cluster has too few nodes or zones for a workload's pods.",
  symptom: "The surplus pods stay Pending: `node(s) didn't match pod anti-affinity rules`, or `had untolerated taint`.",
  cause:
    "Required anti-affinity allows one pod in each domain. So does a spread constraint, up to `maxSkew`, while there are " +
    "fewer domains than `minDomains`. Workloads that repel each other need nodes for them all. A node of the snapshot " +
    "counts only if the pods' selectors and volumes allow it and they tolerate its taints, which can leave none.",
  limits:
    "Quiet unless `cluster.nodes` or the snapshot gives the number of nodes. It does not know of a cluster autoscaler. " +
    "Only info for a Job, whose pods can run in turn, where the order in which workloads start decides, and for a " +
    "selector that matches no node, since a pool can grow from zero. Taints for a passing state, such as a cordon, do not count.",
  example: { bad: apart(4), good: apart(3), config: { cluster: { nodes: 3 } } },
  fixes: [],
  check: { workload: placementReports("not-enough-nodes") },
};
