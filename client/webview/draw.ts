import type { ToWebview } from "../src/map-messages";
import { BOX, layOut, type Box, type MapNode } from "./layout";

const SVG = "http://www.w3.org/2000/svg";
const SEVERITIES = ["error", "warning", "info"] as const;

const DIRECTIONS = new Map([
  ["ArrowLeft", { x: -1, y: 0 }],
  ["ArrowRight", { x: 1, y: 0 }],
  ["ArrowUp", { x: 0, y: -1 }],
  ["ArrowDown", { x: 0, y: 1 }],
]);

/** Text from a manifest enters the page here, as text. */
function element<K extends keyof HTMLElementTagNameMap>(tag: K, className: string, ...children: (Node | string)[]) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function draw(map: ToWebview, open: (node: MapNode) => void): { canvas: HTMLElement; width: number } {
  const { boxes, lines, width, height } = layOut(map);
  const svg = document.createElementNS(SVG, "svg");
  svg.ariaHidden = "true";
  const paths = lines.map((line) => {
    const path = svg.appendChild(document.createElementNS(SVG, "path"));
    path.setAttribute("d", line.path);
    path.classList.toggle("unresolved", !line.isResolved);
    return { ...line, path };
  });
  const highlight = (id?: string) => {
    for (const { from, to, path } of paths) path.classList.toggle("lit", from === id || to === id);
  };

  const buttons = new Map(boxes.map((box) => [box, buttonFor(box, map)]));
  for (const [box, button] of buttons) {
    button.onclick = () => open(box.node);
    button.onfocus = button.onmouseenter = () => highlight(box.node.id);
    button.onblur = button.onmouseleave = () => highlight();
    button.onkeydown = (event) => {
      const next = neighbour(map, boxes, box, event.key);
      if (!next) return;
      event.preventDefault();
      buttons.get(next)?.focus();
    };
  }
  const canvas = element("div", "canvas", svg, ...buttons.values());
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  return { canvas, width };
}

function buttonFor({ node, left, top }: Box, { nodes, edges }: ToWebview): HTMLButtonElement {
  const { column, kind, name, detail, context = "", findings, isResolved } = node;
  const severity = SEVERITIES.find((level) => findings.some((finding) => finding.severity === level));
  const button = element(
    "button",
    ["node", column, severity, !isResolved && "unresolved"].filter(Boolean).join(" "),
    element("span", "top", element("span", "kind", kind), element("span", "context", element("bdi", "", context))),
    element("span", "name", name),
    element("span", "detail", detail),
    ...(severity ? [element("span", "badge", severity === "info" ? "i" : "!")] : []),
  );
  const targets = nodes.filter(({ id }) => edges.some(({ from, to }) => from === node.id && to === id));
  const lines = [`${kind} ${name}`, context, detail, ...findings.map((one) => `${one.severity}: ${one.message}`)];
  button.title = lines.filter(Boolean).join("\n");
  button.ariaLabel = [button.title, ...targets.map((target) => `Uses ${target.kind} ${target.name}`)].join("\n");
  button.dataset.key = JSON.stringify([kind, name, context, node.place.uri]);
  Object.assign(button.style, {
    left: `${left}px`,
    top: `${top}px`,
    width: `${BOX.width}px`,
    height: `${BOX.height}px`,
  });
  return button;
}

/** Left and right follow a link where there is one. Up and down stay in the column. */
function neighbour({ edges }: ToWebview, boxes: readonly Box[], from: Box, key: string): Box | undefined {
  const direction = DIRECTIONS.get(key);
  if (!direction) return undefined;
  const ahead = boxes.filter(
    ({ left, top }) =>
      Math.sign(left - from.left) === direction.x && (direction.y === 0 || Math.sign(top - from.top) === direction.y),
  );
  const isLinked = ({ node }: Box) =>
    edges.some((edge) => [node.id, from.node.id].every((id) => id === edge.from || id === edge.to));
  const distance = ({ left, top }: Box) => Math.hypot(left - from.left, top - from.top);
  ahead.sort((a, b) => distance(a) - distance(b));
  return ahead.find(isLinked) ?? ahead[0];
}
