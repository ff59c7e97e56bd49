import { countOf } from "../source/wording";
import { domainNoun, selfRepulsionsOf, selfSpreadsOf } from "../graph/confinement";
import { domainCount, podCountOf } from "../graph/pods";
import { apartFrom, app, deployment, RECREATE } from "./examples";
import { cause, note, runs, scaling, unlessInTurn } from "./notes";
import type { Rule } from "./rule";

const apart = (replicas: number) => [deployment("web", { replicas, ...RECREATE, pod: apartFrom(app("web")) })];

export const notEnoughNodes: Rule = {
  id: "not-enough-nodes",
  severity: "warning",
  summary: "Pods that must keep apart outnumber the cluster's nodes or zones.",
  symptom: "The surplus pods stay Pending: `node(s) didn't match pod anti-affinity rules`.",
  cause:
    "Required anti-affinity allows one pod in each domain. So does a spread constraint, up to `maxSkew`, while there are " +
    "fewer domains than `minDomains`.",
  limits:
    "Quiet unless `cluster.nodes` or the snapshot gives the number of nodes. It does not know of a cluster autoscaler. " +
    "Only info for a Job, whose pods can run in turn.",
  example: { bad: apart(4), good: apart(3), config: { cluster: { nodes: 3 } } },
  fixes: [],
  check: {
    *workload(graph, workload) {
      const count = workload.terms.length > 0 ? podCountOf(graph, workload) : undefined;
      if (!count) return;
      const repulsions = selfRepulsionsOf(graph, workload);
      // More nodes would not help there, which `placement-conflict` says.
      if (repulsions.some(({ confinement }) => confinement && confinement.domains < count.max)) return;
      const caps = [
        ...repulsions.map(({ term, noun, available }) => ({ at: term.heading, noun, available, each: 1 })),
        ...selfSpreadsOf(workload).flatMap(({ term, key, maxSkew }) => {
          const [at, available] = [
            term.written.get("minDomains"),
            domainCount(graph, workload, key, workload.nodeLimits),
          ];
          return at && (available ?? Infinity) < (at.integer ?? 0)
            ? [{ at, noun: domainNoun(key), available, each: maxSkew }]
            : [];
        }),
      ];
      const cap = caps.find(({ available = Infinity, each }) => available * each < count.max);
      if (!cap) return;
      yield unlessInTurn(workload, {
        at: count.cause,
        message:
          `${runs(workload, count)} and allows ${cap.each} in each ${cap.noun}, but the cluster has ` +
          `${countOf(cap.available ?? 0, cap.noun)} for them. The others will stay Pending. Run fewer, or let them share.`,
        notes: [
          scaling(count),
          cause(cap.at, "This keeps the pods apart"),
          note(graph.config(workload).written?.get("cluster", "nodes"), "The number of nodes"),
        ],
      });
    },
  },
};
