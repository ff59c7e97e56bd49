import { distinctBy } from "../../../source/collections";
import type { Edit } from "../../../source/edit/edit";
import { fileOf } from "../../../source/origin";
import type { KubeObject } from "../../../kubernetes/object";
import { Claim, type Volume } from "../../../kubernetes/storage";
import { isWorkload, type Workload } from "../../../kubernetes/workload";
import { editedFormOf } from "../../../graph/edited";
import type { Explorer } from "../../../graph/explorer";
import { isVolume, volumesOf } from "../../../storage/volumes";
import { replace } from "../../../fixes/editing";
import { isInRelease } from "../arrivals";
import type { Group, Member } from "../group";
import { locate } from "../places";
import { releaseOf } from "../releases";
import type { ManifestEdit, MoveRequest } from "../request";
import { claimsIn } from "../subject";
import type { ManifestChange } from "./manifest-change";
import { changesForName, renamedAmong } from "./name";
import { changesForNamespace, keepReleaseName, releaseNow } from "./namespace";
import { changesForNode } from "./node";
import { changesForSpec } from "./spec";

/** One line of a guide's list of edits. */
export interface ListedEdit {
  readonly manifest: ManifestEdit;
  readonly edits: readonly Edit[];
}

type Target = MoveRequest["target"];

/** The edits that go with a move. The group is that of `live`, and the edits are to the files as they are now. */
export function editsFor(
  graph: Explorer,
  live: Explorer,
  { objects, users, members }: Group,
  target: Target,
  home: string,
): ListedEdit[] {
  const { namespace, node, className, size } = target;
  const nowOf = (object: KubeObject) => (live === graph ? object : editedFormOf(live, graph, object, namespace));
  const renamed = renamedAmong(graph, members, namespace);
  const replaced = renamed.filter(({ isAwaited }) => isAwaited);
  const written = objects.filter((one) => !one.site.isLive && !replaced.some(({ member }) => member.claim === one));
  const arrived = replaced.flatMap(({ arrival }) => arrival ?? []);
  const present = [...new Set([...written.flatMap((one) => nowOf(one) ?? []), ...arrived])];
  // A volume that is reserved for a claim no longer leads to it once the claim is edited, so the live side is asked.
  const volumes = volumesBehind(live, objects).map(nowOf).filter(isVolume);
  const holders = [...new Set(present.map((one) => (one instanceof Claim && one.owner) || one))];
  const kept = members.filter(({ newName }) => newName === undefined);
  const isNewToHelm = (namespace === undefined ? renamed.map(({ arrival, old }) => arrival ?? old) : present).some(
    (one) => one instanceof Claim && isInRelease(one),
  );
  const changes = [
    ...renamed.flatMap((one) => changesForName(graph, one, volumes, namespace)),
    ...(namespace === undefined ? [] : changesForNamespace(holders, volumes, namespace)),
    ...(namespace === undefined || target.name !== undefined
      ? []
      : written.flatMap((one) => keepReleaseName(graph, one))),
    ...(node === undefined ? [] : changesForNode(present, volumes, node)),
    ...((className ?? size) === undefined
      ? []
      : changesForSpec(
          graph,
          present.filter((one) => one instanceof Claim),
          target,
        )),
    ...(className !== undefined || isNewToHelm ? volumes.flatMap(retaining) : []),
    ...(live === graph ? [] : users.flatMap((user) => remount(user, nowOf(user), kept))),
  ];
  const listed = changes
    .filter(([{ origin }]) => !graph.revision.isSnapshot(fileOf(origin)))
    .map(([value, change, edits = []]) => ({ manifest: { ...locate(value, home), change }, edits }));

  // A release that gets its name back brings its claims back.
  const isOfRenamedRelease = (object: KubeObject) =>
    namespace !== undefined && (releaseNow(graph, object) ?? releaseOf(object))?.name !== releaseOf(object)?.name;
  const deleted = written.filter(
    (one) => one instanceof Claim && !one.owner && !nowOf(one) && !isOfRenamedRelease(one),
  );
  const restorations = deleted.map(({ heading, title }) => ({
    file: locate(heading, home).file,
    change: `put ${title} back${asMoved(target)}. It has left the manifests, and an apply that prunes may delete it`,
  }));
  return distinctBy([...restorations.map((manifest) => ({ manifest, edits: [] })), ...listed], ({ manifest }) =>
    JSON.stringify(manifest),
  );
}

/** The script leaves such a volume as Retain, and an apply would set it back. */
function retaining(volume: Volume): ManifestChange[] {
  const policy = volume.spec("persistentVolumeReclaimPolicy");
  if (!policy || policy.string === "Retain") return [];
  const words = `set the reclaim policy of ${volume.title} to Retain, or the next apply can destroy its data`;
  return [[policy, words, [replace(policy, "Retain")]]];
}

/** A claim that came back as it was committed would be refused, or re-created empty. */
function asMoved({ namespace, className, size }: Target): string {
  if (className === undefined) return namespace === undefined ? "" : `, in namespace ${namespace}`;
  return `, with the class ${className}${size === undefined ? "" : ` and the size ${size}`}, and with no volumeName`;
}

/** A workload that was pointed at a new claim would start on that, and leave the moved one idle. */
function remount(live: Workload, now: KubeObject | undefined, members: readonly Member[]): ManifestChange[] {
  if (!isWorkload(now) || releaseOf(now)?.name !== releaseOf(live)?.name) return [];
  return live.volumes.flatMap(({ name, claimName }): ManifestChange[] => {
    const claim = members.find((member) => member.name === claimName?.text)?.name;
    if (claim === undefined || now.volumes.some((volume) => volume.claimName?.text === claim)) return [];
    const other = now.volumes.find((volume) => volume.name === name)?.claimName;
    return other
      ? [[other, `have ${now.title} mount claim "${claim}" again, which holds the data`, [replace(other, claim)]]]
      : [];
  });
}

function volumesBehind(graph: Explorer, objects: readonly KubeObject[]): Volume[] {
  return objects.flatMap(claimsIn).flatMap((claim) => volumesOf(graph, claim).volumes);
}
