import type { Step, Value } from "../source/value";
import type { KubeObject } from "../kubernetes/object";
import type { Delivery } from "./recipe";

/** How a tool sends an object that the cluster already has. */
export interface Update {
  /**
   * `patch`: sends the changes, and fails on one that is refused. `skip`: sends nothing. `force`: deletes and re-creates
   * it after a refusal. `replace`: sends it whole, which a bound claim refuses. `recreate`: deletes it every time.
   */
  readonly mode: "patch" | "skip" | "force" | "replace" | "recreate";
  /** The setting that makes it so. */
  readonly at?: Value;
  /** It is sent only once all else has been applied. */
  readonly isLast?: boolean;
}

export const PATCH: Update = { mode: "patch" };

/** The first delivery by an owner, a later one, or the part of that which follows pruning. */
export type Occasion = "install" | "upgrade" | "after-pruning";

/** What a tool does after a failed delivery. A rollback deletes the objects that the release did not have before. */
export interface Remedy {
  readonly action: "uninstall" | "rollback";
  /** The setting that makes it so. */
  readonly at: Value;
}

/** Whether the repository shows that a tool has this version, or a later one. */
export type VersionTest = (major: number, minor: number) => boolean;

/** What one delivery does to its objects. A method that may spare an object gives the reason, as a clause. */
export interface Tool {
  /** As a message names it: `Flux Kustomization "apps"`. */
  readonly title: string;
  /** For the sentence "TITLE ... it". */
  readonly verb: string;
  /** Whether it leaves an object alone once another owner has applied it. */
  readonly yields: boolean;
  /** Whether its charts are rendered against the cluster, and know an upgrade from an install. */
  readonly upgradesRelease?: boolean;
  /** Whether it prunes although the API server has refused one of its updates. */
  readonly prunesAfterFailure?: boolean;
  /** What must happen before it applies or prunes anything, as a clause. */
  readonly pausedUntil?: string;
  /** Whether an upgrade keeps the values that the manifests no longer give. */
  readonly reusesValues?: boolean;
  /** Where it knows its objects by a label, the value of that label. */
  readonly instance?: string;
  /** A sentence on a setting that seems to keep its objects, and may not. */
  readonly caveat?: string;
  /** Why it holds back where it would prune all that it has. */
  readonly refusesToEmpty?: string;
  /** The setting by which it fails on an object that another owner has applied. */
  readonly refusesToAdopt?: Value;
  /** How its owner names the cluster: empty for the owner's own. */
  readonly destination?: string;
  /** The annotation that keeps a claim when it leaves the manifests or loses its owner. */
  readonly marker: { readonly key: string; readonly value: string } | undefined;
  /** `next` is the same owner in the new revision, if it is there. */
  sparesFromPruning(object: KubeObject, next: Delivery | undefined): string | undefined;
  sparesWithOwner(object: KubeObject): string | undefined;
  update(before: KubeObject, after: KubeObject): Update;
  /** In place of `update`, where an owner's first delivery finds the object there. */
  updateAtInstall?(object: KubeObject): Update;
  /** Whether it creates an object that the cluster lacks. By default it does, before it prunes. */
  creates?(object: KubeObject, occasion: Occasion): boolean;
  /** Whether an object is in the manifests and yet not on the list by which it prunes. */
  omits?(object: KubeObject): boolean;
  /** Whether pruning passes over a live object that is like this one, whatever the earlier manifests said. */
  sparesLive?(object: KubeObject): boolean;
  /** Whether it sends the live value of a field in place of the manifest's. */
  keepsLive?(object: KubeObject, path: readonly Step[]): boolean;
  remedyFor?(occasion: Occasion): Remedy | undefined;
  /** The setting of `next` that has it delete everything and start again. */
  reinstallFor?(next: Delivery): Value | undefined;
  /** The setting of `next` that has it delete everything, although that is still declared. */
  uninstallFor?(next: Delivery): Value | undefined;
  /** For a release that a file declares: why it stays once the file no longer does, as a clause. Nothing if it is uninstalled. */
  sparesUndeclared?(present: readonly Delivery[]): string | undefined;
  /** Whether an owner that a set generated stays in the cluster once it is no longer generated. */
  readonly outlivesGenerator?: boolean;
}
