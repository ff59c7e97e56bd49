import type { Json } from "../../source/value";
import type { Controls } from "../../builds/controls";
import type { MoveTarget } from "../../changes/moves";

/** `rebind`: the same volume under another name or namespace. `repin`: the same, on another node. */
export type MoveKind = "rebind" | "repin" | "copy" | "grow";

export function kindOf({ name, namespace, node, className }: MoveTarget): MoveKind {
  if (node !== undefined) return "repin";
  if (className !== undefined) return "copy";
  return (name ?? namespace) === undefined ? "grow" : "rebind";
}

/** What the manifests say about a move. The script reads everything else from the live cluster. */
export interface MoveRequest {
  readonly claim: string;
  /** Undefined where the manifests name none: the script then uses that of the kubectl context. */
  readonly namespace: string | undefined;
  /** The git revision that is live, where one was given. */
  readonly since?: string | undefined;
  /** For a copy, a size or modes that are left out are as the live claim has them. */
  readonly target: MoveTarget & { readonly accessModes?: readonly string[] | undefined };
  readonly companions: readonly Companion[];
  /** The claims that get another name. */
  readonly arrivals?: readonly Arrival[];
  /** Why the manifest edits may move claims that the manifests do not show. Each is a clause of plain text. */
  readonly doubts: readonly string[];
  /** The workloads that mount any of the claims. */
  readonly workloads: readonly WorkloadName[];
  /** What else names any of the claims, such as a release that was not read. Each is a clause of plain text. */
  readonly mentions?: readonly string[];
  /** The claim template that makes the claim. */
  readonly template?: { readonly name: string; readonly set: string } | undefined;
  /** The fields of a pod's spec that put the pods that copy where the workload can run. */
  readonly placement?: Json;
  readonly manifests: readonly ManifestEdit[];
  readonly delivery?: MoveDelivery;
  readonly consequences?: Consequences;
}

export interface Arrival {
  /** For all the claims of a template, both names lack the ordinal. */
  readonly name: string;
  readonly newName: string;
  /** A merge patch that makes a copy of the live claim suit its new manifest and its new tool. */
  readonly patch: Json;
}

/** What applies the manifests. */
export interface MoveDelivery {
  /** The outermost comes first, since it could undo what is done to those that it applies. */
  readonly controllers: readonly Controls[];
  /** The manifests go to each of these. */
  readonly clusters: readonly string[];
  /** Helm gets a claim that its release did not have, and deletes that if it undoes a failed upgrade. */
  readonly mayBeRolledBack: boolean;
  /** The name of that release is not known, so the claim cannot be marked as its own. */
  readonly isReleaseUnknown: boolean;
}

/** What the plan of a move's manifest edits shows, beyond the move itself. */
export interface Consequences {
  readonly bystanders: readonly Bystander[];
  /** The parts that the edits change, and that could not be read. Each is a clause of plain text. */
  readonly notCompared: readonly string[];
  /** The edits that take a person to make, and so were not planned. */
  readonly untried: readonly ManifestEdit[];
  /** The claims that the patch approves. */
  readonly approved: readonly string[];
  /** Why the plan still fails for a claim that moves, or what the edits break. Each is plain text. */
  readonly failures: readonly string[];
  /** The claims that a larger template takes over as they are. */
  readonly undersized: readonly Undersized[];
  /** Whether there is anything to patch. */
  readonly hasPatch: boolean;
}

/** A claim that the edits reach, and that the script does not move. All is plain text. */
export interface Bystander {
  readonly name: string;
  /** What makes it, and in which build. Empty for a claim in a plain file. */
  readonly owner: string;
  readonly outcome: string;
  /** The plan gives a move of its own for it. */
  readonly hasMove: boolean;
}

export interface Undersized {
  /** In the cluster, after the move. For all the claims of a template, it ends in `-N`. */
  readonly name: string;
  readonly size: string;
  readonly wanted: string;
}

export interface WorkloadName {
  readonly kind: string;
  readonly name: string;
  /** The name holds the stand-in for a chart's release. */
  readonly isMadeUp?: boolean;
}

/** A claim that has to go along with the one that was asked for. */
export interface Companion {
  readonly name: string;
  /** It stands for every claim of a StatefulSet's template: `name`, a dash and any ordinal. */
  readonly isNumbered: boolean;
  /** A clause of plain text. */
  readonly reason: string;
}

/** An edit that must follow the move. `line` is 1-based, and `change` is plain text, not Markdown. */
export interface ManifestEdit {
  readonly file: string;
  readonly line?: number;
  readonly change: string;
}

/** As the record on a volume has it: `class fast, size 5Gi`. */
export function destinationOf({ namespace, name, node, className, size }: MoveTarget): string {
  const parts = Object.entries({ namespace, name, node, class: className, size });
  return parts.flatMap(([word, value]) => (value === undefined ? [] : `${word} ${value}`)).join(", ");
}
