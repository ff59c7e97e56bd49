/** The four steps from a pod to its disk. */
export type Column = "workload" | "claim" | "volume" | "class";

export interface MapNode<Place> {
  readonly id: string;
  readonly column: Column;
  readonly kind: string;
  readonly name: string;
  readonly detail: string;
  /** Its build, or else its namespace. */
  readonly context?: string;
  /** False for a name that leads to no object. `place` is then that of the reference. */
  readonly isResolved: boolean;
  readonly place: Place;
  readonly findings: readonly MapFinding[];
}

export interface MapFinding {
  readonly rule: string;
  readonly severity: "error" | "warning" | "info";
  readonly message: string;
}

export interface MapEdge {
  readonly from: string;
  readonly to: string;
  /** False where the target is missing, or is one of several that it could be. */
  readonly isResolved: boolean;
}

export interface StorageMap<Place> {
  readonly nodes: readonly MapNode<Place>[];
  readonly edges: readonly MapEdge[];
  /** How many objects were left out to keep the map small. */
  readonly omitted: number;
}

export type MapScope = "object" | "build" | "workspace";
