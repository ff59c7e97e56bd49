import { fileOf, placeOf } from "../../source/origin";
import type { Value } from "../../source/value";
import { listed } from "../../source/wording";
import type { KubeObject } from "../../kubernetes/object";
import { buildOf } from "../../builds/build";
import { coverageOf } from "../../index/coverage";
import { compareText } from "../../files/paths";
import type { Delta, Revision } from "../../index/revision";
import type { Explorer } from "../../graph/explorer";
import { descendantsOf } from "../written";
import { mentions } from "./cautions";
import type { Renaming } from ".";
import { checkReferences } from "./references";
import { CannotRename } from "./refusal";

/**
 * Throws unless the edited workspace differs in the renamed values alone, and those that were equal still are. An anchor,
 * a patch or a replacement can carry a change further, or hold it back.
 */
export function verifyRename(graph: Explorer, renaming: Renaming, after: Revision, changes: Delta): void {
  const was = coverageOf(graph.revision).skipped;
  const now = coverageOf(after).skipped;
  const countIn = (skipped: typeof was, path: string) => skipped.filter(({ file }) => file === path).length;
  const broken = now.length > was.length && now.find(({ file }) => countIn(now, file) > countIn(was, file));
  if (broken) throw new CannotRename(`The new name would break ${after.layout.label(broken.file)}: ${broken.reason}.`);

  const removed = changes.removed.toSorted(byBuildOrFile);
  const added = changes.added.toSorted(byBuildOrFile);
  const object = firstChangedFurther(renaming, removed, added);
  if (!object) {
    const pairs = removed.map((before, index) => ({ before, after: added[index] ?? before }));
    checkReferences(graph, renaming, pairs);
    return;
  }
  const script = buildOf(object);
  if (script?.role === "script")
    throw new CannotRename(`The new name would change what the commands in ${script.label} do.`);
  const suspects = [...(object.site.build?.files.keys() ?? [])]
    .filter((path) => !renaming.files.some(({ source }) => source.path === path))
    .filter((path) => mentions(after.files.current(path)?.source.text ?? "", renaming.name))
    .map((path) => after.layout.label(path));
  const build = object.site.build ? ` in ${object.site.build.label}` : "";
  throw new CannotRename(
    `The new name would change more of ${object.title}${build}, through an anchor or a patch.` +
      (suspects.length > 0 ? ` Look for "${renaming.name}" in ${listed(suspects)}.` : ""),
  );
}

/** Within each, objects keep their order, whatever their names become. */
function byBuildOrFile(a: KubeObject, b: KubeObject): number {
  const homeOf = ({ site, value }: KubeObject) => site.build?.id ?? fileOf(value.origin);
  return compareText(homeOf(a), homeOf(b));
}

function firstChangedFurther(
  { places }: Renaming,
  removed: readonly KubeObject[],
  after: readonly KubeObject[],
): KubeObject | undefined {
  const newNames = new Map<string | undefined, string | undefined>();
  const changed = removed.find((object, index) => {
    const successor = after[index];
    const was = [...descendantsOf(object.value)];
    const now = successor ? [...descendantsOf(successor.value)] : [];
    const isStray = ({ origin, text }: Value, at: number) => {
      if (!places.has(placeOf(origin))) return text !== now[at]?.text;
      if (!newNames.has(text)) newNames.set(text, now[at]?.text);
      return newNames.get(text) !== now[at]?.text;
    };
    return was.length !== now.length || was.some(isStray);
  });
  return changed ?? after[removed.length];
}
