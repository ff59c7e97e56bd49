import type { Value } from "../../source/value";
import { isInside, type Container } from "../../kubernetes/container";
import type { Workload } from "../../kubernetes/workload";
import { claimMountsOf, imageOf } from "../../databases/servers";
import { isScratchPath } from "../../databases/lasting-mounts";
import type { Comparison } from "../matching/comparison";
import { containerPairsOf, type BeforeAndAfter } from "./containers";
import { titleOfDisk } from "./disks";
import type { LostMount } from "./lost-mounts";
import type { Restart } from "./restarts";

/** A change after which a workload may not find its data. Only a person can tell. */
export interface MountDoubt {
  readonly workload: Workload;
  readonly at: Value;
  /** What changes. It follows the workload's title. */
  readonly change: string;
  /** What would make that harmless. */
  readonly unless: string;
}

export function mountDoubtsOf(
  comparison: Comparison,
  losses: readonly LostMount[],
  restarts: readonly Restart[],
): MountDoubt[] {
  const ofLosses = losses.flatMap(({ workloads, old, path, cause, unless }) =>
    unless
      ? { workload: workloads.after, at: cause, change: `may no longer have ${titleOfDisk(old)} at ${path}`, unless }
      : [],
  );
  const ofRestarts = restarts.flatMap(({ containers, mounts, finds, cause, unless }) => {
    const change = `${finds === "other-version" ? "runs a version that cannot open" : "looks in another directory of"} ${mounts.after.title}`;
    return unless ? { workload: containers.after.workload, at: cause, change, unless } : [];
  });
  const judged = new Set([
    ...losses.map(({ workloads }) => workloads.after),
    ...restarts.map(({ containers }) => containers.after.workload),
  ]);
  const others = containerPairsOf(comparison).filter(({ after }) => !judged.has(after.workload));
  return [...ofLosses, ...ofRestarts, ...others.flatMap((pair) => doubtAbout(comparison, pair) ?? [])];
}

/** The container still has each claim where it was, and something else about it has changed. */
function doubtAbout(comparison: Comparison, { before, after }: BeforeAndAfter<Container>): MountDoubt | undefined {
  const { workload } = after;
  const oldServer = imageOf(comparison.before, before);
  const server = imageOf(comparison.after, after);
  for (const { mount: old, title } of claimMountsOf(comparison.before, before)) {
    const { path } = old;
    const mount = after.mounts.find((one) => one.path === path);
    if (path === undefined || !mount || old.isReadOnly) continue;
    if (old.subPath !== mount.subPath && [old, mount].some(({ directory }) => directory === undefined))
      return {
        workload,
        at: mount.subPathValue,
        change: `gets another subPath of ${title}`,
        unless: "both lead to one directory",
      };
    if (
      after.image &&
      oldServer?.refuses &&
      oldServer.version.length > 0 &&
      server?.version.length === 0 &&
      !after.image.isUnknown
    )
      return {
        workload,
        at: after.image,
        change: "gets a tag that shows no version",
        unless: `that version can open ${title}`,
      };
    // The rest is known of a known server.
    if (server) continue;
    const cover = after.mounts.find(
      (one) =>
        one.path !== undefined &&
        isInside(path, one.path) &&
        !isScratchPath(one.path) &&
        before.mounts.every((other) => other.path !== one.path) &&
        workload.volumes.some(({ name, written }) => name === one.volumeName && written.entries.has("emptyDir")),
    );
    if (cover)
      return {
        workload,
        at: cover.pathValue,
        change: `covers a part of ${title} with an emptyDir`,
        unless: "it keeps nothing there",
      };
    const setting = settingThatLeaves(path, before, after);
    if (setting)
      return {
        workload,
        at: setting,
        change: `has a setting that no longer leads to ${title}`,
        unless: "that is not where it keeps data",
      };
  }
  return undefined;
}

/** A variable that held a path on the mount, and now holds one that is on no mount. */
function settingThatLeaves(path: string, before: Container, after: Container): Value | undefined {
  const variablesOf = ({ written }: Container) =>
    new Map(written.get("env")?.items.map((one) => [one.get("name")?.text, one.get("value")]));
  const olds = variablesOf(before);
  const leaves = ([name, value]: [string | undefined, Value | undefined]) => {
    const was = olds.get(name)?.string ?? "";
    const is = value?.string ?? "";
    const isOffMounts = is.startsWith("/") && !after.mounts.some((one) => isInside(one.path ?? "/", is));
    return isInside(path, was) && isOffMounts && !isScratchPath(was) && !isScratchPath(is);
  };
  return [...variablesOf(after)].find(leaves)?.[1];
}
