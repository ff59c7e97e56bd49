import { dirname } from "node:path/posix";
import { groupBy } from "../source/collections";
import { fileOf, firstWriterOf } from "../source/origin";
import { listed } from "../source/wording";
import type { KubeObject } from "../kubernetes/object";
import { ancestorsOf, compareText, isInAny, isWithin, outermost } from "../files/paths";
import { buildOf } from "../builds/build";
import { KEY } from "../index/keys";
import { volumesOf } from "../storage/volumes";
import type { Change } from "../changes/change";
import { editsBehind } from "../changes/causes/edited-values";
import type { RemovedClaim } from "../changes/claims/claim-change";
import { ownerObjectOf } from "../changes/delivery/owners";
import type { Proposal } from "./fix";
import { claimSurvives, MOST_CANDIDATES, takeBack } from "./restore-cause";
import { committedTextOf, listingsBack } from "./restore-claim";
import { fileBack, restoration } from "./restore-documents";

/** The ways to bring back a claim that has left the manifests with its app, the likeliest first. `from` is what the title calls the git revision. */
export function restorationsOfRemoved(change: Change, claimChange: RemovedClaim, from = "HEAD"): Proposal[] {
  const values = editsBehind(change, claimChange, [claimChange.trigger]).slice(0, MOST_CANDIDATES);
  return [
    appBack(change, claimChange, from),
    ...values.map((edited) => takeBack(change, claimChange, claimChange.holder, edited)),
  ];
}

function appBack(change: Change, claimChange: RemovedClaim, from: string): Proposal {
  const objects = withOwners(change, needsOf(change, claimChange)).filter((one) => !change.successorOf(one));
  const homes = [claimChange.at, ...objects.map(({ value }) => firstWriterOf(value.origin))].map(fileOf);
  const deleted = deletedWith(change, homes);
  const documents = objects.flatMap((one) => committedTextOf(change, one) ?? []);
  const edits = [
    ...deleted.files.flatMap((path) => fileBack(change, path)),
    ...[...groupBy(documents, ({ origin }) => fileOf(origin))].flatMap(([path, wanted]) =>
      deleted.files.includes(path) ? [] : restoration(change, path, wanted).edits,
    ),
    ...listingsBack(change, objects, [...homes, ...deleted.files], claimChange.at),
  ];
  const paths = outermost([...deleted.tops, ...edits.map(({ target }) => fileOf(target))]).sort(compareText);
  return {
    title: `Restore claim "${claimChange.name}" from ${from}, in ${listed(paths.map((path) => change.after.label(path)))}`,
    edits,
    changes: [],
    holds: claimSurvives(change, claimChange),
  };
}

/** What the claim cannot be delivered without. */
function needsOf({ before }: Change, { holder, claim }: RemovedClaim): KubeObject[] {
  const namespaces = before.everywhere(KEY.named("Namespace", holder.namespace));
  return [
    holder,
    ...volumesOf(before, claim).volumes.filter(({ site }) => !site.isLive),
    ...namespaces.filter(({ site }) => site.cluster === holder.site.cluster),
  ];
}

function withOwners(change: Change, objects: readonly KubeObject[]): KubeObject[] {
  const all = new Set(objects);
  for (const object of all) {
    const build = buildOf(object);
    const owner = build && ownerObjectOf(change, build);
    if (owner) all.add(owner);
  }
  return [...all];
}

/** Those of these files that were deleted, each with the manifests of the widest folder around it that has none left. */
function deletedWith({ past, present }: Change, paths: readonly string[]): { tops: string[]; files: string[] } {
  const read = [
    ...Array.from(past.members, ([path]) => path),
    ...past.buildSet.builds.flatMap(({ files }) => [...files.keys()]),
  ];
  const known = [...new Set(read)];
  const isDeleted = (path: string) => !present.host.exists(path);
  const isEmptied = (folder: string) =>
    isWithin(dirname(folder), present.layout.boundaryOf(folder)) &&
    folder !== present.layout.boundaryOf(folder) &&
    known.every((path) => !isWithin(path, folder) || isDeleted(path));
  const tops = [...new Set(paths)]
    .filter((path) => known.includes(path) && isDeleted(path))
    .map((path) => ancestorsOf(dirname(path)).findLast(isEmptied) ?? path);
  return { tops, files: known.filter((path) => isInAny(path, tops)) };
}
