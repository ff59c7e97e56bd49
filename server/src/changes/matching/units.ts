import { dirname } from "node:path/posix";
import { isSameValue } from "../../source/value";
import { groupBy } from "../../source/collections";
import { couldBeEqual, type KubeObject, type Site } from "../../kubernetes/object";
import { isWithin } from "../../files/paths";
import type { RenderedBuild } from "../../builds/build";
import { toolOf } from "../../builds/deliveries";
import type { Delivery } from "../../builds/recipe";
import type { Revision } from "../../index/revision";

/** What is applied together: a build, or a plain file. */
export interface Unit {
  readonly id: string;
  readonly site: Site;
  readonly build?: RenderedBuild;
  readonly delivery: Delivery;
  readonly objects: readonly KubeObject[];
}

/** The units that differ between two revisions, each with what it is in the other. */
export interface Units {
  readonly before: readonly Unit[];
  readonly after: readonly Unit[];
  /** Both ways. */
  readonly partners: ReadonlyMap<Unit, Unit>;
}

/** Equal for the builds of one owner, in either revision. Nothing where no object owns the build. */
export function ownerKeyOf({ owner, recipe }: RenderedBuild): string | undefined {
  const [namespace, name] = ["namespace", "name"].map((key) => owner?.get("metadata", key)?.text);
  return owner && [recipe.delivery.tool, recipe.cluster, namespace, name].join(":");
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

/** `files` is the plain files that may differ. */
export function pairUnits(past: Revision, present: Revision, files: readonly string[]): Units {
  const [before, after] = [differingIn(past, present, files), differingIn(present, past, files)];
  const partners = new Map<Unit, Unit>();
  const pairBy = (keyOf: (unit: Unit, revision: Revision) => string | undefined) => {
    const groups = (units: readonly Unit[], revision: Revision) =>
      groupBy(
        units.filter((unit) => !partners.has(unit)),
        (unit) => keyOf(unit, revision),
      );
    const newcomers = groups(after, present);
    for (const [key, [old, ...rivals]] of groups(before, past)) {
      const [next, ...others] = newcomers.get(key) ?? [];
      if (key !== undefined && next && rivals.length + others.length === 0) partners.set(old, next).set(next, old);
    }
  };
  pairBy(({ id }) => id);
  pairBy(({ build }) => build && ownerKeyOf(build));
  pairBy(({ build, site, delivery }) => build && [delivery.tool, site.cluster, site.folder].join());
  pairBy((unit, revision) => (unit.build && !unit.build.owner ? contentsOf(unit, revision) : undefined));

  // Manifests that lose their owner are left lying there. Those that gain one may have been applied by hand until then.
  const abandoned = before.flatMap((unit) => (unit.build?.owner && !partners.has(unit) ? unit.build : []));
  const wasIdle = idleAmong(before, past, after, partners, []);
  const isIdle = idleAmong(after, present, before, partners, abandoned);
  for (const unit of [...wasIdle, ...isIdle]) partners.delete(partners.get(unit) ?? unit);
  return {
    before: before.filter((one) => !wasIdle.has(one)),
    after: after.filter((one) => !isIdle.has(one)),
    partners,
  };
}

/** A build whose owner has changed hands differs too, although its objects are the same. */
function differingIn(revision: Revision, other: Revision, files: readonly string[]): Unit[] {
  const shared = new Set(other.plan.builds);
  const lineageOf = ({ plan }: Revision, id: string) => [...ancestorsOf(plan.parents, id)].join();
  const builds = revision.plan.builds.filter(
    (build) =>
      !build.isSample &&
      (!shared.has(build) || (build.owner && lineageOf(revision, build.id) !== lineageOf(other, build.id))),
  );
  return [
    ...builds.map(unitOf),
    ...files.flatMap((id) => {
      const { site, objects = [] } = revision.members.get(id) ?? {};
      return site ? { id, site, delivery: { tool: "kubectl" } as const, objects } : [];
    }),
  ];
}

/** The build, and all that lead to it. */
function ancestorsOf(parents: ReadonlyMap<string, readonly string[]>, id: string): Set<string> {
  const ancestors = new Set([id]);
  for (const one of ancestors) for (const parent of parents.get(one) ?? []) ancestors.add(parent);
  return ancestors;
}

/** The files in a build's own folder, wherever that is. */
function contentsOf({ build, site }: Unit, { files }: Revision): string {
  const paths = [...(build?.files.keys() ?? [])].filter((path) => isWithin(path, site.folder)).sort();
  return JSON.stringify([
    site.cluster,
    paths.map((path) => [path.slice(site.folder.length), files.file(path)?.source.text]),
  ]);
}

/**
 * The units that nothing applies: what a build of the other revision lists, and its partner here does not. An app that is
 * commented out of a list is still there to be read, and so is all that it defines. So is the chart of a release.
 */
function idleAmong(
  units: readonly Unit[],
  { plan }: Revision,
  others: readonly Unit[],
  partners: Units["partners"],
  abandoned: readonly RenderedBuild[],
): Set<Unit> {
  const unlisted = new Set([
    ...abandoned.flatMap(({ files, consumesFiles }) => (consumesFiles ? [...files.keys()] : [])),
    ...others.flatMap((other) => {
      const partner = partners.get(other)?.build;
      return partner && other.build?.consumesFiles
        ? [...other.build.files.keys()].filter((path) => !partner.files.has(path))
        : [];
    }),
  ]);
  const folders = new Set(Array.from(unlisted, dirname));
  const owned = others.filter(
    ({ build }) => build?.owner && [...build.files.keys()].some((path) => unlisted.has(path)),
  );
  const isLeftBehind = ({ folder }: Site) =>
    folders.has(folder) || owned.some(({ site }) => isWithin(folder, site.folder));
  const isUnlisted = (unit: Unit) => {
    if (!unit.build) return unlisted.has(unit.id) || (!partners.has(unit) && isLeftBehind(unit.site));
    const { entry, isStandalone } = unit.build;
    if (
      isStandalone &&
      !partners.has(unit) &&
      others.some(({ build }) => build?.owner && build.isTemplate(entry ?? ""))
    )
      return true;
    return entry !== undefined && !plan.parents.has(unit.id) && unlisted.has(entry);
  };
  const roots = new Set(units.filter(isUnlisted).map(({ id }) => id));
  const isCutOff = (id: string, trail: readonly string[]): boolean => {
    const parents = plan.parents.get(id)?.filter((parent) => !trail.includes(parent)) ?? [];
    return roots.has(id) || (parents.length > 0 && parents.every((parent) => isCutOff(parent, [...trail, id])));
  };
  return new Set(roots.size === 0 ? [] : units.filter(({ id }) => isCutOff(id, [id])));
}

/** Whether there is nothing to apply. */
export function hasSameObjects(before: Unit, after: Unit): boolean {
  const [old, next] = [
    before.build?.output.resources ?? before.objects,
    after.build?.output.resources ?? after.objects,
  ];
  return old.length === next.length && old.every(({ value }, index) => isSameValue(value, next[index]?.value));
}
