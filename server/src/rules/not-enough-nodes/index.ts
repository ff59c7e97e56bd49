import { countOf } from "../../source/wording";
import type { Workload } from "../../kubernetes/workload";
import { domainNoun, selfRepulsionsOf, selfSpreadsOf } from "../../graph/confinement";
import type { Graph } from "../../graph/graph";
import { domainCount, podCountOf } from "../../graph/pods";
import { apartFrom, app, deployment, RECREATE } from "../examples";
import { cause, note, runs, scaling, unlessInTurn } from "../notes";
import type { Report, Rule } from "../rule";
import { noNode } from "./no-node";
import { rivalry } from "./rivalry";

const apart = (replicas: number) => [deployment("web", { replicas, ...RECREATE, pod: apartFrom(app("web")) })];

export const notEnoughNodes: Rule = {
  id: "not-enough-nodes",
  severity: "warning",
  summary: "The cluster has too few nodes or zones for a workload's pods.",
  symptom: "The surplus pods stay Pending: `node(s) didn't match pod anti-affinity rules`, or `had untolerated taint`.",
  cause:
    "Required anti-affinity allows one pod in each domain. So does a spread constraint, up to `maxSkew`, while there are " +
    "fewer domains than `minDomains`. Two workloads that repel each other need nodes for both. A node of the snapshot " +
    "counts only if the pods' selectors and volumes allow it and they tolerate its taints, which can leave none.",
  limits:
    "Quiet unless `cluster.nodes` or the snapshot gives the number of nodes. It does not know of a cluster autoscaler. " +
    "Only info for a Job, whose pods can run in turn, where the order in which two workloads start decides, and for a " +
    "selector that matches no node, since a pool can grow from zero. Taints for a passing state, such as a cordon, do not count.",
  example: { bad: apart(4), good: apart(3), config: { cluster: { nodes: 3 } } },
  fixes: [],
  check: {
    *workload(graph, workload) {
      const report = noNode(graph, workload) ?? outnumbering(graph, workload) ?? rivalry(graph, workload);
      if (report) yield report;
    },
  },
};

function outnumbering(graph: Graph, workload: Workload): Report | undefined {
  const count = workload.terms.length > 0 ? podCountOf(graph, workload) : undefined;
  if (!count) return undefined;
  const repulsions = selfRepulsionsOf(graph, workload);
  // More nodes would not help there, which `placement-conflict` says.
  if (repulsions.some(({ confinement }) => confinement && confinement.domains < count.max)) return undefined;
  const caps = [
    ...repulsions.map(({ term, noun, available }) => ({ at: term.heading, noun, available, each: 1 })),
    ...selfSpreadsOf(workload).flatMap(({ term, key, maxSkew }) => {
      const [at, available] = [term.written.get("minDomains"), domainCount(graph, workload, key, workload.nodeLimits)];
      return at && (available ?? Infinity) < (at.integer ?? 0)
        ? [{ at, noun: domainNoun(key), available, each: maxSkew }]
        : [];
    }),
  ];
  const cap = caps.find(({ available = Infinity, each }) => available * each < count.max);
  if (!cap) return undefined;
  return unlessInTurn(workload, {
    at: count.cause,
    message:
      `${runs(workload, count)} and allows ${cap.each} in each ${cap.noun}, but the cluster has ` +
      `${countOf(cap.available ?? 0, cap.noun)} for them. The others will stay Pending. Run fewer, or let them share.`,
    notes: [
      scaling(count),
      cause(cap.at, "This keeps the pods apart"),
      note(graph.cluster(workload).written("nodes"), "The number of nodes"),
    ],
  });
}
