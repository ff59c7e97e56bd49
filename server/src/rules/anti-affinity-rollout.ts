import { stopBeforeStart } from "../fixes/stop-before-start";
import { apartFrom, app, deployment } from "./examples";
import { placementReports } from "./placement/reports";
import type { Rule } from "./rule";

const rolling = (spec = {}) => [deployment("web", { replicas: 3, ...spec, pod: apartFrom(app("web")) })];

export const antiAffinityRollout: Rule = {
  id: "anti-affinity-rollout",
  severity: "warning",
  faults: ["anti-affinity"],
  summary: "Required anti-affinity leaves no node for the extra pod of a rollout.",
  symptom: "After a change to the pod template, one new pod stays Pending and every old pod keeps running.",
  cause:
    "Each node already holds a pod, old pods repel new ones, and the strategy stops none until a new one is ready. With up " +
    "to three replicas the default `maxUnavailable` of 25% is 0.",
  limits:
    "Unless a volume or another workload limits the nodes, it is quiet while their number is unknown: the hover on `replicas` or `strategy` then says how many a rollout needs. " +
    "`cluster.nodes` or a snapshot supplies the number. Quiet too where `not-enough-nodes` " +
    "already fires, and where `matchLabelKeys` tells the revisions apart.",
  example: {
    bad: rolling(),
    good: rolling({ strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } }),
    config: { cluster: { nodes: 3 } },
  },
  fixes: [stopBeforeStart],
  check: { workload: placementReports("anti-affinity-rollout") },
};
