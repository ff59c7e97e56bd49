import type { Edit } from "../../source/edit/edit";
import type { FileEdit } from "../../source/edit/file-edits";
import { placeOf } from "../../source/origin";
import { asWritten, type Value } from "../../source/value";
import { claimsAdoptedBy } from "../../storage/adoption";
import type { Explorer } from "../../graph/explorer";
import { isWorkload } from "../../kubernetes/workload";
import { BACKUP_VOLUMES } from "../../storage/backups/velero";
import { foreignNamesOf } from "../foreign";
import { declarationsOf, type Declaration } from "../links";
import { sourceOf } from "../locate";
import { distinctlyWritten, linksTo, namedAlike } from "../navigation";
import { cautionFor } from "./cautions";
import { editsOf, toFiles } from "./edits";
import { checkFree, checkValid } from "./names";
import { selectorsOf } from "./patches";
import { CannotRename } from "./refusal";
import type { Renamable } from "./subject";

export interface Renaming {
  /** The old name. */
  readonly name: string;
  readonly edits: readonly Edit[];
  readonly files: readonly FileEdit[];
  readonly caution?: string;
  /** The places of the values that are meant to change. */
  readonly places: ReadonlySet<string>;
}

/** A value that holds the name, and what becomes of each text that was written for it. */
interface Change {
  readonly value: Value;
  readonly respell: (written: string) => string;
}

export function rename(graph: Explorer, { name, copies }: Omit<Renamable, "span">, newName: string): Renaming {
  const { revision } = graph;
  const ofAdopted = distinctlyWritten(copies.flatMap((copy) => adoptedThrough(graph, copy))).flatMap((claim) => {
    const written = asWritten(claim.at) ?? "";
    return changesFor(
      graph,
      namedAlike(graph, [claim], written),
      written,
      written.replace(name, () => newName),
    );
  });
  const changes = [...changesFor(graph, copies, name, newName), ...ofAdopted];
  const edits = changes.flatMap(({ value, respell }) => editsOf(value, respell));
  const files = toFiles(revision, edits);
  const places = new Set(changes.map(({ value }) => placeOf(value.origin)));
  return { name, edits, files, places, caution: cautionFor(graph, copies, name, files) };
}

function changesFor(graph: Explorer, copies: readonly Declaration[], name: string, newName: string): Change[] {
  const [declaration] = copies;
  if (!declaration) return [];
  const { sort } = declaration;
  checkValid(sort, newName);
  if (newName === name) return [];
  const links = linksTo(graph, copies).filter(({ holder }) => !holder.site.isLive);
  const respellWithin = (text = "") => text.replace(name, () => newName);
  const renamed = copies.filter(({ at }) => asWritten(at) === name);
  for (const copy of renamed) {
    checkValid(sort, respellWithin(copy.at.text));
    checkFree(graph, copy, links, respellWithin(copy.at.text));
  }
  const shared = links.find((link) => link.follow(graph).some(({ at }) => sourceOf(at) !== sourceOf(declaration.at)));
  if (shared) {
    throw new CannotRename(
      `The reference in ${shared.holder.title} may mean this ${sort} or another of the same name.`,
    );
  }

  const foreign = foreignNamesOf(graph, renamed);

  // A reference may spell out what a build or a StatefulSet adds around the name.
  const longer = new Set([
    ...renamed.map(({ at }) => at.text),
    ...links.filter((link) => link.sort !== sort).map(({ at }) => asWritten(at)),
  ]);
  const respell = (written: string) => (written === name || longer.has(written) ? respellWithin(written) : written);
  const objects = copies.map(({ object }) => object);
  const selectors = sort === "pod volume" ? [] : selectorsOf(graph.revision, objects, name);
  return [
    ...[...[...copies, ...links].map(({ at }) => at), ...selectors, ...foreign].map((value) => ({ value, respell })),
    ...copies.flatMap(backupListsOf).map((value) => ({
      value,
      respell: (list: string) => list.replace(/[^,\s]+/g, (item) => (item === name ? newName : item)),
    })),
  ];
}

/** The written claims that a claim template adopts. Left behind, they would be mounted no longer. */
function adoptedThrough(graph: Explorer, { object, at }: Declaration): Declaration[] {
  const templates = isWorkload(object) ? object.claimTemplates.filter(({ nameValue }) => nameValue === at) : [];
  return templates.flatMap((template) => claimsAdoptedBy(graph, template)).flatMap(declarationsOf);
}

const VELERO_LISTS = [BACKUP_VOLUMES, `${BACKUP_VOLUMES}-excludes`];

/** Velero picks a pod's volumes by name, so a backup would lose one that is renamed without its annotation. */
function backupListsOf({ object }: Declaration): Value[] {
  const annotations = isWorkload(object)
    ? object.value.get(...object.templatePath, "metadata", "annotations")
    : undefined;
  return VELERO_LISTS.flatMap((key) => annotations?.entries.get(key) ?? []);
}
