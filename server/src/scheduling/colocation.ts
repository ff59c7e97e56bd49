import { Graph, query } from "../graph/graph";
import { Workload } from "../kubernetes/workload";
import { onlyNode, isUnreadable } from "../kubernetes/nodes";
import { canFit } from "./conflicts";
import type { Constraint } from "./constraints";
import type { State } from "./filters";
import { hasUnclearHost, knownNodesFor } from "./nodes";
import { withPods, problemAround, type Problem } from "./problem";
import { Scheduler } from "./scheduler";
import { isComplete, isSettled, podsOf, search, type Events } from "./search";

// The third question: can two pods land on different nodes?

/** `mostly-together`: they part only if a pod restarts elsewhere, or if the workloads start in an unusual order. */
export type Colocation = "together" | "mostly-together" | "apart" | "unknown";

/** Of two of a workload's own pods, whether or not it has that many. */
export const colocationOfReplicas = query((graph, workload: Workload): Colocation => {
  const whole = problemAround(graph, [workload]);
  const several = withPods(whole, workload, Math.max(2, whole.members[0]?.most ?? 0));
  return colocationIn(graph, [workload], several, (scheduler, state, hasRestarted) => {
    const nodes = podsOf(state, { workload }).map(({ node }) => node);
    const next = hasRestarted && nodes.length > 0 ? scheduler.nodesFor({ workload }, state) : [];
    return new Set([...nodes, ...next]).size > 1;
  });
});

/** Of a rollout's new pod and the old ones. */
export const colocationInRollout = query((graph, workload: Workload): Colocation =>
  colocationIn(graph, [workload], problemAround(graph, [workload]), (scheduler, state) => {
    const olds = podsOf(state, { workload });
    return scheduler.nodesFor({ workload, isSurge: true }, state).some((node) => olds.some((old) => old.node !== node));
  }),
);

/** Of the pods of two workloads. */
export function colocationOf(graph: Graph, a: Workload, b: Workload, withAttachedDisks = false): Colocation {
  return colocationIn(graph, [a, b], problemAround(graph, [a, b], withAttachedDisks), (_, state) => {
    const theirs = podsOf(state, { workload: b });
    return podsOf(state, { workload: a }).some(({ node }) => theirs.some((other) => other.node !== node));
  });
}

function colocationIn(
  graph: Graph,
  asked: readonly [Workload, ...Workload[]],
  whole: Problem,
  areApart: (scheduler: Scheduler, state: State, hasRestarted: boolean) => boolean,
): Colocation {
  if (asked.every((one) => graph.cluster(one).facts.nodes === 1)) return "together";
  const nodes = knownNodesFor(graph, asked[0], whole);
  // Most workloads say nothing of their place.
  if (whole.constraints.length === 0) return nodes?.all.length === 1 ? "together" : "apart";
  if (mayBeHeldUnseen(whole, asked, nodes?.source === "snapshot")) return "unknown";

  const isUsed = (one: Constraint) => one.kind !== "affinity" || !one.isOpen || one.mayStartAlone;
  const problem = { ...whole, constraints: whole.constraints.filter(isUsed) };
  const scheduler = new Scheduler(problem, nodes);
  const usual = search(
    scheduler,
    { leadersFirst: true, anyOrder: true },
    (state) => (isComplete(scheduler, state) && areApart(scheduler, state, false)) || undefined,
  );
  if (usual !== undefined) return usual === true ? "apart" : usual;
  const partsIn = (events: Events, isAtRest: (state: State) => boolean) =>
    search(
      scheduler,
      events,
      (state) => (isAtRest(state) && areApart(scheduler, state, events.restarts === true)) || undefined,
    ) === true;
  // Where some pods never get a node, the usual state is one without them.
  if (canFit(problem, { nodes }) === false)
    return partsIn({ leadersFirst: true }, (state) => isSettled(scheduler, state)) ? "apart" : "together";
  const isRunning = (state: State) => scheduler.problem.members.every((one) => podsOf(state, one).length >= one.least);
  return problem.members.length > 1 && partsIn({ restarts: true }, isRunning) ? "mostly-together" : "together";
}

/** Whether something that cannot be read may hold these workloads, or those that they follow, on one node. */
function mayBeHeldUnseen(problem: Problem, asked: readonly Workload[], hasSnapshot: boolean): boolean {
  const held = new Set(asked);
  for (const workload of held) {
    for (const one of problem.constraints.filter((constraint) => constraint.workload === workload)) {
      if (one.kind === "limit" && isUnreadable(one.limit)) return true;
      if (one.kind === "limit" && onlyNode([one.limit])?.isUnknown && (hasSnapshot || hasUnclearHost(problem)))
        return true;
      if (one.kind !== "affinity") continue;
      const mayHold = one.terms.some(({ isPerHost, topologyKey }) => isPerHost || topologyKey === undefined);
      const isClear = !one.isOpen || (one.mayStartAlone && one.terms.every(({ topologyKey }) => topologyKey));
      if (mayHold && !isClear) return true;
      for (const leader of one.leaders) held.add(leader);
    }
  }
  return false;
}
