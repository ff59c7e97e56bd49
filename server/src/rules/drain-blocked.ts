import type { Json } from "../source/value";
import { capitalised, countOf } from "../source/wording";
import { resolveShare } from "../kubernetes/scaling";
import { selects } from "../kubernetes/selector";
import type { Budget } from "../kubernetes/views";
import type { Workload } from "../kubernetes/workload";
import { groupBy } from "../source/collections";
import { compareObjects } from "../index/object-index";
import { coveredBy, coversFartherPods, otherBudgetsOn } from "../graph/budgets";
import type { Graph } from "../graph/graph";
import { podCountOf } from "../graph/pods";
import { allowOneEviction } from "../fixes/allow-one-eviction";
import { app, deployment } from "./examples";
import { cause, note } from "./notes";
import type { Report, Rule } from "./rule";

const guarded = (spec: Record<string, Json>) => [
  {
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata: { name: "web" },
    spec: { ...spec, selector: app("web") },
  },
  deployment("web"),
];

const outcomeOf = ({ title }: Budget) =>
  `A drain or a node upgrade will never finish, since ${title} will refuse every eviction.`;

export const drainBlocked: Rule = {
  id: "drain-blocked",
  severity: "warning",
  faults: ["budget-spent", "budgets-overlap"],
  summary: "A PodDisruptionBudget allows no eviction.",
  symptom:
    "`kubectl drain` repeats `Cannot evict pod as it would violate the pod's disruption budget`, and node upgrades hang.",
  cause:
    "The budget needs every pod that it selects, counted at their lowest number, which is an autoscaler's minimum where " +
    "there is one. Percentages round up. A budget with neither `minAvailable` nor `maxUnavailable` allows no eviction at " +
    "any count. A pod that two budgets select cannot be evicted at all. Nor can any under `maxUnavailable` or a percentage, " +
    "where the budget also selects the pods of a DaemonSet or a Job, or selects only bare Pods.",
  limits:
    "Quiet where the budget selects no known pods, or pods whose number is not known. Suppress it where blocking drains is the intent.",
  example: { bad: guarded({ minAvailable: 1 }), good: guarded({ maxUnavailable: 1 }) },
  fixes: [allowOneEviction],
  check: {
    *budget(graph, budget) {
      const covered = coveredBy(graph, budget);
      // A drain passes over daemons, and a Job's pods end by themselves.
      const isEvicted = (one: Workload) =>
        one.kind !== "DaemonSet" && !one.isBatch && podCountOf(graph, one)?.max !== 0;
      const certain = covered.filter((one) => isEvicted(one) && selects(budget.selector, one.podLabel));
      if (certain.length === 0) return;
      // Between its runs, a CronJob adds no healthy pod.
      const running = covered.filter((one) => podCountOf(graph, one)?.max !== 0 && one.kind !== "CronJob");
      const isComplete =
        certain.length === running.length && !budget.site.build?.partial && !coversFartherPods(graph, budget);
      const report =
        tooStrict(graph, budget, certain, isComplete) ??
        overlap(graph, budget, certain) ??
        uncountable(budget, certain, running, isComplete);
      if (report) yield report;
    },
  },
};

function tooStrict(
  graph: Graph,
  budget: Budget,
  workloads: readonly Workload[],
  isComplete: boolean,
): Report | undefined {
  const minimum = budget.spec("minAvailable");
  const maximum = budget.spec("maxUnavailable");
  const at = minimum ?? maximum;
  const pods = isComplete ? fewestPods(graph, workloads) : undefined;
  const titles = [...new Set(workloads.map(({ title }) => title))].join(" and ");
  const hasBarePods = workloads.some(({ kind }) => kind === "Pod");
  const fixes = () => [allowOneEviction(graph, budget, pods, hasBarePods)];
  if (!at) {
    const fault = `has neither minAvailable nor maxUnavailable, so it lets no pod of ${titles} go, however many run`;
    return {
      at: budget.heading,
      message: `${outcomeOf(budget)} It ${fault}. Allow one eviction.`,
      fixes,
    };
  }
  if (at.string === undefined || (minimum && maximum)) return undefined;
  // Bare pods count as healthy but not as expected, which leaves slack beside those of a controller.
  if (hasBarePods && needsExpectedCount(budget) && workloads.some(({ kind }) => kind !== "Pod")) return undefined;
  const share = resolveShare(at.string, pods ?? 100, Math.ceil);
  const isBlocked = maximum ? share === 0 : at.string === "100%" || (pods !== undefined && (share ?? 0) >= pods);
  if (!isBlocked) return undefined;
  const demand = maximum
    ? `allows no pod of ${titles} to be unavailable`
    : `needs ${at.string} available, and ${titles} may run only ${pods === undefined ? "that many" : countOf(pods, "pod")}`;
  return {
    at,
    message: `${outcomeOf(budget)} It ${demand}. Allow one eviction${maximum ? "" : ", or run more pods"}.`,
    notes: workloads.map((one) => {
      const autoscaler = podCountOf(graph, one)?.autoscaler;
      const count = autoscaler ? (autoscaler.spec(autoscaler.minKey) ?? autoscaler.heading) : one.spec("replicas");
      return (maximum ? note : cause)(count ?? one.heading, `The lowest count of ${one.title}`);
    }),
    fixes,
  };
}

const needsExpectedCount = (budget: Budget) =>
  budget.spec("maxUnavailable") !== undefined || budget.spec("minAvailable")?.string?.endsWith("%") === true;

/** The controller takes the number of expected pods from their owners' scale subresource. */
function uncountable(
  budget: Budget,
  evicted: readonly Workload[],
  running: readonly Workload[],
  isComplete: boolean,
): Report | undefined {
  const at = budget.spec("minAvailable") ?? budget.spec("maxUnavailable");
  const isUnscaled = ({ kind, podLabel }: Workload) =>
    (kind === "DaemonSet" || kind === "Job") && selects(budget.selector, podLabel) === true;
  const areAllBare = isComplete && evicted.every(({ kind }) => kind === "Pod");
  const culprit = running.find(isUnscaled) ?? (areAllBare ? evicted[0] : undefined);
  if (!at || !culprit || !needsExpectedCount(budget)) return undefined;
  const isPassing = culprit.kind === "Job";
  return {
    at,
    about: "uncountable",
    severity: isPassing ? "info" : undefined,
    message:
      `${outcomeOf(budget)} It needs to know how many pods to expect, which ${culprit.title} cannot tell it.` +
      `${isPassing ? " That holds only if the Job's pods are still there." : ""} Give minAvailable as a number, or leave those pods out.`,
    notes: [cause(budget.selector?.written, `This selects the pods of ${culprit.title}`)],
  };
}

/** Workloads of one name are alternatives, so the most generous stands for them. One at zero has nothing to evict. */
function fewestPods(graph: Graph, workloads: readonly Workload[]): number | undefined {
  const alternatives = [...groupBy(workloads, ({ title }) => title).values()];
  const counts = alternatives.map((same) => Math.max(...same.map((one) => podCountOf(graph, one)?.min ?? NaN)));
  const total = counts.reduce((sum, count) => sum + count, 0);
  return Number.isNaN(total) ? undefined : Math.max(1, total);
}

function overlap(graph: Graph, budget: Budget, workloads: readonly Workload[]): Report | undefined {
  for (const workload of workloads) {
    const earlier = otherBudgetsOn(graph, workload, budget).find((other) => compareObjects(other, budget) < 0);
    if (!earlier) continue;
    return {
      at: budget.selector?.written ?? budget.heading,
      about: "overlap",
      message: `${outcomeOf(budget)} It selects the pods of ${workload.title}, and so does ${earlier.title}. Keep one budget for them.`,
      prediction: { faults: ["budgets-overlap"] },
      notes: [cause(earlier.selector?.written, `${capitalised(earlier.title)} selects them here`)],
    };
  }
  return undefined;
}
