import type { Span } from "./text";

/** How the lines of a heredoc or of a Markdown fence differ from the text that they stand for. */
export interface Embedding {
  /** How many spaces a fence takes from the start of each line. */
  readonly indent: number;
  /** `<<-` takes the tabs after those. */
  readonly stripsTabs?: boolean;
  /** Nothing unless the shell expands the text, as it does after a delimiter without quotes. */
  readonly expansions?: readonly Expansion[];
  /** Where a template fills those in, and no shell: what starts one of its actions. */
  readonly opener?: string;
}

/** Something that the shell fills in. */
export interface Expansion {
  readonly start: number;
  readonly end: number;
  /** What is read in its place: a word that is an unknown value wherever it stands in YAML. */
  readonly placeholder: string;
  /** It only reads a variable, so to write it once more changes nothing. */
  readonly isRepeatable: boolean;
}

/** A YAML document, of a YAML file or of some other. */
export interface DocumentSpan extends Span {
  readonly embedding?: Embedding;
}

/** A pattern for what is taken from the start of a line. */
export const marginOf = ({ indent, stripsTabs }: Embedding): string => ` {0,${indent}}${stripsTabs ? "\\t*" : ""}`;

/** The text that a span stands for, and the way between its offsets and the file's. */
export interface Excerpt {
  readonly text: string;
  /** Where in the file the character at this offset starts. */
  startInFile(offset: number): number;
  /** Where in the file the character before this offset ends. */
  endInFile(offset: number): number;
  offsetOf(startInFile: number): number;
}

export function excerptOf(document: DocumentSpan): Excerpt {
  const { source, start, end, embedding } = document;
  if (embedding) return excerptWith(document, replacementsIn(document, embedding));
  const inFile = (offset: number) => start + offset;
  return { text: source.text.slice(start, end), startInFile: inFile, endInFile: inFile, offsetOf: (at) => at - start };
}

/** The lines of a shell script. A checkout on Windows gives them carriage returns that the author never wrote. */
export function shellExcerptOf(script: Span, indent: number): Excerpt {
  return excerptWith(script, removals(script, new RegExp(`^${marginOf({ indent })}|\\r`, "gm")));
}

interface Replacement {
  readonly start: number;
  readonly end: number;
  readonly placeholder: string;
}

function replacementsIn(document: Span, embedding: Embedding): Replacement[] {
  const margins = removals(document, new RegExp(`^${marginOf(embedding)}`, "gm"));
  if (!embedding.expansions) return margins;
  const expansions = embedding.expansions.filter(({ start, end }) => document.start <= start && end <= document.end);
  if (embedding.opener) return [...expansions, ...margins].sort((a, b) => a.start - b.start);
  // The line that follows a backslash continues this one, and so keeps its tabs.
  const escapes = removals(document, new RegExp(`\\\\(?:[$\`\\\\]|\\r?\\n {0,${embedding.indent}})`, "g")).map(
    (one) => {
      const escaped = document.source.text.charAt(one.start + 1);
      return { ...one, placeholder: escaped.trim() };
    },
  );
  return [...expansions, ...escapes, ...margins].sort((a, b) => a.start - b.start);
}

function removals({ source, start, end }: Span, pattern: RegExp): Replacement[] {
  return [...source.text.slice(start, end).matchAll(pattern)]
    .filter(([text]) => text !== "")
    .map(({ index, 0: text }) => ({ start: start + index, end: start + index + text.length, placeholder: "" }));
}

/** Of two replacements that overlap, the first is made. */
function excerptWith({ source, start, end }: Span, replacements: readonly Replacement[]): Excerpt {
  if (replacements.length === 0) return excerptOf({ source, start, end });
  const starts = [] as number[];
  const ends = [start];
  let text = "";
  let from = start;
  for (const next of [...replacements, { start: end, end, placeholder: "" }]) {
    if (next.start < from) continue;
    text += source.text.slice(from, next.start) + next.placeholder;
    for (; starts.length < text.length; from++) {
      starts.push(Math.min(from, next.start));
      ends.push(from < next.start ? from + 1 : next.end);
    }
    from = next.end;
  }
  return {
    text,
    startInFile: (offset) => starts[offset] ?? end,
    endInFile: (offset) => ends[offset] ?? end,
    offsetOf: (at) => (at === end ? text.length : starts.indexOf(at)),
  };
}
