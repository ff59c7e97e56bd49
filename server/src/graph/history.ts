import { fileOf } from "../source/origin";
import type { Kind } from "../kubernetes/kinds";
import { namespacesMeet, type KubeObject } from "../kubernetes/object";
import { KEY } from "../workspace/keys";
import type { Graph } from "./graph";

export interface Likeness {
  readonly kinds: readonly Kind[];
  /** Whether an object that changed its namespace is still the same one. */
  readonly acrossNamespaces?: boolean;
}

const rootOf = ({ site }: KubeObject) => site.scopes.at(-1) ?? "";

/**
 * The same object in the other revision. Identity is build, kind, namespace and name, so a move to another file is no
 * change; but a namesake that is still in its own file is another object, such as a second example.
 */
export function counterpartOf(from: Graph, to: Graph, object: KubeObject, likeness: Likeness): KubeObject | undefined {
  if (object.name === undefined) return undefined;
  const keys = likeness.kinds.map((kind) => KEY.named(kind, object.name));
  const namesakes = (graph: Graph, scope: string) => keys.flatMap((key) => graph.within(key, scope));
  const { build, scopes } = object.site;
  const isAlike = (other: KubeObject) =>
    other.site.build?.id === build?.id &&
    (likeness.acrossNamespaces || namespacesMeet(other.namespace, object.namespace));
  const isTaken = (other: KubeObject) =>
    namesakes(from, other.site.scopes[0] ?? "").some(
      (own) => own !== object && own.kind === other.kind && own.namespace === other.namespace,
    );
  const exactness = (other: KubeObject) =>
    Number(other.kind === object.kind) + Number(other.namespace === object.namespace);

  const inPlace = namesakes(to, scopes[0] ?? "").filter(isAlike);
  const [best] = inPlace
    .filter((other) => exactness(other) === 2 || !isTaken(other))
    .sort((a, b) => exactness(b) - exactness(a));
  if (best || build) return best;
  const moved = namesakes(to, rootOf(object)).filter((other) => isAlike(other) && !isTaken(other));
  const sameName = moved.filter((other) => fileOf(other.value.origin).endsWith(fileNameOf(object)));
  const candidates = moved.length > 1 ? sameName : moved;
  return candidates.length === 1 ? candidates[0] : undefined;
}

const fileNameOf = ({ value }: KubeObject) => fileOf(value.origin).replace(/^.*(?=\/)/, "");
