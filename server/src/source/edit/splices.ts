import { isMap } from "yaml";
import type { Json, Step } from "../value";
import { below, commentsIn, linesOf, standsAlone } from "./comments";
import { CannotEdit, type Placement, type TextEdit } from "./edit";
import {
  fitsOnKeyLine,
  indented,
  isPrimitive,
  renderBlock,
  renderFlow,
  renderScalar,
  renderUnderKey,
  type Style,
} from "./render";
import { isCollection, slotsOf, type Collection, type Slot, type Tree } from "./tree";

/** Works out the characters to change for one insertion, replacement or removal, in block and flow style. */
export class Splicer {
  constructor(
    private readonly tree: Tree,
    private readonly style: Style,
  ) {}

  /** Adds an entry to a mapping or, without a key, an item to a list. */
  insert(parent: Collection, key: string | undefined, value: Json, place: Placement = {}): TextEdit {
    if (isMap(parent) !== (key !== undefined)) throw new CannotEdit("the value has another shape than expected");
    const slots = slotsOf(parent);
    const position = positionAmong(slots, place);
    const previous = slots[position - 1];
    const first = slots[0];
    if (parent.flow || !first) return this.insertInFlow(parent, previous, first, key, value);

    const start = this.tree.startOf(first);
    const lead = this.tree.lead(start);
    const lines = indented(renderBlock(key === undefined ? [value] : { [key]: value }, this.style), lead.length);
    if (previous || lead.trim() !== "")
      return this.insertLines(below(this.tree, previous ?? first, lead.length), lines);
    return this.insertLines(this.aboveComments(this.tree.lineStart(start), lead), lines);
  }

  replace(slot: Slot, value: Json): TextEdit[] {
    const { tree, style } = this;
    const { key, node, parent } = slot;
    if (!node) throw new CannotEdit("the key has no value");
    const [start, end] = node.range;
    const wasBlock = (isCollection(node) && !node.flow) || tree.text[end - 1] === "\n";
    const wasFilledFlow = isCollection(node) && node.flow === true && node.items.length > 0;
    if (!wasBlock && (parent.flow || wasFilledFlow || fitsOnKeyLine(value))) {
      const text = isPrimitive(value) ? renderScalar(value, style, node) : this.flowAt(start, value);
      return [{ start, end, text: start === end && tree.text[start - 1] !== " " ? ` ${text}` : text }];
    }
    const column = tree.lead(tree.startOf(slot)).length;
    if (wasBlock || !key) {
      const lines = renderBlock(key ? { [slot.step]: value } : [value], style);
      return [this.rewrite(slot, indented(lines, column))];
    }
    // `key:`, `key: {}` or `key: null` keeps its line, and with it any comment.
    const colon = tree.text.indexOf(":", key.range[1]) + 1;
    const lines = indented(renderUnderKey(value, style), column);
    return [{ start: colon, end: start === end ? colon : end, text: "" }, this.insertLines(tree.lineEnd(end), lines)];
  }

  /** Removes one of several slots. Its comments go too, or they would seem to be about its neighbour. */
  remove(slot: Slot): TextEdit {
    const { tree } = this;
    const slots = slotsOf(slot.parent);
    const index = slots.findIndex((other) => other.node === slot.node);
    const previous = slots[index - 1];
    const next = slots[index + 1];
    const start = tree.startOf(slot);
    if (standsAlone(tree, slot)) return { ...linesOf(tree, slot), text: "" };
    // The slot shares its line with a dash or a bracket, so its neighbour moves up.
    const [from, to] = next ? [start, tree.startOf(next)] : [previous ? tree.endOf(previous) : start, tree.endOf(slot)];
    const indent = " ".repeat(tree.lead(start).length);
    const comments = this.commentsIn(slot.parent.flow ? from : tree.lineEnd(tree.endOf(slot)), to).map(
      (comment) => comment + this.style.eol + indent,
    );
    return { start: from, end: to, text: (next || comments.length === 0 ? "" : " ") + comments.join("") };
  }

  private insertLines(offset: number, lines: readonly string[]): TextEdit {
    return insertedLines(this.tree.text, offset, lines, this.style.eol);
  }

  /** Replaces a slot's lines. The comments among them stay, since nobody can say that they are no longer needed. */
  private rewrite(slot: Slot, lines: readonly string[]): TextEdit {
    const { tree } = this;
    const lead = tree.lead(tree.startOf(slot));
    const start = tree.lineStart(tree.startOf(slot));
    const end = tree.lineEnd(tree.endOf(slot));
    const kept = [...indented(this.commentsIn(start, end), lead.length), ...lines];
    const text = kept.map((line, index) => (index === 0 ? lead + line.slice(lead.length) : line) + this.style.eol);
    return { start, end, text: text.join("") };
  }

  private insertInFlow(
    parent: Collection,
    previous: Slot | undefined,
    first: Slot | undefined,
    key: string | undefined,
    value: Json,
  ): TextEdit {
    const { tree, style } = this;
    const start = first ? tree.startOf(first) : parent.range[0] + 1;
    const lead = tree.lead(start);
    const isSpread = first !== undefined && lead.trim() === "";
    const body = renderFlow(value, style, isSpread ? lead : undefined);
    const entry = key === undefined ? body : `${renderScalar(key, style)}: ${body}`;
    const comma = isSpread ? `,${style.eol}${lead}` : ", ";
    if (!previous) return { start, end: start, text: first ? entry + comma : entry };
    const end = tree.endOf(previous);
    return { start: end, end, text: comma + entry };
  }

  private flowAt(offset: number, value: Json): string {
    return renderFlow(value, this.style, /^\s*/.exec(this.tree.lead(offset))?.[0]);
  }

  private aboveComments(lineStart: number, lead: string): number {
    const above = this.tree.lineStart(Math.max(0, lineStart - 1));
    const isComment = lineStart > 0 && this.tree.text.startsWith(`${lead}#`, above);
    return isComment ? this.aboveComments(above, lead) : lineStart;
  }

  private commentsIn(start: number, end: number): string[] {
    return commentsIn(this.tree, start, end).map(({ text }) => text);
  }
}

export function insertedLines(text: string, offset: number, lines: readonly string[], eol: string): TextEdit {
  const atLineStart = offset === 0 || text[offset - 1] === "\n";
  return { start: offset, end: offset, text: lines.map((line) => (atLineStart ? line + eol : eol + line)).join("") };
}

function positionAmong(slots: readonly Slot[], { after = [], before = [] }: Placement): number {
  const indexOf = (key: Step) => slots.findIndex((slot) => slot.step === key);
  const follows = after.map(indexOf).find((index) => index >= 0);
  return follows === undefined ? (before.map(indexOf).find((index) => index >= 0) ?? slots.length) : follows + 1;
}
