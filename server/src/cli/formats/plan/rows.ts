import { quote } from "shell-quote";
import { groupBy } from "../../../source/collections";
import { rangeOf } from "../../../source/text";
import { capitalised, listed } from "../../../source/wording";
import type { Service } from "../../../service/service";
import { entryTextOf } from "../../../plan/approving";
import { referenceOf, type Judgement } from "../../../plan/gate";
import { commandOf } from "../../../plan/moves";
import type { DataPlan, PlannedClaim } from "../../../plan/plan";
import { headingOf, totalsOf, wordsOfExcuse, type PlanLine } from "../../../plan/summary";
import { shown } from "../../terminal";
import { describeLocation } from "../format";

export interface PlanReport {
  readonly service: Service;
  readonly plan: DataPlan;
  /** The arguments that say what was compared, as the command was given them. */
  readonly args: readonly string[];
  /** The git revision that is live. Nothing where two folders are compared. */
  readonly since: string | undefined;
  /** A path as output shows it. The old side may be a folder of its own. */
  readonly shownAt: (path: string, isPast: boolean) => string;
}

/** A line of a plan in words, for the formats that people read. */
export interface Row {
  readonly heading: ReturnType<typeof headingOf>;
  readonly fails: boolean;
  /** The claims, or the build that was not compared. */
  readonly subject: string;
  readonly size: string;
  readonly where: string;
  readonly why: string;
  readonly excuse: string | undefined;
  /** What to do about a failure, each after its label. */
  readonly advice: readonly (readonly [label: string, text: string])[];
}

const BEFORE = " (before the change)";

export function rowOf(line: PlanLine, report: PlanReport): Row {
  const { fails, excuse, toApprove } = line;
  const { route, ...words } = wordsOf(line, report);
  const entries = [...groupBy(toApprove, ({ config }) => config)].map(
    ([config, wanted]) => `add ${listed(wanted.map(entryTextOf))} to "approved" in ${shown(config)}`,
  );
  const moves = commandsFor(line, report).map((command) => ["To move the data", command] as const);
  const backup = line.type === "claim" && line.backup ? [["Backup", line.backup] as const] : [];
  const advice = fails
    ? [...backup, ...(route ? [route] : []), ...moves, ["To approve", entries.join("; ")] as const]
    : [];
  return { ...words, heading: headingOf(line), fails, excuse: excuse && wordsOfExcuse(excuse), advice };
}

/** The commands that plan what keeps a line's data. Rendered files are no manifests to edit. */
export function commandsFor(line: Partial<Pick<PlannedClaim, "moves">> & Judgement, { since }: PlanReport): string[] {
  return since === undefined || !line.fails ? [] : (line.moves ?? []).map((move) => commandOf(move, since, shown));
}

function wordsOf(
  line: PlanLine,
  { shownAt }: PlanReport,
): Pick<Row, "subject" | "size" | "where" | "why"> & { route?: Row["advice"][number] } {
  const inClusters = (clusters: readonly (string | undefined)[]) => {
    const known = [...new Set(clusters)].filter((one) => one !== undefined);
    return known.length > 0 ? `, ${known.length > 1 ? "clusters" : "cluster"} ${listed(known)}` : "";
  };
  switch (line.type) {
    case "claim": {
      const { span, isPast, build, cluster, size = "", reason, safeRoute } = line;
      const where = `${shownAt(span.source.path, isPast)}:${rangeOf(span).start.line + 1}${isPast ? BEFORE : ""}, in ${build}${inClusters([cluster])}`;
      return {
        subject: referenceOf(line),
        size,
        where,
        why: reason,
        route: safeRoute ? ["Safe route", safeRoute] : undefined,
      };
    }
    case "finding": {
      const { claims, finding } = line;
      const where = `${describeLocation(finding.span)}, ${finding.rule}${inClusters(claims.map(({ site }) => site.cluster))}`;
      return { subject: listed(claims.map(referenceOf)), size: "", where, why: finding.message };
    }
    case "not-compared": {
      const { build, cluster, file, line: number, isPast, reason, remedy } = line;
      const where = `${shownAt(file, isPast)}${number === undefined ? "" : `:${number}`}${isPast ? BEFORE : ""}${inClusters([cluster])}`;
      return { subject: build, size: "", where, why: `${capitalised(reason)}.`, route: ["To compare it", remedy] };
    }
  }
}

/** What follows the lines. */
export function closingOf({ plan, args }: PlanReport): string[] {
  const { notDeployed, notPromoted, fails } = plan;
  const command = quote(["claimcheck", "plan", ...args, "--approve"]);
  return [
    totalsOf(plan),
    ...(notDeployed.length > 0 ? [`Left out, since no cluster lists it: ${listed(notDeployed.map(shown), 5)}.`] : []),
    ...(notPromoted.length > 0
      ? [`Left out until a pinned source is moved to it: ${listed(notPromoted.map(shown), 5)}.`]
      : []),
    ...(fails ? [`If all of this is meant, run ${command} REASON, and commit what it writes.`] : []),
  ];
}
