import { needsExtraPod } from "../kubernetes/rollout";
import { Workload } from "../kubernetes/workload";
import type { Constraint } from "./constraints";
import type { Pod, State } from "./filters";
import type { Nodes } from "./nodes";
import { withoutNewDisks, type Member, type Problem } from "./problem";
import { Scheduler } from "./scheduler";
import { isSettled, podsOf, search } from "./search";

// The second question: where all pods can fit, can one still get stuck?

/** A pod with no node, in a state that the cluster can reach. */
export interface StuckPod extends Pod {
  /** The first constraint that refuses each node, which is what the scheduler reports. */
  readonly reasons: readonly Constraint[];
  /** Those, and the others that refuse a node which the pod could otherwise use. */
  readonly constraints: readonly Constraint[];
  readonly takesRestart: boolean;
}

/** `victims` are the workloads whose pods to look at, the most wanted first. */
export function stuckPodIn(
  problem: Problem,
  nodes: Nodes | undefined,
  victims: readonly (readonly Workload[])[],
  isWanted: (pod: StuckPod) => boolean,
): StuckPod | undefined {
  const hasMemory = problem.constraints.some(({ kind }) => kind === "disk" || kind === "affinity");
  const found: (StuckPod | undefined)[] = [];
  for (const restarts of hasMemory ? [false, true] : [false]) {
    const scheduler = new Scheduler(restarts ? problem : withoutNewDisks(problem), nodes);
    search(scheduler, { restarts, earlyBinding: true, budget: BUDGET }, (state) => {
      if (!isSettled(scheduler, state)) return undefined;
      for (const [rank, workloads] of victims.entries()) {
        const members = found[rank] ? [] : scheduler.problem.members.filter((one) => workloads.includes(one.workload));
        found[rank] ??= members.flatMap((one) => stuckPodOf(scheduler, state, one, restarts) ?? []).find(isWanted);
      }
      return found[0];
    });
    if (found[0]) break;
  }
  return found.find(Boolean);
}

/** Where pods have room to spare, the states are many and all are fine. Where one can get stuck, that shows early. */
const BUDGET = 4_000;

function stuckPodOf(scheduler: Scheduler, state: State, member: Member, takesRestart: boolean): StuckPod | undefined {
  const { workload, most } = member;
  const isSurge = podsOf(state, member).length >= most;
  if (isSurge && !needsExtraPod(workload, member.asked ?? most)) return undefined;
  const pod = isSurge ? { workload, isSurge } : { workload };
  if (scheduler.nodesFor(pod, state).length > 0 || awaitsStuckLeader(scheduler.problem, state, workload))
    return undefined;
  const refusals = scheduler
    .refusalsOf(pod, state)
    .map((all) => all.toSorted((a, b) => FILTERS.indexOf(a.kind) - FILTERS.indexOf(b.kind)));
  const isFixed = (constraint: Constraint | undefined) => constraint?.kind === "taints" || constraint?.kind === "limit";
  return {
    ...pod,
    reasons: [...new Set(refusals.flatMap((all) => all.slice(0, 1)))],
    constraints: [...new Set(refusals.flatMap((all) => (isFixed(all[0]) ? all.slice(0, 1) : all)))],
    takesRestart,
  };
}

/** In the scheduler's order. */
const FILTERS: readonly Constraint["kind"][] = ["taints", "limit", "disk", "spread", "affinity", "anti-affinity"];

/** It is then the leader that has the fault. */
function awaitsStuckLeader({ members, constraints }: Problem, state: State, workload: Workload): boolean {
  const affinity = constraints.find((one) => one.kind === "affinity" && one.workload === workload);
  const leaders = members.filter(
    (one) => affinity?.kind === "affinity" && !affinity.mayStartAlone && affinity.leaders.includes(one.workload),
  );
  return leaders.some(({ least }) => least > 0) && leaders.every((leader) => podsOf(state, leader).length === 0);
}
