import type { Value } from "../../source/value";
import { containersOf, type Container } from "../../kubernetes/container";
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

/** Nothing where only the image says, and it is not known. */
function userOf(graph: Graph, container: Container): number | undefined {
  const written = container.security("runAsUser");
  const image = imageOf(graph, container);
  const user = written ? written.integer : (image?.user ?? (image?.dropsTo && 0));
  return user === 0 && !container.written.get("command") ? (image?.dropsTo ?? 0) : user;
}

function ownerChangeOf(comparison: Comparison, containers: BeforeAndAfter<Container>): OwnerChange | undefined {
  const { before, after } = containers;
  const written = after.security("runAsUser");
  // One that starts as root can take the files over.
  const user = written ? written.integer : imageOf(comparison.after, after)?.user;
  const cause = written ?? after.image;
  if (!user || !cause || before.security("runAsUser")?.isUnknown) return undefined;

  const server = serverIn(comparison.after, after);
  const data = server?.likelyData;
  const olds = claimMountsOf(comparison.before, before);
  const oldOf = ({ claimName, mount }: ClaimMount) =>
    olds.find((old) => old.claimName === claimName && old.mount.directory === mount.directory);
  const mount = claimMountsOf(comparison.after, after).find(
    (one) =>
      oldOf(one) &&
      (data
        ? data.on === "claim" && data.mount.written === one.mount.written
        : mayHoldData(one.mount) && !isScratchPath(one.mount.path ?? "")),
  );
  const old = mount && oldOf(mount);
  if (!mount || !old || stepsOn(after, mount).some(mayChangeOwner)) return undefined;

  const chown = stepsOn(before, old).flatMap((init) => CHOWN.exec(scriptOf(init))?.[1] ?? [])[0];
  const owner = userOf(comparison.before, before) ?? (chown && /^\d+$/.test(chown) ? Number(chown) : undefined);
  if (owner === user) return undefined;

  const group = after.security("fsGroup");
  const backend = mount.claim && backendOf(comparison.after, mount.claim)?.kind;
  // A step that changed the owner beside an fsGroup shows that the group was not enough.
  const needsOwner =
    server?.image.server === "PostgreSQL" ||
    (chown !== undefined && before.security("fsGroup") !== undefined && owner !== undefined);
  const isSkipped =
    after.security("fsGroupChangePolicy")?.text === "OnRootMismatch" &&
    before.security("fsGroup")?.text === group?.text;
  if (group && !needsOwner && !isSkipped) return undefined;
  const unless =
    owner === undefined
      ? `the image ran as user ${user} already`
      : backend === "shared"
        ? "the file server maps both users to one"
        : group && !server && !needsOwner
          ? "the group may write to all of them already"
          : undefined;
  const fsGroup = !group ? "none" : needsOwner ? "not-enough" : "not-applied";
  return { containers, mount, owner, user, cause, fsGroup, unless };
}

const CHOWN = /\bchown(?: +-\S+)* +["']?([^\s:"']+)/;

const scriptOf = ({ words }: Container) => words.map(({ text }) => text).join(" ");

const stepsOn = ({ workload }: Container, { mount }: ClaimMount) =>
  containersOf(workload, "initContainers").filter(
    (init) =>
      init.hasUnknownMounts || init.mounts.some((one) => one.volumeName === mount.volumeName && !one.isReadOnly),
  );

const mayChangeOwner = (init: Container) =>
  /\bch(?:own|mod)\b/.test(scriptOf(init)) || init.security("runAsUser")?.integer === 0;
