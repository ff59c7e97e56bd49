import { fileOf, firstWriterOf } from "../source/origin";
import { asWritten } from "../source/value";
import type { Kind } from "../kubernetes/kinds";
import { namespacesMeet, type KubeObject } from "../kubernetes/object";
import type { Workload } from "../kubernetes/workload";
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
  if (best) return best;
  const regrouped = () => {
    const there = namesakes(to, rootOf(object));
    return there.length > 0 ? acrossBuilds(object, namesakes(from, rootOf(object)), there, likeness) : undefined;
  };
  if (build) return regrouped();
  const moved = namesakes(to, rootOf(object)).filter((other) => isAlike(other) && !isTaken(other));
  const sameName = moved.filter((other) => fileOf(other.value.origin).endsWith(fileNameOf(object)));
  const candidates = moved.length > 1 ? sameName : moved;
  return candidates.length === 1 ? candidates[0] : regrouped();
}

/** A build may be renamed, moved or newly made of plain files. It shows as one namesake that left and one that came. */
function acrossBuilds(
  object: KubeObject,
  here: readonly KubeObject[],
  there: readonly KubeObject[],
  { acrossNamespaces }: Likeness,
): KubeObject | undefined {
  const mayBeSame = (a: KubeObject, b: KubeObject) => {
    const [one, other] = [a.site.build, b.site.build];
    const isSameApplication =
      one?.application !== undefined && other?.application !== undefined && one.label === other.label;
    const isInReach = namespacesMeet(a.namespace, b.namespace) || (acrossNamespaces === true && isSameApplication);
    return (one ?? other) !== undefined && one?.isRelease === other?.isRelease && isInReach;
  };
  const [match, ...rivals] = unpaired(there, here).filter((other) => mayBeSame(object, other));
  const suitors = match && rivals.length === 0 ? unpaired(here, there).filter((own) => mayBeSame(own, match)) : [];
  return suitors.length === 1 && suitors[0] === object ? match : undefined;
}

function unpaired(objects: readonly KubeObject[], others: readonly KubeObject[]): KubeObject[] {
  const homes = new Set(others.map(({ site }) => site.scopes[0]));
  return objects.filter(({ site }) => !homes.has(site.scopes[0]));
}

/** The workload that a build made of the same text, under a name that it no longer gives to any. */
export function beforeRenaming(graph: Graph, past: Graph, workload: Workload): KubeObject | undefined {
  const { build } = workload.site;
  const sourceOf = ({ value, nameValue }: KubeObject) =>
    `${fileOf(firstWriterOf(value.origin))}:${(nameValue && asWritten(nameValue)) ?? ""}`;
  const isGone = ({ kind, name }: KubeObject) => build && graph.within(KEY.named(kind, name), build.id).length === 0;
  return (
    build && past.within(KEY.workloads, build.id).find((old) => sourceOf(old) === sourceOf(workload) && isGone(old))
  );
}

const fileNameOf = ({ value }: KubeObject) => fileOf(value.origin).replace(/^.*(?=\/)/, "");
