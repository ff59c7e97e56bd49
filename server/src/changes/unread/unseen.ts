import { distinctBy } from "../../source/collections";
import { Claim } from "../../kubernetes/storage";
import { describeCheckout, mayBeSameCheckout, type Checkout } from "../../builds/checkout";
import { definesBuilds } from "../../builds/definitions";
import { toolOf } from "../../builds/deliveries";
import type { Comparison } from "../matching/comparison";
import type { Gap } from "./gaps";
import { claimsHeldBy } from "../claims/held-claims";
import { hasSameObjects, type Unit } from "../matching/units";

/** The builds that can be read, but for which the cluster may get something else than what was read. */
export function unseenChangesIn(comparison: Comparison): Gap[] {
  const { after, partners } = comparison.units;
  const gaps = after.flatMap((unit) => {
    const before = partners.get(unit);
    const reasons = before ? [...otherCheckouts(comparison, before, unit), ...guardedClaims(before, unit)] : [];
    const file = unit.build?.entry ?? unit.site.folder;
    return reasons.map((reason): Gap => ({ cause: "not-compared", file, reason, unit, side: "after" }));
  });
  return distinctBy(gaps, ({ file, reason }) => `${file} ${reason}`);
}

/** A source is read from the working tree, whichever branch or tag it names. */
function otherCheckouts(comparison: Comparison, before: Unit, after: Unit): string[] {
  const [olds = [], nexts = []] = [before, after].map(({ build }) => build?.recipe.checkouts);
  const moves = olds.flatMap((old, index) => {
    const next = nexts[index];
    // Sources may only have changed places.
    const isAmong = (all: readonly Checkout[], one: Checkout) => all.some((other) => mayBeSameCheckout(one, other));
    if (!next || (isAmong(nexts, old) && isAmong(olds, next))) return [];
    return `the source goes from ${describeCheckout(old)} to ${describeCheckout(next)}, but only the working tree is read, so the two are not compared`;
  });
  const bearsOnData = () =>
    definesBuilds(before.build?.output.resources ?? []) ||
    before.objects.some((one) => one.kind === "Namespace" || claimsHeldBy(comparison.before, one).length > 0);
  return moves.length > 0 && bearsOnData() ? moves : [];
}

function guardedClaims(before: Unit, after: Unit): string[] {
  const tool = toolOf(before.delivery);
  if (!tool.upgradesRelease) return [];
  return [...(after.build?.output.guardedClaims ?? [])].flatMap(([name, guard]) => {
    const old = before.objects.find((one) => one instanceof Claim && one.name === name);
    const isUpgraded = !before.build?.output.guardedClaims?.has(name) || !hasSameObjects(before, after);
    if (!old || !isUpgraded || tool.sparesFromPruning(old, after.delivery) !== undefined) return [];
    return `whether the chart prints claim "${name}" depends on ${guard}, and Helm deletes it if the upgrade does not. Print it always`;
  });
}
