import { distinctBy } from "../../source/collections";
import { listed } from "../../source/wording";
import { Claim } from "../../kubernetes/storage";
import { describeCheckout, isGitCheckout, mayBeSameCheckout, type Checkout } from "../../builds/checkout";
import { changedLineNear } from "../causes/changed-lines";
import { claimsHeldBy } from "../claims/held-claims";
import { bearsOnData } from "../claims/stakes";
import type { Comparison } from "../matching/comparison";
import { hasSameObjects, type Unit } from "../matching/units";
import { placeAt, type Gap } from "./gap";
import { toolOf } from "../../builds/sources";

/** The builds that can be read, but for which the cluster may get something else than what was read. */
export function unseenChangesIn(comparison: Comparison): Gap[] {
  const { after, partners } = comparison.units;
  const gaps = after.flatMap((unit) => {
    const before = partners.get(unit);
    if (!before) return [];
    const file = unit.build?.entry ?? unit.site.folder;
    const doubts = [
      ...otherCheckouts(comparison, before, unit),
      ...guardedClaims(before, unit),
      ...otherVersions(before, unit),
    ];
    return doubts.map((doubt): Gap => ({
      ...doubt,
      ...changedLineNear(comparison, { file }, [unit, before]),
      cause: "not-compared",
      unit,
      namedIn: file,
    }));
  });
  return distinctBy([...gaps, ...derivedNames(comparison)], ({ file, reason }) => `${file} ${reason}`);
}

type Doubt = Pick<Gap, "reason" | "remedy" | "charts">;

/** A source that goes to another ref or repository is compared only if each side was read as what it is. */
function otherCheckouts(comparison: Comparison, before: Unit, after: Unit): Doubt[] {
  const olds = checkoutsOf(before);
  const nexts = checkoutsOf(after);
  return olds.flatMap((old, index): Doubt | [] => {
    const next = nexts[index];
    // Sources may only have changed places.
    const isAmong = (all: readonly Checkout[], one: Checkout) => all.some((other) => mayBeSameCheckout(one, other));
    if (!next || (isAmong(nexts, old) && isAmong(olds, next))) return [];
    const lacking = [old, next].filter(({ state }) => state === "lacking").map(({ ref = "" }) => ref);
    const isCompared =
      [old, next].some(({ root }) => root) && [old, next].every(({ isGit }) => isGit) && lacking.length === 0;
    // The working tree may have lost the data that the old revision has.
    const mayHaveData = old.state === "lacking" || before.objects.some((one) => bearsOnData(comparison.before, one));
    if (isCompared || !mayHaveData) return [];
    const move = `the source goes from ${describeCheckout(old)} to ${describeCheckout(next)}`;
    return lacking.length > 0
      ? {
          reason: `${move}, but this clone does not have ${listed(lacking)}, so the two are not compared`,
          remedy:
            "Get the tags, branches and history with `git fetch --tags`, and `--unshallow` for a shallow clone, and plan again. A new tag must be pushed first.",
        }
      : {
          reason: `${move}, but only the working tree is read, so the two are not compared`,
          remedy: "Check out the new one, and plan with the old one as --since.",
        };
  });
}

function checkoutsOf({ build }: Unit) {
  const { checkouts = [], checkoutUses = [] } = build?.recipe ?? {};
  return checkouts.map((checkout) => {
    const isGit = isGitCheckout(checkout);
    const { state, root } =
      checkoutUses.find(({ repository, ref }) => isGit && repository === checkout.repository && ref === checkout.ref) ??
      {};
    return { ...checkout, ...(state === "default" && { ref: "HEAD" }), isGit, state, root };
  });
}

function guardedClaims(before: Unit, after: Unit): Doubt[] {
  const tool = toolOf(before.delivery);
  if (!tool.upgradesRelease) return [];
  return [...(after.build?.output.guardedClaims ?? [])].flatMap(([name, guard]) => {
    const old = before.objects.find((one) => one instanceof Claim && one.name === name);
    const isUpgraded = !before.build?.output.guardedClaims?.has(name) || !hasSameObjects(before, after);
    if (!old || !isUpgraded || tool.sparesFromPruning(old, after.delivery) !== undefined) return [];
    return {
      reason: `whether the chart prints claim "${name}" depends on ${guard}, and Helm deletes it if the upgrade does not`,
      remedy: "Print it always, or give it helm.sh/resource-policy: keep first.",
    };
  });
}

/** One stand-in for two versions of a chart shows nothing of what the upgrade does. */
function otherVersions(before: Unit, after: Unit): Doubt[] {
  const olds = before.build?.output.charts ?? [];
  return (after.build?.output.charts ?? []).flatMap((use): Doubt | [] => {
    const {
      request: { name, version },
      otherVersion,
    } = use;
    const namesakes = olds.filter(({ request }) => request.name === name);
    const [old] = namesakes.some(({ request }) => request.version === version) ? [] : namesakes;
    const used = otherVersion ?? old?.otherVersion;
    // A chart of this repository is compared by its own files.
    if (!old || used === undefined || use.from === "repository") return [];
    const outdated = [old, use].filter(({ from }) => from === "outdated").map(({ request }) => request);
    return {
      reason: `chart ${name} goes from ${old.request.version ?? "latest"} to ${version ?? "latest"}, but only ${used} is at hand, so the two are not compared`,
      remedy:
        outdated.length > 0
          ? "Run `claimcheck fetch` with the same --since, and plan again."
          : "Give each version a copy under `charts:` in .claimcheck.yaml, or take the entry out and run `claimcheck fetch`.",
      charts: outdated,
    };
  });
}

function derivedNames(comparison: Comparison): Gap[] {
  return comparison.pairs
    .filter(({ how, after }) => how === "renamed" && claimsHeldBy(comparison.after, after.object).length > 0)
    .map(({ before, after: { object, unit } }) => ({
      ...placeAt(comparison, object.heading.origin),
      cause: "not-compared",
      reason: `${before.object.title} becomes ${object.title}, and whether that is a new name depends on the release's, which is not known`,
      remedy: "Compare the new name with that of the claim in the cluster.",
      unit,
    }));
}
