import type { Reference } from "../live/live-cluster";
import type { Evidence } from "./evidence/evidence";

// How controllers name what they make, read backwards.

/** Kubernetes leaves vowels out of what it generates, which tells `x2kqp` from a word such as `cache`. */
const generated = (length: string) => `(?=[a-z]*\\d|[b-df-hj-np-tv-xz]+(?:-|$))[a-z\\d]{${length}}`;
const HASH = `(?<revision>${generated("5,10")})`;
const SUFFIX = generated("5");
const MINUTE = "\\d{8,}";

const ending = (pattern: string) => new RegExp(`^(?<name>.+)-${pattern}$`);

/** For each kind, the kinds that make it and the names that they give it. */
const MAKERS: Partial<Record<string, readonly (readonly [kinds: readonly string[], name: RegExp])[]>> = {
  Pod: [
    [["CronJob"], ending(`${MINUTE}-${SUFFIX}`)],
    [["Deployment", "Rollout"], ending(`${HASH}-[a-z\\d]{5}`)],
    [["StatefulSet"], ending("\\d{1,4}")],
    [["DaemonSet", "Job", "ReplicaSet", "ReplicationController"], ending(SUFFIX)],
    [["Job", "DeploymentConfig"], ending(`\\d+-${SUFFIX}`)],
  ],
  ReplicaSet: [[["Deployment", "Rollout"], ending(HASH)]],
  ReplicationController: [[["DeploymentConfig"], ending("\\d+")]],
  Job: [[["CronJob"], ending(MINUTE)]],
};

export interface Maker {
  readonly kind: string;
  readonly name: string;
  /** The hash of a Deployment's pod template. */
  readonly revision?: string;
}

/** The objects whose manifest may be behind a live one, the likeliest first. It may be its own. */
export function makersOf({ kind, name, namespace }: Reference, evidence: Evidence): Maker[] {
  if (name === undefined) return [];
  const owner = kind === "Pod" ? evidence.pods.find(name, namespace)?.owner : undefined;
  if (owner && owner.kind !== "Pod") return makersOf(owner, evidence);
  const makers = (MAKERS[kind] ?? []).flatMap(([kinds, pattern]) => {
    const { name: made, revision } = pattern.exec(name)?.groups ?? {};
    return made === undefined ? [] : kinds.map((maker) => ({ kind: maker, name: made, revision }));
  });
  return [...makers, { kind, name }];
}

/** A generated name is cut to 58 characters before its last five are added, so the hash may be short or missing. */
export function isCutFrom(pod: string, workload: string): boolean {
  if (pod.length !== 63) return false;
  const stem = pod.slice(0, 58);
  const prefix = `${workload}-`;
  return prefix.startsWith(stem) || (stem.startsWith(prefix) && /^[a-z\d]{1,10}$/.test(stem.slice(prefix.length)));
}
