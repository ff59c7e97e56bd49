import { Composer, Lexer, Parser, type CST, type ParsedNode, type YAMLError } from "yaml";
import { LIMITS } from "./limits";

/** Why some text is not a document. It never quotes that text, which may be a password that lacks its quotes. */
export class YamlError extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

// Scalars are resolved as kubectl does it, and the last of two equal keys wins, so the library does neither.
const OPTIONS = { schema: "failsafe", uniqueKeys: false, merge: false, prettyErrors: false } as const;

/** The syntax tree of one document, or null for an empty one. */
export function parseSyntax(text: string, keepSourceTokens = false): ParsedNode | null {
  const [document] = new Composer({ ...OPTIONS, keepSourceTokens }).compose(tokensOf(text), true, text.length);
  const error = document?.errors.find((candidate) => !isToleratedByKubectl(candidate.message));
  if (!error) return document?.contents ?? null;
  const joined = document?.errors.some(({ code }) => code === "MISSING_CHAR") ? withQuotedLinesJoined(text) : text;
  if (joined === text) throw new YamlError(withoutQuotation(error), error.pos[0]);
  return parseSyntax(joined, keepSourceTokens);
}

const QUOTED_VALUE = /(?<=^[ -]*(?:[\w./-]+: +|- +))(?:'(?:[^']|'')*'|"(?:[^"\\]|\\[^])*")(?= *(?:#.*)?$)/gm;

/** Go's parser lets a quoted value go on at the left margin, and the library does not. On one line, it has the same offsets. */
function withQuotedLinesJoined(text: string): string {
  return text.replace(QUOTED_VALUE, (quoted) => quoted.replace(/\\?\r?\n/g, (end) => " ".repeat(end.length)));
}

function withoutQuotation({ code, message }: YAMLError): string {
  if (code === "BAD_DQ_ESCAPE") return "Invalid escape sequence";
  if (code === "TAG_RESOLVE_FAILED") return "Invalid tag; quote a text that starts with !";
  return code === "UNEXPECTED_TOKEN" ? message.replace(/(?<=\w): .*/s, "") : message;
}

function tokensOf(text: string): CST.Token[] {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (parser.stack.length > LIMITS.nesting) {
      throw new YamlError(`nesting is deeper than the limit of ${LIMITS.nesting} levels`, parser.offset);
    }
  }
  return [...tokens, ...parser.end()];
}

function isToleratedByKubectl(message: string): boolean {
  return message.startsWith("Comments must be separated");
}
