import { addTo } from "../source/collections";
import type { FileEdit } from "../source/edit/file-edits";
import type { Finding } from "../findings/finding";
import { fixesFor, type CheckedFix } from "../trials/fixing";
import { candidatesFor, editsTogether } from "../trials/fixing-together";
import type { Service } from "../service/service";
import { commandOf, suggestionOf } from "../plan/moves";
import type { Rewrite } from "../host/write";
import type { Analysis } from "./analyse";
import { describeLocation } from "./formats/format";
import { shown } from "./terminal";

interface Step {
  readonly fixed: readonly { finding: Finding; fix: Omit<CheckedFix, "files" | "caution"> & { caution?: string } }[];
  readonly files: readonly FileEdit[];
}

export interface Repairs {
  readonly rewrites: readonly Rewrite[];
  readonly applied: number;
  readonly declined: readonly Finding[];
}

/** In memory, and step by step, so that each step is checked against the result of those before it. */
export async function fixEverywhere(analysis: Analysis, id: string, say: (line: string) => void): Promise<Repairs> {
  const { service } = analysis;
  const rewrites = new Map<string, Rewrite>();
  const earlier = new Map<string, string[]>();
  const declined = new Set<Finding>();
  // These have had their fix, and stay until that is merged.
  const waiting = new Set<string>();
  const mayOffer = (finding: Finding) =>
    finding.occurrences[0].rule.fixes.some((kind) => kind.id === id) && !waiting.has(keyOf(finding));
  const stillOpen = () => analysis.findings().filter((finding) => mayOffer(finding) && !declined.has(finding));
  // Two findings whose fixes undo each other would otherwise take turns for ever.
  const goesBack = ({ source, newText }: FileEdit) => earlier.get(source.path)?.includes(newText);

  let open = stillOpen();
  let applied = 0;
  let setbacks = 0;
  for (let width = open.length, [first] = open; first; [first] = open) {
    const isAlone = width === 1 || open.length === 1;
    const step = await (isAlone ? fixOne(service, first, id) : fixSeveral(service, open.slice(0, width), id));
    if (!step || step.files.some(goesBack)) {
      if (isAlone) declined.add(first);
      else if (width === 2) setbacks++;
      [open, width] = isAlone ? [open.slice(1), 1] : [open, Math.ceil(Math.min(width, open.length) / 2)];
      continue;
    }
    for (const { finding, fix } of step.fixed) {
      if (fix.mustBeMergedFirst) waiting.add(keyOf(finding));
      say(`${describeLocation(finding.span)}: ${fix.title}`);
      if (fix.caution) say(`  ${fix.caution}`);
      for (const move of fix.moves ?? [])
        say(`  To carry the data over: ${commandOf(suggestionOf(service.graph(), move), undefined, shown)}`);
    }
    for (const { source, newText, isNew } of step.files) {
      const { path, text } = source;
      rewrites.set(path, { path, before: isNew ? undefined : text, ...rewrites.get(path), after: newText });
      addTo(earlier, path, text);
      if (isNew) service.addFile(path, newText);
      else service.setBuffer(path, newText);
    }
    await service.finishWithCharts();
    [open, applied] = [stillOpen(), applied + step.fixed.length];
    // Where the fixes keep turning out to depend on one another, a pair is tried ever more rarely.
    if (width > 1 || applied >= setbacks ** 2) width *= 2;
  }
  return { rewrites: [...rewrites.values()], applied, declined: analysis.findings().filter(mayOffer) };
}

const keyOf = ({ occurrences: [{ subject, about }] }: Finding) =>
  [subject.site.scopes[0], subject.namespace, subject.title, about].join("\n");

async function fixOne(service: Service, finding: Finding, id: string): Promise<Step | undefined> {
  const [fix] = await fixesFor(service, finding, { only: id });
  return fix && { fixed: [{ finding, fix }], files: fix.files };
}

async function fixSeveral(service: Service, findings: readonly Finding[], id: string): Promise<Step | undefined> {
  const fixed = findings
    .filter(({ rule }) => rule === findings[0]?.rule)
    .flatMap((finding) => candidatesFor(service, finding).find(({ fix }) => fix.id === id) ?? []);
  const files = fixed.length > 1 ? await editsTogether(service, fixed) : undefined;
  return files && { fixed, files };
}
