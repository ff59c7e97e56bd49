import { groupBy } from "../../source/collections";
import { isSameValue } from "../../source/value";
import { couldBeEqual, type KubeObject, type Site } from "../../kubernetes/object";
import { isWithin } from "../../files/paths";
import type { RenderedBuild } from "../../builds/build";
import type { Delivery } from "../../builds/recipe";
import type { Revision } from "../../index/revision";
import type { Liveness } from "../live/liveness";
import { ownerKeyOf } from "../../builds/owners";
import { toolOf } from "../../builds/sources";
import { isSample } from "../../kubernetes/build-role";

/** What is applied together: a build, or a plain file. */
export interface Unit {
  readonly id: string;
  readonly site: Site;
  readonly build?: RenderedBuild;
  readonly delivery: Delivery;
  readonly objects: readonly KubeObject[];
  /** That of its workspace folder, if it is in one. */
  readonly repository?: string | undefined;
}

/** The live units that differ between two revisions, each with what it is in the other. */
export interface Units {
  readonly before: readonly Unit[];
  readonly after: readonly Unit[];
  /** Both ways. */
  readonly partners: ReadonlyMap<Unit, Unit>;
  /** The units of the past that differ too, and that nothing deployed. */
  readonly notDeployed: readonly Unit[];
}

export const unitOf = (build: RenderedBuild): Unit => ({
  id: build.id,
  site: build.site,
  build,
  delivery: build.recipe.delivery,
  objects: build.objects,
});

/** A cluster that is not known may be any, unless one owner names another cluster and the other does not. */
export function mayShareCluster(a: Unit, b: Unit): boolean {
  if (a.site.cluster === b.site.cluster) return true;
  const [one, other] = [a, b].map(({ delivery }) => toolOf(delivery).destination);
  return couldBeEqual(a.site.cluster, b.site.cluster) && couldBeEqual(one, other);
}

/** Each repository is merged by itself, so what leaves one has not moved to another. */
export const mayShareRepository = (a: Unit, b: Unit): boolean => couldBeEqual(a.repository, b.repository);

/** One side of a comparison. */
export interface Side {
  readonly revision: Revision;
  readonly liveness: Liveness;
}

/** `files` is the plain files that may differ. */
export function pairUnits(past: Side, present: Side, files: readonly string[]): Units {
  const olds = differingIn(past, present, files);
  const before = liveAmong(olds, past);
  const after = liveAmong(differingIn(present, past, files), present);
  const partners = new Map<Unit, Unit>();
  const pairBy = (keyOf: (unit: Unit, revision: Revision) => string | undefined) => {
    const groups = (units: readonly Unit[], revision: Revision) =>
      groupBy(
        units.filter((unit) => !partners.has(unit)),
        (unit) => keyOf(unit, revision),
      );
    const newcomers = groups(after, present.revision);
    for (const [key, [old, ...rivals]] of groups(before, past.revision)) {
      const [next, ...others] = newcomers.get(key) ?? [];
      if (key !== undefined && next && rivals.length + others.length === 0 && mayShareRepository(old, next))
        partners.set(old, next).set(next, old);
    }
  };
  pairBy(({ id }) => id);
  pairBy(({ build }) => build && ownerKeyOf(build));
  // All that is known of an owner that cannot be parsed is its name and its file.
  pairBy(({ build, site }) => build?.owner && [site.cluster, build.label, build.entry].join());
  pairBy(({ build, site, delivery }) => build && [delivery.tool, site.cluster, site.folder].join());
  pairBy((unit, revision) => (unit.build && !unit.build.owner ? contentsOf(unit, revision) : undefined));
  return { before, after, partners, notDeployed: olds.filter(({ id }) => !past.liveness.isLive(id)) };
}

const liveAmong = (units: readonly Unit[], { liveness }: Side): Unit[] =>
  units
    .filter(({ id }) => liveness.isLive(id))
    .map((unit) => ({ ...unit, objects: unit.objects.filter((one) => !liveness.isGathered(one)) }));

/** A build whose owner has changed hands differs too, although its objects are the same. */
function differingIn(side: Side, other: Side, files: readonly string[]): Unit[] {
  const { buildSet, members, layout } = side.revision;
  const shared = new Set(other.revision.buildSet.builds);
  const lineageOf = ({ liveness }: Side, id: string) => [...liveness.lineage.ancestorsOf(id)].join();
  const builds = buildSet.builds.filter(
    (build) =>
      !isSample(build) &&
      (!shared.has(build) || (build.owner && lineageOf(side, build.id) !== lineageOf(other, build.id))),
  );
  const units = [
    ...builds.map(unitOf),
    ...files.flatMap((id) => {
      const { site, objects = [] } = members.get(id) ?? {};
      return site ? { id, site, delivery: { tool: "kubectl" } as const, objects } : [];
    }),
  ];
  const repositoryOf = ({ folder }: Site) => layout.rootOf(folder) && layout.boundaryOf(folder);
  return units.map((unit) => ({ ...unit, repository: repositoryOf(unit.site) }));
}

/** The files in a build's own folder, wherever that is. */
function contentsOf({ build, site }: Unit, { files }: Revision): string {
  const paths = [...(build?.files.keys() ?? [])].filter((path) => isWithin(path, site.folder)).sort();
  return JSON.stringify([
    site.cluster,
    paths.map((path) => [path.slice(site.folder.length), files.file(path)?.source.text]),
  ]);
}

/** Whether there is nothing to apply. */
export function hasSameObjects(before: Unit, after: Unit): boolean {
  const old = before.build?.output.resources ?? before.objects;
  const next = after.build?.output.resources ?? after.objects;
  return old.length === next.length && old.every(({ value }, index) => isSameValue(value, next[index]?.value));
}
