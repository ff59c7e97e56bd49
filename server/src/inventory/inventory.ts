import { distinctBy, groupBy } from "../source/collections";
import type { KubeObject } from "../kubernetes/object";
import { OperatorClaim } from "../kubernetes/operated";
import { parseQuantity } from "../kubernetes/quantity";
import { Claim, Volume } from "../kubernetes/storage";
import { compareText } from "../files/paths";
import type { Cluster } from "../index/cluster";
import { KEY } from "../index/keys";
import type { Explorer } from "../graph/explorer";
import { inOrder, neighbourhoodOf } from "../graph/graph";
import { adoptersOf } from "../storage/adoption";
import { classOf } from "../storage/classes";
import { liveClaimOf, realSizeOf } from "../storage/live";
import { usersOf } from "../storage/mounts";
import { operatedUsersOf } from "../storage/operators";
import { reclaimOf } from "../storage/reclaim";
import type { HeldClaim } from "../changes/claims/claim-change";
import { claimsHeldBy, HOLDER_KEYS } from "../changes/claims/held-claims";
import { exposureOf, hasNoBackup, isDeployed, type Exposure } from "./facts";

/** One claim of one cluster, or a volume that has lost its claim. */
export interface Entry extends Exposure {
  readonly name: string;
  readonly namespace: string | undefined;
  readonly cluster: string | undefined;
  readonly size: string | undefined;
  readonly className: string | undefined;
  readonly reclaimPolicy: string | undefined;
  /** Each as `Kind/name`. */
  readonly mountedBy: readonly string[];
  readonly isDisposable: boolean;
  /** Its manifest, or for what only the snapshot has, its entry there. */
  readonly object: KubeObject;
  readonly source: "manifest" | "unowned-claim" | "released-volume";
}

/** The most exposed first. */
export function inventoryOf(graph: Explorer, isAskedFor: (object: KubeObject) => boolean): Entry[] {
  const holders = inOrder(HOLDER_KEYS.flatMap((key) => graph.everywhere(key)));
  const all = holders
    .flatMap((holder) => claimsHeldBy(graph, holder))
    .filter(({ holder }) => isDeployed(graph, holder));
  // With no cluster known, each overlay is an environment of its own.
  const held = distinctBy(all, ({ name, holder: { namespace, site } }) =>
    [site.cluster ?? neighbourhoodOf(site), namespace, name].join(),
  );
  const entries = [
    ...held.filter(({ holder }) => isAskedFor(holder)).map((one) => entryOf(graph, one)),
    ...distinctBy(graph.revision.snapshotClusters, ({ snapshot }) => snapshot)
      .flatMap((cluster) => unownedIn(graph, cluster, held))
      .filter(({ object }) => isAskedFor(object)),
  ];
  const bytesOf = ({ size = "" }: Entry) => parseQuantity(size) ?? 0;
  const keyOf = ({ cluster, namespace, name }: Entry) => [cluster, namespace, name].join(" ");
  return entries.sort(
    (a, b) => safetyOf(a) - safetyOf(b) || bytesOf(b) - bytesOf(a) || compareText(keyOf(a), keyOf(b)),
  );
}

function safetyOf(entry: Entry): number {
  const { backups, survives, isDisposable } = entry;
  const ofBackups = backups.some(({ is }) => is === "copy") ? 3 : backups.length > 0 ? 2 : Number(!hasNoBackup(entry));
  return (
    Number(isDisposable) * 100 +
    ofBackups * 10 +
    (survives === undefined ? 1 : 2 * Number(survives && !entry.goesWithNamespace))
  );
}

function entryOf(graph: Explorer, { claim, holder, name }: HeldClaim): Entry {
  const live = liveClaimOf(graph, claim, name);
  const users = claim.owner
    ? [claim.owner]
    : [
        ...[...usersOf(graph, claim), ...adoptersOf(graph, claim)].map(({ workload }) => workload),
        ...operatedUsersOf(graph, claim).flatMap(({ resource }) => (resource.operator.isMover ? [] : resource)),
      ];
  const namespace = holder.namespace ?? live?.namespace;
  return {
    ...exposureOf(graph, claim, name),
    name,
    namespace,
    cluster: holder.site.cluster,
    size: realSizeOf(graph, claim, name),
    className: live?.className?.text ?? classOf(graph, claim).name,
    reclaimPolicy: reclaimOf(graph, claim, name).policy,
    mountedBy: [...new Set(users.map(({ kind, displayName }) => `${kind}/${displayName}`))],
    isDisposable: graph.config(holder).isDisposable(namespace, name),
    object: claim,
    source: holder.site.isLive ? "unowned-claim" : "manifest",
  };
}

function unownedIn(graph: Explorer, cluster: Cluster, held: readonly HeldClaim[]): Entry[] {
  const own = held.filter(({ holder }) => graph.cluster(holder).snapshot === cluster.snapshot);
  const byName = groupBy(own, ({ name }) => name);
  const operated = own.filter(({ claim }) => claim instanceof OperatorClaim);
  const isOwned = ({ displayName, namespace }: Claim) =>
    [
      ...(byName.get(displayName) ?? []),
      ...operated.filter(({ claim }) => claim instanceof OperatorClaim && claim.makes(displayName)),
    ].some(({ holder }) => [undefined, namespace].includes(holder.namespace));
  const [only, another] = graph.clusterNames;
  const claims = cluster.live(KEY.all("PersistentVolumeClaim")).filter((one) => one instanceof Claim);
  const volumes = cluster.live(KEY.all("PersistentVolume")).filter((one) => one instanceof Volume);
  return [
    ...claims
      .filter((claim) => !isOwned(claim))
      .map((claim) => entryOf(graph, { claim, holder: claim, name: claim.displayName })),
    ...volumes.filter(({ value }) => value.get("status", "phase")?.text === "Released").map(entryOfVolume),
  ].map((entry) => ({ ...entry, cluster: cluster.name ?? (another === undefined ? only : undefined) }));
}

const entryOfVolume = (volume: Volume): Entry => ({
  name: volume.displayName,
  namespace: undefined,
  cluster: volume.site.cluster,
  size: volume.size?.text,
  className: volume.className?.text,
  reclaimPolicy: volume.reclaimPolicy,
  mountedBy: [],
  backups: [],
  doubt: undefined,
  survives: true,
  why: "no manifest has its claim",
  isDisposable: false,
  object: volume,
  source: "released-volume",
});
