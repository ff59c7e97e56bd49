import type { Message, Reference } from "../live/live-cluster";
import type { Evidence } from "./evidence/evidence";
import { kindSpelled } from "./evidence/kinds";

/** What a symptom is about, in the cluster's own names. */
export interface Names {
  readonly namespace?: string;
  /** The object that shows the symptom. */
  readonly object?: Reference;
  readonly pod?: string;
  readonly claim?: string;
  readonly volume?: string;
  /** The node that holds the volume, or that it is pinned to. */
  readonly node?: string;
  /** The pods that have the volume already. */
  readonly holders?: readonly string[];
  readonly driver?: string;
  readonly snapshot?: string;
  /** What the faulty line of the manifest says. */
  readonly value?: string;
  /** The field that the API server refused. */
  readonly field?: string;
}

/** How the tools name an object inside a message, the most exact first. */
const MENTIONS = [
  // Flux
  /\b(?<kind>[A-Z]\w+)\/(?<namespace>[a-z\d-]+)\/(?<name>[a-z\d.-]+) (?:dry-run|apply|validation) failed/g,
  // The API server, through kubectl, Helm and Argo CD
  /\b(?<kind>[A-Za-z][\w.]{1,60}) "(?<name>[^"]+)" is (?:invalid|forbidden)/g,
  /cannot patch "(?<name>[^"]+)" with kind (?<kind>\w+)/g,
  /\b(?<kind>\w+) in version "[^"]+" cannot be handled/g,
  // kubectl drain
  /evicting (?<kind>pod)s?\/"(?<name>[^"]+)"(?: -n "(?<namespace>[^"]+)")?/g,
];
/** These may only be examples or other parties, so they count where nothing else names the object. */
const LOOSE_MENTIONS = [
  /\b(?<kind>pod)="(?<namespace>[a-z\d-]+)\/(?<name>[a-z\d.-]+)"/g,
  /\b(?<kind>[A-Za-z]+)\/(?<name>[a-z\d][a-z\d.-]*[a-z\d])(?![\w/])/g,
  /\b(?<kind>[Pp]od) ["`]?(?:(?<namespace>[a-z\d-]+)\/)?(?<name>[a-z\d.]+(?:-[a-z\d.]+)+)/g,
];

/** `captured` holds the named groups of the symptom's pattern. */
export function namesIn({ text, about }: Message, captured: Partial<Record<string, string>>): Names {
  const own = about && kindSpelled(about.kind) ? about : undefined;
  const object = mentionIn(text, MENTIONS) ?? own ?? mentionIn(text, LOOSE_MENTIONS);
  const named = (kind: string) => (object?.kind === kind ? object.name : undefined);
  return {
    namespace: object?.namespace ?? own?.namespace,
    object,
    pod: named("Pod"),
    claim: captured.claim ?? named("PersistentVolumeClaim"),
    volume: captured.volume ?? named("PersistentVolume"),
    node: captured.node ?? named("Node"),
    holders: captured.holders?.split(/, ?/),
    driver: captured.driver,
    snapshot: captured.snapshot,
    value: captured.value,
    field: /is invalid: \[?(?:\* )?([\w.]+)/.exec(text)?.[1],
  };
}

function mentionIn(text: string, patterns: readonly RegExp[]): Reference | undefined {
  for (const pattern of patterns) {
    for (const { groups: { kind: word = "", name, namespace } = {} } of text.matchAll(pattern)) {
      const kind = kindSpelled(word);
      if (kind) return { kind, name, namespace };
    }
  }
  return undefined;
}

/** Follows pod to claim to volume, and back, as far as the evidence shows the links. */
export function completed(names: Names, { pods, claims, volumes }: Evidence): Names {
  const pod = pods.find(names.pod, names.namespace);
  const reference = volumes.find(names.volume)?.claim;
  const bound = names.volume === undefined ? undefined : claims.all.find(({ volume }) => volume === names.volume);
  const claim = names.claim ?? reference?.name ?? bound?.name ?? (pod?.claims.length === 1 ? pod.claims[0] : undefined);
  const namespace = names.namespace ?? pod?.namespace ?? reference?.namespace ?? bound?.namespace;
  return { ...names, namespace, claim, volume: names.volume ?? claims.find(claim, namespace)?.volume };
}

/** Names as words of a command. One that is not known, or that no object could have, is a placeholder. */
export interface Words extends Readonly<
  Record<"pod" | "claim" | "volume" | "node" | "holder" | "object" | "driver" | "snapshot", string>
> {
  /** ` -n NAME`, or nothing. */
  readonly inNamespace: string;
}

export function wordsFor({ namespace, object, pod, claim, volume, node, holders, driver, snapshot }: Names): Words {
  const word = (name: string | undefined, placeholder: string) =>
    name !== undefined && /^[a-z\d][a-z\d.-]*$/.test(name) ? name : placeholder;
  return {
    inNamespace: namespace === undefined ? "" : ` -n ${word(namespace, "NAMESPACE")}`,
    object: `${word(object?.kind.toLowerCase(), "KIND")} ${word(object?.name, "NAME")}`,
    pod: word(pod, "POD"),
    claim: word(claim, "CLAIM"),
    volume: word(volume, "VOLUME"),
    node: word(node, "NODE"),
    driver: word(driver, "DRIVER"),
    snapshot: word(snapshot, "SNAPSHOT"),
    holder: word(holders?.[0], "OLD_POD"),
  };
}

export const diskOf = ({ claim }: Names): string => (claim === undefined ? "the disk" : `the disk of claim "${claim}"`);

/** `claim "data"`, or `the claim`. */
export const titled = (noun: string, name: string | undefined): string =>
  name === undefined ? `the ${noun}` : `${noun} "${name}"`;
