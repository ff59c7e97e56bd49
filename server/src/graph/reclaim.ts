import type { Claim, StorageClass, Volume } from "../kubernetes/storage";
import { classOf } from "./classes";
import { agreed, type Graph } from "./graph";
import { hasNoProvisioner, volumesOf } from "./volumes";

export interface Reclaim {
  /** Nothing where it is not known. */
  readonly policy: string | undefined;
  readonly deciders: readonly (Volume | StorageClass)[];
}

/** What deleting the claim does. The volume's policy decides: a class gives its own only to volumes that it provisions. */
export function reclaimOf(graph: Graph, claim: Claim): Reclaim {
  const { volumes, isUnknown } = volumesOf(graph, claim);
  const isProvisioned = volumes.length === 0 && !claim.volumeName && !hasNoProvisioner(graph, claim);
  const deciders: Reclaim["deciders"] = isProvisioned ? classOf(graph, claim).definitions : volumes;
  return { policy: isUnknown ? undefined : agreed(deciders, ({ reclaimPolicy }) => reclaimPolicy), deciders };
}

/** Whether the tool that applies the claim is told to leave it in the cluster when its manifest goes. */
export function isSparedFromPruning(claim: Claim): boolean {
  const fluxKey = "kustomize.toolkit.fluxcd.io/prune";
  const byFlux = (claim.annotation(fluxKey) ?? claim.labels?.get(fluxKey))?.text === "disabled";
  const byArgo = claim.annotation("argocd.argoproj.io/sync-options")?.text?.includes("Prune=false") === true;
  const { application, isRelease } = claim.site.build ?? {};
  if (application) return application.get("kind")?.text === "Application" ? byArgo : byFlux;
  // Argo CD may apply a chart or a folder from a repository that is not in sight, and Flux a folder.
  return byArgo || (isRelease ? claim.annotation("helm.sh/resource-policy")?.text === "keep" : byFlux);
}
