import { basename } from "node:path/posix";
import { splitDocuments } from "../source/documents";
import { parseDocument } from "../source/parse";
import type { Span } from "../source/text";
import { hostLanguageOf } from "../files/languages";
import { CONFIG_NAME } from "../config/config";
import { buildOf } from "../builds/build";
import type { Revision } from "../index/revision";
import { relocate } from "../editor/relocate";
import type { Finding } from "../findings/finding";
import type { Service } from "../service/service";
import type { Deletion } from "./deletions";
import { holds, type Draft } from "./typing";
import type { Unread } from "./unread";

/** Keeps the findings from coming and going while the user types. */
export class TypingFilter {
  private shown: readonly Finding[] = [];
  /** Those of `shown` that the analysis no longer gives, because their text does not parse. */
  private kept = new Set<Finding>();

  private deletions: readonly Deletion[] = [];

  private broken: readonly Unread[] = [];

  /** Most text does not parse at some point while it is typed, so that shows only once the user has left it. */
  steadyBroken(draft: Draft | undefined, present: readonly Unread[]): readonly Unread[] {
    const isInDraft = ({ at }: Unread) => draft?.isTyped === true && isIn(draft, at);
    const wasBroken = this.broken.some(isInDraft);
    return (this.broken = present.filter((notice) => wasBroken || !isInDraft(notice)));
  }

  /** A claim that is half typed is not there either, so a new deletion waits as an omission does. */
  steadyDeletions({ revision }: Service, draft: Draft | undefined, present: readonly Deletion[]): readonly Deletion[] {
    if (draft && basename(draft.source.path) === CONFIG_NAME && isBroken(revision, draft)) return this.deletions;
    const isPremature = ({ at, reason }: Deletion) =>
      draft?.isTyped === true &&
      at.source.path === draft.source.path &&
      !this.deletions.some((shown) => shown.reason === reason);
    return (this.deletions = present.filter((deletion) => !isPremature(deletion)));
  }

  /** What to show in place of the present findings. */
  steady(service: Service, draft: Draft | undefined, present: readonly Finding[]): readonly Finding[] {
    const { revision } = service;
    // A configuration that does not parse counts for nothing, which would bring back all that it excuses.
    if (draft && basename(draft.source.path) === CONFIG_NAME && isBroken(revision, draft)) return this.shown;
    const isStalled = stalledBy(revision, draft);
    const isInBrokenText = brokenTextOf(service, draft, this.kept);
    const kept = this.shown.flatMap((finding) => {
      if (!isStalled(finding) && !isInBrokenText(finding)) return [];
      const related = finding.related.map((note) => ({ ...note, span: relocate(revision, note.span) }));
      return { ...finding, span: relocate(revision, finding.span), related };
    });
    const isPremature = (finding: Finding) =>
      draft?.isTyped === true &&
      finding.occurrences[0].isOmission === true &&
      isIn(draft, finding.span) &&
      !this.shown.some(({ span, message }) => message === finding.message && span.source.path === draft.source.path);
    const isKept = ({ rule, span }: Finding) => kept.some((one) => one.rule === rule && isIn(one.span, span));
    const fresh = present.filter((finding) => !isStalled(finding) && !isPremature(finding) && !isKept(finding));
    this.kept = new Set(kept);
    return (this.shown = [...fresh, ...kept]);
  }
}

const isIn = (outer: Span, { source, start }: Span) => source.path === outer.source.path && holds(outer, start);

/** A template or a script is not YAML as a whole, however well it is written. */
function isBroken({ buildSet }: Revision, document: Span): boolean {
  const { source } = document;
  if (hostLanguageOf(source) || parseDocument(document).error === undefined) return false;
  return !buildSet.builds.some((build) => build.isTemplate(source.path));
}

/** Whether a finding is of a build that cannot say more of it until the draft is fixed. */
function stalledBy(revision: Revision, draft: Draft | undefined): (finding: Finding) => boolean {
  const readers = draft ? revision.buildSet.builds.filter(({ reads }) => reads.has(draft.source.path)) : [];
  if (!draft || readers.length === 0) return () => false;
  const byId = new Map(readers.map((build) => [build.id, build]));
  const isDraftBroken = isBroken(revision, draft);
  return ({ occurrences }) =>
    occurrences.some(({ subject }) => {
      const then = buildOf(subject);
      const now = then && byId.get(then.id);
      if (!now) return false;
      const hasLostHeredoc = now.role === "script" && now.output.skipped.length > then.output.skipped.length;
      return isDraftBroken || hasLostHeredoc || now.coverage === "unread";
    });
}

/** Whether a finding that was shown now lies in a document of an open file that does not parse. */
function brokenTextOf(service: Service, draft: Draft | undefined, kept: ReadonlySet<Finding>) {
  const { revision } = service;
  const answers = new Map<string, boolean>();
  return (finding: Finding): boolean => {
    const { path } = finding.span.source;
    if (path !== draft?.source.path && !kept.has(finding)) return false;
    if (!service.isOpen(path) || (!kept.has(finding) && revision.isCurrent(finding.span.source))) return false;
    const span = relocate(revision, finding.span);
    const document = splitDocuments(span.source).find((one) => isIn(one, span));
    if (!document) return false;
    const key = `${document.start}:${path}`;
    if (!answers.has(key)) answers.set(key, isBroken(revision, document));
    return answers.get(key) === true;
  };
}
