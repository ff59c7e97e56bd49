import { isMask } from "./deferred";
import type { DocumentSpan, Excerpt } from "./excerpt";
import type { Origin } from "./origin";
import { Sequence, type Value } from "./value";

/** What both readers need to place a value in its file. It takes offsets in the text that was parsed. */
export class NodeBuilder {
  constructor(
    private readonly document: DocumentSpan,
    private readonly excerpt: Excerpt,
    /** Reads the real items of a list, where the text has masks. */
    private readonly unmask?: (list: Origin) => readonly Value[],
  ) {}

  origin(start: number, end: number, keyStart = start): Origin {
    const { document, excerpt } = this;
    const from = excerpt.startInFile(start);
    return {
      document,
      start: from,
      end: Math.max(from, excerpt.endInFile(end)),
      keyStart: excerpt.startInFile(keyStart),
    };
  }

  /** A collection in block style ends with the line on which its last value ends. */
  blockOrigin(start: number, lastEnd: number, keyStart: number | undefined): Origin {
    const { text } = this.excerpt;
    const end = text[lastEnd - 1] === "\n" ? lastEnd : text.indexOf("\n", lastEnd) + 1 || text.length;
    return this.origin(start, end, keyStart);
  }

  sequence(origin: Origin, items: readonly Value[]): Sequence {
    const { unmask } = this;
    if (!unmask || !isMask(items[0]?.text)) return new Sequence(origin, items);
    const text = origin.document.source.text.slice(origin.start, origin.end);
    return new Sequence(origin, { text, read: () => unmask(origin) });
  }
}
