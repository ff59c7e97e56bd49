import { placeOf } from "../source/origin";
import { asWritten, type Value } from "../source/value";
import { analysedKind } from "../kubernetes/kinds";
import { couldBeEqual } from "../kubernetes/object";
import type { Claim } from "../kubernetes/storage";
import type { Resource } from "../files/manifest-file";
import { buildOf, type RenderedBuild } from "../builds/build";
import { definitionOf } from "../builds/sources";
import { query, type Graph, type Holder } from "../graph/graph";
import { usersOf } from "./mounts";
import { operatedUsersOf } from "./operators";
import { resolve } from "../graph/references";

// What names or may make a claim, without being a workload that can be read.

/** An object that names a claim under a key such as `existingClaim`, with the value that does. */
export interface Mention {
  /** `HelmRelease "photos"` */
  readonly title: string;
  readonly at: Value;
  /** Only the name of its key suggests that it is a reference. */
  readonly isGuess?: boolean;
}

const CLAIM_KEY = /claim|pvc/i;

export const RELEASE_NAME_ACTION = /\{\{-? *\$?\.Release\.Name *-?\}\}/g;

/** The custom resources and the unread releases whose reference resolves to the claim. */
export const mentionsOf = query((graph, claim: Claim): readonly Mention[] => {
  const { name, nameValue, kind } = claim;
  if (name === undefined || claim.owner) return [];
  const names = [name, nameValue && asWritten(nameValue)];
  const isOpaque = (resource: Resource) =>
    definitionOf(resource) !== undefined ||
    (!analysedKind(resource.apiVersion, resource.kind) && resource.apiVersion.includes("."));
  // A release that has been rendered names the claim through its workloads.
  const mounted = new Set(usersOf(graph, claim).map(({ claimName }) => placeOf(claimName.origin)));
  const known = operatedUsersOf(graph, claim).map(({ resource, at }) => ({ title: resource.title, at }));
  const guessed = graph.resourcesEverywhere(isOpaque).flatMap(({ resource: { kind: type, value }, site }) => {
    const own = value.get("metadata", "name")?.text ?? "";
    const namesIn = (part: Value, key: string): Value[] => {
      const text = part.text?.replace(RELEASE_NAME_ACTION, own);
      if (text !== undefined) return CLAIM_KEY.test(key) && names.includes(text) ? [part] : [];
      const parameter = part.get("name")?.text;
      const keyOf = (child: string) => (child === "name" ? key : child === "value" ? (parameter ?? child) : child);
      return [
        ...part.items.flatMap((item) => namesIn(item, key)),
        ...[...part.entries].flatMap(([child, inner]) => namesIn(inner, keyOf(child))),
      ];
    };
    const [at] = namesIn(value.get("spec") ?? value, "");
    const namespace = (
      value.get("spec", "targetNamespace") ??
      value.get("spec", "destination", "namespace") ??
      value.get("metadata", "namespace")
    )?.string;
    return at &&
      !mounted.has(placeOf(at.origin)) &&
      resolve(graph, { site, namespace }, kind, name).matches.includes(claim)
      ? { title: `${type} "${own}"`, at, isGuess: true }
      : [];
  });
  return [...known, ...guessed];
});

/** The builds that could not be read in full, and that may make objects in the holder's namespace. */
export function unreadBeside(graph: Graph, holder: Holder): RenderedBuild[] {
  return graph.incompleteBuilds().filter((build) => {
    const { cluster, namespace } = build.recipe;
    if (build === buildOf(holder)) return true;
    if (!build.owner || !couldBeEqual(cluster, holder.site.cluster)) return false;
    // With a namespace on only one side, it must also be applied with the holder.
    const isNear = build.site.scopes.includes(holder.site.build?.id ?? holder.site.folder);
    return namespace !== undefined && holder.namespace !== undefined ? namespace === holder.namespace : isNear;
  });
}
