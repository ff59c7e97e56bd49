import { fileOf, type Origin } from "../source/origin";
import type { Value } from "../source/value";
import { type BuildRole, isUnnamedChart } from "./build-role";
import { isClusterScoped, type Kind } from "./kinds";

/** A set of objects that are applied together. */
export interface Build {
  readonly id: string;
  /** What to call it in a message. */
  readonly label: string;
  /** Whether it may hold objects that could not be read. */
  readonly partial: boolean;
  /** The files it consumes, each with the number of includes between it and the build's root. */
  readonly files: ReadonlyMap<string, number>;
  readonly role: BuildRole;
  readonly assumptions: readonly Assumption[];
}

/** Something that was taken for granted in making a build. Each finding in the build says so. */
export interface Assumption {
  readonly sentence: string;
  /** Which findings it puts in doubt, and so lowers to info: none, those on a chart's own defaults, or all. */
  readonly doubts: "none" | "defaults" | "all";
}

/** Where an object lives, which decides what its references mean. */
export interface Site {
  readonly build?: Build;
  /** The object's folder, or its build's. */
  readonly folder: string;
  /** Nothing where the repository does not show which cluster it goes to. */
  readonly cluster?: string | undefined;
  /** Nearest first: the build or the file, the folder, then each folder up to the workspace's. */
  readonly scopes: readonly string[];
  /** The object describes the cluster as it is, and is not a manifest to be judged. */
  readonly isLive?: boolean;
}

export class KubeObject {
  /** Nothing where the name is templated or left to `generateName`. */
  readonly name: string | undefined;
  /** Nothing where it is absent or templated: it could then be any. */
  readonly namespace: string | undefined;

  constructor(
    readonly kind: Kind,
    readonly value: Value,
    readonly site: Site,
    owner?: KubeObject,
  ) {
    this.name = this.nameValue?.string;
    const written = isClusterScoped(kind) ? undefined : value.get("metadata", "namespace")?.string;
    this.namespace = owner ? owner.namespace : written || undefined;
  }

  get nameValue(): Value | undefined {
    return this.value.get("metadata", "name");
  }

  /** The value that stands for the whole object in a location. */
  get heading(): Value {
    return this.nameValue ?? this.value.get("kind") ?? this.value;
  }

  get displayName(): string {
    return (this.nameValue ?? this.value.get("metadata", "generateName"))?.text ?? "(unnamed)";
  }

  /** As messages name it: `Deployment "web"`. */
  get title(): string {
    return `${this.noun} "${this.displayName}"`;
  }

  protected get noun(): string {
    return this.kind;
  }

  get labels(): Value | undefined {
    return this.value.get("metadata", "labels");
  }

  annotation(key: string): Value | undefined {
    return this.value.get("metadata", "annotations", key);
  }

  spec(...path: string[]): Value | undefined {
    return this.value.child("spec")?.get(...path);
  }
}

/** How many includes lie between the root of the object's build and a place. An overlay has fewer than its base. */
export const depthOf = ({ site }: KubeObject, origin: Origin): number =>
  site.build?.files.get(fileOf(origin)) ?? Infinity;

/** Whether their objects never meet: they go to different clusters, or nothing says that both are installed. */
export function areSeparateReleases(a: Site, b: Site): boolean {
  if (!couldBeEqual(a.cluster, b.cluster)) return true;
  return isUnnamedChart(a.build) && isUnnamedChart(b.build) && a.build?.id !== b.build?.id;
}

/** A name that is not known matches any. */
export function couldBeEqual(a: string | undefined, b: string | undefined): boolean {
  return a === undefined || b === undefined || a === b;
}

/** An absent namespace matches any; two written ones must be equal. */
export const namespacesMeet = couldBeEqual;
