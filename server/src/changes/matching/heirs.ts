import { isDeepStrictEqual } from "node:util";
import { fileOf, firstWriterOf } from "../../source/origin";
import { couldBeEqual, type KubeObject } from "../../kubernetes/object";
import { isOperated, type Operated } from "../../kubernetes/operated";
import type { Workload } from "../../kubernetes/workload";
import { isWithin } from "../../files/paths";
import { isWorkload } from "../../graph/mounts";
import type { Comparison } from "./comparison";
import type { Placed } from "./pairs";

const imagesOf = ({ podSpec }: Workload) =>
  (podSpec?.get("containers")?.items ?? [])
    .map((container) => container.get("image")?.text?.replace(/(@.*|:[^/]*)$/, ""))
    .join();

const sourceFileOf = ({ value }: KubeObject) => fileOf(firstWriterOf(value.origin));

/** The workloads in which one of the past lives on: itself, or a new one of another kind, namespace or name in its place. */
export function heirsOf(comparison: Comparison, workload: Workload): Workload[] {
  const successor = comparison.successorOf(workload);
  if (successor) return [successor].filter(isWorkload);
  const candidates = newcomersInPlaceOf(comparison, workload).filter(isWorkload);
  const lookalikes = candidates.filter(
    (one) => imagesOf(one) === imagesOf(workload) && one.isBatch === workload.isBatch,
  );
  const stateful = lookalikes.filter(
    ({ volumes, claimTemplates }) => claimTemplates.length > 0 || volumes.some(({ claimName }) => claimName),
  );
  const choices = [
    candidates.filter(({ name }) => name === workload.name),
    stateful.filter((one) => sourceFileOf(one) === sourceFileOf(workload)),
    stateful,
  ];
  return choices.find(({ length }) => length > 0) ?? [];
}

/** The same for a custom resource. Two databases in one folder are much alike, so a new name takes more to bear it out. */
export function operatedHeirsOf(comparison: Comparison, resource: Operated): Operated[] {
  const successor = comparison.successorOf(resource);
  if (successor) return [successor].filter(isOperated);
  const candidates = newcomersInPlaceOf(comparison, resource)
    .filter(isOperated)
    .filter(({ kind }) => kind === resource.kind);
  const choices = [
    candidates.filter(({ name }) => name === resource.name),
    candidates.filter((one) => sourceFileOf(one) === sourceFileOf(resource)),
    candidates.filter((one) => isDeepStrictEqual(one.spec()?.toJSON(), resource.spec()?.toJSON())),
  ];
  return choices.find(({ length }) => length > 0) ?? [];
}

/** The new objects that are applied where one that has gone was. */
function newcomersInPlaceOf(comparison: Comparison, former: KubeObject): KubeObject[] {
  const {
    gone,
    come,
    units: { partners },
  } = comparison;
  const old = gone.find(({ object }) => object === former);
  if (!old) return [];
  const partner = partners.get(old.unit);
  const isInPlace = ({ unit, object }: Placed) => {
    if (!couldBeEqual(unit.site.cluster, old.unit.site.cluster)) return false;
    if (unit.site.folder === old.unit.site.folder || unit.id === old.unit.id) return true;
    const [was, is] = [old.unit.build, unit.build];
    if (!was || !is)
      return !was && !is && object.name === former.name && couldBeEqual(object.namespace, former.namespace);
    if (!was.owner) return unit === partner;
    // One environment may go as another comes, and their thin overlays are alike, so a moved folder must hold the whole app.
    const isWhole = !was.consumesFiles || [...was.files.keys()].every((path) => isWithin(path, was.site.folder));
    return was.label === is.label && (was.entry === is.entry || isWhole);
  };
  return come.filter(isInPlace).map(({ object }) => object);
}
