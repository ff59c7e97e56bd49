import { placeOf, type Origin } from "../source/origin";
import type { Value } from "../source/value";
import { countOf } from "../source/wording";
import type { KubeObject } from "../kubernetes/object";
import { Claim, StorageClass } from "../kubernetes/storage";
import { distinctBy, groupBy } from "../source/collections";
import { adoptersOf } from "../storage/adoption";
import { claimsOfClass } from "../storage/claims";
import { mentionsOf } from "../storage/custom-resources";
import type { Explorer } from "../graph/explorer";
import { agreed } from "../graph/graph";
import { usersOf } from "../storage/mounts";
import { isWorkload } from "../kubernetes/workload";
import { claimsNamed } from "./links";
import { isInForce, objectsFrom, sourceOf, writersIn } from "./locate";
import { summaryOf } from "./summary";

/** Pairs each place where a file writes one of these values with every build's item for it. */
function byPlace<T>(graph: Explorer, path: string, items: readonly T[], valueOf: (item: T) => Value) {
  const placed = items.flatMap((item) =>
    writersIn(graph.revision, valueOf(item), path).map((origin) => ({ origin, item })),
  );
  return Array.from(groupBy(placed, ({ origin }) => placeOf(origin)).values(), (group) => ({
    origin: group[0].origin,
    copies: group.map(({ item }) => item),
    inForce: group.filter(({ item, origin }) => isInForce(valueOf(item), origin)).map(({ item }) => item),
  }));
}

export interface Lens {
  readonly origin: Origin;
  readonly title: string;
  readonly users: readonly Value[];
}

/** Who uses each claim and class of a file. */
export function lensesIn(graph: Explorer, path: string): Lens[] {
  const usesOf = (object: KubeObject) => {
    if (object instanceof Claim) {
      const templates = adoptersOf(graph, object).map(({ template }) => template.heading);
      return [...usersOf(graph, object).map(({ claimName }) => claimName), ...templates];
    }
    return object instanceof StorageClass ? claimsOfClass(graph, object).map((c) => c.className ?? c.heading) : [];
  };
  const namingsOf = (object: KubeObject) =>
    object instanceof Claim ? mentionsOf(graph, object).map(({ at }) => at) : [];
  const objects = objectsFrom(graph.revision, path).filter((o) => o instanceof Claim || o instanceof StorageClass);
  return byPlace(graph, path, objects, ({ value }) => value).map(({ origin, copies }) => {
    const users = distinctBy(copies.flatMap(usesOf), sourceOf);
    const [verb, noun] = copies[0] instanceof Claim ? ["mounted", "workload"] : ["used", "claim"];
    const others = distinctBy(copies.flatMap(namingsOf), sourceOf);
    const uses = [
      ...(users.length > 0 ? [`${verb} by ${countOf(users.length, noun)}`] : []),
      ...(others.length > 0 ? [`named by ${countOf(others.length, "resource")}`] : []),
    ];
    // A chart or an operator may well use it.
    const title = uses.join(", ") || `${verb} by no ${noun} that Claimcheck can see`;
    return { origin, users: [...users, ...others], title };
  });
}

/** The claim behind each `claimName` of a file, where all builds and rivals agree on it. */
export function hintsIn(graph: Explorer, path: string): { origin: Origin; text: string }[] {
  const references = objectsFrom(graph.revision, path)
    .filter(isWorkload)
    .flatMap((workload) => workload.volumes.flatMap(({ claimName }) => (claimName ? [{ workload, claimName }] : [])));
  return byPlace(graph, path, references, ({ claimName }) => claimName).flatMap(({ origin, inForce }) => {
    const text = agreed(inForce, ({ workload, claimName }) =>
      agreed(claimsNamed(graph, workload, claimName), (claim) => summaryOf(graph, claim)),
    );
    return text ? [{ origin, text }] : [];
  });
}
