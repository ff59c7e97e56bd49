import {
  CodeLensRefreshRequest,
  CompletionItemKind,
  MarkupKind,
  SymbolKind,
  type CodeLens,
  type CompletionList,
  type Hover,
  type InlayHint,
  type InlayHintParams,
  type Location,
  type ReferenceParams,
  type SymbolInformation,
  type TextDocumentIdentifier,
  type TextDocumentPositionParams,
} from "vscode-languageserver";
import { firstWriterOf, headSpan, placeOf, valueSpan, type Origin } from "../source/origin";
import { firstLineOf, rangeOf } from "../source/text";
import { hintsIn, lensesIn } from "../editor/annotations";
import { completionsAt } from "../editor/completion";
import { hoverAt } from "../editor/hover";
import { plainText } from "../editor/markdown";
import { distinctlyWritten, mentionAt, symbolsMatching, usesOf } from "../editor/navigation";
import { relocate } from "../editor/relocate";
import { dotted } from "../editor/summary";
import { distinctBy } from "../source/collections";
import { fromUri } from "../host/paths";
import { toCursor } from "./cursor";
import type { Session } from "./session";
import { isEnabled } from "./settings";

// None of these waits for indexing: each answers from what has been read so far.

function locationOf({ documents, service }: Session, origin: Origin): Location {
  return documents.locationOf(relocate(service.revision, firstLineOf(valueSpan(origin))));
}

export function definition(session: Session, params: TextDocumentPositionParams): Location[] {
  const graph = session.service.graph();
  const declarations = mentionAt(graph, toCursor(graph, params))?.declarations ?? [];
  return distinctlyWritten(declarations).map(({ at }) => locationOf(session, firstWriterOf(at.origin)));
}

export function references(session: Session, params: ReferenceParams): Location[] {
  const graph = session.service.graph();
  const mention = mentionAt(graph, toCursor(graph, params));
  if (!mention) return [];
  const { names, uses } = usesOf(graph, mention);
  const origins = params.context.includeDeclaration ? [...names, ...uses] : uses;
  return distinctBy(origins, placeOf).map((origin) => locationOf(session, origin));
}

export function workspaceSymbols(session: Session, query: string): SymbolInformation[] {
  const otherKind = session.supports.objectSymbols ? SymbolKind.Object : SymbolKind.Variable;
  return symbolsMatching(session.service.graph().revision, query).map((object) => ({
    name: object.displayName,
    kind: object.kind === "StorageClass" ? SymbolKind.Class : otherKind,
    containerName: dotted(object.kind, object.site.build?.label ?? object.namespace),
    location: locationOf(session, firstWriterOf(object.heading.origin)),
  }));
}

export function hover({ service, documents, supports }: Session, params: TextDocumentPositionParams): Hover | null {
  const graph = service.graph();
  const found = hoverAt(graph, toCursor(graph, params), (span) => {
    const { uri, range } = documents.locationOf(relocate(graph.revision, span));
    return `${uri}#L${range.start.line + 1}`;
  });
  if (!found) return null;
  const caveat = service.isIndexing ? "\n\n_Not all manifests have been read yet._" : "";
  const markdown = found.markdown + caveat;
  const contents = supports.markdownHovers
    ? { kind: MarkupKind.Markdown, value: markdown }
    : { kind: MarkupKind.PlainText, value: plainText(markdown) };
  return { range: rangeOf(found.span), contents };
}

export function completion({ service }: Session, params: TextDocumentPositionParams): CompletionList | null {
  const graph = service.graph();
  const found = completionsAt(graph, toCursor(graph, params));
  if (!found) return null;
  const items = found.suggestions.map(({ text, value, detail, insertion }, index) => ({
    label: value === undefined ? text : `${text}: ${value}`,
    detail,
    kind: CompletionItemKind.Reference,
    sortText: String(index).padStart(4, "0"),
    textEdit: { range: rangeOf(found.span), newText: insertion },
  }));
  // Only the nearest names that hold the typed text are sent.
  return { isIncomplete: true, items };
}

export async function codeLenses(session: Session, { uri }: TextDocumentIdentifier): Promise<CodeLens[]> {
  if (!(await isEnabled(session, "codeLens")) || session.service.isIndexing) return [];
  return lensesIn(session.service.graph(), fromUri(uri)).map(({ origin, title, users }) => {
    const range = rangeOf(headSpan(origin));
    const isLink = users.length > 0 && session.clientCommands.includes("claimcheck.showReferences");
    const args = [uri, range.start, users.map((user) => locationOf(session, user))];
    return {
      range,
      command: isLink ? { title, command: "claimcheck.showReferences", arguments: args } : { title, command: "" },
    };
  });
}

export async function inlayHints(session: Session, { textDocument, range }: InlayHintParams): Promise<InlayHint[]> {
  if (!(await isEnabled(session, "inlayHints"))) return [];
  return hintsIn(session.service.graph(), fromUri(textDocument.uri))
    .map(({ origin, text }) => ({ position: rangeOf(valueSpan(origin)).end, label: text, paddingLeft: true }))
    .filter(({ position: { line } }) => range.start.line <= line && line <= range.end.line);
}

/** Lenses and hints depend on other files, so the editor has to be told when to ask again. */
export function refreshAnnotations({ connection, capabilities: { workspace } }: Session): void {
  const requests = [
    workspace?.codeLens?.refreshSupport && connection.sendRequest(CodeLensRefreshRequest.type),
    workspace?.inlayHint?.refreshSupport && connection.languages.inlayHint.refresh(),
  ];
  void Promise.allSettled(requests.filter((request) => request instanceof Promise));
}
