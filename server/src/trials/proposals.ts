import { distinctBy, groupBy } from "../source/collections";
import { CannotEdit, type Edit } from "../source/edit/edit";
import { toFileEdits, type FileEdits } from "../source/edit/file-edits";
import type { Trees } from "../source/edit/tree";
import { placeOf } from "../source/origin";
import type { KubeObject } from "../kubernetes/object";
import { Claim } from "../kubernetes/storage";
import { isInOtherCheckout } from "../files/other-checkouts";
import { RELEASE_NAME } from "../builds/helm/helm";
import type { Graph } from "../graph/graph";
import type { Change } from "../changes/change";
import type { Fix } from "../fixes/fix";
import { reportsOf, type Occurrence } from "../findings/occurrences";
import type { Service } from "../service/service";

export function proposalsOf(graph: Graph, { subject, rule, ordinal, fixes }: Occurrence, change?: Change): Fix[] {
  const propose = fixes ?? reportsOf(graph, subject, rule.check)[ordinal]?.fixes;
  return (propose?.(change) ?? []).filter((fix) => fix !== undefined);
}

/** The objects that a fix is expected to change. */
export function aimsOf({ changes }: Fix, faults: readonly Occurrence[]): KubeObject[] {
  const aims = [...changes, ...faults.flatMap(({ subject, within }) => [subject, within ?? subject])];
  return aims.map((one) => (one instanceof Claim && one.owner) || one);
}

export const writesMadeUpName = ({ files }: FileEdits): boolean =>
  files.some(({ edits }) => edits.some(({ text }) => text.includes(RELEASE_NAME)));

/** Nothing where the edits cannot be made safely. */
export function textEditsOf({ revision }: Service, wanted: readonly Edit[], trees?: Trees): FileEdits | undefined {
  const isStale = (edit: Edit) => {
    const { source } = edit.target.document;
    return edit.op === "insert-text" && edit.createsFile
      ? revision.host.exists(source.path)
      : !revision.isCurrent(source);
  };
  // Builds that share a file each ask for the same text in it.
  const all = distinctBy(wanted, (edit) =>
    edit.op === "insert-text"
      ? placeOf(edit.target) + edit.text
      : edit.op === "remove-document"
        ? placeOf(edit.target)
        : edit,
  );
  const sources = [...new Set(all.map(({ target }) => target.document.source))];
  const isOutOfDate = all.some(isStale);
  if (isOutOfDate || sources.some(({ path }) => revision.isSnapshot(path))) return undefined;
  // Two versions of one file would each be edited without the other's changes.
  if (groupBy(sources, ({ path }) => path).size < sources.length) return undefined;
  try {
    const edits = toFileEdits(all.map(asOverride), trees);
    const isEditable = edits.files.length > 0 && !edits.files.some(({ source }) => isInOtherCheckout(source.path));
    return isEditable ? edits : undefined;
  } catch (error) {
    if (error instanceof CannotEdit) return undefined;
    throw error;
  }
}

/** A default of a chart that the user cannot edit is changed by overriding it in the release's values. */
function asOverride(edit: Edit): Edit {
  const valuesLocation = edit.target.overrideAt;
  if (!valuesLocation || (edit.op !== "set" && edit.op !== "append")) return edit;
  return { ...edit, target: valuesLocation.target, path: [...valuesLocation.path, ...edit.path] };
}
