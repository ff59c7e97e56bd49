import { dirname } from "node:path/posix";
import type { Value } from "../../source/value";
import { containersOf, type Container } from "../../kubernetes/container";
import { couldBeEqual } from "../../kubernetes/object";
import type { Workload } from "../../kubernetes/workload";
import { KEY } from "../../index/keys";
import { isWorkload } from "../../graph/mounts";
import {
  claimMountsOf,
  serversOf,
  type ClaimedData,
  type ClaimMount,
  type Data,
  type Server,
} from "../../graph/servers";
import type { Comparison } from "../matching/comparison";
import { heirsOf } from "../matching/heirs";
import { counterpartOf, mayBeMigrated, type BeforeAndAfter } from "./containers";

/** A container that starts again on a claim which it had before, and will not find its data there. */
export type Restart = {
  readonly containers: BeforeAndAfter<Container>;
  /** The mount of the claim that holds the data. */
  readonly mounts: BeforeAndAfter<ClaimMount>;
  /** The value of the present that brings it about. */
  readonly cause: Value;
} & (
  | { readonly finds: "other-subpath" }
  | ({ readonly finds: "other-directory" } & ServerRestart)
  | ({ readonly finds: "other-version"; readonly why: string } & ServerRestart)
);

interface ServerRestart {
  readonly servers: BeforeAndAfter<Server>;
  readonly data: BeforeAndAfter<ClaimedData, Data>;
}

export function restartsOf(comparison: Comparison): Restart[] {
  return workloadPairsOf(comparison).flatMap((workloads) =>
    containersOf(workloads.before).flatMap((before) => {
      const after = counterpartOf(comparison, before, workloads.after);
      return after ? restartsOfContainer(comparison, { before, after }) : [];
    }),
  );
}

function workloadPairsOf(comparison: Comparison): BeforeAndAfter<Workload>[] {
  const { pairs, gone, files, after: graph } = comparison;
  // A workload whose file is untouched still changes with a ConfigMap beside it.
  const untouched = [...new Set(files.map((path) => dirname(path)))].flatMap((folder) =>
    graph
      .unordered(KEY.workloads, folder)
      .filter((one) => !one.site.build && one.site.folder === folder && comparison.predecessorOf(one) === one),
  );
  return [
    ...pairs.filter(({ how }) => how !== "new-build").map(({ before, after }) => [before.object, after.object]),
    ...gone.flatMap(({ object }) =>
      isWorkload(object) ? heirsOf(comparison, object).map((heir) => [object, heir]) : [],
    ),
    ...untouched.filter((one) => isWorkload(one) && serversOf(graph, one).length > 0).map((one) => [one, one]),
  ].flatMap(([before, after]) =>
    isWorkload(before) && isWorkload(after) && after.kind !== "Job" && couldBeEqual(before.namespace, after.namespace)
      ? { before, after }
      : [],
  );
}

function restartsOfContainer(comparison: Comparison, containers: BeforeAndAfter<Container>): Restart[] {
  const { before: past, after: graph } = comparison;
  const [olds, news] = [claimMountsOf(past, containers.before), claimMountsOf(graph, containers.after)];
  if (olds.length === 0 || news.length === 0) return [];
  const [before, after] = (["before", "after"] as const).map((side) =>
    serversOf(comparison[side], containers[side].workload).find(
      ({ container }) => container.written === containers[side].written,
    ),
  );
  const servers = before && after && before.image.server === after.image.server ? { before, after } : undefined;
  const ofServer = servers && serverRestartOf(servers, news);
  // Where the server's directory is known on both sides, that says more than the subPath does.
  const judged = ofServer || after?.data ? before?.likelyData : undefined;
  const ofMounts = olds.flatMap((old): Restart[] => {
    if (servers && judged?.on === "claim" && judged.mount.written === old.mount.written) return [];
    const next = news.find(({ claimName, mount }) => claimName === old.claimName && mount.path === old.mount.path);
    const [was, is] = [old.mount.directory, next?.mount.directory];
    if (!next || old.mount.path === undefined || was === undefined || is === undefined || was === is) return [];
    const cause = next.mount.written.get("subPath") ?? next.mount.pathValue;
    return [{ finds: "other-subpath", containers, mounts: { before: old, after: next }, cause }];
  });
  return [...(ofServer ? [ofServer] : []), ...ofMounts].filter(
    (restart) => !mayBeMigrated(containers, restart.mounts.after.mount.volumeName),
  );
}

function serverRestartOf(servers: BeforeAndAfter<Server>, mounts: readonly ClaimMount[]): Restart | undefined {
  const { before, after } = servers;
  const [old, data] = [before.likelyData, after.likelyData];
  if (old?.on !== "claim" || old.place === undefined || !data) return undefined;
  const kept = [...(data.on === "claim" ? [data] : []), ...mounts].find(({ claimName }) => claimName === old.claimName);
  const isOnAnother = data.on === "claim" && (data.claimName !== old.claimName || data.place === undefined);
  const { upgradedBy, refuses } = after.image;
  if (!kept || isOnAnother) return undefined;
  if (upgradedBy && after.environment.get(upgradedBy.variable)?.text === upgradedBy.value) return undefined;

  const restart = {
    containers: { before: before.container, after: after.container },
    mounts: { before: old, after: kept },
    servers,
    data: { before: old, after: data },
  };
  const isSamePlace = data.on === "claim" && data.place === old.place;
  const isMovedByImage = !data.setting && before.image.directory !== after.image.directory;
  const why = isSamePlace || isMovedByImage ? refuses?.(before.image.version) : undefined;
  if (why !== undefined) return { ...restart, finds: "other-version", why, cause: after.imageValue };
  if (isSamePlace || old.doubt || data.doubt) return undefined;
  const cause =
    old.mount.directory !== kept.mount.directory
      ? (kept.mount.written.get("subPath") ?? kept.mount.pathValue)
      : old.path === data.path
        ? kept.mount.pathValue
        : (data.setting?.at ?? (isMovedByImage ? after.imageValue : kept.mount.pathValue));
  return { ...restart, finds: "other-directory", cause };
}
