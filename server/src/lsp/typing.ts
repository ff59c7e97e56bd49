import { splitDocuments } from "../source/documents";
import { SourceText, type Span } from "../source/text";
import { fromUri } from "../host/paths";
import type { Documents, TextChange } from "./documents";
import type { CursorParams } from "./protocol";

/** The YAML document that the last edit was in, until the user saves it or leaves it. */
export interface Draft extends Span {
  /** It is being written key by key, as opposed to by a paste, a fix or a checkout. */
  readonly isTyped: boolean;
}

/** Who relies on automatic saves may go from here to a terminal, and never save or move the cursor. */
const AUTO_SAVE_GRACE_MS = 10_000;

/** Follows where the user is writing. */
export class Typing {
  draft: Draft | undefined;

  /** Without `hearsOfSaves` nothing counts as typed, since a finding that waited for a save would never show. */
  constructor(
    private readonly documents: Documents,
    private readonly hearsOfSaves: boolean,
    private readonly onFinished: () => void,
  ) {
    documents.edited.event((change) => this.follow(change));
    documents.finished.event((path) => path === this.draft?.source.path && this.finish());
    documents.autoSaved.event((path) => {
      const { draft } = this;
      if (path === draft?.source.path)
        setTimeout(() => this.draft === draft && this.finish(), AUTO_SAVE_GRACE_MS).unref();
    });
  }

  moveCursor({ at }: CursorParams): void {
    if (!this.draft) return;
    const { source } = this.draft;
    const isSameFile = at !== undefined && fromUri(at.textDocument.uri) === source.path;
    if (isSameFile && at.version !== this.documents.get(source.path)?.version) return;
    if (!isSameFile || !holds(this.draft, source.offsetAt(at.position))) this.finish();
  }

  private finish(): void {
    this.draft = undefined;
    this.onFinished();
  }

  private follow({ path, before, after }: TextChange): void {
    if (before === after) return;
    const { start, removed, added } = differenceOf(before, after);
    const source = new SourceText(path, after);
    const document = splitDocuments(source).find((one) => holds(one, start));
    const isOneLine = [removed, added].every((text) => !text.trim().includes("\n"));
    const isKeystroke = removed === "" || added.length === 1 || (added === "" && removed.length === 1);
    // Once typing has begun, a completion or the deletion of a word is part of it.
    const goesOn = this.draft?.isTyped === true && this.draft.source.path === path && holds(this.draft, start);
    this.draft = document && { ...document, isTyped: this.hearsOfSaves && isOneLine && (isKeystroke || goesOn) };
  }
}

export const holds = ({ start, end }: Span, offset: number): boolean => start <= offset && offset <= end;

function differenceOf(before: string, after: string): { start: number; removed: string; added: string } {
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  let tail = 0;
  while (start < shorter && before[start] === after[start]) start++;
  while (start + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { start, removed: before.slice(start, before.length - tail), added: after.slice(start, after.length - tail) };
}
