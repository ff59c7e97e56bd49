import type { Value } from "../source/value";
import type { Claim, Volume } from "../kubernetes/storage";
import { Workload } from "../kubernetes/workload";
import { canBeMet, ZONE, HOSTNAME, onlyNode, type NodeLimit } from "../kubernetes/nodes";
import { PodTerm } from "../kubernetes/pod-terms";
import { Graph, query } from "../graph/graph";
import { claimsMountedBy, claimsOf } from "../storage/mounts";
import { areSeparateReleases } from "../kubernetes/object";
import { snapshotNodesOf } from "../graph/nodes";
import { repellingTaintOf } from "../kubernetes/taints";
import { volumesOf } from "../storage/volumes";
import { classOf } from "../storage/classes";
import { backendOf } from "../storage/backend";
import { landsInAnyZone, isZonal } from "../storage/zones";
import { podCountOf, shareNamespace, leadersOf } from "../graph/pods";
import { distinctBy } from "../source/collections";
import type { Requirement } from "../kubernetes/selector";
import { volumeLimitsOf } from "./limits";

/** One thing that the scheduler checks of a workload's pods, and where it is written. */
export type Constraint = Limit | Taints | Disk | Affinity | AntiAffinity | Spread;

interface Common {
  readonly workload: Workload;
  readonly at: Value;
}

/** The pods go only to certain nodes, by their own selection or by a volume's. */
export interface Limit extends Common {
  readonly kind: "limit";
  readonly limit: NodeLimit;
  readonly claim?: Claim;
}

interface Taints extends Common {
  readonly kind: "taints";
}

/** A claim that gets its place with its first pod, and then keeps all its pods there. */
export interface Disk extends Common {
  readonly kind: "disk";
  readonly claim: Claim;
  /** The topology key of that place. */
  readonly key: string;
  /** The written volumes that it chooses among. Nothing where a provisioner makes one. */
  readonly pool?: readonly Volume[];
  /** It gets its place before any pod is scheduled. */
  readonly bindsEarly: boolean;
}

/** All of a workload's required podAffinity, since one pod must match every term. */
export interface Affinity extends Common {
  readonly kind: "affinity";
  readonly terms: readonly PodTerm[];
  /** The other workloads whose pods match. */
  readonly leaders: readonly Workload[];
  /** Its own pods match, so the first of them may go anywhere while no pod does. */
  readonly mayStartAlone: boolean;
  /** Pods that are not known may match too. */
  readonly isOpen: boolean;
  /** What keeps any pod at all from matching, or from being joined. */
  readonly contradiction?: Value | undefined;
}

export interface AntiAffinity extends Common {
  readonly kind: "anti-affinity";
  readonly term: PodTerm;
  readonly key: string;
}

export interface Spread extends Common {
  readonly kind: "spread";
  readonly term: PodTerm;
  readonly key: string;
  readonly maxSkew: number;
}

export const constraintsOf = query((graph, workload: Workload): readonly Constraint[] => [
  ...taintsOf(graph, workload),
  ...workload.nodeLimits.map((limit): Limit => ({ kind: "limit", workload, at: limit.written, limit })),
  ...claimsOf(graph, workload).flatMap((claim) => constraintOfClaim(graph, workload, claim) ?? []),
  ...spreadsOf(workload),
  ...affinityOf(graph, workload),
  ...antiAffinitiesOf(workload),
]);

/** Whether an anti-affinity term or a spread counts a workload's pods. Two of one name are alternatives, and never meet. */
export function counts({ workload, term }: AntiAffinity | Spread, other: Workload): boolean {
  const meets =
    other === workload || (other.title !== workload.title && !areSeparateReleases(workload.site, other.site));
  return meets && workload.termSelects(term, other) === true;
}

/** Whether it limits how many of its own workload's pods can be in one place. */
export const limitsOwnPods = (constraint: Constraint): constraint is AntiAffinity | Spread =>
  (constraint.kind === "anti-affinity" || constraint.kind === "spread") && counts(constraint, constraint.workload);

/** The terms by which a workload's pods keep apart from one another. A DaemonSet's are apart anyway. */
export const selfAntiAffinitiesOf = (graph: Graph, workload: Workload): AntiAffinity[] =>
  workload.kind === "DaemonSet" || workload.nodeName
    ? []
    : constraintsOf(graph, workload)
        .filter((one) => one.kind === "anti-affinity")
        .filter(limitsOwnPods);

function taintsOf(graph: Graph, workload: Workload): Taints[] {
  const isRepelled = snapshotNodesOf(graph, workload)?.some((node) => repellingTaintOf(node, workload));
  return isRepelled ? [{ kind: "taints", workload, at: workload.podSpec?.get("tolerations") ?? workload.heading }] : [];
}

/** Where a workload names a claim, or has its template. */
const placeOfClaim = (graph: Graph, workload: Workload, claim: Claim): Value =>
  claimsMountedBy(graph, workload).find((mount) => mount.claim === claim)?.claimName ?? claim.heading;

function constraintOfClaim(graph: Graph, workload: Workload, claim: Claim): Limit | Disk | undefined {
  // An ephemeral claim is made anew wherever its pod goes.
  if (claim.owner && !workload.claimTemplates.includes(claim)) return undefined;
  const disk = (key: string, bindsEarly: boolean, pool?: readonly Volume[]): Disk => ({
    kind: "disk",
    workload,
    at: placeOfClaim(graph, workload, claim),
    claim,
    key,
    pool,
    bindsEarly,
  });
  const limit = volumeLimitsOf(graph, workload).find((one) => one.claim === claim);
  if (limit) {
    const { volumes, pairing } = volumesOf(graph, claim);
    const isPinned = ({ nodeLimit }: Volume) => nodeLimit !== undefined && onlyNode([nodeLimit])?.string !== undefined;
    const isChoice = volumes.length > 1 && pairing !== "claim-names-volume" && volumes.every(isPinned);
    if (!isChoice) return { kind: "limit", workload, at: limit.written, limit, claim };
    const waits = classOf(graph, claim).definitions.some(({ bindingMode }) => bindingMode !== "Immediate");
    return disk(HOSTNAME, pairing === "unnamed" && !waits, volumes);
  }
  if (backendOf(graph, claim)?.kind === "node-local") return disk(HOSTNAME, false);
  return isZonal(graph, claim) ? disk(ZONE, landsInAnyZone(graph, claim)) : undefined;
}

/** An empty selector counts no pod. */
function spreadsOf(workload: Workload): Spread[] {
  return (workload.kind === "DaemonSet" ? [] : workload.hardTerms("spread")).flatMap((term) => {
    const key = term.topologyKey;
    const maxSkew = term.written.get("maxSkew")?.integer;
    const countsOwnPods = term.selector?.requirements.length !== 0 && workload.termSelects(term, workload) === true;
    return key && maxSkew && countsOwnPods ? { kind: "spread", workload, at: term.heading, term, key, maxSkew } : [];
  });
}

/** Other pods heed these even where `nodeName` lets this workload's own pass them by. */
function antiAffinitiesOf(workload: Workload): AntiAffinity[] {
  return workload.terms.flatMap((term) => {
    const key = term.role === "podAntiAffinity" && term.isHard ? term.topologyKey : undefined;
    return key ? { kind: "anti-affinity", workload, at: term.heading, term, key } : [];
  });
}

function affinityOf(graph: Graph, workload: Workload): Affinity[] {
  const terms = workload.hardTerms("podAffinity");
  const [first] = terms;
  if (!first) return [];
  const matchesItself = workload.isDrawnTo(workload);
  const mayStartAlone = matchesItself === true;
  const leaders = leadersOf(graph, workload).filter(
    (one) => one.title !== workload.title && (!mayStartAlone || shareNamespace(workload, one)),
  );
  // Without the nodes, a DaemonSet is taken to be on each.
  const isEverywhere = (one: Workload) => one.kind === "DaemonSet" && !onlyNode(one.nodeLimits);
  if (!snapshotNodesOf(graph, workload) && leaders.some(isEverywhere)) return [];
  const known = distinctBy(leaders, ({ title }) => title).filter(
    (one) => workload.isDrawnTo(one) === true && podCountOf(graph, one)?.max,
  );
  const contradiction = matchesItself === false ? contradictionIn(workload, terms) : undefined;
  const isOpen =
    matchesItself === undefined ||
    known.length < leaders.length ||
    terms.some(({ topologyKey }) => topologyKey === undefined) ||
    (!mayStartAlone && (known.length === 0 || workload.site.build?.partial === true));
  const common = { kind: "affinity", workload, at: first.heading, terms, mayStartAlone } as const;
  return [
    contradiction ? { ...common, leaders: [], isOpen: false, contradiction } : { ...common, leaders: known, isOpen },
  ];
}

/** A wider selector may match pods from elsewhere too. */
export function selectsOnlyOwnPods({ workload: { selector: own }, terms }: Affinity): boolean {
  const given = terms
    .flatMap(({ selector }) => selector?.requirements ?? [])
    .filter(({ operator, values }) => operator === "In" && values.length === 1);
  return own?.requirements.every(({ key }) => given.some((one) => one.key === key)) === true;
}

function contradictionIn(workload: Workload, terms: readonly PodTerm[]): Value | undefined {
  const selectors = terms.flatMap(({ selector }) => selector ?? []);
  if (!canBeMet(selectors.map((one) => ({ written: one.written, terms: [one] })))) return selectors.at(-1)?.written;
  const forbids = (anti: PodTerm) => terms.some((term) => term.topologyKey === anti.topologyKey && covers(anti, term));
  return workload.hardTerms("podAntiAffinity").find(forbids)?.heading;
}

/** Whether `wide` selects every pod that `narrow` does, as far as their text shows. */
function covers(wide: PodTerm, narrow: PodTerm): boolean {
  const scopeOf = ({ written }: PodTerm) =>
    JSON.stringify(
      ["namespaces", "namespaceSelector", "matchLabelKeys", "mismatchLabelKeys"].map((key) => written.get(key)),
    );
  const spelling = ({ key, operator, values }: Requirement) =>
    [key, operator, ...values.map(({ text }) => text)].join();
  const given = narrow.selector?.requirements.map(spelling) ?? [];
  if (
    !wide.topologyKey ||
    !wide.selector ||
    wide.selector.isIncomplete ||
    !narrow.selector ||
    scopeOf(wide) !== scopeOf(narrow)
  )
    return false;
  return wide.selector.requirements.every((requirement) => given.includes(spelling(requirement)));
}
