import type { Value } from "../../source/value";
import type { Resource } from "../../files/manifest-file";

/** What one command does to a cluster. */
export type Step = Write | Scale | Removal | Pause;

/** What a command's flags say of where it acts. */
export interface Destination {
  readonly context?: string;
  readonly namespace?: Value;
}

export interface Write extends Destination {
  /** `create` leaves an object that exists as it is. */
  readonly verb: "apply" | "create" | "replace";
  readonly resources: readonly Resource[];
  /** It also applies files that the script has not written. */
  readonly isPartial?: boolean;
}

export interface Scale extends Destination {
  readonly verb: "scale";
  readonly targets: readonly Target[];
  readonly replicas: Value;
}

export interface Removal extends Destination {
  /** What the other two make of a workload is not worked out. */
  readonly verb: "delete" | "patch" | "autoscale";
  readonly targets: readonly Target[];
}

/** The script waits, so the cluster gets to act on what it has. */
export interface Pause extends Destination {
  readonly verb: "wait";
}

/** Objects as a command names them. Without a name, it is all that have the labels. */
export interface Target {
  readonly kind: Value;
  readonly name?: Value;
  readonly namespace?: Value;
  readonly selector?: Value;
}

/** The steps of one way through a script. */
export type Run = readonly Step[];

export const SCRIPT_LIMITS = { runs: 20, steps: 2000, states: 100, nesting: 500 } as const;

export class ScriptTooLarge extends Error {}

/** Parts in a row, each with its own ways through. Every way is taken once, and not in every combination. */
export function inSequence(parts: readonly (readonly Run[])[]): Run[] {
  const count = parts.reduce((most, runs) => Math.max(most, runs.length), 0);
  if (count > SCRIPT_LIMITS.runs) throw new ScriptTooLarge(`${SCRIPT_LIMITS.runs} branches`);
  const sequence = Array.from({ length: count }, (_, turn) => parts.flatMap((runs) => runs[turn] ?? runs.at(-1) ?? []));
  if (sequence.some((run) => run.length > SCRIPT_LIMITS.steps))
    throw new ScriptTooLarge(`${SCRIPT_LIMITS.steps} commands`);
  return sequence;
}
