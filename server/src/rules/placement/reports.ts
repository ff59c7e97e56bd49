import { Workload } from "../../kubernetes/workload";
import { withPods, problemAround, type Member, type Problem } from "../../scheduling/problem";
import type { StuckPod } from "../../scheduling/stuck";
import { lacksLabel, wideKeysIn, type Nodes } from "../../scheduling/nodes";
import { mayPart, Graph } from "../../graph/graph";
import { podCountOf } from "../../graph/pods";
import { capitalised, countOf, listed } from "../../source/wording";
import { stopBeforeStart } from "../../fixes/stop-before-start";
import { convertToStatefulSet } from "../../fixes/convert-to-statefulset";
import type { Requirement } from "../../kubernetes/selector";
import { domainNoun, isHostKey } from "../../kubernetes/nodes";
import { hasNoProvisioner } from "../../storage/volumes";
import { backendOf } from "../../storage/backend";
import { blamedAmong, canFit } from "../../scheduling/conflicts";
import { IN_TURN, cause, note, ONE_NAMESPACE, removedStrategy, runs, scaling } from "../notes";
import type { Report, Check, Note } from "../rule";
import { selectsOnlyOwnPods, counts, limitsOwnPods, type Constraint } from "../../scheduling/constraints";
import { pendingPodsOf, type Conflict } from "../../scheduling/pending";
import { zonalImmediateBinding } from "../zonal-immediate-binding";
import { assumedClass } from "../assumptions";
import { faultsOf, phraseOf, remediesFor, remedyOf, taintOf } from "./wording";

// The three rules of placement put one set of questions to the model, and each takes the answers that are its own.

type PlacementRule = "placement-conflict" | "not-enough-nodes" | "anti-affinity-rollout";

export function placementReports(rule: PlacementRule): Check<Workload> {
  return (graph, workload) => {
    const { conflicts, rollout, stuck, nodes } = pendingPodsOf(graph, workload);
    const reports = [...conflicts, ...(rollout ? [rollout] : [])]
      .filter((conflict) => ruleOf(conflict) === rule)
      .map((conflict, turn) => ({
        ...reportOf(graph, workload, conflict),
        about: turn > 0 ? blamedAmong(conflict)?.kind : undefined,
      }));
    const isOwn = stuck && ruleOfStuck(stuck, nodes) === rule && !isOfEarlyZone(graph, stuck);
    return isOwn ? [...reports, reportOfStuck(graph, workload, stuck, nodes)] : reports;
  };
}

const has = ({ constraints }: Pick<Problem, "constraints">, ...kinds: Constraint["kind"][]) =>
  constraints.some(({ kind }) => kinds.includes(kind));

function ruleOf(conflict: Conflict): PlacementRule {
  const { surge, holdsAnywhere, members, constraints } = conflict;
  if (surge) return has(conflict, "anti-affinity") ? "anti-affinity-rollout" : "placement-conflict";
  const isHeldTogether =
    has(conflict, "affinity", "disk") ||
    (has(conflict, "spread") && constraints.length > 1) ||
    (members.length === 1 && members[0]?.workload.kind === "DaemonSet" && has(conflict, "anti-affinity"));
  return holdsAnywhere || isHeldTogether ? "placement-conflict" : "not-enough-nodes";
}

const ruleOfStuck = (stuck: StuckPod, nodes: Nodes | undefined): PlacementRule =>
  nodes && has(stuck, "anti-affinity") && !has(stuck, "affinity") ? "not-enough-nodes" : "placement-conflict";

/** `zonal-immediate-binding` says it better. */
const isOfEarlyZone = (graph: Graph, { workload, constraints }: StuckPod) =>
  constraints.some((one) => one.kind === "disk" && one.bindsEarly && !one.pool) &&
  [...(zonalImmediateBinding.check.workload?.(graph, workload) ?? [])].length > 0;

function reportOf(graph: Graph, subject: Workload, conflict: Conflict): Report {
  const { members, constraints, surge, holdsAnywhere } = conflict;
  const nodes = holdsAnywhere ? undefined : conflict.nodes;
  const blamed = blamedAmong(conflict);
  const workload = surge ?? blamed?.workload ?? subject;
  const workloads = members.map((member) => member.workload);
  // More than one pod is worth a word only where one would fit.
  const crowded = members.filter(
    (member) => member.most > 1 && canFit(withPods(conflict, member.workload, 1), conflict) !== false,
  );
  const counted = crowded.map((member) => member.workload);
  const count = podCountOf(graph, workload);
  const doubt = doubtAbout(graph, conflict, counted);
  const isShortage = ruleOf(conflict) === "not-enough-nodes";
  const when = canFit(atStart(graph, conflict), conflict) ? " after scaling up" : "";
  const opening = surge
    ? `A rollout of ${surge.title} will stall${when}, since its extra pod will stay Pending.`
    : workloads.length > 1
      ? `The pods of ${listed(workloads.map(({ title }) => title))} cannot all be scheduled${when}, so some will stay Pending.`
      : `${counted.length > 0 ? "Some pods" : "The pods"} of ${workload.title} will stay Pending${when}, since no node meets all their constraints.`;
  const isOfVolume =
    members.length === 1 &&
    counted.length > 0 &&
    constraints.some((one) => "claim" in one && one.claim && !one.claim.owner);
  return {
    at: (isShortage && members.length === 1 && counted.length > 0 ? count?.cause : placeOf(blamed)) ?? workload.heading,
    within: workload,
    severity: doubt ? "info" : isCertain(graph, conflict) ? undefined : "warning",
    message: [
      opening,
      ...accountOf(graph, constraints, workloads, counted, nodes),
      ...(nodes ? [sizeOf(nodes, constraints)] : []),
      ...(doubt ? [doubt] : []),
      adviceOf(remediesFor(conflict)),
    ].join(" "),
    prediction: { faults: constraints.flatMap(faultsOf), others: workloads, isInRollout: surge !== undefined },
    isOmission:
      blamed?.kind === "affinity" && blamed.terms.some(({ selector }) => selector?.requirements.some(isEmptyList)),
    notes: [
      ...counted.flatMap((one) => countNotesOf(graph, one)),
      ...(surge
        ? [
            ...countNotesOf(graph, surge),
            cause(surge.spec("strategy"), "No pod may be unavailable"),
            ...removedStrategy(surge),
          ]
        : []),
      ...notesOf(graph, constraints, workloads, nodes),
    ],
    fixes: () => {
      if (surge) return [has(conflict, "anti-affinity") ? stopBeforeStart(graph, surge) : undefined];
      return [isOfVolume && !isShortage ? convertToStatefulSet(graph, workload) : undefined];
    },
  };
}

/** With as many pods as there are before any autoscaler acts. */
function atStart(graph: Graph, { members, constraints }: Problem): Problem {
  const startOf = ({ workload, most }: Member) =>
    Math.min(most, (podCountOf(graph, workload)?.initial ?? most) || most);
  return { members: members.map((one) => ({ ...one, most: startOf(one) })), constraints };
}

const isEmptyList = ({ operator, values }: Requirement) => operator === "In" && values.length === 0;

const placeOf = (constraint: Constraint | undefined) =>
  constraint?.kind === "affinity" &&
  constraint.terms.some(({ selector }) => selector?.written === constraint.contradiction)
    ? (constraint.contradiction ?? constraint.at)
    : constraint?.at;

/** Whether it shows at the first apply on any cluster. One that needs a second node or zone, or more pods, does not. */
function isCertain(graph: Graph, conflict: Conflict): boolean {
  const { members, constraints, holdsAnywhere, surge } = conflict;
  const dependsOnCluster = (one: Constraint) =>
    one.kind === "spread" || (one.kind === "disk" && (one.pool !== undefined || !isHostKey(one.key)));
  if (!holdsAnywhere || surge || constraints.some(dependsOnCluster)) return false;
  if (members.some(({ workload }) => workload.kind === "DaemonSet") && constraints.some(({ kind }) => kind !== "limit"))
    return false;
  // Pods from elsewhere may match a term too, and stand on other nodes.
  const followsOthers = constraints.some((one) => one.kind === "affinity" && one.leaders.length > 0);
  if (
    followsOthers &&
    constraints.some((one) => (one.kind === "affinity" ? one.mayStartAlone : one.kind !== "anti-affinity"))
  )
    return false;
  const initial = members.map((one) => ({
    ...one,
    most: followsOthers ? 1 : (podCountOf(graph, one.workload)?.initial ?? 1) || 1,
  }));
  return canFit({ members: initial, constraints }, { nodes: undefined }) === false;
}

/** A sentence on what it depends on, where that is more than the manifests show. */
function doubtAbout(graph: Graph, conflict: Conflict, counted: readonly Workload[]): string | undefined {
  const { constraints, nodes, holdsAnywhere } = conflict;
  const workloads = conflict.members.map(({ workload }) => workload);
  if (workloads.some((one) => workloads.some((other) => mayPart(one, other)))) return ONE_NAMESPACE.trim();
  if (counted.some(({ isBatch, kind }) => isBatch && kind !== "DaemonSet")) return IN_TURN;
  const takeTurns = workloads.some(({ isOneOff }) => isOneOff) || workloads.every(({ isBatch }) => isBatch);
  if (workloads.length > 1 && takeTurns && has(conflict, "anti-affinity") && !has(conflict, "affinity"))
    return "That matters only while the Job has to run.";
  if (constraints.some((one) => one.kind === "disk" && one.pool && !hasNoProvisioner(graph, one.claim)))
    return "That holds only if the cluster has no other volumes for them.";
  const mayFindOthers = (one: Constraint) =>
    one.kind === "affinity" && one.mayStartAlone && one.workload.kind === "DaemonSet" && !selectsOnlyOwnPods(one);
  if (constraints.some(mayFindOthers))
    return "That holds only if some node has no other pod that its podAffinity matches.";
  // An autoscaler can add a node to a pool, but it cannot move a volume.
  const isAbsent =
    !holdsAnywhere &&
    nodes?.source === "snapshot" &&
    constraints.every(
      (one) =>
        (one.kind === "limit" && !one.claim) ||
        ((one.kind === "limit" || one.kind === "taints") && constraints.length === 1),
    );
  return isAbsent ? "That holds only if no such node is added." : undefined;
}

function reportOfStuck(graph: Graph, subject: Workload, stuck: StuckPod, nodes: Nodes | undefined): Report {
  const { workload, constraints, reasons, isSurge = false, takesRestart } = stuck;
  const workloads = problemAround(graph, [subject]).members.map((member) => member.workload);
  const blamed =
    blamedAmong({
      constraints: constraints.filter(
        (one) => !limitsOwnPods(one) || workloads.some((other) => other !== one.workload && counts(one, other)),
      ),
    }) ?? blamedAmong(stuck);
  const awaited = constraints.flatMap((one) => (one.kind === "affinity" ? one.leaders : []));
  const condition =
    awaited.length > 0 && awaited.every(({ kind }) => kind === "CronJob")
      ? "while no Job of the CronJob that it follows is running"
      : constraints.some((one) => one.kind === "disk" && one.bindsEarly)
        ? "if a volume is bound in the wrong place"
        : takesRestart
          ? "if a restart moves other pods"
          : "if the first pods land on the wrong nodes";
  return {
    at: blamed?.at ?? workload.heading,
    within: blamed?.workload,
    about: "order",
    severity: "info",
    message: [
      `${isSurge ? `The extra pod of a rollout of ${workload.title}` : `A pod of ${workload.title}`} will stay Pending ${condition}.`,
      ...accountOf(graph, constraints, workloads, [], nodes),
      adviceOf([
        ...(blamed ? [remedyOf(blamed)] : []),
        ...(has(stuck, "affinity") ? ["let all of these workloads run on the same nodes"] : []),
      ]),
    ].join(" "),
    prediction: { faults: reasons.flatMap(faultsOf), others: [workload], isInRollout: isSurge },
    notes: [
      ...notesOf(graph, constraints, workloads, nodes),
      ...awaited.map((one) => note(one.heading, `It follows ${one.title}`)),
    ],
  };
}

/** One sentence for each workload that has a part in it. */
function accountOf(
  graph: Graph,
  constraints: readonly Constraint[],
  workloads: readonly Workload[],
  counted: readonly Workload[],
  nodes: Nodes | undefined,
): string[] {
  return workloads.flatMap((workload) => {
    const count = counted.includes(workload) ? podCountOf(graph, workload) : undefined;
    const phrases = [
      ...(count ? [runs(workload, count)] : []),
      // Those that end in a clause of their own go last.
      ...constraints
        .filter((one) => one.workload === workload)
        .map((one) => phraseOf(one, workloads, nodes))
        .sort((a, b) => Number(a.includes(",")) - Number(b.includes(","))),
    ];
    return phrases.length > 0 ? `${workloads.length === 1 ? "It" : workload.title} ${listed(phrases)}.` : [];
  });
}

function sizeOf({ all, source }: Nodes, constraints: readonly Constraint[]): string {
  const [key] = wideKeysIn({ members: [], constraints });
  const { length: unlabelled } = all.filter((node) => key && lacksLabel(node, key));
  if (unlabelled > 0)
    return `The cluster's snapshot has ${countOf(all.length, "node")}, ${unlabelled} of them without the label ${key ?? ""}.`;
  const domains = new Set(all.map((node) => key && node.domainOf(key)));
  const within = key && !domains.has(undefined) ? ` in ${countOf(domains.size, domainNoun(key))}` : "";
  return `The cluster${source === "snapshot" ? "'s snapshot" : ""} has ${countOf(all.length, "node")}${within}.`;
}

const adviceOf = (remedies: readonly string[]) => `${capitalised([...new Set(remedies)].join(", or "))}.`;

function countNotesOf(graph: Graph, workload: Workload): (Note | undefined)[] {
  const count = podCountOf(graph, workload);
  return count ? [scaling(count), cause(count.cause, "The number of pods")] : [];
}

function notesOf(
  graph: Graph,
  constraints: readonly Constraint[],
  workloads: readonly Workload[],
  nodes: Nodes | undefined,
): (Note | undefined)[] {
  const [first] = workloads;
  const ofConstraints = constraints.flatMap((one) => {
    const sentence = `${one.workload.title} ${phraseOf(one, workloads, nodes)}`;
    if (one.kind === "taints") return cause(taintOf(one.workload, nodes), sentence);
    const backend = one.kind === "disk" ? backendOf(graph, one.claim) : undefined;
    return [
      cause(one.at, sentence),
      one.kind === "affinity" ? cause(one.contradiction, "This contradicts it") : undefined,
      backend && cause(backend.at, capitalised(backend.evidence)),
      one.kind === "disk" ? assumedClass(graph, one.claim) : undefined,
    ];
  });
  return [...ofConstraints, nodes && first && note(graph.cluster(first).written("nodes"), "The number of nodes")];
}
