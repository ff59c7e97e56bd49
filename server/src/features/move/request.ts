export type MoveTarget =
  { readonly kind: "namespace"; readonly namespace: string } | { readonly kind: "node"; readonly node: string };

/** What the manifests say about a move. The script reads everything else from the live cluster. */
export interface MoveRequest {
  readonly claim: string;
  /** Undefined where the manifests name none: the script then uses that of the kubectl context. */
  readonly namespace: string | undefined;
  readonly target: MoveTarget;
  /** The workloads that mount the claim, and so must stop first. */
  readonly workloads: readonly { readonly kind: string; readonly name: string }[];
  /** The edits that must follow the move. `line` is 1-based, and `change` is plain text, not Markdown. */
  readonly manifests: readonly { readonly file: string; readonly line: number; readonly change: string }[];
}
