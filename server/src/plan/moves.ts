import { quote } from "shell-quote";
import { fileOf } from "../source/origin";
import { withoutOrdinal } from "../kubernetes/binding";
import type { Claim } from "../kubernetes/storage";
import { RELEASE_NAME } from "../builds/helm/helm";
import type { Graph } from "../graph/graph";
import { neighbourhoodOf } from "../graph/graph";
import type { Change } from "../changes/change";
import { claimsHeldBy, HOLDER_KEYS } from "../changes/claims/held-claims";
import type { ClaimId } from "../changes/claims/stakes";
import { rivalOf, type MoveTarget, type NeededMove } from "../changes/moves";
import { mayBeDeployed } from "../graph/deployed";
import { referenceOf } from "./gate";

/** The answers that `claimcheck move` needs. */
export interface SuggestedMove {
  /** `NAME` or `NAMESPACE/NAME`. */
  readonly claim: string;
  /** Its build, or else its file. */
  readonly source: string;
  /** What tells it from a namesake on a command line, where it has one. */
  readonly path?: string | undefined;
  readonly target: MoveTarget;
}

export const sourceOfClaim = ({ site, value }: Claim): string => site.build?.id ?? fileOf(value.origin);

/** The move that brings a claim's data to where the change looks for it. */
export function moveFor(change: Change, { name, namespace, site }: ClaimId): SuggestedMove | undefined {
  const isOfIt = ({ name: first, claim, next, target }: NeededMove) => {
    const isOfAll = claim.owner !== undefined && (target.name === undefined || next?.owner !== undefined);
    const isNamed = first === name || (isOfAll && withoutOrdinal(first) === withoutOrdinal(name));
    return (
      isNamed &&
      (claim.namespace ?? namespace) === (namespace ?? claim.namespace) &&
      claim.site.cluster === site.cluster
    );
  };
  // Only the cluster knows the name that a chart made up.
  const moves = change.moves.filter(isOfIt).filter(({ claim }) => !claim.nameValue?.origin.isUnstable);
  const move = moves.find(({ claim }) => neighbourhoodOf(claim.site) === neighbourhoodOf(site)) ?? moves[0];
  return move && !rivalOf(change.moves, move) ? suggestionOf(change.before, move) : undefined;
}

export function suggestionOf(graph: Graph, { name, claim, target }: Omit<NeededMove, "next">): SuggestedMove {
  const namesakes = HOLDER_KEYS.flatMap((key) => graph.everywhere(key))
    .filter(({ namespace }) => claim.namespace === undefined || namespace === claim.namespace)
    .filter((holder) => claimsHeldBy(graph, holder).some((held) => held.name === name) && mayBeDeployed(graph, holder));
  return {
    claim: referenceOf({ name, namespace: claim.namespace }),
    source: sourceOfClaim(claim),
    path: namesakes.length > 1 ? claim.site.folder : undefined,
    target,
  };
}

const FLAGS = {
  name: "--to-name",
  namespace: "--to-namespace",
  node: "--to-node",
  className: "--to-class",
  size: "--size",
};

/** `shown` gives a path as the command line takes it. */
export function commandOf(
  { claim, path, target }: SuggestedMove,
  since: string | undefined,
  shown: (path: string) => string,
): string {
  const flags = Object.entries(FLAGS).flatMap(([key, flag]) => {
    const value = target[key as keyof MoveTarget];
    return value === undefined ? [] : [flag, value];
  });
  const place = path === undefined ? [] : [shown(path).replace(/^-/, "./-") || "."];
  const folder = ["move", ...place, claim].join("-").replace(/[^\w]+/g, "-");
  // No claim can have a name in capitals, so the command is refused until the real ones are filled in.
  const liveNames = [claim.split("/").at(-1), target.name].flatMap((name) =>
    name?.includes(RELEASE_NAME) ? ["--live-name", `${name}=${name.replaceAll(RELEASE_NAME, "RELEASE")}`] : [],
  );
  return quote([
    "claimcheck",
    "move",
    claim,
    ...place,
    ...(since === undefined ? [] : ["--since", since]),
    ...flags,
    ...liveNames,
    "--out",
    folder,
  ]);
}
