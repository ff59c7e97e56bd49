import { groupBy } from "../../source/collections";
import { countOf } from "../../source/wording";
import { SKIP_CAUSES, type SkipCause, type Skipped } from "../../files/skipped";
import { SEVERITIES } from "../../config/schema";
import { awaitsFetch, CURED_BY_REMOTES } from "../../builds/checkout-uses";
import { shown } from "../terminal";
import type { CheckResult } from "./format";

export interface SkippedLine extends Pick<Skipped, "file" | "line"> {
  readonly text: string;
}

/** A line for each cause, which gives the first of its kind in full. With `listsAll`, a line for each part. */
export function skippedLines({ coverage: { skipped }, listsAll }: CheckResult): SkippedLine[] {
  const groups = listsAll ? skipped.map((one) => [one] as const) : [...groupBy(skipped, ({ cause }) => cause).values()];
  return groups.map(([{ cause, file, line, reason }, ...others]) => {
    const more = others.length > 0 ? ` (and ${others.length} more where ${SKIP_CAUSES[cause]})` : "";
    return { file, line, text: reason + more };
  });
}

export const describeSkipped = ({ file, line, text }: SkippedLine): string =>
  `${shown(file)}${line === undefined ? "" : `:${line}`}: ${text}`;

/** The causes that one step cures, in the order in which to take the steps. */
const NEXT_STEPS: readonly (readonly [SkipCause, string])[] = [
  ["helm-unavailable", "install helm, or point CLAIMCHECK_HELM at it"],
  ["chart-not-fetched", "run claimcheck fetch"],
];

/** How much was seen, what was found, and the one next step. */
export function summaryOf(outcome: CheckResult): string {
  const {
    findings,
    coverage: { files, objects, builds, skipped },
    known,
  } = outcome;
  const gaps = gapsOf(outcome);
  if (objects === 0) return `Found no Kubernetes manifests${skipped.length > 0 ? " that could be read" : ""}.${gaps}`;
  const counts = SEVERITIES.flatMap((severity) => {
    const { length } = findings.filter((finding) => finding.severity === severity);
    return length === 0 ? [] : [severity === "info" ? `${length} info` : countOf(length, severity)];
  });
  const all = builds.read + builds.partial + builds.unread;
  const seen = builds.unread > 0 ? `${all - builds.unread} of ${countOf(all, "build")}` : countOf(all, "build");
  const scope = `${countOf(objects, "object")} in ${countOf(files, "file")}${all > 0 ? ` and ${seen}` : ""}`;
  const baseline = known > 0 ? ` The baseline covers ${known} more.` : "";
  return `Checked ${scope}: ${counts.join(", ") || (skipped.length > 0 ? "no problems in what was read" : "no problems")}.${baseline}${gaps}`;
}

function gapsOf(outcome: CheckResult): string {
  const { skipped } = outcome.coverage;
  for (const [cause, step] of NEXT_STEPS) {
    const { length } = skipped.filter((one) => one.cause === cause);
    if (length > 0) return ` ${countOf(length, "release")} ${length === 1 ? "was" : "were"} not read: ${step}.`;
  }
  const step = skippedLines(outcome).length < skipped.length ? "--show-skipped lists them" : 'see "skipped" above';
  const uses = outcome.service.revision.buildSet.builds.flatMap(({ checkoutUses }) => checkoutUses);
  const isRemote = skipped.some(({ cause }) => CURED_BY_REMOTES.includes(cause)) && uses.some(awaitsFetch);
  const fetch = isRemote ? " claimcheck fetch gets what is remote." : "";
  return skipped.length > 0 ? ` ${countOf(skipped.length, "part")} could not be analysed: ${step}.${fetch}` : "";
}
