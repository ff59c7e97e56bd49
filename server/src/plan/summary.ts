import { countOf, listed } from "../source/wording";
import { describeAge } from "../index/snapshot-age";
import { ACTIONS, isFailing, type Action } from "../changes/claims/claim-change";
import type { PlannedFinding } from "./findings";
import type { Excuse } from "./gate";
import type { DataPlan, NotCompared, PlannedClaim } from "./plan";

/** A line of a plan, in the order in which to read them: first all that fails. */
export type PlanLine =
  | ({ readonly type: "claim" } & PlannedClaim)
  | ({ readonly type: "finding" } & PlannedFinding)
  | ({ readonly type: "not-compared" } & NotCompared);

export function linesOf({ claims, findings, notCompared }: DataPlan): PlanLine[] {
  const lines: PlanLine[] = [
    ...claims.filter(({ action }) => isFailing(action)).map((claim) => ({ type: "claim" as const, ...claim })),
    ...findings.filter(({ isRepeat }) => !isRepeat).map((finding) => ({ type: "finding" as const, ...finding })),
    ...notCompared.map((gap) => ({ type: "not-compared" as const, ...gap })),
    ...claims.filter(({ action }) => !isFailing(action)).map((claim) => ({ type: "claim" as const, ...claim })),
  ];
  return [...lines.filter(({ fails }) => fails), ...lines.filter(({ fails }) => !fails)];
}

/** The word that heads a line. */
export function headingOf(line: PlanLine): Action | "unusable" | "no backup" | "not compared" {
  if (line.type === "claim") return line.action;
  if (line.type === "not-compared") return "not compared";
  if (line.finding.occurrences.some(({ prediction }) => prediction.faults.includes("no-backup"))) return "no backup";
  return line.finding.occurrences.some(({ isRefusal }) => isRefusal) ? "refuse" : "unusable";
}

const FAILURES = [
  ["destroy", "claim", "would be destroyed"],
  ["race", "claim", "may be destroyed"],
  ["unusable", "app", "would start without usable data"],
  ["no backup", "backup", "would stop"],
  ["refuse", "change", "would be refused"],
  ["not compared", "change", "could not be compared"],
] as const;

/** The verdict, in one sentence. */
export function headlineOf(plan: DataPlan): string {
  const lines = linesOf(plan);
  const failures = FAILURES.flatMap(([heading, noun, outcome]) => {
    const { length } = lines.filter((line) => line.fails && headingOf(line) === heading);
    return length > 0 ? `${countOf(length, noun)} ${outcome}` : [];
  });
  if (plan.fails) return `The plan fails: ${listed(failures, FAILURES.length)}.`;
  const excused = lines.filter(({ excuse }) => excuse).length;
  return excused > 0 ? `The plan passes, with ${countOf(excused, "exception")}.` : "The plan passes.";
}

const TOTALS: Record<Action, string> = {
  destroy: "to destroy",
  race: "at risk",
  refuse: "refused",
  remove: "to remove",
  release: "to release",
  orphan: "to orphan",
  grow: "to grow",
  create: "to create",
};

export function totalsOf(plan: DataPlan): string {
  const { claims, findings, notCompared, spareMounts, unchanged, unread, notReached } = plan;
  const counts = ACTIONS.flatMap((action) => {
    const { length } = claims.filter((claim) => claim.action === action);
    return length > 0 ? `${length} ${TOTALS[action]}` : [];
  });
  const none =
    notCompared.length > 0
      ? "No other claim changes"
      : findings.length + spareMounts.length > 0
        ? "No claim is created, resized or deleted"
        : "No claim changes";
  return [
    `${counts.length > 0 ? `Plan: ${counts.join(", ")}` : none}; ${unchanged} unchanged.`,
    ...(spareMounts.length > 0 ? [`No longer mounted, though the app keeps the disk: ${listed(spareMounts)}.`] : []),
    ...(unread > 0 ? [`${countOf(unread, "unread build")} did not change.`] : []),
    ...(notReached > 0 ? [`The change does not reach ${countOf(notReached, "other release")}.`] : []),
    ...plan.snapshots.map(describeAge),
  ].join(" ");
}

export function wordsOfExcuse(excuse: Excuse): string {
  return excuse.by === "approved" ? `approved: ${excuse.reason}` : excuse.by;
}
