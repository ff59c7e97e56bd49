import type { Json, Value } from "../../source/value";
import type { KubeObject } from "../../kubernetes/object";
import type { Claim } from "../../kubernetes/storage";
import { isWorkload, type Workload } from "../../kubernetes/workload";
import { buildOf } from "../../builds/build";
import { deliveryOf } from "../../builds/deliveries";
import { RELEASE_NAME } from "../../builds/helm/helm";
import { toolOf } from "../../builds/sources";

// Tools know their objects by labels and annotations, and prune by them. A claim under a new name must lose the old ones.

const OWNER_LABELS = [
  "app.kubernetes.io/instance",
  "app.kubernetes.io/managed-by",
  "applyset.kubernetes.io/part-of",
  "argocd.argoproj.io/instance",
  ...["kustomize", "helm"].flatMap((tool) => ["name", "namespace"].map((key) => `${tool}.toolkit.fluxcd.io/${key}`)),
];
const RELEASE_ANNOTATIONS = ["meta.helm.sh/release-name", "meta.helm.sh/release-namespace"];
const OWNER_ANNOTATIONS = ["argocd.argoproj.io/tracking-id", "config.k8s.io/owning-inventory"];

/** Whether Helm keeps a record of it. A StatefulSet's claims are in no release. */
export const isInRelease = (claim: Claim | undefined): claim is Claim =>
  claim !== undefined && !claim.owner && toolOf(deliveryOf(claim)).upgradesRelease === true;

export function releaseNameOf(claim: Claim): string | undefined {
  const renderer = buildOf(claim)?.recipe.renderer;
  return renderer?.type === "helm" ? renderer.release?.name : undefined;
}

/** Turns a copy of the live claim into what `next` would have made. `users` are the workloads that had it. */
export function patchFor(users: readonly Workload[], next: Claim | undefined, namespace: string | undefined): Json {
  const selectorOf = (one: KubeObject | undefined) =>
    isWorkload(one) ? one.spec("selector", "matchLabels") : undefined;
  const without = (keys: readonly string[]) => Object.fromEntries(keys.map((key) => [key, null]));
  const stale = users.flatMap((user) => [...(selectorOf(user)?.entries.keys() ?? [])]);
  const name = isInRelease(next) ? releaseNameOf(next) : undefined;
  const release = { "meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": next?.namespace ?? namespace };
  // A source cannot be added later, and has no effect on a claim that names its volume.
  const sourceAt = (key: string) => (next?.spec(key)?.hasUnknown ? undefined : (next?.spec(key)?.toJSON() ?? null));
  return {
    metadata: {
      labels: {
        ...without([...OWNER_LABELS, ...stale]),
        ...textsOf(next?.labels),
        ...textsOf(selectorOf(next?.owner)),
        ...(isInRelease(next) && { "app.kubernetes.io/managed-by": "Helm" }),
      },
      annotations: {
        ...without(OWNER_ANNOTATIONS),
        ...textsOf(next?.value.get("metadata", "annotations")),
        ...(isInRelease(next) ? release : without(RELEASE_ANNOTATIONS)),
      },
    },
    spec:
      next && !next.owner
        ? {
            dataSource: sourceAt("dataSource"),
            dataSourceRef: sourceAt("dataSourceRef"),
            selector: sourceAt("selector"),
          }
        : {},
  };
}

function textsOf(mapping: Value | undefined): Record<string, string> {
  const entries = [...(mapping?.entries ?? [])].flatMap(([key, { string }]) =>
    string === undefined || string.includes(RELEASE_NAME) ? [] : [[key, string] as const],
  );
  return Object.fromEntries(entries);
}
