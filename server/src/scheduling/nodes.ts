import { KubeObject } from "../kubernetes/object";
import { HOSTNAME, shortNameOf, isZoneKey, admitsAll, isHostKey, type NodeLimit } from "../kubernetes/nodes";
import type { Maybe } from "../kubernetes/maybe";
import { Graph } from "../graph/graph";
import { Workload } from "../kubernetes/workload";
import { labelsOfNode, snapshotNodesOf } from "../graph/nodes";
import { Value } from "../source/value";
import type { Requirement } from "../kubernetes/selector";
import type { Problem } from "./problem";

/** The nodes that a problem is put on. */
export interface Nodes {
  /** `any`: as many nodes and zones as the pods can use, so that what does not fit there fits on no cluster of several nodes. */
  readonly source: "snapshot" | "count" | "any";
  readonly all: readonly Node[];
}

export interface Node {
  /** One for all the nodes that only their domains tell apart. */
  readonly traits: Traits;
  /** For a key other than a node's name. Nothing where it is not known. */
  domainOf(key: string): string | undefined;
}

export interface Traits {
  /** Nothing for a node that is made up. */
  readonly object?: KubeObject;
  /** Its zone has no name, so any other such zone that is still empty would do as well. */
  readonly isInAnyZone?: boolean;
  /** A label that is not known is taken to fit. */
  admits(limit: NodeLimit): boolean;
}

/** Whether two nodes lie in one domain. Nothing where that is not known. */
export function shareDomain(key: string, a: Node, b: Node): Maybe {
  if (a === b || isHostKey(key)) return a === b;
  const ours = a.domainOf(key);
  const theirs = b.domainOf(key);
  return ours === undefined || theirs === undefined ? undefined : ours === theirs;
}

/** A kubelet gives every node its hostname label, so a snapshot without that one has left the labels out. */
export const lacksLabel = (node: Node, key: string): boolean =>
  !isHostKey(key) && node.traits.object?.labels?.get(HOSTNAME) !== undefined && node.domainOf(key) === undefined;

/** As the snapshot or the configuration gives them. */
export function knownNodesFor(graph: Graph, workload: Workload, problem: Problem): Nodes | undefined {
  const snapshot = snapshotNodesOf(graph, workload);
  if (snapshot) return { source: "snapshot", all: snapshot.map(nodeOf) };
  const count = graph.cluster(workload).facts.nodes;
  if (count === undefined) return undefined;
  const hosts = hostsNamedIn(problem);
  // With more names than nodes, some names are the same node's.
  const named = hosts.length <= count ? hosts : [];
  const others = named.length < hosts.length ? { admits: () => true } : madeUp({});
  const all = [
    ...named.map((host) => madeUp({ host })),
    ...Array<Traits>(Math.min(count, MOST_NODES) - named.length).fill(others),
  ];
  return { source: "count", all: all.map((traits) => ({ traits, domainOf: () => undefined })) };
}

/** The search gives up long before it could fill more. */
const MOST_NODES = 500;

function nodeOf(object: KubeObject): Node {
  const labels = labelsOfNode(object);
  return {
    traits: { object, admits: (limit) => admitsAll([limit], labels) !== false },
    domainOf: (key) => labels(key)?.text,
  };
}

/** Enough for `pods` to have a node and a zone each. One key beside the node's name is modelled: the zone, if that is used. */
export function anyNodesFor(problem: Problem, pods: number): Nodes {
  const keys = wideKeysIn(problem);
  const key = keys.find(isZoneKey) ?? keys[0];
  const isKey = (other: string) => other === key || (key !== undefined && isZoneKey(key) && isZoneKey(other));
  const inZone = (zone: string | undefined, traits: Traits) =>
    Array.from({ length: pods }, (): Node => ({ traits, domainOf: (other) => (isKey(other) ? zone : undefined) }));
  const unnamed = { ...madeUp({ isKey }), isInAnyZone: true };
  const zones = [...new Set(valuesIn(problem, isKey).flatMap(({ string }) => string ?? []))];
  return {
    source: "any",
    all: [
      ...Array.from({ length: key === undefined ? 1 : pods }, (_, index) => inZone(`#${index}`, unnamed)).flat(),
      ...zones.flatMap((zone) => inZone(zone, madeUp({ isKey, zone }))),
      ...hostsNamedIn(problem).map((host) => ({ traits: madeUp({ host }), domainOf: () => undefined })),
    ],
  };
}

/** The topology keys of domains that can hold several nodes. */
export function wideKeysIn({ constraints }: Problem): string[] {
  const keys = constraints.flatMap((one) =>
    one.kind === "affinity" ? one.terms.flatMap(({ topologyKey }) => topologyKey ?? []) : "key" in one ? one.key : [],
  );
  return [...new Set(keys)].filter((key) => !isHostKey(key));
}

/** The same placeholder is the same node. */
const hostOf = (name: Value) => shortNameOf(name) ?? name.text ?? "";

const hostsNamedIn = (problem: Problem) => [...new Set(valuesIn(problem, isHostKey).map(hostOf))];

export function limitsIn({ constraints, members }: Problem): NodeLimit[] {
  return [
    ...members.flatMap(({ workload }) => workload.nodeLimits),
    ...constraints.flatMap((one) =>
      one.kind === "limit" && one.claim
        ? one.limit
        : one.kind === "disk"
          ? (one.pool ?? []).flatMap(({ nodeLimit }) => nodeLimit ?? [])
          : [],
    ),
  ];
}

function valuesIn(problem: Problem, isKey: (key: string) => boolean): Value[] {
  const requirements = limitsIn(problem).flatMap(({ terms }) => terms.flatMap((term) => term.requirements));
  return requirements.flatMap(({ key, values }) => (isKey(key) ? values : []));
}

/** Whether a node's name is left to a placeholder that may stand for another node of the problem. */
export function hasUnclearHost(problem: Problem): boolean {
  return valuesIn(problem, isHostKey).some(({ isUnknown }) => isUnknown) && hostsNamedIn(problem).length > 1;
}

/** A node of which only the name, or only the zone, is known. Without one, it is none that the manifests name. */
function madeUp({ host, zone, isKey }: { host?: string; zone?: string; isKey?: (key: string) => boolean }): Traits {
  const meets = ({ key, operator, values }: Requirement) => {
    if (operator !== "In" && operator !== "NotIn") return true;
    if (isHostKey(key)) return values.some((value) => hostOf(value) === host) === (operator === "In");
    if (!isKey?.(key) || values.some(({ isUnknown }) => isUnknown)) return true;
    return values.some(({ text }) => text === zone) === (operator === "In");
  };
  return { admits: ({ terms }) => terms.length === 0 || terms.some(({ requirements }) => requirements.every(meets)) };
}
