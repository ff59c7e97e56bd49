import type { Value } from "../source/value";
import type { KubeObject } from "../kubernetes/object";
import { Claim } from "../kubernetes/storage";
import { KEY } from "../index/keys";
import { canSee, type Graph } from "../graph/graph";
import { follow } from "../graph/references";

export const dataSourceOf = (claim: Claim): Value | undefined =>
  claim.spec("dataSource") ?? claim.spec("dataSourceRef");

/** The spec of the resource that a claim is filled from, where that is applied with it. */
function sourceSpecOf(graph: Graph, claim: Claim): Value | undefined {
  const source = dataSourceOf(claim);
  return graph
    .resourcesAppliedWith(claim, source?.get("kind")?.text ?? "")
    .find(({ resource }) => resource.value.get("metadata", "name")?.text === source?.get("name")?.text)
    ?.resource.value.get("spec");
}

/** What names the claim that this one is a clone of, or was snapshotted from. */
export function originalNameOf(graph: Graph, claim: Claim): Value | undefined {
  const source = dataSourceOf(claim);
  const kind = source?.get("kind")?.text;
  if (kind === "PersistentVolumeClaim") return source?.get("name");
  return kind === "VolumeSnapshot" ? sourceSpecOf(graph, claim)?.get("source", "persistentVolumeClaimName") : undefined;
}

export function originalOf(graph: Graph, claim: Claim): Claim | undefined {
  const name = dataSourceOf(claim)?.get("namespace") ? undefined : originalNameOf(graph, claim);
  const [original, rival] = name ? follow(graph, claim, "PersistentVolumeClaim", Claim, name).matches : [];
  return rival || original === claim ? undefined : original;
}

/** Whether a populator fills the claim from the backups that an old one had in `past`. */
export function isRestoredFrom(past: Graph, graph: Graph, claim: Claim, oldName: string): boolean {
  const spec = sourceSpecOf(graph, claim);
  const backups = past.everywhere(KEY.operatorNames(oldName)).filter((one) => canSee(claim, one));
  switch (dataSourceOf(claim)?.get("kind")?.text) {
    case "ReplicationDestination":
      return backups.some((one) => one.kind === "ReplicationSource" && sharesRepository(one, spec, claim));
    case "Restore":
      return backups.some(
        ({ kind, name }) => kind === "SnapshotPolicy" && name === spec?.get("source", "fromPolicy", "name")?.text,
      );
    default:
      return false;
  }
}

function sharesRepository(source: KubeObject, destination: Value | undefined, claim: Claim): boolean {
  const isSame = (...path: string[]) => {
    const written = source.spec(...path)?.text;
    return written !== undefined && written === destination?.get(...path)?.text;
  };
  // Kopia keeps many claims in one repository, each under its source's name.
  const identity = destination?.get("kopia", "sourceIdentity", "sourceName") ?? dataSourceOf(claim)?.get("name");
  return (
    isSame("restic", "repository") ||
    isSame("rclone", "rcloneDestPath") ||
    (isSame("kopia", "repository") && identity?.text === source.name)
  );
}
