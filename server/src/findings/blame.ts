import { distinctBy, groupBy } from "../source/collections";
import { fileOf, firstWriterOf, headSpan, placeOf, type Origin } from "../source/origin";
import { holdsOrigin } from "../source/patches";
import { listed } from "../source/wording";
import { depthOf, type Build } from "../kubernetes/object";
import { isInOtherCheckout } from "../files/other-checkouts";
import { compareText, isWithin, STDIN } from "../files/paths";
import { SEVERITIES } from "../config/schema";
import { buildOf } from "../builds/build";
import { namerOfOrigin } from "../builds/checkout-uses";
import { templateNameOf } from "../builds/helm/output";
import { KEY } from "../index/keys";
import { compareObjects } from "../index/object-index";
import type { Revision } from "../index/revision";
import type { Note } from "../rules/rule";
import { isSuppressedAt, isSuppressedIn } from "./suppression";
import { buildsOf, type Finding } from "./finding";
import type { Occurrence } from "./occurrences";

type Group = Finding["occurrences"];

/** Equal for the occurrences that builds inherit from one piece of text. */
export function causeOf({ rule, at, subject, within = subject }: Occurrence): string {
  return `${rule.id}|${placeOf(at.origin)}|${placeOf(firstWriterOf(within.value.origin))}`;
}

/** How many builds hold the object that a group is about. */
export function copyCount({ index }: Revision, [{ subject }]: Group): number {
  return subject.site.build ? index.everywhere(KEY.copies(subject)).length : 1;
}

/** The findings for occurrences of one cause, less those that are suppressed or out of scope. */
export function findingsOf(revision: Revision, group: Group, isWanted = isShown): Finding[] {
  const ordered = group.toSorted(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || compareObjects(a.subject, b.subject),
  );
  const blamed = overlaysToBlame(ordered, copyCount(revision, group));
  const placed = ordered
    .map((occurrence, index) => ({ occurrence, at: blamed?.[index]?.at ?? writtenCauseOf(occurrence) }))
    .filter(({ occurrence, at }) => isWanted(revision, occurrence, at))
    .map((one) => ({ ...one, ...namerOfOrigin(revision.buildSet, one.at, buildOf(one.occurrence.subject)) }))
    .filter(({ occurrence, at, where }) => where === undefined || isWanted(revision, occurrence, at));
  // One value can be at fault twice in one object, as a mode that is both misspelt and out of place.
  const turns = groupBy(placed, ({ occurrence }) => occurrence.subject);
  const keyOf = (one: (typeof placed)[number]) =>
    `${placeOf(one.at)}|${turns.get(one.occurrence.subject)?.indexOf(one) ?? 0}`;
  return Array.from(groupBy(placed, keyOf).values(), ([first, ...others]) =>
    toFinding(revision, first.at, [first.occurrence, ...others.map(({ occurrence }) => occurrence)], first.where),
  );
}

const canBeOpened = (origin: Origin) => origin.standsFor === undefined && !isInOtherCheckout(fileOf(origin));

/** The same fault in a pinned revision and in the working tree is reported where it can be fixed. */
export function withoutPreviewed(occurrences: readonly Occurrence[]): readonly Occurrence[] {
  const isPreview = ({ subject }: Occurrence) => buildOf(subject)?.recipe.isPreview === true;
  const keyOf = ({ rule, subject, message }: Occurrence) =>
    [rule.id, subject.site.cluster, subject.site.build?.label, subject.namespace, subject.title, message].join();
  const previewed = new Set(occurrences.filter(isPreview).map(keyOf));
  return previewed.size === 0 ? occurrences : occurrences.filter((one) => isPreview(one) || !previewed.has(keyOf(one)));
}

/** Where the fault shows in a chart that the user cannot open, it sits on a value of theirs that leads to it. */
function writtenCauseOf({ at, notes = [] }: Occurrence): Origin {
  const isWritten = (note: Note | undefined) =>
    note?.isCause === true && canBeOpened(note.at) && fileOf(note.at) === fileOf(at.origin);
  return (at.origin.standsFor === undefined ? undefined : notes.find(isWritten)?.at) ?? at.origin;
}

/** For each occurrence, the line in an overlay that brings the fault about. Nothing where the base is at fault. */
function overlaysToBlame(group: readonly Occurrence[], copies: number): Note[] | undefined {
  const spareSome = group.length < copies;
  const suspects = group.map(({ subject, within = subject, at, notes = [] }) => {
    const own = depthOf(subject, at.origin);
    const outer = notes.filter(
      (note): note is Note => note?.isCause === true && own < Infinity && depthOf(subject, note.at) < own,
    );
    // What a patch adds to the very object at fault was never the base's doing.
    const isAdded = (note: Note) => note.at.overrides === undefined && holdsOrigin(within.value, note.at);
    const certain = outer.find((note) => spareSome || note.isDecisive === true || isAdded(note));
    return { certain, likely: certain ?? outer.find((note) => note.at.overrides !== undefined || note.isRemoval) };
  });
  // Where each overlay overrides a value in its own way and all have the fault, the base is likely to have it too.
  const isOnePatch = new Set(suspects.map(({ likely }) => likely && placeOf(likely.at))).size === 1;
  const blamed = suspects.flatMap(({ certain, likely }) => (isOnePatch ? likely : certain) ?? []);
  return blamed.length === group.length ? blamed : undefined;
}

function isShown(revision: Revision, { rule, subject, within, at: own }: Occurrence, at: Origin): boolean {
  const { source } = at.document;
  const { layout } = revision;
  // The last good text of a half-typed document keeps other files steady, but its own positions are out of date.
  if (!revision.isCurrent(source) || revision.isSnapshot(source.path)) return false;
  if (layout.configOf(source.path).isExcluded(source.path)) return false;
  return (
    ![at, own.origin].some((origin) => isSuppressedAt(headSpan(origin), rule.id)) &&
    ![subject, within].some((object) => object && isSuppressedIn(object, rule.id))
  );
}

/** `where` is the place in another checkout that `at` stands for. */
function toFinding(revision: Revision, at: Origin, occurrences: Group, where: string | undefined): Finding {
  const [{ rule, severity, message, notes = [], at: own }] = occurrences;
  const printed = at.printedAt && { at: at.printedAt, message: "The template prints it here" };
  const chain = [printed, ...notes, { at: own.origin, message: "The fault shows here" }].filter(
    (note) => note !== undefined,
  );
  const others = chain.filter((note) => placeOf(note.at) !== placeOf(at) && canBeOpened(note.at));
  return {
    rule: rule.id,
    severity,
    message: message + (where === undefined ? "" : ` (From ${where}.)`) + buildsClause(revision, at, occurrences),
    at,
    span: headSpan(at),
    related: distinctBy(others, (note) => placeOf(note.at)).map((note) => ({
      span: headSpan(note.at),
      message: note.message,
    })),
    occurrences,
  };
}

/** Names the builds, unless the finding sits in the only one's own folder. */
function buildsClause({ layout }: Revision, at: Origin, occurrences: Group): string {
  const builds = buildsOf(occurrences);
  const template = builds[0]?.id === STDIN ? templateNameOf(at.document) : undefined;
  if (template) return ` (From ${template}.)`;
  // A chart's folder serves all of its renderings, so only the last values file is one rendering's own.
  const isOwn = ({ files }: Build) =>
    occurrences[0].subject.site.build?.role !== "manifests"
      ? files.get(fileOf(at)) === 0
      : isWithin(layout.folderOf(fileOf(at)), occurrences[0].subject.site.folder);
  const isAtHome = builds.length === 1 && builds.every(isOwn);
  if (builds.length === 0 || isAtHome || builds[0]?.id === STDIN) return "";
  return ` (In ${builds.length === 1 ? "build" : "builds"} ${listed(builds.map(({ label }) => label).sort(compareText), 4)}.)`;
}
