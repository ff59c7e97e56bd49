import { dirname, resolve } from "node:path/posix";
import * as v from "valibot";
import { groupBy } from "../source/collections";
import { headSpan } from "../source/origin";
import type { Unreadable } from "../source/parse";
import type { SourceText } from "../source/text";
import { compareText, isOnDisk } from "../files/paths";
import type { Config } from "../config/config";
import type { Revision } from "../index/revision";
import { compareFindings, type Finding } from "./finding";
import { fingerprintOf, identityOf, type Identity } from "./fingerprint";

/** The findings that are known, and so left out. */
export type Baseline = readonly Identity[];

/** A baseline, or why the text is none. */
export type ParsedBaseline = { readonly entries: Baseline; readonly mistake?: string };

const VERSION = 1;

const HEADER = v.object({ claimcheckBaseline: v.number() });
const BASELINE = v.object({
  findings: v.array(
    v.object({ rule: v.string(), file: v.string(), object: v.string(), about: v.optional(v.string()) }),
  ),
});

export function printBaseline(baseline: Baseline): string {
  const order = ({ file, object, rule, about = "" }: Identity) => [file, object, rule, about].join("\n");
  const findings = baseline.toSorted((a, b) => compareText(order(a), order(b)));
  return `${JSON.stringify({ claimcheckBaseline: VERSION, findings }, undefined, 2)}\n`;
}

export function parseBaseline(text: string): ParsedBaseline {
  const notOne = { entries: [], mistake: "not a baseline that --write-baseline wrote" };
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch {
    return notOne;
  }
  if (!v.is(HEADER, data)) return notOne;
  if (data.claimcheckBaseline > VERSION)
    return { entries: [], mistake: `baseline format ${data.claimcheckBaseline} needs a newer Claimcheck` };
  return v.is(BASELINE, data) ? { entries: data.findings } : notOne;
}

export const baselinePathOf = ({ folder, data }: Config): string | undefined =>
  data.baseline === undefined ? undefined : resolve(folder, data.baseline);

const baselineIn = ({ text }: SourceText) => parseBaseline(text);

/** It is read as any file of the revision is, and so follows edits. One that has yet to be written excuses nothing. */
function baselineAt({ files }: Revision, path: string | undefined): ParsedBaseline {
  const source = path === undefined ? undefined : files.current(path)?.source;
  if (!source || source.text === "") return { entries: [], mistake: path && files.failure(path) };
  return source.derive(baselineIn);
}

export function baselineMistakesOf(revision: Revision, config: Config): Unreadable[] {
  const { mistake } = baselineAt(revision, baselinePathOf(config));
  const setting = config.written?.get("baseline");
  return mistake !== undefined && setting ? [{ reason: `baseline: ${mistake}`, at: headSpan(setting.origin) }] : [];
}

/** `chosen` serves for all of them, in place of the baseline that each one's configuration names. */
export function withoutKnown(revision: Revision, findings: Finding[], chosen: Baseline | undefined): Finding[] {
  if (chosen) return unexcused(revision, findings, chosen);
  const byBaseline = groupBy(findings, ({ span }) => baselinePathOf(revision.layout.configOf(span.source.path)));
  return [...byBaseline].flatMap(([path, group]) => unexcused(revision, group, baselineAt(revision, path).entries));
}

/**
 * Each entry excuses one finding, so a second fault of the same kind in the same object is still reported. An entry whose
 * file is gone excuses the same finding in another: the one whose path is most like it.
 */
function unexcused(revision: Revision, findings: Finding[], baseline: Baseline): Finding[] {
  if (baseline.length === 0) return findings;
  const entries = groupBy(baseline, fingerprintOf);
  const left = findings
    .toSorted(compareFindings)
    .map((finding) => ({ finding, identity: identityOf(revision, finding) }))
    .filter(({ identity }) => !entries.get(fingerprintOf(identity))?.pop());

  const anywhere = (identity: Identity) => fingerprintOf({ ...identity, file: "" });
  const spare = groupBy([...entries.values()].flat(), anywhere);
  const moves = left.flatMap(({ finding, identity }) => {
    const { path } = finding.span.source;
    const isGone = ({ file }: Identity) =>
      !revision.host.exists(resolve(revision.layout.boundaryOf(dirname(path)), file));
    const candidates = isOnDisk(path) ? (spare.get(anywhere(identity)) ?? []).filter(isGone) : [];
    return candidates.map((entry) => ({ finding, entry, likeness: stepsInCommon(entry.file, identity.file) }));
  });
  const used = new Set<Finding | Identity>();
  for (const { finding, entry } of moves.sort((a, b) => b.likeness - a.likeness)) {
    if (!used.has(finding) && !used.has(entry)) used.add(finding).add(entry);
  }
  return left.map(({ finding }) => finding).filter((finding) => !used.has(finding));
}

function stepsInCommon(a: string, b: string): number {
  const steps = new Set(b.split("/"));
  return a.split("/").filter((step) => steps.has(step)).length;
}
