import { groupBy } from "../../source/collections";
import { NO_BACKUP, type GroupedMap, type MapNode, type StorageMap } from "./model";
import { reach } from "./reach";

const KINDS = { workload: "", claim: "PersistentVolumeClaim", volume: "PersistentVolume", class: "StorageClass" };

/** That phrase counts as one, since its first word is a part of so many others. */
const WORD = new RegExp(`${NO_BACKUP}|\\S+`, "g");

function textOf(node: MapNode<unknown>): string {
  const { column, kind, name, app, namespace, build, folder, cluster, findings, actions, exposure } = node;
  const marks = [...findings.flatMap(({ severity, rule }) => [severity, rule]), ...actions.map(({ action }) => action)];
  return [kind, KINDS[column], name, app, namespace, build, folder, cluster, ...marks, exposure?.backups]
    .join(" ")
    .toLowerCase();
}

/**
 * The nodes that have all the words, what leads to them, and the way from there to the disk. Apps and classes keep the
 * names and counts that they have on the whole map.
 */
export function filtered<Place>(map: GroupedMap<Place>, filter: string): GroupedMap<Place> {
  const words = filter.toLowerCase().match(WORD) ?? [];
  if (words.length === 0) return map;
  const matches = map.nodes.filter((node) => words.every((word) => textOf(node).includes(word)));
  const into = groupBy(map.edges, ({ to }) => to);
  const outOf = groupBy(map.edges, ({ from }) => from);
  const next = (id: string) => outOf.get(id)?.map(({ to }) => to) ?? [];
  // A workload's finding is often about the others that mount its claim.
  const starts = matches.flatMap(({ id, column, findings }) =>
    column === "workload" && findings.length > 0 ? [id, ...next(id)] : id,
  );
  const kept = reach(
    reach(starts, (id) => into.get(id)?.map(({ from }) => from) ?? []),
    next,
  );
  const apps = map.apps.map((app) => ({ ...app, nodes: app.nodes.filter((id) => kept.has(id)) }));
  return { ...only(map, kept), apps: apps.filter(({ nodes }) => nodes.length > 0) };
}

/** The classes, and the first apps that fit in about `most` nodes. Only an app that would not fit by itself is cut. */
export function limited<Place>(map: GroupedMap<Place>, most: number): GroupedMap<Place> {
  const apps = [];
  let count = 0;
  for (const app of map.apps) {
    if (count >= most) break;
    apps.push({ ...app, nodes: app.nodes.slice(0, most) });
    count += app.nodes.length;
  }
  const classes = map.nodes.filter(({ appCount }) => appCount !== undefined).slice(0, most);
  return { ...only(map, new Set([...classes.map(({ id }) => id), ...apps.flatMap(({ nodes }) => nodes)])), apps };
}

function only<Place>({ nodes, edges }: StorageMap<Place>, ids: ReadonlySet<string>): StorageMap<Place> {
  return {
    nodes: nodes.filter(({ id }) => ids.has(id)),
    edges: edges.filter(({ from, to }) => ids.has(from) && ids.has(to)),
  };
}
