import { Workload } from "../kubernetes/workload";
import type { Maybe } from "../kubernetes/maybe";
import { compareObjects } from "../index/object-index";
import { limitsOwnPods, type Constraint } from "./constraints";
import type { Nodes } from "./nodes";
import { without, withoutNewDisks, certainPartOf, among, type Member, type Problem } from "./problem";
import { Scheduler } from "./scheduler";
import { isComplete, search } from "./search";

// The first question: can all pods fit?

/** What is asked to fit, and where. */
export interface Demand {
  /** Nothing for any cluster. */
  readonly nodes: Nodes | undefined;
  /** The workload whose rollout needs a place for one more pod. */
  readonly surge?: Workload | undefined;
}

export function canFit(problem: Problem, { nodes, surge }: Demand): Maybe {
  const scheduler = new Scheduler(withoutNewDisks(problem), nodes);
  const found = search(scheduler, { anyOrder: true }, (state) => {
    const hasRoom =
      isComplete(scheduler, state) &&
      (!surge || scheduler.nodesFor({ workload: surge, isSurge: true }, state).length > 0);
    return hasRoom || undefined;
  });
  return found === "unknown" ? undefined : found === true;
}

/** A part of the problem that does not fit, and from which no constraint and no workload can be taken. The nearest is found. */
export function conflictIn(problem: Problem, demand: Demand): Problem | undefined {
  if (canFit(problem, demand)) return undefined;
  const fails = (part: Problem) => canFit(certainPartOf(part), demand) === false;
  const nearest = problem.members.map((_, index) => among(problem, problem.members.slice(0, index + 1))).find(fails);
  if (!nearest) return undefined;

  // In an order of their own, so that the members of one conflict all find the same.
  const members = nearest.members.toSorted((a, b) => compareObjects(a.workload, b.workload));
  const inOrder = members.flatMap(({ workload }) =>
    certainPartOf(nearest).constraints.filter((one) => one.workload === workload),
  );
  const withoutConstraint = (part: Problem, constraint: Constraint): Problem => ({
    ...part,
    constraints: part.constraints.filter((one) => one !== constraint),
  });
  const withoutMember = (part: Problem, member: Member) =>
    member.workload === demand.surge ? part : without(part, member.workload);
  const shrunk = <T>(part: Problem, items: readonly T[], remove: (part: Problem, item: T) => Problem) =>
    items.reduce((smallest, item) => (fails(remove(smallest, item)) ? remove(smallest, item) : smallest), part);

  // Spreads tell nodes apart, which makes a search long. So they go together where they can, before the rest is tried.
  const unspread = { members, constraints: inOrder.filter(({ kind }) => kind !== "spread") };
  const plain = members.length > 1 && fails(unspread) ? unspread : { members, constraints: inOrder };
  const fewest = certainPartOf(shrunk(plain, members, withoutMember));
  return shrunk(fewest, fewest.constraints, withoutConstraint);
}

/** The one that is likeliest to be the mistake: a term before a selection, and a selection before storage. */
export function blamedAmong({ constraints }: Pick<Problem, "constraints">): Constraint | undefined {
  const isAlone = constraints.every(({ workload }) => workload === constraints[0]?.workload);
  const rankOf = (one: Constraint) => {
    if (limitsOwnPods(one) && (isAlone || one.kind === "spread")) return 0;
    if (one.kind === "limit") return one.claim ? 4 : 3;
    return { affinity: 1, "anti-affinity": 2, spread: 2, disk: 5, taints: 6 }[one.kind];
  };
  return constraints.toSorted((a, b) => rankOf(a) - rankOf(b) || compareObjects(b.workload, a.workload))[0];
}
