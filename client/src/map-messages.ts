// What the extension and the map's webview say to each other.

import type { MapParams, MapResult } from "../../server/src/lsp/map-protocol";

export const MAP_VIEW = "claimcheck.map";

export type ToWebview = MapResult;

export type FromWebview =
  | ({ readonly type: "query" } & Pick<MapParams, "scope" | "filter">)
  | { readonly type: "open"; readonly place: MapResult["nodes"][number]["place"] }
  | { readonly type: "show-plan" };
