import type { Value } from "../../source/value";
import { containersOf, type Container } from "../../kubernetes/container";
import { isWorkload } from "../../kubernetes/workload";
import { KEY } from "../../index/keys";
import { Environment } from "../../databases/environment";
import type { Graph } from "../../graph/graph";
import { backendOf } from "../../storage/backend";
import { isScratchPath, mayHoldData } from "../../databases/lasting-mounts";
import { claimMountsOf, imageOf, serverIn, type ClaimMount } from "../../databases/servers";
import type { Comparison } from "../matching/comparison";
import { containerPairsOf, type BeforeAndAfter } from "./containers";

/** A container that starts again on its claim as another user than the one who owns the files. */
export interface OwnerChange {
  readonly containers: BeforeAndAfter<Container>;
  readonly mount: ClaimMount;
  /** Nothing where the image decided it, and is not known. */
  readonly owner: number | undefined;
  readonly user: number;
  /** The value of the present that sets the user. */
  readonly cause: Value;
  readonly fsGroup: "none" | "not-enough" | "not-applied";
  /** What would make it harmless, and cannot be told. It follows "unless". */
  readonly unless: string | undefined;
}

export const ownerChangesOf = (comparison: Comparison): OwnerChange[] =>
  containerPairsOf(comparison).flatMap((containers) => ownerChangeOf(comparison, containers) ?? []);

function ownerChangeOf(comparison: Comparison, containers: BeforeAndAfter<Container>): OwnerChange | undefined {
  const { before, after } = containers;
  const written = after.security("runAsUser");
  // One that starts as root can take the files over.
  const user = written ? written.integer : imageOf(comparison.after, after)?.user;
  const cause = written ?? after.image;
  const mounts = user && !before.security("runAsUser")?.isUnknown ? keptMountOf(comparison, containers) : undefined;
  if (!user || !cause || !mounts || stepsOn(after, mounts.after).some(mayChangeOwner)) return undefined;
  const [chown] = stepsOn(before, mounts.before).flatMap((init) => CHOWN.exec(scriptOf(init))?.[1] ?? []);
  const owner = writerOf(comparison.before, before) ?? (chown && /^\d+$/.test(chown) ? Number(chown) : undefined);
  if (owner === user) return undefined;

  const server = serverIn(comparison.after, after)?.image.server;
  // A step that changed the owner beside an fsGroup shows that the group was not enough.
  const hadBoth = chown !== undefined && before.security("fsGroup") !== undefined && owner !== undefined;
  const fsGroup = effectOfGroup(containers, server === "PostgreSQL" || hadBoth);
  if (fsGroup === "enough") return undefined;
  const doubts = {
    [`the image ran as user ${user} already`]: owner === undefined,
    "a Job changes their owner first": isPreparedByJob(comparison.after, mounts.after),
    "the file server maps both users to one":
      mounts.after.claim && backendOf(comparison.after, mounts.after.claim)?.kind === "shared",
    "the group may write to all of them already": fsGroup === "not-applied" && server === undefined,
  };
  const unless = Object.keys(doubts).find((clause) => doubts[clause]);
  return { containers, mount: mounts.after, owner, user, cause, fsGroup, unless };
}

/** The mount that has the container's data, where both revisions have it. */
function keptMountOf(
  comparison: Comparison,
  { before, after }: BeforeAndAfter<Container>,
): BeforeAndAfter<ClaimMount> | undefined {
  const data = serverIn(comparison.after, after)?.likelyData;
  const holdsData = ({ mount }: ClaimMount) =>
    data
      ? data.on === "claim" && data.mount.written === mount.written
      : mayHoldData(mount) && !isScratchPath(mount.path ?? "");
  const olds = claimMountsOf(comparison.before, before);
  return claimMountsOf(comparison.after, after)
    .filter(holdsData)
    .flatMap((next) => {
      const old = olds.find(
        ({ claimName, mount }) => claimName === next.claimName && mount.directory === next.mount.directory,
      );
      return old ? { before: old, after: next } : [];
    })[0];
}

/** The user that a container writes its files as. Nothing where only its image or a script says. */
function writerOf(graph: Graph, container: Container): number | undefined {
  const image = imageOf(graph, container);
  const written = container.security("runAsUser");
  const user = written ? written.integer : (image?.user ?? (image?.dropsTo && 0));
  if (user !== 0) return user;
  if (image?.dropsTo)
    return !container.written.get("command") || scriptOf(container).includes("entrypoint") ? image.dropsTo : undefined;
  const environment = new Environment(graph, container);
  const [chosen] = environment.names.filter((name) => /^(?:P|USER_)?UID$/.test(name));
  return chosen === undefined ? 0 : Number(environment.get(chosen)?.text) || undefined;
}

function effectOfGroup(
  { before, after }: BeforeAndAfter<Container>,
  needsOwner: boolean,
): OwnerChange["fsGroup"] | "enough" {
  const group = after.security("fsGroup");
  if (!group) return "none";
  if (needsOwner) return "not-enough";
  const isLazy = after.security("fsGroupChangePolicy")?.text === "OnRootMismatch";
  return isLazy && before.security("fsGroup")?.text === group.text ? "not-applied" : "enough";
}

const isPreparedByJob = (graph: Graph, { claimName }: ClaimMount) =>
  graph
    .everywhere(KEY.mounts(claimName))
    .filter(isWorkload)
    .some((job) => job.isBatch && containersOf(job).some((one) => CHOWN.test(scriptOf(one))));

const CHOWN = /\bchown(?: +-\S+)* +["']?([^\s:"']+)/;

const scriptOf = ({ words }: Container) => words.map(({ text }) => text).join(" ");

const stepsOn = ({ workload }: Container, { mount }: ClaimMount) =>
  containersOf(workload, "initContainers").filter(
    (init) =>
      init.hasUnknownMounts || init.mounts.some((one) => one.volumeName === mount.volumeName && !one.isReadOnly),
  );

const mayChangeOwner = (init: Container) =>
  /\bch(?:own|mod)\b/.test(scriptOf(init)) || init.security("runAsUser")?.integer === 0;
