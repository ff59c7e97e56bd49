/** Zero-based, in UTF-16 code units, as editors count. */
export interface Position {
  readonly line: number;
  readonly character: number;
}

/** A stretch of one version of one file. */
export interface Span {
  readonly source: SourceText;
  readonly start: number;
  readonly end: number;
}

/** One version of one file. `path` is absolute with forward slashes, or a name such as `untitled:1` for a buffer. */
export class SourceText {
  #lineStarts: number[] | undefined;
  #derived: Map<unknown, unknown> | undefined;

  constructor(
    readonly path: string,
    readonly text: string,
  ) {}

  /** What follows from the text alone is worked out once, and goes when the text does. */
  derive<T>(compute: (source: SourceText) => T): T {
    this.#derived ??= new Map();
    if (!this.#derived.has(compute)) this.#derived.set(compute, compute(this));
    return this.#derived.get(compute) as T;
  }

  get lineEnding(): string {
    return this.text.includes("\r\n") ? "\r\n" : "\n";
  }

  positionAt(offset: number): Position {
    const starts = this.lineStarts;
    let low = 0;
    let high = starts.length - 1;
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.lineStart(middle) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low, character: offset - this.lineStart(low) };
  }

  offsetAt({ line, character }: Position): number {
    return this.lineStart(line) + Math.min(character, this.line(line).length);
  }

  lineStart(line: number): number {
    return this.lineStarts[line] ?? this.text.length;
  }

  /** The text of a line, without its ending. */
  line(line: number): string {
    return this.text.slice(this.lineStart(line), this.lineStart(line + 1)).replace(/\r?\n$/, "");
  }

  private get lineStarts(): number[] {
    return (this.#lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), (match) => match.index + 1)]);
  }
}

export function rangeOf({ source, start, end }: Span): { start: Position; end: Position } {
  return { start: source.positionAt(start), end: source.positionAt(end) };
}

/** The part of a span that lies on its first line. */
export function firstLineOf({ source, start, end }: Span): Span {
  const [line = ""] = source.text.slice(start, end).split(/\r?\n/, 1);
  return { source, start, end: start + line.trimEnd().length };
}
