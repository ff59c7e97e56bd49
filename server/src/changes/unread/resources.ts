import type { Value } from "../../source/value";
import { analysedKind, groupOf, isBuiltIn, type Kind } from "../../kubernetes/kinds";
import { couldBeEqual, KubeObject } from "../../kubernetes/object";
import { parseQuantity } from "../../kubernetes/quantity";
import { asksForStorage, changesBetween, isSize, storageFieldsOf, type Fields } from "../../kubernetes/storage-fields";
import { toolOf } from "../../builds/sources";
import type { Revision } from "../../index/revision";
import { lineThatRemoves } from "../causes/triggers";
import { nextBuildOf } from "../delivery/owners";
import type { Removal } from "../delivery/removal";
import type { Removals } from "../delivery/removals";
import type { Comparison } from "../matching/comparison";
import { sourceFileOf } from "../matching/replacements";
import { mayShareCluster, unitOf, type Unit } from "../matching/units";
import { gapAt } from "./fields";
import { placeAt, type Gap } from "./gap";
import { deletedBuilds } from "./parts";

/** A resource of a kind that is not known, and that asks for storage. Its operator may delete the claims with it. */
interface Asking {
  readonly object: KubeObject;
  readonly unit: Unit;
  readonly fields: Fields;
}

/** The unknown resources that ask for storage, and that are deleted or ask for other storage than they did. */
export function gapsInUnknownResources(comparison: Comparison, removals: Removals): Gap[] {
  const { past, present, units } = comparison;
  const changed = new Set(units.before.map(({ id }) => id));
  const deleted = deletedBuilds(comparison, removals);
  const distant = [...deleted.keys()].filter(({ id }) => !changed.has(id)).map(unitOf);
  const olds = [...units.before, ...distant]
    .flatMap((unit) => unknownIn(past, unit))
    .filter(({ fields }) => asksForStorage(fields));
  const nexts = olds.length === 0 ? [] : units.after.flatMap((unit) => unknownIn(present, unit));
  return olds.flatMap((old): Gap | [] => {
    const namesakes = nexts.filter((next) => isSameResource(old, next));
    const next = namesakes.find(({ unit }) => unit === units.partners.get(old.unit)) ?? namesakes[0];
    if (next) return changeOf(comparison, old, next);
    const why = whyDeleted(comparison, removals, old, old.unit.build && deleted.get(old.unit.build));
    if (why === undefined) return [];
    return {
      ...placeAt(comparison, lineThatRemoves(comparison, old.object)),
      cause: "unknown-resource",
      reason: `${old.object.title} asks for storage, and its operator, which is not known, may delete the claims with it. ${why.replace(/\.$/, "")}`,
      remedy: "Look in the operator's manual for what happens to the claims, or keep the resource.",
      unit: old.unit,
      namedIn: sourceFileOf(old.object),
    };
  });
}

function unknownIn({ files }: Revision, unit: Unit): Asking[] {
  const { resources = [] } = unit.build?.output ?? files.file(unit.id) ?? {};
  return resources.flatMap((resource) => {
    const { apiVersion, kind } = resource;
    const group = groupOf(apiVersion);
    if (isBuiltIn(group) || NO_STORAGE_OF_ITS_OWN.test(`${kind}.${group}`) || analysedKind(apiVersion, kind)) return [];
    return {
      object: new KubeObject(kind as Kind, resource.value, unit.site),
      unit,
      fields: new Map([...storageFieldsOf(resource.value)].filter(([path]) => !SCRATCH.test(path))),
    };
  });
}

/** What only speaks of others' storage: a definition, a policy, a copy, or a run whose volumes go with it. */
const NO_STORAGE_OF_ITS_OWN =
  /Policy|Constraint|Quota|Backup|Restore|Snapshot|Schedule|Pipeline|Task|Workflow|Template|Composition|\.k8s\.io$/;

const SCRATCH = /(^|\.)(scratch|ephemeral)\w*\./i;

const isSameResource = (a: Asking, b: Asking) =>
  a.object.title === b.object.title &&
  couldBeEqual(a.object.namespace, b.object.namespace) &&
  mayShareCluster(a.unit, b.unit);

function changeOf(comparison: Comparison, old: Asking, next: Asking): Gap | [] {
  const bytesOf = (value: Value | undefined) => parseQuantity(value?.text ?? "") ?? NaN;
  // More room, and more volumes, take no data away.
  const change = changesBetween(old.fields, next.fields).find(
    ({ path, before, after }) => before && !(isSize(path, before) && bytesOf(after) >= bytesOf(before)),
  );
  if (!change) return [];
  return gapAt(comparison, next.unit, change, {
    reason: `${change.path} of ${next.object.title} changes, and its operator is not known`,
    remedy: "Look in the operator's manual for what that does to the claims.",
  });
}

function whyDeleted(
  comparison: Comparison,
  removals: Removals,
  { object, unit }: Asking,
  ofBuild: Removal | undefined,
): string | undefined {
  const withNamespace = removals.withNamespace(object);
  if (withNamespace) return withNamespace.reason;
  const tool = toolOf(unit.delivery);
  if (ofBuild) return tool.sparesWithOwner(object) === undefined ? ofBuild.reason : undefined;
  const next = unit.build && nextBuildOf(comparison, unit.build);
  const staysWithOwner = unit.build?.owner !== undefined && !next;
  if (staysWithOwner || comparison.mayHide(unit, object) || tool.sparesFromPruning(object, next?.recipe.delivery))
    return undefined;
  return `${tool.title} ${tool.verb} it.`;
}
