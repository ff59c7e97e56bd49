import { fileOf, headSpan } from "../../source/origin";
import type { Span } from "../../source/text";
import { countOf } from "../../source/wording";
import type { KubeObject, Site } from "../../kubernetes/object";
import { buildOf } from "../../builds/build";
import type { Change } from "../../changes/change";
import { ACTIONS, isFailing, type Action, type Fate } from "../../changes/claims/fate";
import { claimsHeldBy, HOLDER_KEYS } from "../../changes/claims/held-claims";
import { safeRouteOf } from "./safe-routes";

/** What a change will do to the data, as plain data for any presentation. */
export interface DataPlan {
  readonly claims: readonly PlannedClaim[];
  readonly notCompared: readonly NotCompared[];
  /** How many claims stay as they are. */
  readonly unchanged: number;
  /** How many builds cannot be read, and are the same on both sides. */
  readonly unread: number;
}

export interface PlannedClaim {
  readonly action: Action;
  readonly name: string;
  readonly namespace: string | undefined;
  readonly build: string;
  readonly cluster: string | undefined;
  readonly size: string | undefined;
  readonly reason: string;
  /** A deletion that waits for something else, which the reason names. */
  readonly isDelayed?: boolean;
  readonly safeRoute: string | undefined;
  readonly span: Span;
  /** The line is in the git revision, and the present file no longer has it. */
  readonly isPast: boolean;
}

export interface NotCompared {
  readonly build: string;
  readonly file: string;
  readonly line?: number;
  readonly reason: string;
}

/** `isAskedFor` narrows it to the builds and files below some paths. */
export function planOf(change: Change, isAskedFor: (path: string) => boolean = () => true): DataPlan {
  const { past, present, before, fates } = change;
  // An overlay's release is written in a base, and a release's claim in a chart.
  const isOfAsked = (site: Site, file: string) =>
    [site.folder, file, buildOf({ site })?.entry ?? file].some(isAskedFor);
  const isWanted = ({ site, value }: KubeObject) => isOfAsked(site, fileOf(value.origin));
  const toPlanned = (fate: Fate): PlannedClaim => {
    const { action, name, holder, claim, reason, at } = fate;
    const {
      build,
      cluster,
      scopes: [file = ""],
    } = holder.site;
    const place = {
      build: build?.label ?? before.label(file),
      cluster,
      span: headSpan(at),
      isPast: !present.isCurrent(at.document.source),
    };
    return {
      action,
      name,
      namespace: holder.namespace,
      size: claim.size?.text,
      reason,
      isDelayed: fate.isDelayed,
      safeRoute: safeRouteOf(fate),
      ...place,
    };
  };
  const holders = HOLDER_KEYS.flatMap((key) => past.index.everywhere(key));
  const all = holders
    .filter((one) => isWanted(one) && !buildOf(one)?.isSample)
    .flatMap((one) => claimsHeldBy(before, one));
  const wanted = fates.filter(({ holder, at }) => isWanted(holder) || isAskedFor(fileOf(at)));
  const notCompared = uncomparedIn(change, isOfAsked);
  const changed = new Set(change.gaps.map(({ unit }) => unit.id));
  return {
    claims: wanted.map(toPlanned),
    notCompared,
    unchanged: Math.max(0, all.length - wanted.filter(({ action }) => action !== "create").length),
    unread: present.plan.builds.filter(
      (one) => one.coverage === "unread" && !one.isSample && !changed.has(one.id) && isAskedFor(one.site.folder),
    ).length,
  };
}

function uncomparedIn({ gaps, pairs, after }: Change, isOfAsked: (site: Site, file: string) => boolean): NotCompared[] {
  const unread = gaps
    .filter(({ unit, file }) => isOfAsked(unit.site, file))
    .map(({ unit, side, file, line, reason }) => ({
      build: unit.build?.label ?? after.label(unit.id),
      file,
      line: side === "after" ? line : undefined,
      reason: side === "after" ? reason : `in the git revision, ${reason}`,
    }));
  const renamed = pairs.filter(
    ({ how, after: { object } }) =>
      how === "renamed" &&
      isOfAsked(object.site, fileOf(object.heading.origin)) &&
      claimsHeldBy(after, object).length > 0,
  );
  return [
    ...unread,
    ...renamed.map(({ before: { object: old }, after: { object, unit } }) => ({
      build: unit.build?.label ?? "",
      file: fileOf(object.heading.origin),
      reason: `${old.title} becomes ${object.title}, and whether that is a new name depends on the release's, which is not known`,
    })),
  ];
}

export const referenceOf = ({ namespace, name }: PlannedClaim): string =>
  namespace === undefined ? name : `${namespace}/${name}`;

/** Whether it fails the plan. `allowed` holds names, with or without a namespace. */
export function fails(claim: PlannedClaim, allowed: readonly string[] = []): boolean {
  return isFailing(claim.action) && !allowed.includes(claim.name) && !allowed.includes(referenceOf(claim));
}

const TOTALS: Record<Action, string> = {
  destroy: "to destroy",
  race: "at risk",
  refuse: "refused",
  release: "to release",
  remove: "to remove",
  orphan: "to orphan",
  grow: "to grow",
  create: "to create",
};

export function totalsOf({ claims, notCompared, unchanged, unread }: DataPlan, changes = "changes"): string {
  const counts = ACTIONS.flatMap((action) => {
    const { length } = claims.filter((claim) => claim.action === action);
    return length > 0 ? `${length} ${TOTALS[action]}` : [];
  });
  return [
    counts.length > 0
      ? `Plan: ${counts.join(", ")}; ${unchanged} unchanged.`
      : `No claim ${notCompared.length > 0 ? "that could be compared " : ""}${changes}; ${unchanged} unchanged.`,
    notCompared.length > 0 && `${countOf(notCompared.length, "changed part")} could not be compared.`,
    unread > 0 && `${countOf(unread, "unread build")} did not change.`,
  ]
    .filter(Boolean)
    .join(" ");
}
