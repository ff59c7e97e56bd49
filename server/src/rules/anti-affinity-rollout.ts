import { capitalised } from "../source/wording";
import { rolloutSqueezeOf } from "../graph/confinement";
import { podCountOf } from "../graph/pods";
import { stopBeforeStart } from "../fixes/stop-before-start";
import { assumedClass } from "./assumptions";
import { apartFrom, app, deployment } from "./examples";
import { cause, removedStrategy, runs } from "./notes";
import type { Rule } from "./rule";

const rolling = (spec = {}) => [deployment("web", { replicas: 3, ...spec, pod: apartFrom(app("web")) })];

export const antiAffinityRollout: Rule = {
  id: "anti-affinity-rollout",
  severity: "warning",
  summary: "Required anti-affinity leaves no node for the extra pod of a rollout.",
  symptom: "After a change to the pod template, one new pod stays Pending and every old pod keeps running.",
  cause:
    "Each node already holds a pod, old pods repel new ones, and the strategy stops none until a new one is ready. With up " +
    "to three replicas the default `maxUnavailable` of 25% is 0.",
  limits:
    "Quiet while the number of nodes is unknown: the hover on `replicas` or `strategy` then says how many a rollout needs. " +
    "`cluster.nodes` or a snapshot supplies the number. Quiet too where `not-enough-nodes` " +
    "already fires, and where `matchLabelKeys` tells the revisions apart.",
  example: {
    bad: rolling(),
    good: rolling({ strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } }),
    config: { cluster: { nodes: 3 } },
  },
  fixes: [stopBeforeStart],
  check: {
    *workload(graph, workload) {
      const count = workload.terms.length > 0 ? podCountOf(graph, workload) : undefined;
      const squeeze = count && rolloutSqueezeOf(graph, workload, count.max);
      if (!count || !squeeze?.isCertain) return;
      const { term, noun, confinement } = squeeze;
      const limit = confinement?.domains === count.max ? confinement : undefined;
      yield {
        at: term.heading,
        message:
          `${runs(workload, count)}, one in each ${noun}, and a rollout starts an extra pod before it stops any. ` +
          `There is no ${noun} left for that, since ${limit?.reason ?? `the cluster has ${count.max}`}: the new pod will ` +
          "stay Pending and the rollout will stall. Stop an old pod first.",
        notes: [
          cause(count.cause, "The number of pods"),
          cause(workload.spec("strategy"), "No pod may be unavailable"),
          ...removedStrategy(workload),
          limit && cause(limit.at, capitalised(limit.reason)),
          limit?.claim && assumedClass(graph, limit.claim),
        ],
        fixes: () => [stopBeforeStart(graph, workload)],
      };
    },
  },
};
