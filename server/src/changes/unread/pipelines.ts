import { basename } from "node:path/posix";
import { isPipelinePath, deploys, deletionsIn, setsOneOf } from "../../builds/commands/deletions";
import { buildOf, type RenderedBuild } from "../../builds/build";
import { isSameOwner, valuesFilesOf, outsideVariablesOf, isDeclaredInFile } from "../../builds/owners";
import { fileOf } from "../../source/origin";
import { Revision } from "../../index/revision";
import { mentionsStorage } from "../../kubernetes/storage-words";
import { toolOf } from "../../builds/sources";
import { isFailing, type ClaimChange } from "../claims/claim-change";
import type { Comparison } from "../matching/comparison";
import { claimsHeldBy, HOLDER_KEYS } from "../claims/held-claims";
import { changedLineIn, changedLinesIn } from "../causes/changed-lines";
import type { Unit } from "../matching/units";
import { placeAt, type Gap } from "./gap";

// A pipeline is a list of things to do, and no state to reach. What it does beside its installs is not followed.

/** The changes to scripts and pipelines that can reach a release's data, and that no rendering shows. */
export function gapsInPipelines(comparison: Comparison, claimChanges: readonly ClaimChange[]): Gap[] {
  const { past, present, live, settings } = comparison;
  const releases = past.buildSet.builds.filter((build) => isDeclaredInFile(build) && live.before.isLive(build.id));
  // An uninstall that is followed has its lines in the plan already.
  const isFollowed = ({ action, cause, holder }: ClaimChange) =>
    isFailing(action) || (cause === "owner-deleted" && holder.annotation("helm.sh/resource-policy") !== undefined);
  const failing = new Set(
    claimChanges.filter(isFollowed).flatMap(({ at, holder }) => [fileOf(at), buildOf(holder)?.entry]),
  );
  const paths = [...new Set([...comparison.files, ...comparison.changedFiles, ...present.buildSet.declaring])].filter(
    (path) => MAY_HOLD_COMMANDS.test(path) && past.layout.rootOf(path) !== undefined && !settings.excludes(path),
  );
  const changed = paths.filter(
    (path) => past.files.current(path) !== present.files.current(path) && !failing.has(path),
  );
  return [
    ...changed.flatMap(
      (path) => newDeletionIn(comparison, path, changed) ?? newSettingIn(comparison, path, releases) ?? [],
    ),
    ...comparison.units.after.flatMap((unit) => resetOf(comparison, unit, releases) ?? []),
  ];
}

const MAY_HOLD_COMMANDS = /\.(sh|bash|ya?ml|gotmpl|tpl|tmpl|env|mk|just|vars|conf)$|\/(\.env[^/]*|[^./]+)$/;

const textOf = ({ files }: Revision, path: string | undefined) => files.current(path ?? "")?.source.text ?? "";

/** One that names something live, in a file that deploys or that a changed file runs. */
function newDeletionIn(comparison: Comparison, path: string, changed: readonly string[]): Gap | undefined {
  const { past, present, before } = comparison;
  if (present.files.current(path)?.resources.length) return undefined;
  const texts = [textOf(past, path), textOf(present, path)] as const;
  const isRun =
    texts.some(deploys) ||
    isPipelinePath(path) ||
    changed.some((other) => other !== path && textOf(present, other).includes(basename(path)));
  const olds = deletionsIn(texts[0]).map(({ line }) => line);
  const added = isRun ? deletionsIn(texts[1]).filter(({ line }) => !olds.includes(line)) : [];
  if (added.length === 0) return undefined;
  // The claims of a release that is not rendered are not known, but they have its name in theirs.
  const releases = past.buildSet.builds.filter(({ role }) => role === "release" || role === "unread");
  const held = HOLDER_KEYS.flatMap((key) => before.everywhere(key)).flatMap((one) => claimsHeldBy(before, one));
  const names = new Set([
    ...releases.map(({ recipe }) => recipe.namespace),
    ...held.flatMap(({ name, holder }) => [name, holder.namespace]),
  ]);
  const isLive = (word: string) =>
    names.has(word) || (!word.includes("?") && releases.some(({ label }) => `-${word}-`.includes(`-${label}-`)));
  const deletion = added.find(({ words }) => words?.some(isLive) ?? names.size > 0);
  const line =
    deletion &&
    changedLinesIn(comparison, path).find(({ text }) =>
      deletion.line.startsWith(text.replace(/\s+/g, " ").replace(/ ?\\$/, "").trim()),
    );
  return (
    deletion && {
      ...(line ? placeAt(comparison, line.at) : changedLineIn(comparison, path)),
      cause: "unread-file",
      reason: "a new command can delete a release, a claim or a namespace that is live",
      remedy: "Check by hand when it runs, and what it deletes.",
    }
  );
}

/** A file that runs a release's command, or that the command reads, now gives it something else. */
function newSettingIn(comparison: Comparison, path: string, releases: readonly RenderedBuild[]): Gap | undefined {
  const { past } = comparison;
  const text = textOf(past, path);
  if (text === "" || past.files.current(path)?.resources.length) return undefined;
  const lines = changedLinesIn(comparison, path).filter((line) => !line.text.startsWith("#"));
  for (const release of releases) {
    const { entry = "", reads, label } = release;
    const isInput = textOf(past, entry).includes(basename(path));
    const isRelated = isInput || text.includes(basename(entry)) || [path, entry].every(isPipelinePath);
    if (entry === path || !isRelated || reads.has(path)) continue;
    const isTemplate = isInput && /\.(tpl|tmpl)$/.test(path) && mentionsStorage(text);
    const line = lines.find((one) => isTemplate || setsOneOf(outsideVariablesOf(release), one.text));
    if (!line) continue;
    return {
      ...placeAt(comparison, line.at),
      cause: "unread-file",
      reason: `this may change what release "${label}" is given in ${past.layout.label(entry)}, and is not followed`,
      remedy:
        "Write the value in the command or in a values file. Otherwise, check by hand what the command now applies.",
    };
  }
  return undefined;
}

/** An upgrade that does not reuse values takes away all those that it does not give. */
function resetOf(comparison: Comparison, unit: Unit, releases: readonly RenderedBuild[]): Gap | undefined {
  const { build } = unit;
  if (!build?.owner || !isDeclaredInFile(build) || toolOf(unit.delivery).reusesValues) return undefined;
  const former = comparison.units.partners.get(unit)?.build;
  const own = valuesFilesOf(build);
  const reused = former && toolOf(former.recipe.delivery).reusesValues;
  const stays = ({ id }: RenderedBuild) => comparison.live.after.lineage.build(id) !== undefined;
  const isRival = (other: RenderedBuild) =>
    isSameOwner(other, build) &&
    other.site.cluster === build.site.cluster &&
    stays(other) &&
    other.entry !== build.entry &&
    valuesFilesOf(other).some((path) => !own.includes(path));
  if (own.length > 0 || !(former ? reused : releases.some(isRival))) return undefined;
  return {
    ...placeAt(comparison, build.owner.origin),
    cause: "unknown-values",
    reason: `this upgrade of release "${build.label}" resets the values that it has to the chart's defaults`,
    remedy: "Give it the release's values files, or --reuse-values.",
    unit,
  };
}
