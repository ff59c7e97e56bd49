import type { KubeObject } from "../kubernetes/object";
import { Claim } from "../kubernetes/storage";
import { isWorkload } from "../kubernetes/workload";
import { KEY } from "../index/keys";
import { Graph } from "./graph";

/**
 * What edits to the text have made of an object, in the same build or folder. Namesakes keep their order, and so do a workload's
 * own claims. `movedTo` is a namespace that the edits may have put it in. For a change of any shape, see changes/matching.
 */
export function editedFormOf<T extends KubeObject>(
  before: Graph,
  after: Graph,
  object: T,
  movedTo?: string,
): T | undefined {
  const { site, kind, name, namespace } = object;
  const owner = object instanceof Claim ? object.owner : undefined;
  const claimsOf = (one: KubeObject | undefined): readonly KubeObject[] => (isWorkload(one) ? one.ownClaims : []);
  const isNamesake = (other: KubeObject): other is KubeObject =>
    other.site.build?.id === site.build?.id &&
    (other.namespace === namespace || (movedTo !== undefined && other.namespace === movedTo));
  const namesakesIn = (graph: Graph) =>
    graph.nearest(site.scopes.slice(0, 2), [KEY.named(kind, name)], isNamesake).matches;
  const olds = owner ? claimsOf(owner) : namesakesIn(before);
  const nexts = owner ? claimsOf(editedFormOf(before, after, owner, movedTo)) : namesakesIn(after);
  return nexts[olds.indexOf(object)] as T | undefined;
}
