import type { Json, Value } from "../../source/value";
import type { KubeObject } from "../../kubernetes/object";
import type { Claim } from "../../kubernetes/storage";
import { isWorkload, type Workload } from "../../kubernetes/workload";
import { buildOf } from "../../builds/build";
import { deliveryOf } from "../../builds/deliveries";
import { RELEASE_NAME } from "../../builds/helm/helm";
import { toolOf } from "../../builds/sources";
import type { Explorer } from "../../graph/explorer";
import type { MoveTarget } from "../../changes/moves";
import type { Member } from "./group";
import { claimCalled, sampleOf } from "./names";
import type { MoveDraft } from "./procedure";
import { kindOf, type Arrival, type Undersized } from "./request";

/** A member, and the manifest or template that it has once the edits are made. */
export interface Landing {
  readonly member: Member;
  readonly inCluster: Member;
  readonly next: Claim | undefined;
}

export function landingsOf(edited: Explorer, { inCluster: members, request: { target } }: MoveDraft): Landing[] {
  return Array.from(members, ([member, inCluster]) => {
    const name = sampleOf(member.newName ?? member.name, member);
    return { member, inCluster, next: claimCalled(edited, name, member.holder, target.namespace) };
  });
}

export function arrivalsOf(landings: readonly Landing[], { group, request }: MoveDraft): Arrival[] {
  const namespace = request.target.namespace ?? request.namespace;
  return landings.flatMap(({ inCluster: { name, newName }, next }) =>
    newName === undefined ? [] : { name, newName, patch: patchFor(group.users, next, namespace) },
  );
}

/** An apply grows a claim that is written out, and leaves those of a template as they are. */
export function undersizedAmong(landings: readonly Landing[], target: MoveTarget): Undersized[] {
  if (kindOf(target) !== "rebind") return [];
  const small = landings.filter(
    ({ member, next }) => next?.owner && (next.bytes ?? NaN) > (member.claim?.bytes ?? NaN),
  );
  const isListedWithAll = ({ member }: Landing) =>
    !member.isNumbered && small.some((other) => other.member.isNumbered && other.member.claim === member.claim);
  return small
    .filter((one) => !isListedWithAll(one))
    .map(({ member, inCluster: { name, newName = name, isNumbered }, next }) => ({
      name: isNumbered ? `${newName}-N` : newName,
      size: member.claim?.size?.text ?? "",
      wanted: next?.size?.text ?? "",
    }));
}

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
function patchFor(users: readonly Workload[], next: Claim | undefined, namespace: string | undefined): Json {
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
