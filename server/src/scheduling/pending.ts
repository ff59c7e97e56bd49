import { query } from "../graph/graph";
import { Workload } from "../kubernetes/workload";
import { podCountOf } from "../graph/pods";
import { needsExtraPod } from "../kubernetes/rollout";
import { constraintsOf, limitsOwnPods, type Constraint } from "./constraints";
import { blamedAmong, conflictIn, canFit, type Demand } from "./conflicts";
import { hasUnclearHost, knownNodesFor, wideKeysIn, type Nodes } from "./nodes";
import {
  withPods,
  without,
  areNodesKnown,
  certainPartOf,
  isFree,
  problemAround,
  among,
  type Member,
  type Problem,
} from "./problem";
import { MOST_PODS } from "./scheduler";
import { stuckPodIn, type StuckPod } from "./stuck";

/** Pods that cannot all be placed, with the fewest constraints that make it so. */
export interface Conflict extends Problem, Demand {
  /** It is there however many nodes are added. */
  readonly holdsAnywhere: boolean;
}

/** What the scheduler will, or may, fail to do about a workload's constraints. */
export interface PendingPods {
  readonly conflicts: readonly Conflict[];
  /** Only where the pods themselves fit. */
  readonly rollout?: Conflict | undefined;
  /** Only where there is no conflict. */
  readonly stuck?: StuckPod | undefined;
  readonly nodes?: Nodes | undefined;
}

const NONE: PendingPods = { conflicts: [] };

/** Each involves one of the workload's own constraints, so a workload that has none costs nothing. */
export const pendingPodsOf = query((graph, workload: Workload): PendingPods => {
  const own = constraintsOf(graph, workload);
  // A new disk goes where its pod does, so by itself it is in no pod's way.
  const isDemanding = (one: Constraint) =>
    one.kind !== "disk" || one.pool !== undefined || workload.kind === "DaemonSet";
  const runs = Boolean(podCountOf(graph, workload)?.max);
  const areKnown = runs && areNodesKnown(graph, workload);
  if (!own.some(isDemanding) || (!areKnown && isFree(own))) return NONE;

  const whole = certainPartOf(problemAround(graph, [workload]));
  const problem = hasUnclearHost(whole)
    ? { ...whole, constraints: whole.constraints.filter(({ kind }) => kind !== "limit") }
    : whole;
  const nodes = areKnown ? knownNodesFor(graph, workload, problem) : undefined;
  const { conflicts, rest } = conflictsOf(workload, problem, nodes);
  if (conflicts.length > 0) return { conflicts };
  if (!runs) return NONE;

  const hasSurge = needsExtraPod(workload, rest.members[0]?.most ?? 0) && own.some(limitsOwnPods);
  const rollout = hasSurge && canFit(rest, { nodes }) ? conflictOn(rest, { nodes, surge: workload }) : undefined;
  const isAlone = problem.members.length === 1 && own.every(({ kind }) => kind !== "disk" && kind !== "affinity");
  return { conflicts, rollout, stuck: isAlone ? undefined : stuckPodOf(workload, problem, rest, nodes), nodes };
});

/** One cause is one finding, so the conflicts of others are first taken as they will turn out. `rest` is what that leaves. */
function conflictsOf(workload: Workload, problem: Problem, nodes: Nodes | undefined) {
  const isOwn = ({ constraints }: Conflict) => constraints.some((one) => one.workload === workload);
  let rest = problem;
  for (let round = 0; round < problem.members.length; round++) {
    const ofOthers = rest.members.length > 1 ? conflictOn(without(rest, workload), { nodes }) : undefined;
    const [conflict, ...more] = ofOthers ? [ofOthers] : conflictsIn(rest, nodes);
    if (!conflict) break;
    if (isOwn(conflict)) return { conflicts: [conflict, ...more.filter(isOwn)], rest };
    rest = withoutStuckPods(rest, conflict);
  }
  return { conflicts: [], rest };
}

/** One of its own pods, or else one that it keeps out. `rest` has the workloads of which no conflict tells already. */
function stuckPodOf(workload: Workload, problem: Problem, rest: Problem, nodes: Nodes | undefined) {
  const own = problem.constraints.filter((one) => one.workload === workload && one.kind !== "taints");
  const isWanted = (pod: StuckPod) =>
    pod.constraints.some((one) => one.workload === workload && one.kind !== "taints") &&
    problem.members.some((member) => member.workload === pod.workload && rest.members.includes(member)) &&
    !(pod.isSurge && canFit(rest, { nodes, surge: pod.workload }) === false);
  const repels = own.some(({ kind }) => kind === "anti-affinity");
  const victims = [[workload], ...(repels ? [problem.members.slice(1).map((one) => one.workload)] : [])];
  return stuckPodIn(withKnownZones(problem, nodes), nodes, victims, isWanted);
}

/** The workload that is blamed keeps as many pods as fit. */
function withoutStuckPods(problem: Problem, conflict: Conflict): Problem {
  const { workload, most = 0 } = conflict.members.find((one) => one.workload === blamedAmong(conflict)?.workload) ?? {};
  if (!workload) return problem;
  const numbers = Array.from(
    { length: workload.kind === "DaemonSet" ? 0 : Math.min(most - 1, MOST_PODS) },
    (_, index) => index + 1,
  );
  const isInConflict = (member: Member) => conflict.members.some((one) => one.workload === member.workload);
  const group = certainPartOf(among(problem, problem.members.filter(isInConflict)));
  const fitting = numbers.findLast((count) => canFit(withPods(group, workload, count), conflict));
  return fitting ? withPods(problem, workload, fitting) : without(problem, workload);
}

/** The first, and another if there is one without the terms of the first. */
function conflictsIn(problem: Problem, nodes: Nodes | undefined): Conflict[] {
  const first = conflictOn(problem, { nodes });
  if (!first) return [];
  const kind = (["anti-affinity", "spread", "affinity"] as const).find((one) =>
    first.constraints.some((other) => other.kind === one),
  );
  const second =
    kind && conflictOn({ ...problem, constraints: problem.constraints.filter((one) => one.kind !== kind) }, { nodes });
  return second ? [first, second] : [first];
}

function conflictOn(problem: Problem, demand: Demand): Conflict | undefined {
  const anywhere = { ...demand, nodes: undefined };
  const found = conflictIn(problem, demand);
  if (found && !restsOnCutCount(found, demand)) {
    const holdsAnywhere = !demand.nodes || (canFit(found, anywhere) === false && !restsOnCutCount(found, anywhere));
    return { ...found, ...demand, holdsAnywhere };
  }
  // A count of nodes says nothing of zones. What it does say, of a spread over nodes, has been heard.
  const lacksZones = demand.nodes?.source === "count" && demand.nodes.all.length > 1 && wideKeysIn(problem).length > 0;
  const constraints = problem.constraints.filter((one) => one.kind !== "spread" || !one.term.isPerHost);
  return lacksZones ? conflictOn({ ...problem, constraints }, anywhere) : undefined;
}

/** With all its pods, a leader might have left its followers enough nodes. */
const restsOnCutCount = ({ members, constraints }: Problem, { nodes }: Demand) =>
  !nodes &&
  members.some(
    ({ workload, most }) =>
      most > MOST_PODS && constraints.some((one) => one.kind === "affinity" && one.leaders.includes(workload)),
  );

/** Without a snapshot, a zonal disk that binds early has a rule of its own, which knows what to assume of the zones. */
function withKnownZones(problem: Problem, nodes: Nodes | undefined): Problem {
  if (nodes?.source === "snapshot") return problem;
  return {
    ...problem,
    constraints: problem.constraints.map((one) =>
      one.kind === "disk" && !one.pool ? { ...one, bindsEarly: false } : one,
    ),
  };
}
