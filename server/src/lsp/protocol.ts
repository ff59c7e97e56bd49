// What the server and the extension say to each other beyond the standard protocol.

import type { Location, TextDocumentPositionParams } from "vscode-languageserver";
import type { MapScope, StorageMap } from "../features/map/model";
import type { MoveTarget } from "../features/move/request";

/** Commands that only an editor can carry out. The server offers those that the editor says it has. */
export type ClientCommand = "claimcheck.showReferences" | "claimcheck.planMove";

export interface InitializationOptions {
  readonly commands?: readonly ClientCommand[];
  /** False keeps the server from running any other program. An editor with no notion of trust leaves it out. */
  readonly trusted?: boolean;
  /** An absolute path, or a name to look for on PATH. It must never come from a file of the workspace. */
  readonly helmPath?: string;
}

/** How much was analysed, and what was not. */
export interface Status {
  readonly files: number;
  readonly objects: number;
  readonly builds: number;
  readonly skipped: readonly { readonly uri: string; readonly line?: number; readonly reason: string }[];
  /** Why changes are not compared with git HEAD, if they are not. */
  readonly comparisonOff?: string;
}

export interface Notifications {
  readonly "claimcheck/status": Status;
}

export interface MapParams {
  /** Left out, the server picks one by the size of the workspace. */
  readonly scope?: MapScope;
  readonly at?: TextDocumentPositionParams;
  readonly filter?: string;
}

export interface MapResult extends StorageMap<Location> {
  readonly scope: MapScope;
  readonly isIndexing: boolean;
}

export interface MoveParams {
  /** `NAME` or `NAMESPACE/NAME`. */
  readonly claim: string;
  readonly target: MoveTarget;
  /** The URI of the folder to write to. */
  readonly folder: string;
  readonly at?: TextDocumentPositionParams;
}

export type MoveResult = { readonly readme: string } | { readonly refusal: string };

export interface Requests {
  readonly "claimcheck/map": { params: MapParams; result: MapResult };
  readonly "claimcheck/movableClaims": { params: TextDocumentPositionParams; result: string[] };
  readonly "claimcheck/writeMovePlan": { params: MoveParams; result: MoveResult };
}
