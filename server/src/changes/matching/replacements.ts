import { basename } from "node:path/posix";
import { isDeepStrictEqual } from "node:util";
import { fileOf, firstWriterOf } from "../../source/origin";
import { containersOf, type Container } from "../../kubernetes/container";
import { parseImage } from "../../kubernetes/image-reference";
import { couldBeEqual, type KubeObject } from "../../kubernetes/object";
import { isOperated, type Operated } from "../../kubernetes/operated";
import { isWorkload, type Workload } from "../../kubernetes/workload";
import { isWithin } from "../../files/paths";
import type { Graph } from "../../graph/graph";
import { claimMountsOf, imageOf } from "../../databases/servers";
import type { Comparison } from "./comparison";
import type { Pair, Placed } from "./pairs";

/** The programs that a workload runs: each container's server, whoever built it, or else its image's own name. */
function programsOf(graph: Graph, workload: Workload): string[] {
  return containersOf(workload).map((container) => programOf(graph, container));
}

export const programOf = (graph: Graph, container: Container): string =>
  imageOf(graph, container)?.server ?? basename(parseImage(container.image?.text ?? "").name);

export const sourceFileOf = ({ value }: KubeObject): string => fileOf(firstWriterOf(value.origin));

const claimNamesOf = ({ volumes }: Workload) => volumes.flatMap(({ claimName }) => claimName?.text ?? []);

const shareClaim = (a: Workload, b: Workload) =>
  couldBeEqual(a.namespace, b.namespace) && claimNamesOf(a).some((name) => claimNamesOf(b).includes(name));

const templateNamesOf = ({ claimTemplates }: Workload) => claimTemplates.map(({ name }) => name).join();

const hasSameTemplates = (a: Workload, b: Workload) =>
  templateNamesOf(a) !== "" && templateNamesOf(a) === templateNamesOf(b);

/** The workloads in which one of the past lives on: itself, or a new one of another kind, namespace or name in its place. */
export function replacementsOf(comparison: Comparison, workload: Workload): Workload[] {
  const successor = comparison.successorOf(workload);
  if (successor) return [successor].filter(isWorkload);
  const programs = programsOf(comparison.before, workload);
  // A sidecar may come or go, so the program that counts is one that writes to a volume.
  const writers = containersOf(workload).filter((one) => claimMountsOf(comparison.before, one).length > 0);
  const wanted = writers.length > 0 ? writers.map((one) => programOf(comparison.before, one)) : programs;
  // A newcomer with the name of another that has gone, or with a claim of that one alone, stands for that one.
  const others = comparison.gone
    .map(({ object }) => object)
    .filter(isWorkload)
    .filter((one) => one !== workload);
  const isAnothers = (one: Workload) =>
    others.some((other) => other.name === one.name || (shareClaim(one, other) && !shareClaim(one, workload)));
  const isAlike = (one: Workload) =>
    !isAnothers(one) &&
    one.isBatch === workload.isBatch &&
    programsOf(comparison.after, one).some((program) => wanted.includes(program));
  const isStateful = ({ volumes, claimTemplates }: Workload) =>
    claimTemplates.length > 0 || volumes.some(({ claimName }) => claimName);
  const inPlace = newcomersInPlaceOf(comparison, workload).filter(isWorkload);
  const lookalikes = inPlace.filter(isAlike);
  const choices = [
    inPlace.filter(({ name }) => name === workload.name),
    lookalikes.filter((one) => isStateful(one) && sourceFileOf(one) === sourceFileOf(workload)),
    lookalikes.filter(isStateful),
    lookalikes,
    inPlace.filter(
      (one) => !isAnothers(one) && sourceFileOf(one) === sourceFileOf(workload) && hasSameTemplates(one, workload),
    ),
    newcomersBeside(comparison, workload).filter(isWorkload).filter(isAlike),
  ];
  return choices.find(({ length }) => length > 0) ?? [];
}

/** The new objects in the very namespace and cluster of one that has gone, whichever folder or chart they come from. */
function newcomersBeside({ come }: Comparison, { namespace, site }: KubeObject): KubeObject[] {
  const isBeside = ({ object, unit }: Placed) =>
    object.namespace === namespace &&
    unit.site.cluster === site.cluster &&
    (!unit.build || unit.build.owner !== undefined);
  return namespace === undefined ? [] : come.filter(isBeside).map(({ object }) => object);
}

/** The same for a custom resource. Two databases in one folder are much alike, so a new name takes more to confirm it. */
export function operatedReplacementsOf(comparison: Comparison, resource: Operated): Operated[] {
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
    const was = old.unit.build;
    const is = unit.build;
    if (!was || !is)
      return !was && !is && object.name === former.name && couldBeEqual(object.namespace, former.namespace);
    // A folder that is edited as it moves has no partner, but its other objects show where it went.
    const leadsThere = ({ before, after, how }: Pair) =>
      how === "moved" && before.unit === old.unit && after.unit === unit;
    if (!was.owner) return partner ? unit === partner : comparison.pairs.some(leadsThere);
    // One environment may go as another comes, and their thin overlays are alike, so a moved folder must hold the whole app.
    const isWhole = was.role !== "manifests" || [...was.files.keys()].every((path) => isWithin(path, was.site.folder));
    return was.label === is.label && (was.entry === is.entry || isWhole);
  };
  return come.filter(isInPlace).map(({ object }) => object);
}
