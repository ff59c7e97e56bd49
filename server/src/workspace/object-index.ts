import { fileOf } from "../source/origin";
import type { KubeObject } from "../kubernetes/object";
import { addTo } from "./collections";
import { keysOf } from "./keys";
import { compareText } from "./paths";

/** Objects that left and entered the workspace. An edited object does both. */
export interface Changes {
  readonly removed: readonly KubeObject[];
  readonly added: readonly KubeObject[];
}

/** The objects under one key. */
class Bucket {
  #byScope: Map<string, KubeObject[]> | undefined;

  constructor(readonly objects: readonly KubeObject[]) {}

  within(scope: string): readonly KubeObject[] {
    if (this.objects.length > 8) return this.byScope.get(scope) ?? [];
    return this.objects.filter(({ site }) => site.scopes.includes(scope));
  }

  private get byScope(): Map<string, KubeObject[]> {
    if (this.#byScope) return this.#byScope;
    const byScope = new Map<string, KubeObject[]>();
    for (const object of this.objects) for (const scope of object.site.scopes) addTo(byScope, scope, object);
    return (this.#byScope = byScope);
  }
}

export class ObjectIndex {
  private readonly buckets = new Map<string, Bucket>();
  /** The objects of the parent that this fork has lost. */
  private readonly hidden = new Set<KubeObject>();

  /** A fork sees its parent's objects, so the parent must stand still meanwhile. */
  constructor(private readonly parent?: ObjectIndex) {}

  /** In no particular order. */
  within(key: string, scope: string): readonly KubeObject[] {
    return this.merge(this.parent?.within(key, scope), this.buckets.get(key)?.within(scope));
  }

  everywhere(key: string): readonly KubeObject[] {
    return this.merge(this.parent?.everywhere(key), this.buckets.get(key)?.objects);
  }

  apply({ removed, added }: Changes): void {
    const gone = new Set(removed);
    if (this.parent) for (const object of removed) this.hidden.add(object);
    const additions = new Map<string, KubeObject[]>(removed.flatMap(keysOf).map((key) => [key, []]));
    for (const object of added) for (const key of keysOf(object)) addTo(additions, key, object);
    for (const [key, entering] of additions) {
      const objects =
        this.buckets
          .get(key)
          ?.objects.filter((object) => !gone.has(object))
          .concat(entering) ?? entering;
      if (objects.length > 0) this.buckets.set(key, new Bucket(objects));
      else this.buckets.delete(key);
    }
  }

  fork(): ObjectIndex {
    return new ObjectIndex(this);
  }

  private merge(inherited: readonly KubeObject[] | undefined, own: readonly KubeObject[] = []): readonly KubeObject[] {
    return inherited ? [...inherited.filter((object) => !this.hidden.has(object)), ...own] : own;
  }
}

/** By build, file and position, so that no result depends on the order in which files were read or edited. */
export function compareObjects(a: KubeObject, b: KubeObject): number {
  return (
    compareText(a.site.build?.id ?? "", b.site.build?.id ?? "") ||
    compareText(fileOf(a.value.origin), fileOf(b.value.origin)) ||
    a.value.origin.start - b.value.origin.start ||
    compareText(a.displayName, b.displayName)
  );
}
