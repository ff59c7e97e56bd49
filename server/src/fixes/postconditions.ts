import { firstWriterOf, placeOf } from "../source/origin";
import { isSameValue, type Json, type Step, type Value } from "../source/value";
import type { KubeObject } from "../kubernetes/object";
import { Claim } from "../kubernetes/storage";
import type { Graph } from "../graph/graph";
import { isWorkload } from "../kubernetes/workload";
import { editedFormOf } from "../graph/edited";
import type { Postcondition } from "./fix";
import { copiesOf } from "./invariants";

/** One object of one build, on both sides of an edit. */
export interface EditedObject<T> {
  readonly original: T;
  readonly edited: T;
  /** The edited revision. */
  readonly after: Graph;
}

/**
 * The objects have the property once they are edited. So does each copy in another build, unless the edit does not
 * reach it. A copy that is gone, or that the edit changes into something else, fails: an overlay may override half of
 * an edit, and a template can do anything with a value.
 */
export function inEveryBuild<T extends KubeObject>(
  graph: Graph,
  objects: readonly T[],
  hasProperty: (outcome: EditedObject<T>) => boolean,
): Postcondition {
  return (after) =>
    objects
      .flatMap((object) => versionsOf(graph, object))
      .every((original) => {
        const edited = editedFormOf(graph, after, original);
        if (!edited) return false;
        const isUntouched = !objects.includes(original) && isSameValue(original.value, edited.value);
        return isUntouched || hasProperty({ original, edited, after });
      });
}

export function allOf(...postconditions: readonly Postcondition[]): Postcondition {
  return (after) => postconditions.every((holds) => holds(after));
}

const ownerOf = (object: KubeObject) => (object instanceof Claim ? object.owner : undefined);
const ownClaimsOf = (owner: KubeObject | undefined) => (isWorkload(owner) ? owner.ownClaims : []);

/** `copiesOf`, for a claim template too. */
function versionsOf<T extends KubeObject>(graph: Graph, object: T): T[] {
  const owner = ownerOf(object);
  if (!owner) return copiesOf(graph, object);
  const claims: KubeObject[] = copiesOf(graph, owner).flatMap(ownClaimsOf);
  return claims.filter((claim): claim is T => isWrittenAs(claim.value, object.value));
}

/** The object as the build of `neighbour` has it, or else as it is. */
export function besideIn<T extends KubeObject>(graph: Graph, object: T, neighbour: KubeObject): T {
  return versionsOf(graph, object).find(({ site }) => site.build === neighbour.site.build) ?? object;
}

const isWrittenAs = (a: Value, b: Value) => placeOf(firstWriterOf(a.origin)) === placeOf(firstWriterOf(b.origin));

/** Where an object has a value, or the one that its build made from the same text. */
export function pathTo({ value: root }: KubeObject, value: Value): Step[] | undefined {
  return search(root, (one) => one === value) ?? search(root, (one) => isWrittenAs(one, value));
}

function search(value: Value, isWanted: (value: Value) => boolean): Step[] | undefined {
  if (isWanted(value)) return [];
  for (const [step, child] of [...value.items.entries(), ...value.entries]) {
    const path = search(child, isWanted);
    if (path) return [step, ...path];
  }
  return undefined;
}

/** What stands in the place of a value after the edit. */
export function editedValue({ original, edited }: EditedObject<KubeObject>, value: Value): Value | undefined {
  const path = pathTo(original, value);
  return path && edited.value.get(...path);
}

/** Whether a value says all that `json` does. A build may add entries, as Kustomize does with labels. */
export function says(value: Value | undefined, json: Json | undefined): boolean {
  if (json === undefined || json === null) return value === undefined;
  if (typeof json !== "object") return value?.text === String(json);
  if (Array.isArray(json) && json.length !== value?.items.length) return false;
  return Object.entries(json).every(([key, child]: [string, Json | undefined]) =>
    says(value?.get(Array.isArray(json) ? Number(key) : key), child),
  );
}
