import type { Edit, TextEdit } from "../source/edit/edit";
import type { Origin } from "../source/origin";
import type { SourceText, Span } from "../source/text";
import type { KubeObject } from "../kubernetes/object";
import { set } from "../fixes/editing";

const ANNOTATION = "claimcheck/ignore";

/** `# claimcheck-ignore: RULE[, RULE] [-- reason]`, up to the last rule. */
const COMMENT = /(?:^|\s)#+\s*claimcheck-ignore:\s*(\w+(?:-\w+)*(?:\s*,\s*\w+(?:-\w+)*)*)/;

const rulesIn = (list: string | undefined) => list?.split(/[\s,]+/) ?? [];

/** By a comment on the span's line or on the line above. */
export function isSuppressedAt({ source, start }: Span, rule: string): boolean {
  const { line } = source.positionAt(start);
  return [line, line - 1].some((near) => near >= 0 && rulesIn(COMMENT.exec(source.line(near))?.[1]).includes(rule));
}

export function isSuppressedIn(object: KubeObject, rule: string): boolean {
  return rulesIn(object.annotation(ANNOTATION)?.text).includes(rule);
}

/** Extends the comment that is there, or adds one above the value. Nothing for JSON, which has no comments. */
export function suppressByComment({ document, keyStart: start }: Origin, rule: string): TextEdit | undefined {
  const { source } = document;
  // Kustomize reads any patch that starts with a bracket as JSON.
  if (/^\s*(\[|\{\s*")/.test(source.text.slice(document.start, document.end))) return undefined;
  const { line } = source.positionAt(start);
  for (const near of line > 0 ? [line, line - 1] : [line]) {
    const comment = COMMENT.exec(source.line(near));
    const end = comment && source.lineStart(near) + comment.index + comment[0].length;
    if (end !== null) return { start: end, end, text: `, ${rule}` };
  }
  // A comment would cut a shell command in two.
  if (line > 0 && source.line(line - 1).endsWith("\\")) return undefined;
  const [offset, indent = ""] = [source.lineStart(line), /^[ \t]*/.exec(source.line(line))?.[0]];
  return { start: offset, end: offset, text: `${indent}# claimcheck-ignore: ${rule}${source.lineEnding}` };
}

export function suppressByAnnotation(object: KubeObject, rule: string): Edit {
  const existing = object.annotation(ANNOTATION)?.text;
  return set(object.value, ["metadata", "annotations", ANNOTATION], existing ? `${existing}, ${rule}` : rule);
}

export function suppressesAnywhere(source: SourceText | undefined, rule: string): boolean {
  return source?.text.split("\n").some((line) => rulesIn(COMMENT.exec(line)?.[1]).includes(rule)) ?? false;
}
