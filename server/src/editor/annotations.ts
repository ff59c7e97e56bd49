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
import { identityOf, useOf } from "./written";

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
  readonly users: readonly Origin[];
}

/** `user` is equal for every build's copy of one user, however many lines it has. */
interface Use {
  readonly user: string;
  readonly at: Value;
}

const idOf = ({ kind, nameValue, heading }: KubeObject) => `${kind} ${identityOf(nameValue ?? heading)}`;

function usersOfObject(graph: Explorer, object: KubeObject): Use[] {
  if (object instanceof StorageClass)
    return claimsOfClass(graph, object).map((claim) => ({ user: idOf(claim), at: claim.className ?? claim.heading }));
  if (!(object instanceof Claim)) return [];
  return [
    ...usersOf(graph, object).map(({ workload, claimName }) => ({ user: idOf(workload), at: claimName })),
    ...adoptersOf(graph, object).map(({ workload, template }) => ({ user: idOf(workload), at: template.heading })),
  ];
}

const namersOf = (graph: Explorer, object: KubeObject): Use[] =>
  object instanceof Claim
    ? mentionsOf(graph, object).map(({ title, at }) => ({ user: `${title} ${sourceOf(at)}`, at }))
    : [];

const countUsers = (uses: readonly Use[]) => new Set(uses.map(({ user }) => user)).size;

/** Who uses each claim and class of a file. */
export function lensesIn(graph: Explorer, path: string): Lens[] {
  const objects = objectsFrom(graph.revision, path).filter((o) => o instanceof Claim || o instanceof StorageClass);
  return byPlace(graph, path, objects, ({ value }) => value).map(({ origin, copies }) => {
    const users = copies.flatMap((copy) => usersOfObject(graph, copy));
    const others = copies.flatMap((copy) => namersOf(graph, copy));
    const [things, verb, noun] =
      copies[0] instanceof Claim ? ["claims", "mounted", "workload"] : ["classes", "used", "claim"];
    const { size } = new Set(copies.map(idOf));
    const uses = [
      ...(users.length > 0 ? [`${verb} by ${countOf(countUsers(users), noun)}`] : []),
      ...(others.length > 0 ? [`named by ${countOf(countUsers(others), "resource")}`] : []),
    ];
    // A chart or an operator may well use it.
    const title = uses.join(", ") || `${verb} by no ${noun} that Claimcheck can see`;
    return {
      origin,
      users: distinctBy(
        [...users, ...others].map(({ at }) => useOf(at)),
        placeOf,
      ),
      title: size > 1 ? `makes ${size} ${things}, ${title}` : title,
    };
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
