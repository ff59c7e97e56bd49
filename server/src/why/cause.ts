import type { Span } from "../source/text";
import { RULES } from "../rules/registry";
import type { Finding } from "../findings/finding";
import { STATES } from "./states/registry";
import type { Step } from "./states/state";

export const UNKNOWN = "unknown";

/** One answer to "why?". */
export interface Cause {
  /** The id of a rule or of a cluster state, or `unknown`. */
  readonly id: string;
  /** False where the evidence fits it, but does not rule out the rest. */
  readonly isDecided: boolean;
  /** The message or the live state that it explains. */
  readonly evidence: string;
  readonly message: string;
  /** The line at fault or, with no finding, the object's manifest. */
  readonly span?: Span;
  readonly finding?: Finding;
  /** What else it may be. */
  readonly candidates: readonly string[];
  /** The command that would decide. */
  readonly command?: string;
  readonly steps: readonly Step[];
  /** What becomes of a StatefulSet's claims. */
  readonly statefulSet?: string;
}

export const summaryOf = (id: string): string => [...RULES, ...STATES].find((one) => one.id === id)?.summary ?? "";

export function headingOf({ id, isDecided }: Cause): string {
  return id === UNKNOWN ? "Cause not known" : `${isDecided ? "Cause" : "Possible cause"}: ${id}`;
}
