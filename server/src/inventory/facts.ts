import { groupOf } from "../kubernetes/kinds";
import type { KubeObject } from "../kubernetes/object";
import type { Claim } from "../kubernetes/storage";
import { coverageOf } from "../index/coverage";
import { query } from "../graph/graph";
import type { Explorer } from "../graph/explorer";
import { firstNameOf, protectionOf, type Protection } from "../storage/backups/protection";
import { survivalOf, type Survival } from "../changes/claims/removal-outcome";
import { Liveness } from "../changes/live/liveness";
import type { Revision } from "../index/revision";

/** How a claim's data could be lost, for the inventory, hover and the map alike. */
export type Exposure = Protection & Survival;

const livenessOf = query((_, revision: Revision) => new Liveness(revision, revision));

export const isDeployed = (graph: Explorer, object: KubeObject): boolean =>
  livenessOf(graph, graph.revision).has(object);

/** Those of Kasten, Stash, KubeStash, Trilio and Portworx's Stork. */
const UNMODELLED_GROUPS = [
  "config.kio.kasten.io",
  "stash.appscode.com",
  "core.kubestash.com",
  "triliovault.trilio.io",
  "stork.libopenstorage.org",
];

/** Why any claim may have a backup that was not found, as a clause. */
const generalDoubtOf = query((graph, revision: Revision) => {
  const broken = coverageOf(revision).skipped.find(
    ({ cause, file }) =>
      (cause === "invalid-manifest" || cause === "unreadable-file") &&
      /velero|volsync|kopiur|k8up|longhorn|cnpg|snapscheduler/.test(revision.files.current(file)?.source.text ?? ""),
  );
  if (broken) return `${graph.label(broken.file)} could not be read`;
  const [other] = graph.resourcesEverywhere(({ apiVersion }) => UNMODELLED_GROUPS.includes(groupOf(apiVersion)));
  return other && `the manifests use ${groupOf(other.resource.apiVersion)}, whose backups are not modelled`;
});

export function exposureOf(graph: Explorer, claim: Claim, name = firstNameOf(claim)): Exposure {
  const holder = claim.owner ?? claim;
  // What nothing deploys is described as it would be with its neighbours.
  const isLive = holder.site.isLive === true || isDeployed(graph, holder);
  const { backups, doubt } = protectionOf(graph, claim, {
    name,
    isDeployed: (one) => !isLive || isDeployed(graph, one),
  });
  const general = backups.length === 0 ? generalDoubtOf(graph, graph.revision) : undefined;
  const survival = holder.site.isLive
    ? { survives: true, why: "no manifest has it" }
    : survivalOf(graph, { claim, holder, name });
  return { backups, doubt: doubt ?? general, ...survival };
}

/** Whether it is certain that nothing backs it up. */
export const hasNoBackup = ({ backups, doubt }: Protection): boolean => backups.length === 0 && doubt === undefined;
