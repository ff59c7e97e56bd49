import type { MoveRequest } from "../request";

/** One step of a procedure. The script and the guide are both made from it. */
export interface Step {
  /** Plain text, which the script prints as it begins the step. */
  readonly title: string;
  /** Why it is needed, in Markdown. */
  readonly explanation: string;
  /** The shell function that says whether the cluster shows the step as done. */
  readonly check: string;
  /** The shell function that does it. */
  readonly action: string;
}

/** Steps that are all taken for one claim before the next begins, or once for the StatefulSet. */
export interface Round {
  readonly of: "for_each_claim" | "for_the_set";
  readonly steps: readonly Step[];
}

/** All its prose is Markdown. */
export interface Procedure {
  readonly summary: string;
  /** The shell that its steps need, beyond what all procedures share. */
  readonly shell: readonly string[];
  /** What that shell is told, each as a variable's name and its value. */
  readonly settings: Readonly<Record<string, string>>;
  /** The lines of `--help` for its own options. */
  readonly options: readonly string[];
  readonly needsPodsStopped: boolean;
  readonly whyCompanions: string;
  /** How to keep the edits from reaching other claims. */
  readonly sparing: string;
  readonly preparation: readonly string[];
  /** What the script makes sure of, before it touches any claim. */
  readonly checks: string;
  readonly rounds: readonly Round[];
  /** What is left for a person once the app runs again. */
  readonly aftercare: readonly string[];
  readonly recovery: readonly string[];
}

export type ProcedureFor = (request: MoveRequest) => Procedure;

export const forEachClaim = (...steps: Step[]): Round => ({ of: "for_each_claim", steps });
