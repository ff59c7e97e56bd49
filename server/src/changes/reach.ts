import { RE2JS } from "re2js";
import { distinctBy } from "../source/collections";
import { isSameValue } from "../source/value";
import { isSample } from "../kubernetes/build-role";
import { areSeparateReleases, couldBeEqual, type KubeObject } from "../kubernetes/object";
import { isOperated } from "../kubernetes/operated";
import { Autoscaler } from "../kubernetes/scaling";
import { StorageObject } from "../kubernetes/storage";
import type { RenderedBuild } from "../builds/build";
import { RELEASE_NAMESPACE, type HelmJob } from "../builds/helm/helm";
import { canonicalDigestOf } from "../builds/inputs";
import type { BuildSet } from "../builds/build-set";
import { isOwnerKind } from "../builds/sources";
import { viewpointOf } from "../graph/graph";
import { isWorkload } from "../kubernetes/workload";
import { BACKUP_KINDS, isClusterWide } from "../storage/backups/tools";
import { BACKUP_VOLUMES, podAnnotationOf } from "../storage/backups/velero";
import type { ClaimChange } from "./claims/claim-change";
import type { Edit } from "./delivery/updates";
import type { Removals } from "./delivery/removals";
import type { Comparison } from "./matching/comparison";
import type { Unit } from "./matching/units";
import type { LostMount } from "./mounts/lost-mounts";
import type { Restart } from "./mounts/restarts";
import { deletedBuilds } from "./unread/parts";

// A plan's cost follows the change: a release that helm would render the same on both sides is rendered only if it helps to judge
// something that does differ.

const CLUSTER_STORAGE = ["StorageClass", "PersistentVolume", "CSIDriver", "Schedule", "RecurringJob"];

const mayPrint = ({ output }: RenderedBuild, isWanted: (kind: string) => boolean) =>
  output.renderings?.some(({ kinds }) => kinds.some(isWanted)) ?? false;

/** The builds that wait for helm, and may define others. Until they are rendered, not all builds are known. */
export const pendingOwnersIn = ({ pending }: BuildSet): RenderedBuild[] =>
  pending.filter((build) => !isSample(build) && mayPrint(build, isOwnerKind));

/** The live builds of either revision that differ, or that are deleted. */
export function reachedBuilds(comparison: Comparison, removals: Removals): RenderedBuild[] {
  const { units, unread, live } = comparison;
  const withUnreadChange = new Set([...unread.before, ...unread.after].map(({ unit }) => unit));
  const lineageOf = (side: keyof typeof live, { id }: Unit) => [...live[side].lineage.ancestorsOf(id)].join();
  const isSame = (old: Unit, next: Unit | undefined) =>
    next !== undefined &&
    old.build?.role !== "manifests" &&
    ![old, next].some((unit) => withUnreadChange.has(unit)) &&
    lineageOf("before", old) === lineageOf("after", next) &&
    inputsOf(old) === inputsOf(next);
  const same = new Set(
    units.before.flatMap((old) => (isSame(old, units.partners.get(old)) ? [old, units.partners.get(old)] : [])),
  );
  const differing = [...units.before, ...units.after].flatMap((unit) => (same.has(unit) ? [] : (unit.build ?? [])));
  return [...differing, ...deletedBuilds(comparison, removals).keys()];
}

function inputsOf({ build, delivery }: Unit): string {
  const { renderings, hiddenValues, pending } = build?.output ?? {};
  const keys = renderings?.map(({ job }) => job.key);
  return canonicalDigestOf([
    build?.role,
    build?.recipe.checkouts,
    { ...delivery, set: undefined },
    keys,
    hiddenValues,
    build?.recipe.renderer.type === "helm" && build.recipe.renderer.doubts,
    !pending?.length,
  ]);
}

/** What a change is known to do so far. */
interface Effects {
  readonly edits: readonly Edit[];
  readonly claimChanges: readonly ClaimChange[];
  readonly lostMounts: readonly LostMount[];
  readonly restarts: readonly Restart[];
}

/** The builds that wait for helm, and that the verdict may rest on. It is asked again once those are rendered. */
export function buildsToRender(change: Comparison & Effects, removals: Removals): RenderedBuild[] {
  const { past, present, live, units } = change;
  const pending = new Set([
    ...past.buildSet.pending.filter(({ id }) => live.before.isLive(id)),
    ...present.buildSet.pending.filter(({ id }) => live.after.isLive(id)),
  ]);
  // What is not deployed is still listed, if it has claims.
  const ids = new Set([...reachedBuilds(change, removals), ...units.notDeployed].map(({ id }) => id));
  const reached = [...past.buildSet.pending, ...present.buildSet.pending].filter(({ id }) => ids.has(id));
  if (reached.length > 0) return reached;
  const involved = involvedObjects(change);
  const sweeping = [...removals.namespacesAndDefinitions, ...differingObjects(change).filter(isClusterWide)];
  return [...pending].filter(
    (build) =>
      involved.some((object) => mayBearOn(build, object)) ||
      sweeping.some(({ site }) => couldBeEqual(site.cluster, build.site.cluster)),
  );
}

const isChanged = ({ before, after }: Edit) => !isSameValue(before.object.value, after.object.value);

const differingObjects = ({ edits, gone, come }: Comparison & Effects) =>
  [...edits.filter(isChanged).flatMap(({ before, after }) => [before, after]), ...gone, ...come].map(
    ({ object }) => object,
  );

/** One for each place where something happens to storage. */
function involvedObjects(change: Comparison & Effects): KubeObject[] {
  const { claimChanges, lostMounts, restarts, edits } = change;
  const hasOtherAnnotations = ({ before, after }: Edit) =>
    [BACKUP_VOLUMES, `${BACKUP_VOLUMES}-excludes`].some((key) => {
      const [old, next] = [before, after].map(({ object }) => isWorkload(object) && podAnnotationOf(object, key)?.text);
      return old !== next;
    });
  const objects = [
    ...claimChanges.flatMap(({ holder, successor }) => [holder, successor ?? []].flat()),
    ...lostMounts.flatMap(({ workloads }) => [workloads.before, workloads.after]),
    ...restarts.map(({ containers }) => containers.after.workload),
    ...edits
      .filter(isChanged)
      .filter((edit) => edit.refusals.length > 0 || hasOtherAnnotations(edit))
      .map(({ after }) => after.object),
    ...differingObjects(change).filter(
      (one) =>
        one instanceof Autoscaler || one instanceof StorageObject || isOperated(one) || BACKUP_KINDS.includes(one.kind),
    ),
  ];
  return distinctBy(objects, viewpointOf);
}

function mayBearOn(build: RenderedBuild, { site, namespace }: KubeObject): boolean {
  if (mayPrint(build, (kind) => CLUSTER_STORAGE.includes(kind))) return true;
  if (areSeparateReleases(build.site, site)) return false;
  // A chart may put an object in any namespace that it or its values name.
  const mayGoThere = ({ namespace: own, values, chart }: HelmJob) =>
    namespace === undefined ||
    [namespace, RELEASE_NAMESPACE].includes(own) ||
    values.includes(`"${namespace}"`) ||
    [...chart.texts.values()].some(
      (text) =>
        text.includes(namespace) &&
        new RegExp(`namespace\\w*: *["']?${RE2JS.quote(namespace)}(?![\\w-])`, "i").test(text),
    );
  // A kustomization may move what its charts print.
  const isMoved = build.role === "manifests" && build.objects.some((one) => couldBeEqual(one.namespace, namespace));
  return isMoved || (build.output.renderings ?? []).some(({ job }) => mayGoThere(job));
}
