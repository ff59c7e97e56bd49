import { distinctBy } from "../../source/collections";
import type { Skipped } from "../../files/skipped";
import { canonicalDigestOf } from "../../builds/inputs";
import { settingsAboveIn } from "../../builds/settings-above";
import { skippedIn } from "../../index/coverage";
import type { Revision } from "../../index/revision";
import type { Removals } from "../delivery/removals";
import { unitOf, type Unit, type Units } from "../matching/units";

/** Something that cannot be read, and that is not the same in both revisions. */
export interface Gap extends Skipped {
  readonly unit: Unit;
  readonly side: "before" | "after";
}

/** An unread part whose inputs are the same on both sides is no change, wherever it has moved. */
export function gapsBetween(past: Revision, present: Revision, { before, after, partners }: Units): Gap[] {
  const [old, next] = [unreadIn(past, before, "before"), unreadIn(present, after, "after")];
  const unmatched = (gaps: typeof old, others: typeof old) => {
    const left = others.map(({ inputs }) => inputs);
    return gaps.filter(({ inputs }) => !left.includes(inputs) || left.splice(left.indexOf(inputs), 1).length === 0);
  };
  const changed = [...unmatched(next, old), ...unmatched(old, next).filter(({ cause }) => cause !== "missing-file")];
  const folders = [...past.discovery.unreadable.values()].filter(({ file }) => !present.discovery.unreadable.has(file));
  return [
    ...distinctBy(changed, ({ unit, side, cause, reason }) => {
      const { id } = (side === "before" ? partners.get(unit) : undefined) ?? unit;
      return `${id} ${cause} ${cause === "remote-resource" ? reason.replace(/[?@].*/, "") : ""}`;
    }),
    ...after.flatMap((unit) => otherVersionIn(partners.get(unit), unit)),
    ...folders.map((folder): Gap => ({ ...folder, side: "before", unit: folderUnit(folder.file) })),
  ];
}

/** The unread builds that are as they were, and whose objects are deleted along with their owner or their namespace. */
export function unreadDeletions(past: Revision, removals: Removals, known: readonly Gap[]): Gap[] {
  const isListed = (label: string) => known.some(({ unit }) => unit.build?.label === label);
  return past.plan.builds.flatMap((build): Gap | [] => {
    const [skipped] = build.partial && !build.isSample && !isListed(build.label) ? build.output.skipped : [];
    const removal = skipped && removals.ofAllIn(build);
    if (!removal) return [];
    return {
      ...skipped,
      reason: `${skipped.reason}, and this change may delete its claims. ${removal.reason}`,
      unit: unitOf(build),
      side: "before",
    };
  });
}

function unreadIn(revision: Revision, units: readonly Unit[], side: Gap["side"]): Gap[] {
  const contentsOf = (paths: readonly string[]) =>
    paths.map((path) => canonicalDigestOf(revision.files.current(path) ?? revision.files.failure(path))).sort();
  return units.flatMap((unit) => {
    const { build, site } = unit;
    const paths = build ? (build.consumesFiles ? [...build.files.keys()] : []) : [unit.id];
    const ofFiles = paths.flatMap((path) =>
      skippedIn(revision, path)
        .filter(({ cause }) => cause !== "unused")
        .map((skipped) => ({ ...skipped, inputs: contentsOf([path]).join() })),
    );
    const settingsAbove = build?.partial && build.consumesFiles ? settingsAboveIn(build, revision.files) : undefined;
    return [...ofFiles, ...(build?.output.skipped ?? [])].map((skipped) => {
      const { cause, reason, inputs } = skipped;
      // A step that fails leaves objects unknown, so any edit of the build may have changed them unseen.
      const own = inputs ?? (cause === "not-evaluated" ? contentsOf(paths).join() : reason);
      const applied = settingsAbove?.(skipped.file) ?? "";
      return { ...skipped, unit, side, inputs: [site.cluster, cause, own, applied].join("\n") };
    });
  });
}

/** One stand-in for two versions of a chart shows nothing of what the upgrade does. */
function otherVersionIn(before: Unit | undefined, unit: Unit): Gap[] {
  const [olds, nexts] = [before?.build?.output.charts ?? [], unit.build?.output.charts ?? []];
  return nexts.flatMap(({ request: { name, version }, otherVersion }): Gap | [] => {
    const namesakes = olds.filter(({ request }) => request.name === name);
    const [old] = namesakes.some(({ request }) => request.version === version) ? [] : namesakes;
    const used = otherVersion ?? old?.otherVersion;
    if (!old || used === undefined) return [];
    const reason = `chart ${name} goes from ${old.request.version ?? "latest"} to ${version ?? "latest"}, but only ${used} is at hand, so the two are not compared`;
    return { cause: "not-compared", file: unit.build?.entry ?? unit.site.folder, reason, unit, side: "after" };
  });
}

const folderUnit = (folder: string): Unit => ({
  id: folder,
  site: { folder, scopes: [folder] },
  delivery: { tool: "kubectl" },
  objects: [],
});
