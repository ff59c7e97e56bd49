import { isSameWriting, type Value } from "../../source/value";
import { couldBeEqual, type KubeObject } from "../../kubernetes/object";
import { buildOf, type RenderedBuild } from "../../builds/build";
import { deliveryOf } from "../../builds/deliveries";
import type { Occasion } from "../../builds/tool";
import { KEY } from "../../index/keys";
import type { Comparison } from "../matching/comparison";
import type { Unit } from "../matching/units";
import { isSameOwner, writtenOwnerOf } from "../../builds/owners";
import { toolOf } from "../../builds/sources";

// The objects that have builds applied, such as a HelmRelease, from one revision to the next.

/** Whatever applies the manifests without being in them is taken to be one tool. */
export function keepsOwner(before: KubeObject, after: KubeObject): boolean {
  const old = buildOf(before);
  const next = buildOf(after);
  if (old?.owner) return isSameOwner(old, next);
  return deliveryOf(before).tool === "kubectl" || deliveryOf(after).tool !== "kubectl";
}

export const ownerNameOf = (object: KubeObject | undefined): Value | undefined =>
  object && buildOf(object)?.owner?.get("metadata", "name");

/** The object of the past that is written for a build: its owner, or the set that generates that. */
export function ownerObjectOf({ before }: Comparison, build: RenderedBuild): KubeObject | undefined {
  const { recipe } = build;
  const written = writtenOwnerOf(build);
  if (!written) return undefined;
  const key = KEY.named(written.get("kind")?.text ?? "", written.get("metadata", "name")?.string);
  const candidates = before
    .everywhere(key)
    .filter((one) => isSameWriting(one.value, written) && (recipe.isPreview ?? !buildOf(one)?.recipe.isPreview));
  return candidates.find(({ site }) => couldBeEqual(site.cluster, recipe.cluster)) ?? candidates[0];
}

const isSameDeployment = (one: RenderedBuild | undefined, build: RenderedBuild) =>
  one?.recipe.isPreview === build.recipe.isPreview && isSameOwner(one, build);

/** What the owner of a build of the past has applied in the present. */
export function nextBuildOf({ units, present }: Comparison, build: RenderedBuild): RenderedBuild | undefined {
  if (!build.owner) return undefined;
  const unit = units.before.find((one) => one.build === build);
  const candidates = unit
    ? [units.partners.get(unit), ...units.after].map((one) => one?.build)
    : present.buildSet.builds;
  return candidates.find((one) => isSameDeployment(one, build));
}

/** The setting that has a build's owner uninstall it and start again. */
export function reinstallOf(comparison: Comparison, build: RenderedBuild): Value | undefined {
  const next = nextBuildOf(comparison, build)?.recipe.delivery;
  return next && toolOf(build.recipe.delivery).reinstallFor?.(next);
}

/** How a unit of the present is delivered. */
export function occasionOf({ units, past }: Comparison, unit: Unit): Occasion {
  const { build, delivery } = unit;
  if (!build?.owner) return units.partners.has(unit) ? "upgrade" : "install";
  const former = [units.partners.get(unit)?.build, ...past.buildSet.builds].find((one) => isSameDeployment(one, build));
  return !former || toolOf(former.recipe.delivery).reinstallFor?.(delivery) ? "install" : "upgrade";
}
