import { isDeepStrictEqual } from "node:util";
import { splitDocuments, splitEmbedded } from "../../source/documents";
import { excerptOf, type DocumentSpan, type Excerpt, type Expansion } from "../../source/excerpt";
import type { Origin } from "../../source/origin";
import { hasContent, parseDocument } from "../../source/parse";
import { SourceText, type Span } from "../../source/text";
import { Mapping, Scalar, Sequence, type Step, type Value } from "../../source/value";
import { causedBy, Unevaluable } from "../kustomize/values";
import { placeholderFor, spelledBy, type Datum } from "./data";
import { BRACES, execute, type Dialect, type Output, type Piece } from "./execute";
import { actionsOf, BadTemplate, type Delimiters, type Stretch } from "./syntax";

/** The text of a template, and where it is written. */
export class Template {
  readonly text: string;
  #documents: readonly DocumentSpan[] | undefined;

  private constructor(
    private readonly holder: Origin,
    private readonly dialect: Dialect,
    text: string | undefined,
    /** Nothing where the text is not in a file as it stands. */
    private readonly body?: { readonly span: DocumentSpan; readonly excerpt: Excerpt },
  ) {
    this.text = body?.excerpt.text ?? text ?? "";
  }

  /** A file, or a part of one. */
  static inSpan(span: Span, dialect: Dialect, indent = 0): Template {
    const holder = { document: span, start: span.start, keyStart: span.start, end: span.end, indirect: true };
    const whole = { ...span, embedding: { indent } };
    return new Template(holder, dialect, undefined, { span: whole, excerpt: excerptOf(whole) });
  }

  /** A string of a YAML document. */
  static inValue({ origin, text }: Value, dialect: Dialect): Template {
    const { source } = origin.document;
    const block = origin.indirect
      ? null
      : /^(\|.*\r?\n)(?:[ \t]*\r?\n)*( *)/.exec(source.text.slice(origin.start, origin.end));
    if (!block) return new Template(causedBy(origin), dialect, text);
    const [, header = "", indent = ""] = block;
    return Template.inSpan({ source, start: origin.start + header.length, end: origin.end }, dialect, indent.length);
  }

  /** What it prints, as one string. What is not known is a placeholder. Throws `Unevaluable`. */
  toText(dot: Datum): Value {
    const { text, pieces, doubts } = this.execute(dot);
    if (doubts.length > 0) return new Scalar(this.holder, placeholderFor(text));
    const [only] = pieces.length === 1 ? pieces : [];
    return new Scalar(this.originOfPrinted(only?.printed, text) ?? this.holder, text);
  }

  /** The YAML documents that it prints, each value with the place that wrote it. Throws `Unevaluable`. */
  toDocuments(dot: Datum): Value[] {
    const output = this.execute(dot);
    return splitDocuments(new SourceText("", output.text))
      .map(parseDocument)
      .filter(hasContent)
      .map(({ value, error }) => {
        if (value) return this.traced(value, [], output);
        const at = this.originAt(pieceAt(output, error.at.start)?.from);
        throw new Unevaluable(
          `what its template prints is not YAML, or depends on what is not known: ${error.reason}`,
          at,
        );
      });
  }

  private execute(dot: Datum): Output {
    try {
      return execute(this.text, dot, this.holder, this.dialect);
    } catch (error) {
      if (!(error instanceof BadTemplate)) throw error;
      throw new Unevaluable(
        `its template cannot be worked out: ${error.message}`,
        this.originAt({ start: error.offset, end: error.offset }),
      );
    }
  }

  private traced(value: Value, path: readonly Step[], output: Output): Value {
    const origin = this.originOf(value, path, output);
    if (value instanceof Sequence)
      return new Sequence(
        origin,
        value.items.map((item, index) => this.traced(item, [...path, index], output)),
      );
    if (value instanceof Mapping)
      return new Mapping(
        origin,
        new Map(Array.from(value.entries, ([key, child]) => [key, this.traced(child, [...path, key], output)])),
      );
    const doubt = output.doubts.find(({ start, end }) => start < value.origin.end && value.origin.keyStart < end);
    return doubt
      ? new Scalar(causedBy(origin), placeholderFor(output.text.slice(doubt.start, doubt.end)))
      : value.withOrigin(origin);
  }

  private originOf(value: Value, path: readonly Step[], output: Output): Origin {
    const { keyStart, start, end } = value.origin;
    const key = pieceAt(output, keyStart);
    const first = pieceAt(output, start);
    const last = pieceAt(output, Math.max(start, end - 1));
    if (!key || !first || !last) return this.holder;
    const inTemplate = (piece: Piece, offset: number, edge: number) =>
      piece.printed ? edge : piece.from.start + offset - piece.start;
    const place = this.originAt(
      { start: inTemplate(first, start, first.from.start), end: inTemplate(last, end, last.from.end) },
      inTemplate(key, keyStart, key.from.start),
    );
    const isWritten = !key.printed && !first.printed && (first === last || !(value instanceof Scalar));
    if (isWritten) return this.body ? { ...place, indirect: undefined } : place;
    // The template may have put quotes around it.
    const spelled = spelledBy((first.printed ? first : pieceAt(output, start + 1))?.printed);
    const candidates = [...path.map((_, from) => spelled?.get(...path.slice(from))), spelled];
    const origin = candidates
      .map((one) =>
        isDeepStrictEqual(one?.toJSON(), value.toJSON()) ? this.originOfPrinted(one, value.text) : undefined,
      )
      .find(Boolean);
    return origin ? { ...origin, printedAt: place } : place;
  }

  private originOfPrinted(printed: Datum, text: string | undefined): Origin | undefined {
    return printed && printed.text === text && !printed.origin.indirect ? printed.origin : undefined;
  }

  /** No fix may edit it. */
  private originAt(stretch: Stretch | undefined, keyOffset = stretch?.start ?? 0): Origin {
    if (!this.body || !stretch) return this.holder;
    const { span, excerpt } = this.body;
    const start = excerpt.startInFile(stretch.start);
    const document = this.documents.findLast((one) => one.start <= start) ?? span;
    const keyStart = Math.min(start, excerpt.startInFile(keyOffset));
    return { document, keyStart, start, end: Math.max(start, excerpt.endInFile(stretch.end)), indirect: true };
  }

  /** The template's own documents, as a fix sees them: with a word in place of each action, or nothing if it has a line to itself. */
  private get documents(): readonly DocumentSpan[] {
    if (this.#documents || !this.body) return this.#documents ?? [];
    const { text, dialect } = this;
    const { span, excerpt } = this.body;
    const delimiters = dialect.delimiters ?? BRACES;
    const expansions = text.includes(delimiters[0]) ? wordsForActions(text, delimiters, excerpt) : [];
    return (this.#documents = splitEmbedded({
      ...span,
      embedding: { indent: 0, ...span.embedding, expansions, opener: delimiters[0] },
    }));
  }
}

function wordsForActions(text: string, delimiters: Delimiters, excerpt: Excerpt): Expansion[] {
  try {
    return actionsOf(text, delimiters).map(({ start, end, code }) => {
      const lineStart = text.lastIndexOf("\n", start) + 1;
      const isAlone = text.slice(lineStart, start).trim() === "" && /^ *(\r?\n|$)/.test(text.slice(end, end + 200));
      const isSilent = isAlone || /^(if|else|end|range|with|define|\/\*|\$\w+ *:?=)/.test(code);
      return {
        start: excerpt.startInFile(start),
        end: excerpt.endInFile(end),
        placeholder: isSilent ? "" : "$(…)",
        isRepeatable: false,
      };
    });
  } catch (error) {
    if (error instanceof BadTemplate) return [];
    throw error;
  }
}

function pieceAt({ pieces }: Output, offset: number): Piece | undefined {
  let low = 0;
  for (let high = pieces.length - 1; low < high;) {
    const middle = Math.ceil((low + high) / 2);
    if ((pieces[middle]?.start ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return pieces[low];
}
