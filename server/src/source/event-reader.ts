import { CHOMPING_MODE, COLLECTION_STYLE, EVENT_ID, getScalarValue, parseEvents, SCALAR_STYLE } from "js-yaml";
import { YAMLException, type Event, type MappingEvent, type ScalarEvent, type SequenceEvent } from "js-yaml";
import { LIMITS } from "./limits";
import type { NodeBuilder } from "./node-builder";
import { plainKey, resolvePlain } from "./scalars";
import { Mapping, Scalar, type Value } from "./value";

// js-yaml parses several times as fast as `yaml`, but is stricter than kubectl and places less. So this reads only
// ordinary documents, which are nearly all, and leaves errors, anchors, tags and empty values to the tree reader.

/** The two libraries differ on a bare carriage return, and on tabs and byte-order marks between values. */
const ODD_BLANK = /\r(?!\n)|[\t\uFEFF]/;
/** What lies between one value and the next. */
const GAP = /(?:[\s,:-]|#[^\n]*)*/y;
const ABSENT = -1;

class NotOrdinary extends Error {}

/** The same value as `readTree` gives, or nothing. */
export function readEvents(text: string, builder: NodeBuilder): Value | undefined {
  if (ODD_BLANK.test(text)) return undefined;
  try {
    return new EventReader(text, parseEvents(text, { maxDepth: LIMITS.nesting / 2 }), builder).document();
  } catch (error) {
    if (error instanceof YAMLException || error instanceof NotOrdinary) return undefined;
    throw error;
  }
}

class EventReader {
  private index = 0;
  /** Where the last scalar or bracket that was read ends. */
  private end = 0;

  constructor(
    private readonly text: string,
    private readonly events: readonly Event[],
    private readonly builder: NodeBuilder,
  ) {}

  document(): Value {
    const event = this.events[this.index++];
    if (event?.type !== EVENT_ID.DOCUMENT || event.explicitStart) throw new NotOrdinary();
    const value = this.value(undefined);
    if (this.index + 1 < this.events.length) throw new NotOrdinary();
    return value;
  }

  private value(keyStart: number | undefined): Value {
    const event = this.next();
    if (event.type === EVENT_ID.MAPPING) return this.mapping(event, keyStart);
    if (event.type === EVENT_ID.SEQUENCE) return this.sequence(event, keyStart);
    const start = this.pass(event);
    const text = getScalarValue(this.text, event);
    const origin = this.builder.origin(start, this.end, keyStart);
    return new Scalar(origin, event.style === SCALAR_STYLE.PLAIN ? resolvePlain(text) : text);
  }

  private mapping(event: MappingEvent, keyStart: number | undefined): Value {
    const entries = new Map<string, Value>();
    const isBlock = event.style === COLLECTION_STYLE.BLOCK;
    const column = isBlock ? event.start - this.text.lastIndexOf("\n", event.start) - 1 : 0;
    this.open(event);
    while (!this.closes()) {
      const key = this.next();
      const previousEnd = this.end;
      if (key.type !== EVENT_ID.SCALAR || !key.fast) throw new NotOrdinary();
      const start = this.pass(key);
      const text = getScalarValue(this.text, key);
      if (text === "<<" || this.text[this.end] !== ":") throw new NotOrdinary();
      // js-yaml lets a key follow an item of a list on the same line.
      const isInLine =
        start === event.start || (previousEnd <= start - column && this.text[start - column - 1] === "\n");
      if (isBlock && !isInLine) throw new NotOrdinary();
      entries.set(key.style === SCALAR_STYLE.PLAIN ? plainKey(text) : text, this.value(start));
    }
    return new Mapping(this.close(event, keyStart), entries);
  }

  private sequence(event: SequenceEvent, keyStart: number | undefined): Value {
    const items: Value[] = [];
    this.open(event);
    while (!this.closes()) items.push(this.value(undefined));
    return this.builder.sequence(this.close(event, keyStart), items);
  }

  private next(): ScalarEvent | MappingEvent | SequenceEvent {
    const event = this.events[this.index++];
    if (!event || !("tagStart" in event) || event.tagStart !== ABSENT || event.anchorStart !== ABSENT)
      throw new NotOrdinary();
    return event;
  }

  private closes(): boolean {
    return this.events[this.index]?.type === EVENT_ID.POP;
  }

  private open({ style, start, type }: MappingEvent | SequenceEvent): void {
    if (style !== COLLECTION_STYLE.FLOW) return;
    // `[a: b]` holds a mapping that has no brackets.
    if (type === EVENT_ID.MAPPING && this.text[start] !== "{") throw new NotOrdinary();
    this.end = start + 1;
  }

  private close({ style, start }: MappingEvent | SequenceEvent, keyStart: number | undefined) {
    this.index++;
    if (style !== COLLECTION_STYLE.FLOW) return this.builder.blockOrigin(start, this.end, keyStart);
    this.end = this.afterGap() + 1;
    return this.builder.origin(start, this.end, keyStart);
  }

  /** Moves past a scalar, and says where it starts. The event leaves out its quotes or its header. */
  private pass({ style, valueStart, valueEnd, chomping }: ScalarEvent): number {
    if (valueStart === ABSENT) throw new NotOrdinary();
    if (style !== SCALAR_STYLE.LITERAL_BLOCK && style !== SCALAR_STYLE.FOLDED_BLOCK) {
      const quote = style === SCALAR_STYLE.PLAIN ? 0 : 1;
      this.end = valueEnd + quote;
      return valueStart - quote;
    }
    const start = this.afterGap();
    const body = this.text.slice(valueStart, valueEnd);
    const content = body.trimEnd();
    const hasBlankTail = /^ *(?:\r?\n)+$/.test(body.slice(content.length));
    if (
      content === "" ||
      !hasBlankTail ||
      chomping === CHOMPING_MODE.KEEP ||
      /\d/.test(this.text.slice(start, start + 3))
    )
      throw new NotOrdinary();
    this.end = this.text.indexOf("\n", valueStart + content.length) + 1;
    return start;
  }

  private afterGap(): number {
    GAP.lastIndex = this.end;
    return this.end + (GAP.exec(this.text)?.[0].length ?? 0);
  }
}
