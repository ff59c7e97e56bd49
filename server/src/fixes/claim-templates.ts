import type { Json } from "../source/value";
import type { Claim } from "../kubernetes/storage";
import type { Workload } from "../kubernetes/workload";
import { tiesToOneNode } from "../storage/backend";
import type { Graph } from "../graph/graph";
import { claimsMountedBy, mountsOf, usersOf, type ResolvedMount } from "../storage/mounts";
import { hasNoProvisioner, volumesOf } from "../storage/volumes";

/** The claims that tie a workload's pods to one node and that nothing else uses. */
export function privateMountsOf(graph: Graph, workload: Workload): ResolvedMount[] {
  const isPrivate = (claim: Claim) =>
    usersOf(graph, claim).every((user) => user.workload.displayName === workload.displayName);
  return claimsMountedBy(graph, workload).filter(({ claim }) => tiesToOneNode(graph, claim) && isPrivate(claim));
}

/**
 * The template that gives each pod a claim like the one in `mounts`, which is one mount as each build sees it. Nothing
 * where one template cannot stand for them all.
 */
export function templateFor(graph: Graph, mounts: readonly ResolvedMount[]): Json | undefined {
  const [first] = mounts;
  if (!first || !mounts.every((mount) => canBeMultiplied(graph, mount))) return undefined;
  const specs = mounts.map(({ claim }) => ({
    accessModes: claim.accessModes,
    storageClassName: claim.className?.text,
    volumeMode: claim.spec("volumeMode")?.text,
    volumeAttributesClassName: claim.spec("volumeAttributesClassName")?.text,
  }));
  if (new Set(specs.map((spec) => JSON.stringify(spec))).size > 1) return undefined;
  const [largest] = mounts.map(({ claim }) => claim).sort((a, b) => (b.bytes ?? 0) - (a.bytes ?? 0));
  const resources = { requests: { storage: largest?.size?.toJSON() } };
  return { metadata: { name: first.volume.name }, spec: { ...specs[0], resources } };
}

/** Whether more claims like this one would be provisioned, and be of any use empty. */
function canBeMultiplied(graph: Graph, { claim, volume, workload, matches }: ResolvedMount): boolean {
  const uses = workload.mounts.filter((mount) => mount.get("name")?.text === volume.name);
  const isReadOnly = volume.isReadOnly || (uses.length > 0 && uses.every((mount) => mount.get("readOnly")?.isTrue));
  if (isReadOnly || !claim.size || claim.spec("selector") || hasNoProvisioner(graph, claim)) return false;
  if (mountsOf(graph, workload).filter((mount) => mount.claim === claim).length > 1) return false;
  if (matches.some((rival) => rival.className?.text !== claim.className?.text)) return false;
  const volumeNames = [claim.volumeName?.text, ...volumesOf(graph, claim).volumes.map(({ name }) => name)];
  return volumeNames.every((name) => name === undefined || PROVISIONED_VOLUME.test(name));
}

const PROVISIONED_VOLUME = /^pvc-[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/** What the user would not expect of the template for one mount, as each build sees it. */
export function templateCaveats(mounts: readonly ResolvedMount[]): string[] {
  const claims = mounts.map(({ claim }) => claim).sort((a, b) => (b.bytes ?? 0) - (a.bytes ?? 0));
  const [largest] = claims;
  if (!largest) return [];
  const hasExtras = (claim: Claim) =>
    claim.labels ??
    claim.value.get("metadata", "annotations") ??
    claim.spec("dataSource") ??
    claim.spec("dataSourceRef");
  return [
    ...(claims.some(({ bytes }) => bytes !== largest.bytes)
      ? [`Every build gets ${largest.size?.text ?? ""} a pod, the most that any asks for.`]
      : []),
    ...(claims.some(hasExtras)
      ? [`The new claims get no labels, annotations or data source from ${largest.title}.`]
      : []),
  ];
}
