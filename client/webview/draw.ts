import type { ToWebview } from "../src/map-messages";
import { boxesFor } from "./box";
import { element } from "./element";
import { neighbour } from "./keyboard";
import { layOut, widestBox, type MapNode, type Part, type Size } from "./layout";

const SVG = "http://www.w3.org/2000/svg";

interface Section {
  readonly section: HTMLElement;
  readonly buttons: ReadonlyMap<MapNode, HTMLButtonElement>;
  readonly paths: readonly { from: string; to: string; path: SVGPathElement }[];
}

interface App extends Omit<Section, "paths"> {
  readonly part: Part;
  readonly canvas: HTMLElement;
}

type Targets = (node: MapNode) => MapNode[];

/** Puts the map in `view`, which is `room` wide inside an app's frame. Gives the page, and the width of its widest app. */
export function draw(map: ToWebview, view: HTMLElement, room: number, open: (node: MapNode) => void) {
  const byId = new Map(map.nodes.map((node) => [node.id, node]));
  const targetsOf: Targets = ({ id }) => map.edges.flatMap(({ from, to }) => (from === id && byId.get(to)) || []);
  const classes = map.nodes.filter(({ appCount }) => appCount !== undefined);
  const apps = map.apps.map((app) => {
    const ids = new Set(app.nodes);
    const nodes = app.nodes.flatMap((id) => byId.get(id) ?? []);
    return drawApp(app, { nodes, edges: map.edges.filter(({ to }) => ids.has(to)) }, targetsOf, room);
  });
  const shared = classes.length > 0 ? [drawClasses(classes)] : [];
  const page = element("div", "apps", ...[...shared, ...apps].map(({ section }) => section));
  view.replaceChildren(page);
  // The browser sizes each box by its text. All are measured before any is moved, so that it does so only once.
  const sizes = new Map(apps.flatMap(({ buttons }) => Array.from(buttons, ([node, box]) => [node, sizeOf(box)])));
  const placed = apps.map((app) => place(app, sizes));
  respond(map, [...shared, ...placed], open);
  return { page, width: Math.max(0, ...placed.map(({ width }) => width)) };
}

function sizeOf(box: HTMLElement): Size {
  const { width, height } = box.getBoundingClientRect();
  return { width: Math.ceil(width), height: Math.ceil(height) };
}

function drawClasses(classes: readonly MapNode[]): Section {
  const byUse = [...classes].sort((a, b) => (b.appCount ?? 0) - (a.appCount ?? 0));
  const buttons = boxesFor(byUse, () => []);
  return { section: element("section", "classes", ...buttons.values()), buttons, paths: [] };
}

function drawApp({ name, where }: ToWebview["apps"][number], part: Part, targetsOf: Targets, room: number): App {
  const buttons = boxesFor(part.nodes, targetsOf);
  const canvas = element("div", "canvas", ...buttons.values());
  canvas.style.setProperty("--widest-box", `${widestBox(part.nodes, room)}px`);
  const title = element("h2", "", name, " ", element("span", "where", where));
  return { section: element("section", "app", title, canvas), buttons, part, canvas };
}

function place({ section, buttons, part, canvas }: App, sizes: ReadonlyMap<MapNode, Size>): Section & Size {
  const { boxes, lines, width, height } = layOut(part, (node) => sizes.get(node) ?? { width: 0, height: 0 });
  const svg = canvas.appendChild(document.createElementNS(SVG, "svg"));
  svg.ariaHidden = "true";
  const paths = lines.map((line) => {
    const path = svg.appendChild(document.createElementNS(SVG, "path"));
    path.setAttribute("d", line.path);
    path.classList.toggle("unresolved", !line.isResolved);
    return { ...line, path };
  });
  setPixels(canvas, { width, height });
  for (const { node, ...box } of boxes) {
    const button = buttons.get(node);
    // The order in the page is that of the Tab key.
    if (button) setPixels(canvas.appendChild(button), box);
  }
  return { section, buttons, paths, width, height };
}

function setPixels({ style }: HTMLElement, lengths: Record<string, number>): void {
  for (const [name, length] of Object.entries(lengths)) style.setProperty(name, `${length}px`);
}

/** A box under the pointer or the focus lights its links, and the boxes at their other ends. */
function respond({ edges }: ToWebview, sections: readonly Section[], open: (node: MapNode) => void): void {
  const boxes = sections.flatMap(({ buttons }) => [...buttons]);
  const buttons = new Map(boxes.map(([{ id }, button]) => [id, button]));
  const paths = sections.flatMap((section) => section.paths);
  const linkedTo = (id: string, links: readonly { from: string; to: string }[]) =>
    links.flatMap(({ from, to }) => (from === id ? buttons.get(to) : to === id ? buttons.get(from) : undefined) ?? []);
  const light = (id: string, isLit: boolean) => {
    const own = paths.filter(({ from, to }) => from === id || to === id).map(({ path }) => path);
    for (const one of [...own, ...linkedTo(id, edges)]) one.classList.toggle("lit", isLit);
  };
  for (const [node, button] of boxes) {
    button.onclick = () => open(node);
    button.onfocus = button.onmouseenter = () => light(node.id, true);
    button.onblur = button.onmouseleave = () => light(node.id, false);
    button.onkeydown = (event) => {
      const next = neighbour(button, event.key, buttons.values(), linkedTo(node.id, paths));
      if (!next) return;
      event.preventDefault();
      next.focus();
    };
  }
}
