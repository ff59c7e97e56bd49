import type { Claim } from "../kubernetes/storage";
import { isWorkload, Workload } from "../kubernetes/workload";
import { outwardFrom, canSee, Graph } from "../graph/graph";
import { KubeObject, couldBeEqual } from "../kubernetes/object";
import { podsSelected, shareNamespace, podCountOf } from "../graph/pods";
import { snapshotNodesOf } from "../graph/nodes";
import { sharersOf } from "../storage/sharers";
import { KEY } from "../index/keys";
import { claimsMountedBy } from "../storage/mounts";
import { attachesToOneNode } from "../storage/backend";
import { HOSTNAME } from "../kubernetes/nodes";
import { distinctBy } from "../source/collections";
import { counts, constraintsOf, type AntiAffinity, type Constraint, type Disk, type Spread } from "./constraints";
import { volumesInReach } from "./limits";

/** A workload, and how many pods it asks for. */
export interface Member {
  readonly workload: Workload;
  /** Those that are always there. */
  readonly least: number;
  readonly most: number;
  /** Where `most` has been cut down for a search. */
  readonly asked?: number;
}

/** Some workloads that bear on one another's places, and all that the scheduler checks of them. */
export interface Problem {
  /** The nearest to those that were asked about come first. */
  readonly members: readonly Member[];
  readonly constraints: readonly Constraint[];
}

/** The farthest are left out, with every constraint that their pods could help to meet. */
const MOST_MEMBERS = 6;

/** With `withAttachedDisks`, a pod counts only if it also gets to run: on the node that its disks are attached to. */
export function problemAround(graph: Graph, asked: readonly Workload[], withAttachedDisks = false): Problem {
  const ownConstraints = (workload: Workload) => [
    ...constraintsOf(graph, workload),
    ...(withAttachedDisks && (asked.includes(workload) || !workload.isBatch) ? attachedDisksOf(graph, workload) : []),
  ];
  const workloads = [...new Set(asked)];
  const constraints: Constraint[] = [];
  for (const workload of workloads) {
    const own = ownConstraints(workload);
    constraints.push(...own);
    for (const other of workloads.length < MOST_MEMBERS ? neighboursOf(graph, workload, own) : []) {
      if (workloads.length === MOST_MEMBERS) break;
      const isNew = workloads.every(
        ({ title, namespace }) => title !== other.title || !couldBeEqual(namespace, other.namespace),
      );
      if (isNew && podCountOf(graph, other)?.max) workloads.push(other);
    }
  }
  const members = workloads.map((workload) => memberOf(graph, workload));
  const isLeftOut = (other: Workload) =>
    workloads.every(({ title }) => title !== other.title) && Boolean(podCountOf(graph, other)?.max);
  const whole = constraints.filter((one) => one.kind !== "spread" || !countedBy(graph, one).some(isLeftOut));
  return among({ members, constraints: withoutUnevenPools(graph, whole, members) }, members);
}

function memberOf(graph: Graph, workload: Workload): Member {
  const { min = 1, max = 1 } = podCountOf(graph, workload) ?? {};
  return { workload, least: workload.kind === "CronJob" ? 0 : min, most: Math.max(1, max) };
}

/** The same problem for only some of its members. Affinity for one that is left out is then open, and a spread that counts it goes. */
export function among({ members: all, constraints }: Problem, members: readonly Member[]): Problem {
  const isMember = (workload: Workload) => members.some((one) => one.workload === workload);
  const leftOut = all.map(({ workload }) => workload).filter((one) => !isMember(one));
  return {
    members,
    constraints: constraints
      .filter(
        (one) => isMember(one.workload) && !(one.kind === "spread" && leftOut.some((other) => counts(one, other))),
      )
      .map((one) =>
        one.kind === "affinity" && !one.leaders.every(isMember)
          ? { ...one, leaders: one.leaders.filter(isMember), isOpen: true }
          : one,
      ),
  };
}

/** Only the constraints that surely hold, so that a pod which they refuse is refused. */
export const certainPartOf = ({ members, constraints }: Problem): Problem => ({
  members,
  constraints: constraints.filter((one) => one.kind !== "affinity" || !one.isOpen),
});

export const areNodesKnown = (graph: Graph, workload: Workload): boolean =>
  graph.cluster(workload).facts.nodes !== undefined || snapshotNodesOf(graph, workload) !== undefined;

/** Whether it can always go to a new node, where the cluster has enough of them. */
export const isFree = (constraints: readonly Constraint[]): boolean =>
  constraints.every(({ kind }) => kind === "anti-affinity" || kind === "spread");

function neighboursOf(graph: Graph, workload: Workload, constraints: readonly Constraint[]): Workload[] {
  const leaders = constraints.flatMap((one) => (one.kind === "affinity" ? one.leaders : []));
  const sharers = constraints.flatMap((one) =>
    one.kind === "disk" && !one.claim.owner ? sharersOf(graph, one.claim) : [],
  );
  const areKnown = areNodesKnown(graph, workload);
  const rivals = areKnown || !isFree(constraints) ? rivalsOf(graph, workload, constraints) : [];
  return [
    ...leaders,
    ...constraints.flatMap((one) => (one.kind === "spread" ? countedBy(graph, one) : [])),
    ...rivals.filter((rival) => areKnown || !isFree(constraintsOf(graph, rival))),
    ...sharers.map((mount) => mount.workload).filter((other) => canSee(workload, other)),
  ];
}

/** The other workloads whose pods a term counts. */
function countedBy(graph: Graph, constraint: AntiAffinity | Spread): readonly Workload[] {
  const { workload, term } = constraint;
  const isCounted = (other: Workload) =>
    other !== workload && shareNamespace(workload, other) && counts(constraint, other);
  return podsSelected(graph, workload, term.selector, isCounted);
}

/** The scheduler heeds required anti-affinity whichever of the two pods has the term. */
function rivalsOf(graph: Graph, workload: Workload, constraints: readonly Constraint[]): Workload[] {
  const isNear = (other: KubeObject): other is Workload =>
    isWorkload(other) && other !== workload && shareNamespace(workload, other);
  const repels = (other: KubeObject): other is Workload =>
    isNear(other) && constraintsOf(graph, other).some((one) => one.kind === "anti-affinity" && counts(one, workload));
  const keys = Array.from(workload.podLabels?.entries ?? [], ([key, value]) => KEY.repels(key, value.string));
  return [
    ...constraints.flatMap((one) => (one.kind === "anti-affinity" ? countedBy(graph, one) : [])),
    ...graph.nearest(outwardFrom(workload.site), [...keys, KEY.broadRepulsions], repels).matches,
  ];
}

function attachedDisksOf(graph: Graph, workload: Workload): Disk[] {
  return claimsMountedBy(graph, workload)
    .filter(({ claim }) => attachesToOneNode(graph, claim))
    .map(({ claim, claimName }) => ({
      kind: "disk",
      workload,
      at: claimName,
      claim,
      key: HOSTNAME,
      bindsEarly: false,
    }));
}

/**
 * A claim takes the first free volume on its node, which is right only if the claims that compete can all take the same ones.
 * Otherwise, and where there are too few in all, which is a matter of binding, the pool only limits the nodes.
 */
function withoutUnevenPools(
  graph: Graph,
  constraints: readonly Constraint[],
  members: readonly Member[],
): Constraint[] {
  const disks = constraints.filter((one) => one.kind === "disk");
  return constraints.map((one) => {
    if (one.kind !== "disk" || !one.pool) return one;
    const { workload, at, claim, pool } = one;
    const rivals = distinctBy(disks, (other) => other.claim).filter((other) =>
      other.pool?.some((volume) => pool.includes(volume)),
    );
    const isEven = rivals.every((other) => other.pool?.length === pool.length);
    if (
      isEven &&
      rivals.reduce((sum, other) => sum + copiesOf(other.claim, { members }), 0) <=
        (claim.owner ? volumesInReach(graph, workload, pool) : pool).length
    )
      return one;
    if (!claim.owner) return { ...one, pool: undefined, bindsEarly: false };
    return {
      kind: "limit",
      workload,
      at,
      claim,
      limit: { written: at, terms: pool.flatMap(({ nodeLimit }) => nodeLimit?.terms ?? []) },
    };
  });
}

/** A template makes one claim for each pod. */
export const copiesOf = ({ owner }: Claim, { members }: Pick<Problem, "members">): number =>
  members.find(({ workload }) => workload === owner)?.most ?? 1;

/** Until pods restart, a disk that is made for one pod, and where that pod goes, is in no pod's way. */
export const withoutNewDisks = ({ members, constraints }: Problem): Problem => ({
  members,
  constraints: constraints.filter(
    (one) => one.kind !== "disk" || !one.claim.owner || one.pool !== undefined || one.bindsEarly,
  ),
});

export const withPods = (problem: Problem, workload: Workload, most: number): Problem => ({
  ...problem,
  members: problem.members.map((one) =>
    one.workload === workload ? { ...one, most, least: Math.min(one.least, most) } : one,
  ),
});

export const without = (problem: Problem, workload: Workload): Problem =>
  certainPartOf(
    among(
      problem,
      problem.members.filter((one) => one.workload !== workload),
    ),
  );
