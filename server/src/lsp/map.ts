import { plannedActions } from "../editor/map/actions";
import { groupByApp } from "../editor/map/apps";
import { drawMap } from "../editor/map/draw";
import { filtered, limited } from "../editor/map/narrow";
import { blindSpotOf, defaultScope, scopeTest, selectObjects } from "../editor/map/select";
import { relocate } from "../editor/relocate";
import type { Service } from "../service/service";
import { planOf } from "../plan/plan";
import { headlineOf, linesOf, totalsOf } from "../plan/summary";
import { toCursor } from "./cursor";
import type { MapParams, MapResult } from "./map-protocol";
import type { Session } from "./session";

/** Room for some two hundred apps, and few enough to lay out as the user types. */
const MOST_NODES = 500;

export function storageMap(session: Session, { at, filter = "", ...params }: MapParams): MapResult {
  const { service, documents } = session;
  const graph = service.graph();
  const { revision } = graph;
  const cursor = at && toCursor(graph, at);
  const scope = filter.trim() ? "workspace" : (params.scope ?? defaultScope(revision, cursor));
  const plan = plannedActions(service.change, scopeTest(revision, scope, cursor));
  const drawn = drawMap(graph, selectObjects(graph, scope, cursor), session.findings(), plan);
  const whole = filtered(groupByApp(drawn), filter);
  const map = limited(whole, MOST_NODES);
  return {
    ...map,
    nodes: map.nodes.map((node) => ({ ...node, place: documents.locationOf(relocate(revision, node.place)) })),
    omitted: whole.nodes.length - map.nodes.length,
    summary: summaryOf(service, whole.apps.length),
    scope,
    isIndexing: service.isIndexing,
  };
}

function summaryOf({ comparing, revision }: Service, appCount: number): string {
  const blindSpot = blindSpotOf(revision);
  const plan = comparing && planOf(comparing);
  return [
    appCount > 1 && `${appCount.toLocaleString("en")} apps.`,
    blindSpot && `${blindSpot}.`,
    plan && linesOf(plan).length > 0 && `${headlineOf(plan)} ${totalsOf({ ...plan, unread: 0 })}`,
  ]
    .filter(Boolean)
    .join(" ");
}
