import type { Value } from "../source/value";
import { all, any, type Maybe } from "./maybe";
import { couldBeEqual } from "./object";
import {
  equalitySelector,
  isNegative,
  readSelector,
  selects,
  type Labels,
  type Requirement,
  type Selector,
  type Label,
} from "./selector";

export const HOSTNAME = "kubernetes.io/hostname";
export const ZONE = "topology.kubernetes.io/zone";
export const REGION = "topology.kubernetes.io/region";

/** The field by which `nodeName` and `matchFields` pick a node. It need not equal the hostname label. */
export const NODE_NAME = "metadata.name";

export const isHostKey = (key: string): boolean => key.endsWith("/hostname") || key === NODE_NAME;
export const isZoneKey = (key: string): boolean => key.endsWith("/zone");
/** Labels that Kubernetes or a cloud gives to every node, and that are not meant to tell one from another. */
const isBroadKey = (key: string): boolean => /\/(?:os|arch|zone|region)$/.test(key);

/** A limit on the nodes that a pod can use: a node must satisfy one of the terms. */
export interface NodeLimit {
  readonly written: Value;
  readonly terms: readonly Selector[];
}

export function limitOfNodeName(name: Value): NodeLimit {
  const requirement = { key: NODE_NAME, operator: "In", values: [name], written: name };
  return { written: name, terms: [{ written: name, requirements: [requirement], isIncomplete: false }] };
}

export function limitOfNodeSelector(selector: Value): NodeLimit {
  return { written: selector, terms: [equalitySelector(selector, selector)] };
}

/** From the `required` part of a pod's or a volume's node affinity. */
export function limitOfNodeAffinity(required: Value): NodeLimit {
  const list = required.get("nodeSelectorTerms");
  const terms = (list?.isUnknown ? [list] : (list?.items ?? [])).map((term) => {
    const labels = readSelector(term);
    const fields = readSelector(term, "matchFields");
    return { ...labels, requirements: [...labels.requirements, ...fields.requirements] };
  });
  return { written: required, terms };
}

const admits = (limit: NodeLimit, node: Labels): Maybe => any(limit.terms.map((term) => selects(term, node)));

export const isUnreadable = (limit: NodeLimit): boolean => limit.terms.some((term) => term.isIncomplete);

/** Each way to satisfy all the limits at once, as the requirements that it takes. */
function alternatives(limits: readonly NodeLimit[]): Requirement[][] | undefined {
  const MOST = 256;
  if (limits.reduce((count, limit) => count * limit.terms.length, 1) > MOST) return undefined;
  return limits.reduce<Requirement[][]>(
    (ways, limit) => ways.flatMap((way) => limit.terms.map((term) => [...way, ...term.requirements])),
    [[]],
  );
}

/** The values that a key can take under some requirements on it, or nothing if they leave it open. */
function allowedBy(requirements: readonly Requirement[]): Value[] | undefined {
  const excludes = ({ operator, values }: Requirement, value: Value) => {
    const isListed = values.some((other) => other.text === value.text);
    if (operator === "In") return !isListed && !value.isUnknown && !values.some((other) => other.isUnknown);
    return operator === "DoesNotExist" || (operator === "NotIn" && isListed);
  };
  const listed = requirements.find(({ operator }) => operator === "In")?.values;
  return listed?.filter((value) => !requirements.some((requirement) => excludes(requirement, value)));
}

function isSatisfiable(way: readonly Requirement[]): boolean {
  return way.every(({ key }) => allowedBy(way.filter((other) => other.key === key))?.length !== 0);
}

/** Whether any node at all could satisfy the limits together. */
export function canBeMet(limits: readonly NodeLimit[]): boolean {
  return limits.some((limit) => limit.terms.length === 0) || (alternatives(limits)?.some(isSatisfiable) ?? true);
}

/** The hostnames, zones or other domains that the limits leave, or nothing if they leave any. */
export function allowedDomains(limits: readonly NodeLimit[], isKey: (key: string) => boolean): Value[] | undefined {
  const ways = alternatives(limits)?.filter(isSatisfiable) ?? [];
  const domains = new Map<string | undefined, Value>();
  for (const way of ways) {
    const choices = way
      .filter(({ key }) => isKey(key))
      .flatMap(({ key }) => [allowedBy(way.filter((other) => other.key === key)) ?? []].filter((c) => c.length > 0));
    const [fewest] = choices.sort((a, b) => a.length - b.length);
    if (!fewest) return undefined;
    for (const value of fewest) domains.set(value.text, value);
  }
  return ways.length === 0 ? undefined : [...domains.values()];
}

/** The one node that the limits allow, if they allow only one. */
export function onlyNode(limits: readonly NodeLimit[]): Value | undefined {
  const nodes = allowedDomains(limits, isHostKey);
  return nodes?.length === 1 ? nodes[0] : undefined;
}

/** A requirement that may be there to pick out one node, as `disk: ssd` may. */
export function narrowRequirementIn(limits: readonly NodeLimit[]): Requirement | undefined {
  return limits
    .flatMap(({ terms }) => terms.flatMap(({ requirements }) => requirements))
    .find((one) => !isNegative(one) && !isHostKey(one.key) && !isBroadKey(one.key));
}

export const admitsAll = (limits: readonly NodeLimit[], node: Labels): Maybe =>
  all(limits.map((limit) => admits(limit, node)));

/** A node's name may be its hostname label with a domain added. Nothing for a placeholder. */
export const shortNameOf = (node: Label | undefined): string | undefined =>
  node?.isUnknown ? undefined : node?.text?.toLowerCase().split(/\.(?!\d)/)[0];

export function maybeSameNode(a: Label, b: Label): boolean {
  return couldBeEqual(shortNameOf(a), shortNameOf(b));
}

export function domainNoun(key: string): string {
  return isHostKey(key) ? "node" : isZoneKey(key) ? "zone" : `${key} domain`;
}
