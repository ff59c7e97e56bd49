import type { PodTerm } from "../kubernetes/pod-terms";
import { describeSelector, satisfies, type Requirement } from "../kubernetes/selector";
import { isTypo } from "../kubernetes/similarity";
import type { Workload } from "../kubernetes/workload";
import type { Graph } from "../graph/graph";
import { podsSelected } from "../graph/pods";
import { selectOwnPods } from "../fixes/select-own-pods";
import { apartFrom, app, deployment, RECREATE } from "./examples";
import { cause, note } from "./notes";
import type { Report, Rule } from "./rule";

const repelling = (selector: Parameters<typeof apartFrom>[0]) => [
  deployment("web", { replicas: 2, ...RECREATE, pod: apartFrom(selector) }),
];

export const selectorMatchesNothing: Rule = {
  id: "selector-matches-nothing",
  severity: "warning",
  faults: ["term-ignored"],
  summary: "An affinity, anti-affinity or spread selector misses the pods that it was meant for.",
  symptom:
    "With anti-affinity or a spread, nothing shows until the pods are found on one node. With required affinity, they stay Pending.",
  cause:
    "The selector is missing, or it matches no known pod and looks meant for the workload's own: it has their value under " +
    "another key, a near miss of it, or a label of the workload itself instead of its pod template.",
  limits: "Quiet for any other selector, since it may name pods that are deployed from elsewhere.",
  example: { bad: repelling({ matchLabels: { name: "web" } }), good: repelling(app("web")) },
  fixes: [selectOwnPods],
  hides: ["not-enough-nodes", "anti-affinity-rollout"],
  isOmission: true,
  check: {
    *workload(graph, workload) {
      for (const [index, term] of workload.terms.entries()) {
        // `nodeName` skips the scheduler. Only anti-affinity still counts, since other pods must heed it.
        if (workload.nodeName?.string && term.role !== "podAntiAffinity") continue;
        const miss = missOf(graph, workload, term);
        if (!miss) continue;
        const isAwaited = term.role === "podAffinity" && term.isHard;
        const opening = isAwaited
          ? `The pods of ${workload.title} will stay Pending. A ${term.noun}`
          : `A ${term.noun} of ${workload.title} will have no effect. It`;
        yield {
          at: miss.at,
          about: String(index),
          message: `${opening} ${miss.message}. Select the pod template's labels.`,
          prediction: isAwaited ? { faults: ["affinity"] } : {},
          notes: miss.notes,
          fixes: () => [selectOwnPods(graph, workload, term)],
        };
      }
    },
  },
};

function missOf(graph: Graph, workload: Workload, term: PodTerm): Report | undefined {
  const { selector, written } = term;
  if (!selector) {
    // These are refused outright.
    const isMalformed =
      written.get("podAffinityTerm") ?? written.get("matchLabelKeys") ?? written.get("mismatchLabelKeys");
    if (isMalformed || !term.topologyKey) return undefined;
    return { at: term.heading, message: "has no labelSelector, so it matches no pod" };
  }
  const failing = selector.requirements.filter((one) => satisfies(one, workload.podLabel(one.key)) === false);
  const [first] = failing;
  if (!first || workload.site.build?.partial || !failing.every((one) => looksOwn(workload, term, one)))
    return undefined;
  if (podsSelected(graph, workload, selector, (other) => workload.termSelects(term, other)).length > 0)
    return undefined;
  const label = workload.podLabels?.get(first.key);
  return {
    at: first.written,
    message: `selects ${describeSelector(selector)}, which no pod here has`,
    notes: [label ? cause(label, "Its pods have this label") : note(workload.podLabels, "Its pods have these labels")],
  };
}

/** The value of such a label names a group, and often the group's main workload too. */
const GROUPING_KEY = /(^|\/)(part-of|instance|release|managed-by)$/;

function looksOwn(workload: Workload, term: PodTerm, { key, operator, values }: Requirement): boolean {
  const own = workload.podLabel(key)?.text;
  // An operator's own key, such as cnpg.io/cluster, is for the pods that the operator makes.
  const isForeign = own === undefined && key.includes("/") && !key.startsWith("app.kubernetes.io/");
  const labels = isForeign ? [] : [...(workload.podLabels?.entries ?? [])];
  const labelValues = labels.flatMap(([name, { text }]) => (GROUPING_KEY.test(name) ? [] : text));
  // An add-on often carries the name of the application that it follows, which is deployed from elsewhere.
  const mayFollowAnother = term.role === "podAffinity" && own !== undefined;
  const isOwn = ({ text = "" }) =>
    text === workload.labels?.get(key)?.text ||
    (own !== undefined && isTypo(text, own)) ||
    (labelValues.includes(text) && !mayFollowAnother && text !== "true");
  return (
    operator === "In" && values.some(isOwn) && !term.written.get("namespaces") && !term.written.get("namespaceSelector")
  );
}
