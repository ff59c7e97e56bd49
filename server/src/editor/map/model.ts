import type { Action } from "../../changes/claims/claim-change";

/** The four steps from a pod to its disk. */
export type Column = "workload" | "claim" | "volume" | "class";

/** Where an object belongs. A volume or a class has no app and no namespace. */
export interface Belonging {
  readonly app?: string;
  readonly namespace?: string;
  readonly build?: string;
  /** For what a build applies, it is only the workspace folder, and only where there are several. */
  readonly folder?: string;
  readonly cluster?: string;
}

export interface MapNode<Place> extends Belonging {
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
  /** What the change since the git revision does to it, the most dangerous first. */
  readonly actions: readonly MapAction[];
  /** `place` is in the git revision, and the present file no longer has that line. */
  readonly isPast?: boolean;
  /** For a claim, in a few words: its backups, and whether its disk would survive its removal. */
  readonly exposure?: { readonly backups: string; readonly removal: string };
  /** The name of its class, where that is drawn apart because several apps share it. */
  readonly sharedClass?: string;
  /** For a class that is drawn apart: how many apps use it. */
  readonly appCount?: number;
}

export const NO_BACKUP = "no backup";

export interface MapAction {
  readonly action: Action;
  /** A template stands for several claims. */
  readonly claim: string;
  readonly reason: string;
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
}

export interface MapApp {
  readonly name: string;
  /** In words, as `namespace shop · build shop/production`. */
  readonly where: string;
  readonly nodes: readonly string[];
}

/** A link is drawn only within an app. The nodes that no app lists are classes. */
export interface GroupedMap<Place> extends StorageMap<Place> {
  readonly apps: readonly MapApp[];
}

export type MapScope = "object" | "build" | "workspace";
