import type { FromWebview, ToWebview } from "../src/map-messages";
import { draw } from "./draw";
import type { MapNode } from "./layout";

type Query = Extract<FromWebview, { type: "query" }>;

declare function acquireVsCodeApi(): {
  postMessage(message: FromWebview): void;
  getState(): Query | undefined;
  setState(state: Query): void;
};

/** The map shrinks this far to fit its widest app in the panel, and then scrolls. */
const LEAST_ZOOM = 0.75;
/** The padding of the panel and of an app, on both sides, and a scroll bar. */
const MARGINS = 72;
const RESIZE_DELAY_MS = 100;

const host = acquireVsCodeApi();
const scope = document.getElementById("scope") as HTMLSelectElement;
const filter = document.getElementById("filter") as HTMLInputElement;
const note = document.getElementById("note") as HTMLElement;
const view = document.getElementById("view") as HTMLElement;

let query: Query = host.getState() ?? { type: "query" };
let shown: ToWebview | undefined;
let resizing: number | undefined;

function ask(change: Partial<Query>): void {
  query = { ...query, ...change };
  host.setState(query);
  host.postMessage(query);
}

function redraw(): void {
  if (!shown) return;
  const focused = document.hasFocus() && document.activeElement?.getAttribute("data-key");
  const { scrollLeft, scrollTop, offsetWidth } = view;
  const room = offsetWidth - MARGINS;
  const { page, width } = draw(shown, view, room, open);
  page.style.setProperty("zoom", String(Math.min(1, Math.max(LEAST_ZOOM, room / width))));
  // The page was short while its boxes were measured.
  view.scrollTo(scrollLeft, scrollTop);
  [...view.querySelectorAll("button")].find(({ dataset }) => dataset.key === focused)?.focus({ preventScroll: true });
}

function noteFor({ nodes, omitted, isIndexing, scope }: ToWebview): string {
  if (isIndexing) return "Still reading the manifests…";
  if (omitted > 0) return `${omitted.toLocaleString("en")} more boxes are not drawn. Use the filter to find them.`;
  if (nodes.length > 0) return "";
  if (filter.value.trim()) return "Nothing in the workspace matches the filter.";
  return scope === "workspace"
    ? "No claim, volume or class was found in this workspace."
    : "Put the cursor in a workload with storage, a claim, a volume or a class, or choose Workspace.";
}

/** The plan's view can open a line that only HEAD has. */
function open({ place, isPast }: MapNode): void {
  host.postMessage(isPast ? { type: "show-plan" } : { type: "open", place });
}

function show(map: ToWebview): void {
  scope.disabled = Boolean(query.filter?.trim());
  scope.value = scope.disabled ? "workspace" : (query.scope ?? map.scope);
  note.textContent = [map.summary, noteFor(map)].filter(Boolean).join(" ");
  if (JSON.stringify(map) === JSON.stringify(shown)) return;
  shown = map;
  redraw();
}

filter.value = query.filter ?? "";
filter.oninput = () => ask({ filter: filter.value });
scope.onchange = () => ask({ scope: scope.value as Query["scope"] });
addEventListener("message", ({ data }: MessageEvent<ToWebview>) => show(data));
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(redraw, RESIZE_DELAY_MS);
});
ask({});
