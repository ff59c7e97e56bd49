import type { Origin } from "../../source/origin";
import type { Value } from "../../source/value";
import type { KubeObject } from "../../kubernetes/object";
import type { Claim } from "../../kubernetes/storage";
import type { Removal } from "../delivery/removal";

/** What happens to a claim, the most dangerous first. The names are public. */
export const ACTIONS = ["destroy", "race", "refuse", "release", "remove", "orphan", "grow", "create"] as const;
export type Action = (typeof ACTIONS)[number];

export const isFailing = (action: Action): boolean => ACTIONS.indexOf(action) <= ACTIONS.indexOf("refuse");

/** One claim of a cluster. */
export interface HeldClaim {
  readonly name: string;
  /** Its manifest, or the template that it is made from. */
  readonly claim: Claim;
  /** The object that delivery applies: the claim itself, or what makes it. */
  readonly holder: KubeObject;
}

/** What it takes to bring a claim back. */
export type RemovedClaim = HeldClaim & Pick<ClaimChange, "at" | "trigger">;

/** It explains an action, and never decides one. */
export type Cause = Removal["cause"] | "scaled-down" | "template-gone" | "refused" | "grown" | "new";

/** What a change does to one claim. One that is deleted and made again has two. */
export interface ClaimChange extends HeldClaim {
  readonly action: Action;
  readonly cause: Cause;
  /** Whole sentences. */
  readonly reason: string;
  /** A deletion that waits for something else, such as the undoing of a refused edit beside it. */
  readonly isDelayed?: boolean;
  /** The line that causes it. It lies in the past where the present has nothing left of it. */
  readonly at: Origin;
  /** That line's value, where the present has it. */
  readonly trigger?: Value;
  /** The holder in the present, where the manifests still have it. */
  readonly successor?: KubeObject;
}
