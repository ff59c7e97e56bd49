import type { Value } from "../../source/value";
import { type Container } from "../../kubernetes/container";
import {
  claimMountsOf,
  serverIn,
  type ClaimedData,
  type ClaimMount,
  type Data,
  type Server,
} from "../../databases/servers";
import type { Comparison } from "../matching/comparison";
import { doubtAboutMigration, isUpgraded, containerPairsOf, type BeforeAndAfter } from "./containers";

/** A container that starts again on a claim which it had before, and will not find its data there. */
export type Restart = {
  readonly containers: BeforeAndAfter<Container>;
  /** The mount of the claim that holds the data. */
  readonly mounts: BeforeAndAfter<ClaimMount>;
  /** The value of the present that brings it about. */
  readonly cause: Value;
  /** What would make it harmless, and cannot be told. It follows "unless". */
  readonly unless?: string | undefined;
} & (
  | { readonly finds: "other-subpath" }
  | ({ readonly finds: "other-directory" } & ServerRestart)
  | ({ readonly finds: "other-version"; readonly why: string } & ServerRestart)
);

interface ServerRestart {
  readonly servers: BeforeAndAfter<Server>;
  readonly data: BeforeAndAfter<ClaimedData, Data>;
}

export const restartsOf = (comparison: Comparison): Restart[] =>
  containerPairsOf(comparison).flatMap((containers) => restartsOfContainer(comparison, containers));

function restartsOfContainer(comparison: Comparison, containers: BeforeAndAfter<Container>): Restart[] {
  const { before: past, after: graph } = comparison;
  const olds = claimMountsOf(past, containers.before);
  const news = claimMountsOf(graph, containers.after);
  if (olds.length === 0 || news.length === 0) return [];
  const before = serverIn(past, containers.before);
  const after = serverIn(graph, containers.after);
  const servers = before && after && before.image.server === after.image.server ? { before, after } : undefined;
  const ofServer = servers && serverRestartOf(servers, news);
  // Where the server's directory is known on both sides, that says more than the subPath does.
  const judged = ofServer || after?.data ? before?.likelyData : undefined;
  const ofMounts = olds.flatMap((old): Restart[] => {
    if (servers && judged?.on === "claim" && judged.mount.written === old.mount.written) return [];
    const next = news.find(({ claimName, mount }) => claimName === old.claimName && mount.path === old.mount.path);
    const was = old.mount.directory;
    const is = next?.mount.directory;
    if (!next || old.mount.path === undefined || was === undefined || is === undefined || was === is) return [];
    const cause = next.mount.subPathValue;
    return [{ finds: "other-subpath", containers, mounts: { before: old, after: next }, cause }];
  });
  return [...(ofServer ? [ofServer] : []), ...ofMounts].flatMap((restart) => {
    const { volumeName } = restart.mounts.after.mount;
    return isUpgraded(containers.after, volumeName)
      ? []
      : { ...restart, unless: doubtAboutMigration(containers, volumeName) };
  });
}

function serverRestartOf(servers: BeforeAndAfter<Server>, mounts: readonly ClaimMount[]): Restart | undefined {
  const { before, after } = servers;
  const old = before.likelyData;
  const data = after.likelyData;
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
  const isPlaceKnown = !old.doubt && !data.doubt;
  const why =
    isSamePlace || isMovedByImage
      ? (refuses?.(before.image.version) ?? (isPlaceKnown ? layoutRefusal(servers, isSamePlace) : undefined))
      : undefined;
  if (why !== undefined) return { ...restart, finds: "other-version", why, cause: after.imageValue };
  if (isSamePlace || !isPlaceKnown) return undefined;
  const cause =
    old.mount.directory !== kept.mount.directory
      ? kept.mount.subPathValue
      : old.path === data.path
        ? kept.mount.pathValue
        : (data.setting?.at ?? (isMovedByImage ? after.imageValue : kept.mount.pathValue));
  return { ...restart, finds: "other-directory", cause };
}

/** Why one builder's image cannot take over from another's, at a version that could. */
function layoutRefusal({ before, after }: BeforeAndAfter<Server>, isSamePlace: boolean): string | undefined {
  const { builder, readsSettingsFromDataUnless: ownFile } = after.image;
  const builders = [before.image.builder, builder].map((name) => (name ? `${name}'s image` : "the official image"));
  if (before.image.builder === builder) return undefined;
  if (!isSamePlace) return builders.join(" keeps it in another folder than ");
  const lacksSettings = ownFile && !after.container.words.some(({ text = "" }) => ownFile.test(text));
  return lacksSettings
    ? `${builders[0] ?? ""} left no configuration there, which ${builders[1] ?? ""} needs`
    : undefined;
}
