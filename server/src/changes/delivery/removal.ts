import type { Value } from "../../source/value";
import type { KubeObject } from "../../kubernetes/object";

/** What delivery does to an object of the past, where that is not simply to update it. */
export interface Removal {
  /** `raced`: it is deleted unless its new owner gets there first. `kept`: it stays, with no owner. */
  readonly outcome: "deleted" | "raced" | "kept";
  readonly cause:
    | "left"
    | "made-a-hook"
    | "owner-deleted"
    | "owner-changed"
    | "reinstalled"
    | "namespace-deleted"
    | "definition-deleted"
    | "forced"
    | "recreated"
    | "uninstalled"
    | "rolled-back";
  /** Whole sentences. */
  readonly reason: string;
  /** What causes it, where the present has that. */
  readonly at?: Value;
  /** The object whose leaving the manifests starts it all. */
  readonly first?: KubeObject;
  /** The object cannot be created again, although the manifests may still have it. */
  readonly isFinal?: boolean;
  /** What must happen before the deletion does, as a clause. */
  readonly waitsUntil?: string;
}
