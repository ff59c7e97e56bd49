import { addTo, groupBy } from "../../source/collections";
import { listed } from "../../source/wording";
import { compareText } from "../../files/paths";
import { ACTIONS } from "../../changes/claims/claim-change";
import { dotted } from "../summary";
import type { GroupedMap, MapApp, MapNode, StorageMap } from "./model";
import { reach } from "./reach";

type Node = MapNode<unknown>;

const WHERE = ["namespace", "build", "folder", "cluster"] as const;

/**
 * An app is the workloads of one name and place, with their storage and whatever else mounts that. A class that only one
 * app uses is part of it. Any other is drawn apart, and is named on the boxes that use it.
 */
export function groupByApp<Place>({ nodes, edges }: StorageMap<Place>): GroupedMap<Place> {
  const groups = linkedGroups({ nodes, edges });
  const groupOf = new Map(groups.flatMap((group) => group.map(({ id }) => [id, group])));
  const into = groupBy(edges, ({ to }) => to);
  const appCounts = new Map<string, number>();
  const sharedClasses = new Map<string, string[]>();
  for (const node of nodes.filter(({ column }) => column === "class")) {
    const users = into.get(node.id)?.map(({ from }) => from) ?? [];
    const [first, ...others] = new Set(users.map((id) => groupOf.get(id)));
    if (first && others.length === 0) first.push(node);
    else {
      appCounts.set(node.id, first ? others.length + 1 : 0);
      for (const id of users) addTo(sharedClasses, id, node.name);
    }
  }
  const marked = nodes.map((node) => {
    const names = sharedClasses.get(node.id);
    return { ...node, sharedClass: names && [...new Set(names)].join(" or "), appCount: appCounts.get(node.id) };
  });
  const apps = groups
    .map((group) => ({ app: appOf(group), danger: dangerOf(group) }))
    .sort((a, b) => a.danger - b.danger || compareText(a.app.name, b.app.name) || compareText(a.app.where, b.app.where))
    .map(({ app }) => app);
  return { nodes: marked, edges, apps };
}

/** All but the classes, each group in the order of `nodes`. */
function linkedGroups({ nodes, edges }: StorageMap<unknown>): Node[][] {
  const members = nodes.filter(({ column }) => column !== "class");
  const ids = new Set(members.map(({ id }) => id));
  const neighbours = new Map<string, string[]>();
  const tie = (a: string, b: string) => {
    addTo(neighbours, a, b);
    addTo(neighbours, b, a);
  };
  for (const { from, to } of edges) if (ids.has(to)) tie(from, to);
  const named = members.filter(({ app }) => app !== undefined);
  const namesakes = groupBy(named, (node) => JSON.stringify([node.app, ...WHERE.map((key) => node[key])]));
  for (const [first, ...others] of namesakes.values()) for (const { id } of others) tie(first.id, id);

  const leaders = new Map<string, string>();
  for (const { id } of members) {
    if (!leaders.has(id)) for (const one of reach([id], (from) => neighbours.get(from) ?? [])) leaders.set(one, id);
  }
  return [...groupBy(members, ({ id }) => leaders.get(id)).values()];
}

function appOf(group: readonly Node[]): MapApp {
  const workloads = group.filter(({ column }) => column === "workload");
  const claims = group.filter(({ column }) => column === "claim");
  const heads = [workloads, claims].find(({ length }) => length > 0) ?? group.slice(0, 1);
  const where = WHERE.map((key) => {
    const values = new Set(heads.flatMap((node) => node[key] ?? []));
    return values.size > 0 ? `${key}${values.size > 1 ? "s" : ""} ${listed([...values], 1)}` : undefined;
  });
  const names = heads.map(({ app, name }) => app ?? name);
  return { name: listed(names, 2), where: dotted(...where), nodes: group.map(({ id }) => id) };
}

/** Lowest for what the plan destroys, and highest for what it leaves alone. */
function dangerOf(group: readonly Node[]): number {
  const planned = new Set(group.flatMap(({ actions }) => actions.map(({ action }) => action)));
  const worst = ACTIONS.findIndex((action) => planned.has(action));
  return worst === -1 ? ACTIONS.length : worst;
}
