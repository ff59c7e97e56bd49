import { Workload } from "../kubernetes/workload";
import { counts } from "./constraints";
import { diskFor, type State } from "./filters";
import { copiesOf, type Member } from "./problem";
import type { Scheduler } from "./scheduler";

/** In nodes judged. A search that needs more answers "unknown". */
const BUDGET = 20_000;

/** What may happen, beside pods being scheduled. */
export interface Events {
  /** A workload's pods all stop, and are scheduled again. Their disks stay where they are. */
  readonly restarts?: boolean;
  /** A claim that binds before its pod is scheduled may land anywhere. Otherwise it lands where it is needed. */
  readonly earlyBinding?: boolean;
  /** A workload that could start alone waits for those that it follows. */
  readonly leadersFirst?: boolean;
  /** Only states with all their pods are looked for, so one order of placing will do wherever the order changes nothing. */
  readonly anyOrder?: boolean;
  readonly budget?: number;
}

export const podsOf = ({ pods }: State, { workload }: Pick<Member, "workload">): State["pods"] =>
  pods.filter((pod) => pod.workload === workload);

export const isComplete = ({ problem }: Scheduler, state: State): boolean =>
  problem.members.every((member) => podsOf(state, member).length >= member.most);

/** Whether each pod that is always there has been placed, or cannot be. */
export const isSettled = (scheduler: Scheduler, state: State): boolean =>
  scheduler.problem.members.every(
    (member) => podsOf(state, member).length >= member.least || scheduler.nodesFor(member, state).length === 0,
  );

/** The first answer that `look` gives for a state that the cluster can reach, with its pods scheduled in any order. */
export function search<T>(
  scheduler: Scheduler,
  events: Events,
  look: (state: State) => T | undefined,
): T | undefined | "unknown" {
  const limit = scheduler.work + (events.budget ?? BUDGET);
  const seen = new Set<string>();
  const stack: State[] = [{ pods: [], disks: [] }];
  for (let state = stack.pop(); state; state = stack.pop()) {
    if (seen.size === seen.add(scheduler.keyOf(state)).size) continue;
    if (scheduler.work > limit) return "unknown";
    const bindings = events.earlyBinding ? earlyBindingsIn(scheduler, state) : undefined;
    const answer = bindings ? undefined : look(state);
    if (answer !== undefined) return answer;
    stack.push(...(bindings ?? nextStates(scheduler, state, events)).reverse());
  }
  return undefined;
}

function nextStates(scheduler: Scheduler, state: State, { restarts, leadersFirst, anyOrder }: Events): State[] {
  const { members, constraints } = scheduler.problem;
  const affinities = constraints.filter((one) => one.kind === "affinity");
  const follows = (one: Workload, other: Workload) =>
    affinities.some(({ workload, leaders }) => workload === one && leaders.includes(other));
  const waits = ({ workload }: Member) =>
    members.some(
      (other) =>
        follows(workload, other.workload) && !follows(other.workload, workload) && podsOf(state, other).length === 0,
    );
  // Placing one of these early takes no way from any other pod, and opens none for itself.
  const canGoFirst = ({ workload }: Member) =>
    !workload.nodeName &&
    affinities.every((one) => one.workload !== workload && !(one.mayStartAlone && one.leaders.includes(workload))) &&
    constraints.every(
      (one) => one.kind !== "spread" || members.filter((other) => counts(one, other.workload)).length === 1,
    );

  const unplaced = members.filter(
    (member) => podsOf(state, member).length < member.most && !(leadersFirst && waits(member)),
  );
  const first = anyOrder ? unplaced.find(canGoFirst) : undefined;
  const placed = (first ? [first] : unplaced).flatMap((member) =>
    scheduler.nodesFor(member, state).map((node) => scheduler.with(state, member, node)),
  );
  const running = restarts ? members.filter((member) => podsOf(state, member).length >= Math.max(1, member.least)) : [];
  return [
    ...placed,
    ...running.map(({ workload }) => ({ ...state, pods: state.pods.filter((pod) => pod.workload !== workload) })),
  ];
}

/** The places for the next claim that binds early. Nothing once they all have one. */
function earlyBindingsIn(scheduler: Scheduler, state: State): State[] | undefined {
  const { problem } = scheduler;
  for (const constraint of problem.constraints) {
    if (constraint.kind !== "disk" || !constraint.bindsEarly) continue;
    const { claim } = constraint;
    if (state.disks.filter((disk) => disk.claim === claim).length >= copiesOf(claim, problem)) continue;
    // As if each disk so far were in use, so that a new one is made.
    const taken = {
      ...state,
      pods: state.disks.map((disk) => ({ workload: constraint.workload, node: disk.node, disks: [disk] })),
    };
    const disks = scheduler.distinctNodesIn(state).flatMap((node) => diskFor(constraint, node, taken, problem) ?? []);
    scheduler.work += disks.length;
    if (disks.length > 0) return disks.map((disk) => ({ ...state, disks: [...state.disks, disk] }));
  }
  return undefined;
}
