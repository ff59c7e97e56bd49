// What the server and the extension say to each other beyond the standard protocol.

export interface InitializationOptions {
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
