import {
  Emitter,
  TextDocuments,
  TextDocumentSaveReason,
  type Connection,
  type Location,
  type Range,
} from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { rangeOf, type Span } from "../source/text";
import { hostLanguageOf } from "../files/languages";
import { isWithin } from "../files/paths";
import { disk } from "../host/disk";
import { fromUri, toUri } from "../host/paths";
import { isRulePage } from "./pages";

interface Open {
  readonly document: TextDocument;
  /** The document changes in place, so this is what an edit started from. */
  readonly text: string;
  /** What its file held when that was last seen. Nothing if it has had none. */
  saved?: string;
  isDeleted?: boolean;
  /** The save under way is the editor's own, after a pause. */
  isAutoSaving?: boolean;
}

export interface TextChange {
  readonly path: string;
  readonly before: string;
  readonly after: string;
}

/** The editor's open documents, by the paths under which the analysis knows them. */
export class Documents {
  readonly edited = new Emitter<TextChange>();
  /** The user has saved or closed the file at this path. */
  readonly finished = new Emitter<string>();
  /** The editor has saved it unasked, after a pause in typing. */
  readonly autoSaved = new Emitter<string>();
  private readonly byPath = new Map<string, Open>();

  /** `onChange` gets no text for a document that no longer counts. */
  constructor(
    connection: Connection,
    private readonly onChange: (path: string, text: string | undefined) => void,
  ) {
    const documents = new TextDocuments(TextDocument);
    documents.onDidChangeContent(({ document }) => this.change(document));
    documents.onWillSave(({ document, reason }) => {
      const open = this.byPath.get(fromUri(document.uri));
      if (open) open.isAutoSaving = reason === TextDocumentSaveReason.AfterDelay;
    });
    documents.onDidSave(({ document }) => {
      const path = fromUri(document.uri);
      this.followDisk([path]);
      (this.byPath.get(path)?.isAutoSaving ? this.autoSaved : this.finished).fire(path);
    });
    documents.onDidClose(({ document }) => {
      const path = fromUri(document.uri);
      this.byPath.delete(path);
      this.finished.fire(path);
      onChange(path, undefined);
    });
    documents.listen(connection);
  }

  get(path: string): TextDocument | undefined {
    return this.byPath.get(path)?.document;
  }

  /** The protocol does not say, so the text is compared with the file's. Editors even out line endings. */
  isUnsaved(path: string): boolean {
    const open = this.byPath.get(path);
    return open !== undefined && open.text.replaceAll("\r", "") !== open.saved?.replaceAll("\r", "");
  }

  /** These files or folders have changed on disk. Only a buffer with unsaved changes outlives its file. */
  followDisk(changed: readonly string[]): void {
    for (const [path, open] of this.byPath) {
      if (!changed.some((one) => isWithin(path, one))) continue;
      const text = readable(path);
      const wasDeleted = open.isDeleted === true;
      open.saved = text ?? open.saved;
      open.isDeleted = !disk.exists(path);
      if (open.isDeleted !== wasDeleted) this.report(path, open);
    }
  }

  /** As the editor spelled it, if it is open. */
  uriOf(path: string): string {
    return this.get(path)?.uri ?? toUri(path);
  }

  locationOf(span: Span): Location {
    return { uri: this.uriOf(span.source.path), range: rangeOf(span) satisfies Range };
  }

  private change(document: TextDocument): void {
    const path = fromUri(document.uri);
    const text = document.getText();
    const known = this.byPath.get(path);
    const open = known ? { ...known, document, text } : { document, text, saved: readable(path) };
    this.byPath.set(path, open);
    if (known) this.edited.fire({ path, before: known.text, after: text });
    this.report(path, open);
  }

  private report(path: string, { document, text, isDeleted }: Open): void {
    // A file such as .bashrc would otherwise be taken for YAML.
    const isUnrecognised = ["shellscript", "markdown"].includes(document.languageId) && !hostLanguageOf({ path, text });
    const isGone = isDeleted === true && !this.isUnsaved(path);
    this.onChange(path, isUnrecognised || isGone || isRulePage(path) ? undefined : text);
  }
}

/** The analysis reports a file that cannot be read. */
function readable(path: string): string | undefined {
  try {
    return disk.readFile(path);
  } catch {
    return undefined;
  }
}
