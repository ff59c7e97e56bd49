// Apart from the rest of the protocol, since the map's webview can import nothing that needs Node.

import type { Location, TextDocumentPositionParams } from "vscode-languageserver";
import type { GroupedMap, MapScope } from "../editor/map/model";

export interface MapParams {
  /** Left out, the server picks one by the size of the workspace. */
  readonly scope?: MapScope;
  readonly at?: TextDocumentPositionParams;
  /** It searches the whole workspace, whatever the scope. */
  readonly filter?: string;
}

export interface MapResult extends GroupedMap<Location> {
  /** How many nodes were left out to keep the map small. */
  readonly omitted: number;
  /** What the scope holds, and the plan's totals if any claim changes. */
  readonly summary: string;
  readonly scope: MapScope;
  readonly isIndexing: boolean;
}
