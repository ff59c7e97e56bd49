import type { Evidence } from "./evidence/evidence";
import type { Command } from "./commands";
import type { Names } from "./names";

/** Something that a cluster shows, and what can cause it. */
export interface Symptom {
  /** Its named groups `claim`, `volume`, `node`, `holders`, `driver`, `snapshot` and `value` fill in the fields of `Names`. */
  readonly pattern: RegExp;
  /** The words that people search for. The pattern matches them. */
  readonly words: string;
  /** What it shows, whatever the cause. */
  readonly meaning: string;
  /** The ids of rules and of cluster states, the likeliest first. */
  readonly causes: readonly string[];
  /** The message alone shows the first cause. */
  readonly isProof?: boolean;
  /** Healthy objects show it too, for a while. */
  readonly isRoutine?: boolean;
  /** It is a fault of the named object, and never of that object's claims or pods. */
  readonly isRefusal?: boolean;
  /** A client shows it, and the fault lies with a server that the message does not name. */
  readonly isOfServer?: boolean;
  /** The command whose output tells the causes apart. It changes nothing. */
  readonly command: Command;
  /** Narrows the causes by the rest of the evidence. */
  readonly judge?: (scene: Scene) => Verdict | undefined;
  /** Finds it in live objects, since events expire after an hour. */
  readonly inState?: (evidence: Evidence) => Iterable<Sighting>;
}

/** One appearance of a symptom. */
export interface Sighting {
  /** The message, or what the objects show. */
  readonly text: string;
  readonly names: Names;
  /** The objects look like the symptom, but do not prove it. */
  readonly isDoubtful?: boolean;
  /** How often the event was repeated. */
  readonly count?: number | undefined;
}

export interface Scene extends Sighting {
  readonly evidence: Evidence;
  /** By its manifest, the workload never runs two pods of one revision. */
  readonly runsOnePod: boolean;
}

export interface Verdict {
  /** The causes that remain. */
  readonly causes: readonly string[];
  /** What the evidence says for the first, even with no manifest to show it. */
  readonly reason?: string;
  /** `reason` makes the first likely, but leaves the others open. */
  readonly isOpen?: boolean;
  /** What was learned on the way. */
  readonly names?: Names;
}
