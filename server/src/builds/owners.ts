import type { Value } from "../source/value";
import { couldBeEqual } from "../kubernetes/object";
import { isFetchedPath } from "../files/other-checkouts";
import type { RenderedBuild } from "./build";
import type { Delivery, Renderer } from "./recipe";

// What has a build applied: an object such as a HelmRelease, or an entry in a file such as a helmfile.

/** Whether a file declares it, so that no object of a cluster stands for it. */
export const isDeclaredInFile = ({ recipe }: RenderedBuild): boolean => "release" in recipe.delivery;

/** The object that is written for a build: its owner, or the set that generates that. */
export function writtenOwnerOf(build: RenderedBuild): Value | undefined {
  const { delivery } = build.recipe;
  if (delivery.tool === "argo") return delivery.set ?? delivery.owner;
  return isDeclaredInFile(build) ? undefined : build.owner;
}

/** Whether its folder is one that its owner names. Any other build counts as lying in the folder that defines it. */
export function deliversOwnFolder({ recipe: { renderer, delivery }, owner, role }: RenderedBuild): boolean {
  const isChartFolder = delivery.tool === "argo" && renderer.type === "helm" && "folder" in renderer.chart;
  return owner !== undefined && !isOfOtherRepository(renderer) && (role === "manifests" || isChartFolder);
}

function isOfOtherRepository(renderer: Renderer): boolean {
  const source = renderer.type === "helm" ? renderer.chart : renderer;
  return "folder" in source && isFetchedPath(source.folder);
}

/** Where the names of owners are kept. Tools that only run helm keep none of their own, so a release can go from one to another. */
const registerOf = (delivery: Delivery) =>
  "release" in delivery && delivery.release.address === undefined ? "helm releases" : delivery.tool;

function namesOf({ owner, recipe: { delivery } }: RenderedBuild): readonly (string | undefined)[] {
  const release = "release" in delivery ? delivery.release : undefined;
  return release?.address === undefined
    ? [owner?.get("metadata", "name")?.text]
    : [release.address, ...(release.formerAddresses ?? [])];
}

const namespaceOf = ({ owner, recipe: { delivery } }: RenderedBuild) =>
  "release" in delivery && delivery.release.address !== undefined
    ? undefined
    : owner?.get("metadata", "namespace")?.["release" in delivery ? "string" : "text"];

/** Equal for the builds of one owner, in either revision. Nothing where the build has no owner. */
export function ownerKeyOf(build: RenderedBuild): string | undefined {
  const { delivery, cluster } = build.recipe;
  return build.owner && [registerOf(delivery), cluster, namespaceOf(build), namesOf(build)[0]].join(":");
}

/** A namespace or a cluster that is not known may be any. */
export function isSameOwner(a: RenderedBuild | undefined, b: RenderedBuild | undefined): boolean {
  if (!a || !b) return a === b;
  return (
    registerOf(a.recipe.delivery) === registerOf(b.recipe.delivery) &&
    (namesOf(a).includes(namesOf(b)[0]) || namesOf(b).includes(namesOf(a)[0])) &&
    sharesState(a.recipe.delivery, b.recipe.delivery) &&
    couldBeEqual(namespaceOf(a), namespaceOf(b)) &&
    couldBeEqual(a.recipe.cluster, b.recipe.cluster)
  );
}

export function sharesState(a: Delivery, b: Delivery): boolean {
  const [ours, theirs] = [a, b].map((one) => ("release" in one ? one.release.states : undefined));
  return !ours || !theirs || ours.some((state) => theirs.includes(state));
}

/** The variables from outside its file that decide which release it is, or what storage it has. */
export const outsideVariablesOf = ({ recipe: { delivery } }: RenderedBuild): readonly string[] =>
  ("release" in delivery ? delivery.release.variables : undefined) ?? [];

export const valuesFilesOf = ({ recipe: { renderer } }: RenderedBuild): string[] =>
  renderer.type === "helm"
    ? renderer.values.flatMap((source) => ("path" in source && source.type !== "set" ? (source.path ?? []) : []))
    : [];
