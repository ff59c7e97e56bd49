import { distinctBy } from "../../source/collections";
import { withoutOrdinal } from "../../kubernetes/binding";
import { isOperated } from "../../kubernetes/operated";
import { Claim } from "../../kubernetes/storage";
import { KEY } from "../../index/keys";
import { compareObjects } from "../../index/object-index";
import type { Explorer } from "../../graph/explorer";
import { templatesBehind, usersOf } from "../../storage/mounts";
import { sourceOf } from "../../editor/locate";
import { mayBeDeployed } from "../../graph/deployed";
import { fileAndLine, namespaceSettingOf } from "./places";
import { AmbiguousClaim, NoSuchClaim } from "./refusal";

export interface ClaimQuery {
  readonly name: string;
  readonly namespace: string | undefined;
  readonly isWanted: (claim: Claim) => boolean;
  /** Whether the manifest has been edited for the move already, and so no longer says where the claim is. */
  readonly hasArrived?: (claim: Claim) => boolean;
}

export interface FoundClaim {
  readonly claim: Claim;
  /** The revision that has it, and so describes the cluster. */
  readonly live: Explorer;
}

/** `NAME` or `NAMESPACE/NAME`. */
export function parseReference(reference: string): Pick<ClaimQuery, "name" | "namespace"> {
  const [name = "", namespace] = reference.split("/").reverse();
  return { name, namespace };
}

/** A claim that was just moved, renamed or deleted in the manifests is still live under its committed identity. */
export function findClaim(graph: Explorer, query: ClaimQuery, home: string): FoundClaim {
  const lookIn = (live: Explorer) => {
    const claims = matchesIn(live, query);
    return { live, claims, users: claims.flatMap((claim) => usersOf(live, claim)).length };
  };
  const present = lookIn(graph);
  const past = graph.past && lookIn(graph.past);
  // A workload that was edited first no longer leads to the claim, though its pods still mount it.
  const isEdited = present.claims.every((claim) => query.hasArrived?.(claim)) || present.users < (past?.users ?? 0);
  const { live, claims } = past?.claims.length && isEdited ? past : present;
  const [claim, ...rivals] = claims;
  const { name, namespace } = query;
  if (!claim) {
    throw new NoSuchClaim(
      `no claim is named "${name}"${namespace === undefined ? "" : ` in namespace "${namespace}"`}`,
    );
  }
  if (rivals.length === 0) return { claim, live };
  const places = [claim, ...rivals].map(({ namespace: where, heading, site }) => {
    const build = site.build ? `, built by ${site.build.label}` : "";
    return `${where === undefined ? "" : `${where}/`}${name} (${fileAndLine(heading, home)}${build})`;
  });
  throw new AmbiguousClaim(`claim "${name}" is ambiguous: ${places.join(", ")}`);
}

function matchesIn(graph: Explorer, { name, namespace, isWanted }: ClaimQuery): Claim[] {
  const { index, snapshotClusters } = graph.revision;
  const key = KEY.named("PersistentVolumeClaim", name);
  const written = index.everywhere(key).toSorted(compareObjects);
  const generated = index
    .everywhere(KEY.generates(withoutOrdinal(name) ?? ""))
    .flatMap((set) => templatesBehind(graph, set, name));
  const operated = index.everywhere(KEY.operated).filter(isOperated);
  generated.push(...operated.flatMap(({ claims }) => claims.filter((claim) => claim.makes(name))));
  const live = snapshotClusters.flatMap((cluster) => cluster.live(key));
  // A demo's claim of the same name must not stand in the way of the deployed one.
  const deployed = [written, generated, live].map((objects) => objects.filter((one) => mayBeDeployed(graph, one)));
  for (const objects of [...deployed, [...written, ...generated]]) {
    const claims = objects.filter((object) => object instanceof Claim).filter(isWanted);
    const exact = claims.filter((claim) => namespace === undefined || claim.namespace === namespace);
    const matches = exact.length > 0 ? exact : claims.filter((claim) => claim.namespace === undefined);
    if (matches.length > 0) return distinctBy(matches, identityOf);
  }
  return [];
}

/** Builds that take a claim and its namespace from the same lines need the same plan. */
const identityOf = (claim: Claim) => `${sourceOf(claim.value)}|${namespaceSettingOf(claim.owner ?? claim).id}`;
