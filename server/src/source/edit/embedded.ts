import { excerptOf, marginOf, type DocumentSpan, type Embedding, type Excerpt } from "../excerpt";
import { CannotEdit, type TextEdit } from "./edit";

/** Turns edits of a document's excerpt into edits of the file, which a shell or a reader takes for the same. */
export function editsInFile(document: DocumentSpan, edits: readonly TextEdit[]): TextEdit[] {
  const { embedding } = document;
  const excerpt = excerptOf(document);
  if (embedding) return edits.map((edit) => embed(edit, document, embedding, excerpt));
  return edits.map(({ start, end, text }) => ({ start: document.start + start, end: document.start + end, text }));
}

function embed(edit: TextEdit, document: DocumentSpan, embedding: Embedding, excerpt: Excerpt): TextEdit {
  const startsLine = (offset: number) => offset === 0 || excerpt.text[offset - 1] === "\n";
  const endsLine = edit.text === "" ? startsLine(edit.start) : edit.text.endsWith("\n");
  const start = excerpt.endInFile(edit.start);
  const end = startsLine(edit.end) && !endsLine ? excerpt.startInFile(edit.end) : excerpt.endInFile(edit.end);
  if (embedding.expansions?.some((one) => one.start < end && start < one.end)) {
    throw new CannotEdit("the edit would rewrite something that is filled in later");
  }
  const lines = document.source.text.slice(document.start, document.end);
  const margin = new RegExp(`^${marginOf(embedding)}(?=.*\\S)`, "m").exec(lines)?.[0] ?? "";
  const text = quoted(edit.text, document, embedding, excerpt).replace(/(?<=\n)(?=.)/g, margin);
  const lead = startsLine(edit.start) && /^./.test(text) ? margin : "";
  return { start, end, text: lead + text + (endsLine && !startsLine(edit.end) ? margin : "") };
}

const SPECIAL = /"(\$[A-Za-z_]\w*|\$\([^\s()]*\))"|\$[A-Za-z_]\w*|\$\([^\s()]*\)|[$`\\]/g;

/**
 * New text stays text. A variable that a fix has copied stays a variable, but only within its own document: anywhere
 * else it may have another value, or not be expanded at all.
 */
function quoted(text: string, document: DocumentSpan, { expansions, opener }: Embedding, excerpt: Excerpt): string {
  if (opener !== undefined) {
    if (text.includes(opener) || text.includes("$"))
      throw new CannotEdit("the template would read the new text otherwise");
    return text;
  }
  const escaped = (literal: string) => (expansions ? literal.replace(/[$`\\]/g, "\\$&") : literal);
  return text.replace(SPECIAL, (match, inQuotes: string | undefined) => {
    if (match.length === 1) return escaped(match);
    const word = inQuotes ?? match;
    const uses = [...excerpt.text.matchAll(SPECIAL)].filter((use) => (use[1] ?? use[0]) === word);
    const writings = uses.map(({ index, 1: inner }) => {
      const at = excerpt.startInFile(index + (inner === undefined ? 0 : 1));
      const expansion = expansions?.find(({ start }) => start === at);
      if (!expansion) return escaped(word);
      const isWhole = expansion.isRepeatable && expansion.placeholder === word;
      return isWhole ? document.source.text.slice(expansion.start, expansion.end) : undefined;
    });
    const [writing] = writings;
    if (writing === undefined || writings.some((other) => other !== writing)) {
      throw new CannotEdit(`${word} may mean something else here`);
    }
    // Quotes that the author did not write would turn a number into a string.
    const wasQuoted = ['"', "'"].some((quote) => excerpt.text.includes(quote + word + quote));
    return inQuotes !== undefined && wasQuoted ? `"${writing}"` : writing;
  });
}
