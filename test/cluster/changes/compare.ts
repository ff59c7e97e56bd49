import type { ObservedMount } from "./mounts";
import type { Observed } from "./observe";

export interface Planned {
  readonly claim: string;
  readonly action: string;
  readonly isDelayed: boolean;
}

export interface Compared {
  readonly claim: string;
  readonly observed: string;
  readonly planned: string;
}

const describe = ({ action, isDelayed }: Planned) => (isDelayed ? `${action} later` : action);

/** A row for each claim that there was, and for each that was made or planned. */
export function compare(observed: readonly Observed[], planned: readonly Planned[]): Compared[] {
  const keyOf = ({ claim, action }: Planned) => `${claim} ${action === "create"}`;
  return Array.from(new Set([...observed, ...planned].map(keyOf)), (key) => {
    const [seen, said] = [observed, planned].map((fates) => fates.filter((fate) => keyOf(fate) === key));
    const silence = seen[0]?.action === "create" ? "nothing" : "stay";
    const { claim } = seen[0] ?? said[0];
    return { claim, observed: seen.map(describe).join() || "nothing", planned: said.map(describe).join() || silence };
  });
}

export const isExact = ({ observed, planned }: Compared) => observed === planned;

export const isMissedLoss = ({ observed, planned }: Compared) =>
  observed.startsWith("destroy") && !planned.startsWith("destroy");

/** The claims that the failing lines of a plan name. */
export interface Named {
  /** By a finding that an app starts without its data. */
  readonly asLeft: readonly string[];
  /** By a line that says that the claim is deleted. */
  readonly asDeleted: readonly string[];
}

export function scoreMount({ claims, outcome }: ObservedMount, { asLeft, asDeleted }: Named) {
  const isAmong = (names: readonly string[]) => claims.some((claim) => names.includes(claim));
  if (outcome === "no pod") return "untried";
  if (outcome === "lost") return isAmong([...asLeft, ...asDeleted]) ? "right" : "missed";
  return isAmong(asLeft) ? "false" : "right";
}

/**
 * A plan must fail where a disk is destroyed, an update is refused, a mount is lost, or a StatefulSet that runs on has one
 * of its claims deleted. It must pass everywhere else, as long as every app has a pod that can start. `onlyAsks`: it
 * fails for nothing but a deleted Namespace whose contents the manifests do not show.
 */
export function scoreVerdict(
  seen: { observed: readonly Observed[]; mounts: readonly ObservedMount[]; isRefused: boolean },
  plan: { fails: boolean; onlyAsks: boolean },
) {
  const { fails, onlyAsks } = plan;
  const has = (outcome: ObservedMount["outcome"]) => seen.mounts.some((one) => one.outcome === outcome);
  const inUse = seen.mounts.flatMap(({ outcome, claims }) => (outcome === "same data" ? claims : []));
  const isLoss = ({ action, claim }: Observed) =>
    action === "destroy" || (action === "release" && inUse.includes(claim));
  if (seen.isRefused || has("lost") || seen.observed.some(isLoss))
    return { observed: "harmful", score: fails ? "right" : "missed" };
  if (has("no pod") || has("waits")) return { observed: "no pod that starts", score: "untried" };
  return { observed: "harmless", score: !fails ? "right" : onlyAsks ? "asks" : "false" };
}
