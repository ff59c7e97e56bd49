import { diffLines } from "diff";
import { headSpan } from "../source/origin";
import type { Span } from "../source/text";
import { namerOf } from "../builds/checkout-uses";
import type { Revision } from "../index/revision";

/** Beyond this many changed lines, little is left of the old text to look for. */
const MOST_CHANGES = 500;

/** Nobody can open another checkout, so the line that names it stands for a span in there. */
export function spanToShow({ buildSet }: Revision, span: Span): Span {
  const namer = namerOf(buildSet, span.source.path, undefined);
  return namer ? headSpan(namer.at) : span;
}

/** Where a span is now, if it comes from an older text of its file. One whose line has changed shrinks to that change. */
export function relocate(revision: Revision, span: Span): Span {
  const shown = spanToShow(revision, span);
  if (shown !== span) return relocate(revision, shown);
  const source = revision.files.current(span.source.path)?.source;
  if (!source || revision.isCurrent(span.source)) return span;
  let before = 0;
  let now = 0;
  const changes = diffLines(span.source.text, source.text, { maxEditLength: MOST_CHANGES }) ?? [];
  for (const { added, removed, value } of changes) {
    if (!added && span.start < before + value.length) {
      if (removed) break;
      return { source, start: now + span.start - before, end: now + Math.min(span.end - before, value.length) };
    }
    if (!added) before += value.length;
    if (!removed) now += value.length;
  }
  return { source, start: now, end: now };
}
