import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel } from "@dagrejs/dagre";
import type { ToWebview } from "../src/map-messages";

export type MapNode = ToWebview["nodes"][number];

/** One app's part of the map. */
export type Part = Pick<ToWebview, "nodes" | "edges">;

export interface Box {
  readonly node: MapNode;
  readonly left: number;
  readonly top: number;
  readonly width: number;
  readonly height: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

const COLUMNS: readonly MapNode["column"][] = ["workload", "claim", "volume", "class"];
const ANCHOR = "anchor";
const GAP = 32;

const columnsOf = (nodes: readonly MapNode[]) =>
  COLUMNS.filter((column) => nodes.some((node) => node.column === column));

/** How wide a box may be for its app to fit in `room`. */
export function widestBox(nodes: readonly MapNode[], room: number): number {
  return Math.floor((room + GAP) / columnsOf(nodes).length) - GAP;
}

/** The boxes of an app get one height, and those of a column one width. */
export function layOut({ nodes, edges }: Part, sizeOf: (node: MapNode) => Size) {
  const columns = columnsOf(nodes);
  const boxHeight = Math.max(...nodes.map((node) => sizeOf(node).height));
  const widths = columns.map((column) =>
    Math.max(...nodes.filter((node) => node.column === column).map((node) => sizeOf(node).width)),
  );
  const ranks = new Map(nodes.map(({ id, column }) => [id, columns.indexOf(column)]));
  const rankOf = (id: string) => ranks.get(id) ?? 0;
  const widthOf = (id: string) => widths[rankOf(id)] ?? 0;

  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: "LR", ranksep: GAP, nodesep: 12, edgesep: 6 });
  for (const { id } of nodes) graph.setNode(id, { width: widthOf(id), height: boxHeight });
  for (const { from, to } of edges) graph.setEdge(from, to, { minlen: rankOf(to) - rankOf(from) });
  // An unseen node on the left holds each kind in its own column, even where nothing leads to it.
  graph.setNode(ANCHOR, { width: 0, height: 0 });
  const led = new Set(edges.map(({ to }) => to));
  for (const { id } of nodes) if (!led.has(id)) graph.setEdge(ANCHOR, id, { minlen: rankOf(id) + 1, weight: 1 });
  layout(graph);

  // Dagre avoids crossings, but tends to leave the rows upside down.
  const heightOf = (node: MapNode) => graph.node(node.id).y ?? 0;
  const firsts = nodes.filter(({ id }) => rankOf(id) === 0);
  const order = [...firsts].sort((a, b) => heightOf(a) - heightOf(b)).map((node) => firsts.indexOf(node));
  const trend = order.reduce((sum, place, row) => sum + Math.sign(place - (order[row - 1] ?? place)), 0);
  const down = trend < 0 ? -1 : 1;
  const centres = nodes.map(({ id }) => graph.node(id));
  const origin = {
    x: Math.min(...centres.map(({ x = 0, width }) => x - width / 2)),
    y: Math.min(...centres.map(({ y = 0 }) => y * down)) - boxHeight / 2,
  };
  const at = ({ x = 0, y = 0 }: { x?: number; y?: number }) => ({ x: x - origin.x, y: y * down - origin.y });
  const boxes = nodes.map((node): Box => {
    const { x, y } = at(graph.node(node.id));
    const width = widthOf(node.id);
    return { node, left: x - width / 2, top: y - boxHeight / 2, width, height: boxHeight };
  });
  const lines = edges.map((edge) => {
    const from = at(graph.node(edge.from));
    const to = at(graph.node(edge.to));
    // Of the points on the way, every second one is the lane that the line takes through a column it skips.
    const lanes = (graph.edge(edge.from, edge.to).points ?? []).slice(1, -1).filter((_, index) => index % 2 === 1);
    return { ...edge, path: pathThrough([from, ...lanes.map(at), to], widths.slice(rankOf(edge.from))) };
  });
  const width = Math.max(...boxes.map((box) => box.left + box.width));
  const height = Math.max(...boxes.map(({ top }) => top + boxHeight));
  return { boxes: boxes.sort((a, b) => a.left - b.left || a.top - b.top), lines, width, height };
}

/** Level within each column, and curved in the gaps between them. */
function pathThrough(centres: readonly { x: number; y: number }[], widths: readonly number[]): string {
  const half = (index: number) => (widths[index] ?? 0) / 2;
  const parts = centres.map(({ x, y }, index) => {
    const previous = centres[index - 1];
    if (!previous) return `M${x + half(index)},${y}`;
    const start = previous.x + half(index - 1);
    const end = x - half(index);
    const middle = (start + end) / 2;
    return `H${start} C${middle},${previous.y} ${middle},${y} ${end},${y}`;
  });
  return `${parts.join(" ")} m-5,-3.5 l5,3.5 l-5,3.5`;
}
