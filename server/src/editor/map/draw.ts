import type { Span } from "../../source/text";
import type { Value } from "../../source/value";
import type { KubeObject } from "../../kubernetes/object";
import { Operated } from "../../kubernetes/operated";
import { Claim, Volume } from "../../kubernetes/storage";
import { Workload } from "../../kubernetes/workload";
import { addTo, groupByEach } from "../../source/collections";
import { adoptersOf, claimsAdoptedBy } from "../../storage/adoption";
import { classOf } from "../../storage/classes";
import type { Explorer } from "../../graph/explorer";
import { neighbourhoodOf } from "../../graph/graph";
import { resolve } from "../../graph/references";
import { volumesOf } from "../../storage/volumes";
import { claimsNamed } from "../links";
import { NO_ACTIONS, type GoneClaim, type PlannedActions } from "./actions";
import { describe, describeExposure, describeMissing } from "./describe";
import type { Column, MapEdge, MapFinding, MapNode, StorageMap } from "./model";

/** A finding, with the objects that it is about. */
export interface Marked extends MapFinding {
  readonly occurrences: readonly { readonly subject: KubeObject; readonly within?: KubeObject }[];
}

/** What one reference leads to. */
interface Hop {
  readonly column: Column;
  readonly targets: readonly KubeObject[];
  /** To show where there are no targets. */
  readonly name: string | undefined;
  readonly at: Value;
  /** It binds to all of them, so they are not rivals. */
  readonly takesAll?: boolean;
}

/** Draws each object and all that lies between it and its disk. */
export function drawMap(
  graph: Explorer,
  objects: readonly KubeObject[],
  findings: readonly Marked[],
  plan: PlannedActions = NO_ACTIONS,
): StorageMap<Span> {
  const marks = new Map<KubeObject, MapFinding[]>();
  for (const { rule, severity, message, occurrences } of findings) {
    for (const { subject, within = subject } of occurrences) addTo(marks, within, { rule, severity, message });
  }
  const goneFrom = groupByEach(plan.gone, ({ users }) => users);
  const nodes = new Map<KubeObject | GoneClaim | string, MapNode<Span>>();
  const edges = new Map<string, MapEdge>();
  const put = (key: KubeObject | GoneClaim | string, node: Omit<MapNode<Span>, "id">) => {
    const id = nodes.get(key)?.id ?? `n${nodes.size}`;
    if (!nodes.has(key)) nodes.set(key, { id, ...node });
    return id;
  };
  const putMissing = (holder: KubeObject, { column, at }: Hop, name: string) => {
    const gone = column === "claim" && goneFrom.get(holder)?.find(({ node }) => node.name === name);
    if (gone) return put(gone, gone.node);
    const key = JSON.stringify([column, name, column === "claim" && [neighbourhoodOf(holder.site), holder.namespace]]);
    return put(key, { ...describeMissing(column, name, at), findings: [], actions: [] });
  };
  const draw = (object: KubeObject): string => {
    const drawn = nodes.get(object);
    if (drawn) return drawn.id;
    const from = put(object, {
      ...describe(graph, object),
      ...(object instanceof Claim && { exposure: describeExposure(graph, object) }),
      findings: marks.get(object) ?? [],
      actions: plan.onPresent.get(object) ?? [],
    });
    const join = (to: string, isResolved: boolean) => edges.set(`${from} ${to}`, { from, to, isResolved });
    for (const hop of hopsFrom(graph, object)) {
      const { targets, name, takesAll = false } = hop;
      for (const target of targets) join(draw(target), takesAll || targets.length === 1);
      if (targets.length === 0 && name !== undefined) join(putMissing(object, hop, name), false);
    }
    return from;
  };
  for (const object of objects) draw(object);
  for (const gone of plan.gone) if (gone.isAskedFor || gone.users.some((user) => nodes.has(user))) put(gone, gone.node);
  return { nodes: [...nodes.values()], edges: [...edges.values()] };
}

function hopsFrom(graph: Explorer, object: KubeObject): Hop[] {
  const toClaim = (at: Value): Hop => ({
    column: "claim",
    targets: claimsNamed(graph, object, at),
    name: at.text ?? "?",
    at,
  });
  if (object instanceof Operated) {
    const targets = object.claims.filter(({ storage }) => !storage.isScratch);
    return [
      ...object.claimNames.map(toClaim),
      { column: "claim", targets, name: undefined, at: object.heading, takesAll: true },
    ];
  }
  if (object instanceof Workload) {
    const names = object.volumes.flatMap(({ claimName }) => claimName ?? []);
    const adopted = object.claimTemplates
      .flatMap((template) => claimsAdoptedBy(graph, template))
      .filter((claim) => adoptersOf(graph, claim).some(({ workload }) => workload === object));
    return [
      ...names.map(toClaim),
      {
        column: "claim",
        targets: [...object.ownClaims, ...adopted],
        name: undefined,
        at: object.heading,
        takesAll: true,
      },
    ];
  }
  if (object instanceof Claim) {
    const { volumes } = volumesOf(graph, object);
    const { volumeName, className, heading, owner } = object;
    if (volumes.length > 0 || volumeName) {
      const takesAll = owner !== undefined;
      return [{ column: "volume", targets: volumes, name: volumeName?.text, at: volumeName ?? heading, takesAll }];
    }
    const { name = className?.text ?? "(the default)", definitions } = classOf(graph, object);
    return [{ column: "class", targets: definitions, name: name || undefined, at: className ?? heading }];
  }
  const at = object instanceof Volume ? object.className : undefined;
  if (!at?.text) return [];
  return [{ column: "class", targets: resolve(graph, object, "StorageClass", at.string).matches, name: at.text, at }];
}
