import type { FileEdit } from "../../source/edit/file-edits";
import { asWritten } from "../../source/value";
import { listed } from "../../source/wording";
import { coverageOf } from "../../index/coverage";
import type { Revision } from "../../index/revision";
import type { Explorer } from "../../graph/explorer";
import type { Declaration, Sort } from "../links";
import { makesClaims } from "../navigation";
import { fateOfGenerated, fateOfOldClaim } from "./old-claims";
import { placesLeftBehind } from "./left-behind";

const ON_A_CLUSTER: Partial<Record<Sort, string>> = {
  claim: "On a cluster, a renamed claim is a new, empty one.",
  volume: "On a cluster, a renamed volume is a new one, and a bound claim cannot change its volumeName.",
  class: "On a cluster, an existing claim cannot change its class, so the API server will refuse it.",
};

const OF_TEMPLATE =
  "On a cluster, a renamed claim template makes new, empty claims, and the StatefulSet must be re-created.";

/** As many as a dialog can show. */
const MOST_PLACES = 15;

/** What the user has to know before a rename. `copies` is its declaration in each build. */
export function cautionFor(
  graph: Explorer,
  copies: readonly Declaration[],
  name: string,
  edits: readonly FileEdit[],
): string | undefined {
  const { revision } = graph;
  const [first] = copies;
  if (!first) return undefined;
  const isTemplate = makesClaims(first.object, name);
  // Only a patch can refer to an ordinary pod volume from outside its workload.
  const mayRefer = (path: string) =>
    first.sort !== "pod volume" || isTemplate || copies.some(({ object }) => object.site.build?.files.has(path));
  const textOf = (path: string) =>
    edits.find(({ source }) => source.path === path)?.newText ?? revision.files.current(path)?.source.text ?? "";
  const unread = unanalysedFiles(revision)
    .filter((path) => mayRefer(path) && mentions(textOf(path), name, isTemplate))
    .map((path) => revision.layout.label(path));
  // A patch may give a copy another name altogether, which it keeps.
  const renamed = copies.filter(({ at }) => asWritten(at) === name);
  const left = first.sort === "pod volume" ? [] : placesLeftBehind(graph, renamed, name, edits);
  const paragraphs = [
    renamed.length > 0 && (isTemplate ? OF_TEMPLATE : ON_A_CLUSTER[first.sort]),
    isTemplate ? fateOfGenerated(renamed) : fateOfOldClaim(graph, renamed),
    left.length > 0 && [`These mention "${name}" too, and are not changed:`, ...bulleted(left)].join("\n"),
    unread.length > 0 && `"${name}" remains in ${listed(unread, MOST_PLACES)}, which could not be fully analysed.`,
  ];
  return paragraphs.filter(Boolean).join("\n\n") || undefined;
}

function bulleted(places: readonly string[]): string[] {
  const rest = places.length - MOST_PLACES;
  return [...places.slice(0, MOST_PLACES), ...(rest > 0 ? [`and ${rest} more`] : [])].map((place) => `• ${place}`);
}

/** Those that were skipped, scripts, whose commands are not changed, and those of a component that no build uses. */
function unanalysedFiles(revision: Revision): string[] {
  const { builds, consumed } = revision.buildSet;
  const built = new Set(builds.flatMap(({ files }) => [...files.keys()]));
  const skipped = coverageOf(revision).skipped.map(({ file }) => file);
  const scripts = builds.flatMap(({ role, entry }) => (role === "script" ? (entry ?? []) : []));
  return [...new Set([...skipped, ...scripts, ...[...consumed].filter((path) => !built.has(path))])];
}

/** Whether the name is one of the text's words, or the start of one. A key such as `data:` does not count. */
export function mentions(text: string, name: string, mayBePrefix = false): boolean {
  if (!text.includes(name)) return false;
  const words = text.match(/[\w.-]+:?/g) ?? [];
  return words.some((word) => word === name || (mayBePrefix && word.startsWith(`${name}-`)));
}
