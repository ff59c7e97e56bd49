import { fileOf } from "../source/origin";
import type { KubeObject } from "../kubernetes/object";
import { difference, groupByEach } from "../source/collections";
import { keysOf } from "./keys";
import { compareText } from "../files/paths";

interface Changes {
  readonly removed: readonly KubeObject[];
  readonly added: readonly KubeObject[];
}

const NONE: readonly KubeObject[] = [];

/** The objects under one key. The lists that it hands out are never changed afterwards. */
class Bucket {
  objects: readonly KubeObject[] = [];
  #byScope: Map<string, readonly KubeObject[]> | undefined;

  within(scope: string): readonly KubeObject[] {
    if (this.objects.length > 8) return (this.#byScope ??= byScope(this.objects)).get(scope) ?? [];
    return this.objects.filter(({ site }) => site.scopes.includes(scope));
  }

  update({ removed, added }: Changes): void {
    this.objects = difference(this.objects, removed).concat(added);
    if (!this.#byScope) return;
    const leaving = byScope(removed);
    const entering = byScope(added);
    for (const scope of new Set([...leaving.keys(), ...entering.keys()])) {
      const objects = difference(this.#byScope.get(scope) ?? [], leaving.get(scope) ?? []).concat(
        entering.get(scope) ?? [],
      );
      if (objects.length > 0) this.#byScope.set(scope, objects);
      else this.#byScope.delete(scope);
    }
  }
}

const byScope = (objects: readonly KubeObject[]) => groupByEach(objects, ({ site }) => site.scopes);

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
    if (this.parent) for (const object of removed) this.hidden.add(object);
    const leaving = groupByEach(removed, keysOf);
    const entering = groupByEach(added, keysOf);
    for (const key of new Set([...leaving.keys(), ...entering.keys()])) {
      const bucket = this.buckets.get(key) ?? new Bucket();
      bucket.update({ removed: leaving.get(key) ?? [], added: entering.get(key) ?? [] });
      if (bucket.objects.length > 0) this.buckets.set(key, bucket);
      else this.buckets.delete(key);
    }
  }

  private merge(
    inherited: readonly KubeObject[] | undefined,
    own: readonly KubeObject[] = NONE,
  ): readonly KubeObject[] {
    return inherited?.length ? [...inherited.filter((object) => !this.hidden.has(object)), ...own] : own;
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
