import { describeSelector, isNegative } from "../kubernetes/selector";
import { useAntiAffinity } from "../fixes/use-anti-affinity";
import { apartFrom, appIs, deployment, near } from "./examples";
import type { Rule } from "./rule";

const neighbours = (pod = {}) => [
  deployment("web"),
  deployment("cache", { pod: near(appIs("In", "web")) }),
  deployment("report", { pod }),
];

export const negatedPodAffinity: Rule = {
  id: "negated-pod-affinity",
  severity: "warning",
  faults: ["beside-the-avoided"],
  summary: "A podAffinity term only negates, so it attracts instead of repelling.",
  symptom: "The pod runs on the very node that it was meant to avoid.",
  cause:
    "`NotIn` and `DoesNotExist` choose which pods to be near: any that lack the label. One such pod on a node is enough, " +
    "whatever else runs there.",
  limits: "Quiet where the term also selects positively.",
  example: { bad: neighbours(near(appIs("NotIn", "web", "report"))), good: neighbours(apartFrom(appIs("In", "web"))) },
  fixes: [useAntiAffinity],
  hides: ["not-enough-nodes", "anti-affinity-rollout"],
  check: {
    *workload(graph, workload) {
      for (const term of workload.terms) {
        const { role, selector, matchLabelKeys } = term;
        if (role !== "podAffinity" || !selector || selector.isIncomplete || matchLabelKeys.length > 0) continue;
        const at = selector.requirements[0]?.written.get("operator");
        if (!at || !selector.requirements.every(isNegative)) continue;
        const about = describeSelector(selector);
        yield {
          at,
          about,
          message:
            `${workload.title} can land right beside the pods that it means to avoid. Its podAffinity for ${about} means "near some ` +
            'other pod", not "away from these". Use podAntiAffinity.',
          fixes: () => [useAntiAffinity(graph, workload, term)],
        };
      }
    },
  },
};
