import type { Maybe } from "../kubernetes/maybe";
import type { KubeObject } from "../kubernetes/object";
import type { Claim } from "../kubernetes/storage";
import { coverageOf } from "../index/coverage";
import { query } from "../graph/graph";
import type { Explorer } from "../graph/explorer";
import { firstNameOf, protectionOf, type Protection } from "../storage/backups/protection";
import { survivalOf } from "../changes/claims/removal-outcome";
import { Liveness } from "../changes/live/liveness";
import type { Revision } from "../index/revision";

/** How a claim's data could be lost, for the inventory, hover and the map alike. */
export interface Exposure extends Protection {
  /** Whether its disk would outlive its removal from the manifests, and why. */
  readonly survives: Maybe;
  readonly why: string;
}

const livenessOf = query((_, revision: Revision) => new Liveness(revision, revision));

export const isDeployed = (graph: Explorer, object: KubeObject): boolean =>
  livenessOf(graph, graph.revision).has(object);

/** A file that does not parse may hold the schedule. */
const brokenFilesOf = query((_, revision: Revision) =>
  coverageOf(revision).skipped.filter(
    ({ cause, file }) =>
      (cause === "invalid-manifest" || cause === "unreadable-file") &&
      /velero|volsync|kopiur|k8up|longhorn|cnpg|snapscheduler/.test(revision.files.current(file)?.source.text ?? ""),
  ),
);

export function exposureOf(graph: Explorer, claim: Claim, name = firstNameOf(claim)): Exposure {
  const holder = claim.owner ?? claim;
  // What nothing deploys is described as it would be with its neighbours.
  const isLive = holder.site.isLive === true || isDeployed(graph, holder);
  const { backups, doubt } = protectionOf(graph, claim, {
    name,
    isDeployed: (one) => !isLive || isDeployed(graph, one),
  });
  const [broken] = backups.length === 0 && doubt === undefined ? brokenFilesOf(graph, graph.revision) : [];
  const survival = holder.site.isLive
    ? { survives: true, why: "no manifest has it" }
    : survivalOf(graph, { claim, holder, name });
  return { backups, doubt: broken ? `${graph.label(broken.file)} could not be read` : doubt, ...survival };
}

/** Whether it is certain that nothing backs it up. */
export const hasNoBackup = ({ backups, doubt }: Protection): boolean => backups.length === 0 && doubt === undefined;
