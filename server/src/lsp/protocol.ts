// What the server and the extension say to each other beyond the standard protocol.

import type { Location, TextDocumentPositionParams, WorkspaceEdit } from "vscode-languageserver";
import type { Statement } from "../config/facts";
import type { Action } from "../changes/claims/claim-change";
import type { MoveTarget } from "../changes/moves";
import type { MapParams, MapResult } from "./map-protocol";

/** Commands that only an editor can carry out. The server offers those that the editor says it has. */
export type ClientCommand =
  "claimcheck.showReferences" | "claimcheck.planMove" | "claimcheck.askDefaultClass" | "claimcheck.approve";

export interface InitializationOptions {
  readonly commands?: readonly ClientCommand[];
  /** False keeps the server from running any other program. An editor with no notion of trust leaves it out. */
  readonly trusted?: boolean;
  /** An absolute path, or a name to look for on PATH. It must never come from a file of the workspace. */
  readonly helmPath?: string;
  /** The editor shows the label of a change annotation before it applies the edit, so no message need repeat it. */
  readonly showsCautions?: boolean;
}

/** Of the notification `claimcheck/cursor`, which tells the server when the user has left the object being typed. */
export interface CursorParams {
  /** Left out where no text editor is active. */
  readonly at?: TextDocumentPositionParams & { readonly version: number };
}

/** The argument of the command `claimcheck.recordFacts`. */
export interface FactsParams extends Statement {
  /** That of a `.claimcheck.yaml`, which need not exist. */
  readonly uri: string;
}

/** The argument of the command `claimcheck.askDefaultClass`. */
export interface DefaultClassParams extends Omit<FactsParams, "facts"> {
  /** The classes that the manifests define or name. */
  readonly classes: readonly string[];
}

/** The argument of the command `claimcheck.approve`. */
export interface Approvable {
  readonly name: string;
  /** The keys of the entries of `approved` that it lacks. */
  readonly toApprove: readonly string[];
}

/** The argument of the command `claimcheck.recordApproval`. */
export interface ApprovalParams extends Pick<Approvable, "toApprove"> {
  readonly reason: string;
}

export interface DiagnosticData {
  /** The file was deleted, and the range is in this text, which HEAD has for it. */
  readonly pastText?: string;
}

/** How much was analysed, and what was not. */
export interface Status {
  readonly files: number;
  readonly objects: number;
  /** Those that were read, in whole or in part. */
  readonly builds: number;
  readonly unreadBuilds: number;
  readonly skipped: readonly { readonly uri: string; readonly line?: number; readonly reason: string }[];
  /** Why changes are not compared with git HEAD, if they are not. */
  readonly comparisonOff?: string;
}

export interface Notifications {
  readonly "claimcheck/status": Status;
}

export interface MovableClaim {
  /** `NAME` or `NAMESPACE/NAME`. */
  readonly claim: string;
  /** Its build, or else its file, which tells it from a namesake. */
  readonly source: string;
  /** The same, as a person would name it. */
  readonly label: string;
  readonly size?: string;
  /** Whether the object at the cursor leads to it. */
  readonly isNear: boolean;
}

/** The argument of the command `claimcheck.planMove`. What it leaves out is asked for. */
export type MoveSubject = Pick<MoveParams, "claim" | "source" | "at" | "target">;

/** Of a code action that is a fix. */
export interface FixData {
  readonly fix: string;
  /** What carries the data over, once the fix is applied. */
  readonly moves?: readonly MoveSubject[];
}

export interface MoveParams {
  /** `NAME` or `NAMESPACE/NAME`. */
  readonly claim: string;
  /** That of a `MovableClaim`. Without it, `at` tells the claim from a namesake. */
  readonly source?: string;
  readonly at?: TextDocumentPositionParams;
  readonly target?: MoveTarget;
  /** The name in the cluster, for each of a refusal's `standIns`. */
  readonly liveNames?: Readonly<Record<string, string>>;
  /** The URI of the folder to write to. */
  readonly folder?: string;
  /** Only checks the answers that are given so far, and writes nothing. */
  readonly dryRun?: boolean;
}

export interface MoveResult {
  /** For a move with a target and no folder yet: the URI of the workspace folder that the claim is in. */
  readonly root?: string;
  /** The URIs of the files that were written. */
  readonly readme?: string;
  readonly script?: string;
  /** What edits.patch does. */
  readonly edit?: WorkspaceEdit;
  readonly refusal?: string;
  /** The claims that a chart names after its release, where the refusal is for want of their real names. */
  readonly standIns?: readonly string[];
}

export interface FetchParams {
  /** For `$/progress` notifications, each of a `FetchProgress`. */
  readonly progressToken?: string;
}

export interface FetchProgress {
  readonly done: number;
  readonly total: number;
}

export interface FetchResult {
  readonly summary: string;
  /** Each chart that could not be fetched, with the reason. */
  readonly failures: readonly string[];
  readonly refusal?: "untrusted" | "no-helm";
}

export interface PlanPlace extends Location {
  /** The range is in the file as HEAD has it. The working tree may have no such file. */
  readonly isPast: boolean;
}

export interface PlanRow extends Approvable {
  /** `unusable` is a claim that stays, with data that the workload could no longer use. */
  readonly kind: Action | "unusable" | "no backup" | "not-compared";
  /** The claim, or the file that was not compared. */
  readonly name: string;
  readonly size?: string;
  readonly build: string;
  readonly reason: string;
  readonly safeRoute?: string;
  /** What keeps the data. */
  readonly moves?: readonly MoveSubject[];
  /** How to have it compared. */
  readonly remedy?: string;
  /** Whether it makes `claimcheck plan` exit with 1. */
  readonly fails: boolean;
  /** Why it does not, although it would. */
  readonly excuse?: string;
  readonly place?: PlanPlace;
}

export interface PlanResult {
  /** The verdict and the totals, or why nothing is compared. */
  readonly summary: string;
  /** The most dangerous first. */
  readonly rows: readonly PlanRow[];
  /** By URI, the text in HEAD for each place that lies there. */
  readonly pastTexts: Readonly<Record<string, string>>;
}

export interface Requests {
  readonly "claimcheck/fetch": { params: FetchParams; result: FetchResult };
  readonly "claimcheck/plan": { params: object; result: PlanResult };
  readonly "claimcheck/map": { params: MapParams; result: MapResult };
  readonly "claimcheck/movableClaims": { params: Partial<TextDocumentPositionParams>; result: MovableClaim[] };
  readonly "claimcheck/writeMovePlan": { params: MoveParams; result: MoveResult };
}
