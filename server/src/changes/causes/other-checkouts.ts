import { fileOf, type Origin } from "../../source/origin";
import { isInOtherCheckout } from "../../files/other-checkouts";
import type { RenderedBuild } from "../../builds/build";
import { namerOf, namerOfOrigin } from "../../builds/checkout-uses";
import type { Comparison } from "../matching/comparison";
import { placeAt, type Gap } from "../unread/gap";

/** For a place in another checkout: the line that points a build at a new one, or else the line that names that one. */
function lineLeadingTo(
  { past, present, units }: Comparison,
  path: string,
  build: RenderedBuild | undefined,
): Origin | undefined {
  const old = units.before.find((unit) => unit.build === build);
  const next = old && units.partners.get(old)?.build;
  const roots = new Set(build?.checkoutUses.map(({ root }) => root));
  const moved = next?.checkoutUses.find(({ root }) => !roots.has(root))?.at.origin;
  if (moved) return namerOfOrigin(present.buildSet, moved, next)?.at ?? moved;
  return (namerOf((old ? past : present).buildSet, path, undefined, build) ?? namerOf(past.buildSet, path, undefined))
    ?.at;
}

/** The same origin, unless the user cannot open it. */
export function originToShow(comparison: Comparison, at: Origin, build: RenderedBuild | undefined): Origin {
  return (isInOtherCheckout(fileOf(at)) ? lineLeadingTo(comparison, fileOf(at), build) : undefined) ?? at;
}

/** A gap is approved by its file, so that must be one of the user's. */
export function gapToShow(comparison: Comparison, gap: Gap): Gap {
  const { file, namedIn, unit } = gap;
  const at = isInOtherCheckout(file) ? lineLeadingTo(comparison, file, unit?.build) : undefined;
  const placed = at ? { ...gap, ...placeAt(comparison, at) } : gap;
  return namedIn !== undefined && isInOtherCheckout(namedIn) ? { ...placed, namedIn: placed.file } : placed;
}
