import type { Json } from "../../source/value";

export type MoveTarget =
  | { readonly kind: "namespace"; readonly namespace: string }
  | { readonly kind: "node"; readonly node: string }
  | ClassTarget;

/** What is left out is as the claim's manifest has it, or failing that as the live claim does. */
export interface ClassTarget {
  readonly kind: "class";
  readonly className: string;
  readonly size?: string;
  readonly accessModes?: readonly string[];
}

/** What the manifests say about a move. The script reads everything else from the live cluster. */
export interface MoveRequest {
  readonly claim: string;
  /** Undefined where the manifests name none: the script then uses that of the kubectl context. */
  readonly namespace: string | undefined;
  readonly target: MoveTarget;
  readonly companions: readonly Companion[];
  /** Why the manifest edits may move claims that the manifests do not show. Each is a clause of plain text. */
  readonly doubts: readonly string[];
  /** The workloads that mount any of the claims, and so must stop first. */
  readonly workloads: readonly WorkloadName[];
  /** What else names any of the claims, such as a release that was not read. Each is a clause of plain text. */
  readonly mentions?: readonly string[];
  /** The StatefulSet whose claim template has to change, which the API server allows only in a new object. */
  readonly replacedSet?: WorkloadName;
  /** The fields of a pod's spec that put the pods that copy where the workload can run. */
  readonly placement?: Json;
  readonly manifests: readonly ManifestEdit[];
  readonly consequences?: Consequences;
}

/** What the plan of a move's manifest edits shows, beyond the move itself. */
export interface Consequences {
  readonly bystanders: readonly Bystander[];
  /** The parts that the edits change, and that could not be read. Each is a clause of plain text. */
  readonly notCompared: readonly string[];
  /** The edits that take a person to make, and so were not planned. */
  readonly untried: readonly ManifestEdit[];
}

/** A claim that the edits reach, and that the script does not move. All is plain text. */
export interface Bystander {
  readonly name: string;
  /** What makes it, and in which build. Empty for a claim in a plain file. */
  readonly owner: string;
  readonly outcome: string;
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

export function destinationOf(target: MoveTarget): string {
  switch (target.kind) {
    case "namespace":
      return target.namespace;
    case "node":
      return target.node;
    case "class":
      return target.className;
  }
}
