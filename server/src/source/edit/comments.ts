import { CST, Lexer } from "yaml";
import type { Step } from "../value";
import type { TextEdit } from "./edit";
import { isCollection, slotsOf, type Slot, type Tree } from "./tree";

/** A comment, by the part of a value that it is about. */
export interface Comment {
  readonly path: readonly Step[];
  readonly text: string;
  /** At the end of that part's line, as opposed to above it. */
  readonly isBeside: boolean;
}

/** A setting that is switched off says nothing about the line below it. */
const COMMENTED_OUT = /^#+\s*(- |(?!claimcheck)[a-z][\w./-]*:(\s|$))/;

export function commentsIn(tree: Tree, start: number, end: number): { offset: number; text: string }[] {
  if (!tree.text.slice(start, end).includes("#")) return [];
  const comments = [];
  let offset = 0;
  let isScalarNext = false;
  for (const token of new Lexer().lex(tree.text)) {
    if (!isScalarNext && token.startsWith("#") && offset >= start && offset < end)
      comments.push({ offset, text: token.trimEnd() });
    isScalarNext = token === CST.SCALAR;
    if (!isScalarNext && token !== CST.DOCUMENT && token !== CST.FLOW_END) offset += token.length;
  }
  return comments;
}

/** Whether the slot has its lines to itself. */
export const standsAlone = (tree: Tree, slot: Slot): boolean =>
  !slot.parent.flow && tree.lead(tree.startOf(slot)).trim() === "";

/** The lines of a slot that stands alone, with the comments right above it and the deeper ones that close it. */
export function linesOf(tree: Tree, slot: Slot): { start: number; end: number } {
  const lead = tree.lead(tree.startOf(slot));
  let start = tree.lineStart(tree.startOf(slot));
  while (start > 0) {
    const above = tree.lineStart(start - 1);
    const line = tree.text.slice(above, start);
    if (!line.startsWith(`${lead}#`) || COMMENTED_OUT.test(line.trim())) break;
    start = above;
  }
  return { start, end: below(tree, slot, lead.length) };
}

/** The line after a slot and after the deeper comments that close it. */
export function below(tree: Tree, slot: Slot, column: number): number {
  const end = tree.lineEnd(tree.endOf(slot));
  const closing = new RegExp(`^(?: {${column + 1},}#.*\\r?\\n)*`).exec(tree.text.slice(end));
  return end + (closing?.[0].length ?? 0);
}

/** The comments of the value at `path`, and those of the collections around it up to the one at `outer`. */
export function commentsOf(tree: Tree, path: readonly Step[], outer: readonly Step[] = path): Comment[] {
  const slots = tree.walk(path);
  const own = slots[path.length - 1];
  const whole = slots[outer.length - 1];
  if (!own || !whole || whole.parent.flow) return [];
  const { start, end } = standsAlone(tree, whole)
    ? linesOf(tree, whole)
    : { start: tree.startOf(whole), end: tree.lineEnd(tree.endOf(whole)) };
  const parts = partsOf(own, []).map((part) => ({ ...part, line: tree.lineStart(tree.startOf(part.slot)) }));
  return commentsIn(tree, start, end).map(({ offset, text }) => {
    const beside = parts.find(({ line }) => line === tree.lineStart(offset));
    const part = beside ?? parts.find(({ line }) => line > offset);
    return { path: part?.path ?? [], text, isBeside: beside !== undefined };
  });
}

function partsOf(slot: Slot, path: readonly Step[]): { slot: Slot; path: readonly Step[] }[] {
  const children = isCollection(slot.node) && !slot.node.flow ? slotsOf(slot.node) : [];
  return [{ slot, path }, ...children.flatMap((child) => partsOf(child, [...path, child.step]))];
}

/** Puts comments on a value that was just written. One about a part that it does not have goes above the whole. */
export function attach(tree: Tree, path: readonly Step[], comments: readonly Comment[], eol: string): TextEdit[] {
  const slots = tree.walk(path);
  const whole = slots.findLast(({ parent }) => !parent.flow);
  if (!whole) return [];
  const edits = comments.map(({ path: inner, text, isBeside }): TextEdit => {
    const found = tree.walk([...path, ...inner])[path.length + inner.length - 1];
    const part = found?.parent.flow ? undefined : found;
    const start = tree.lineStart(tree.startOf(part ?? whole));
    const [line = "", indent = ""] = /^( *).*/.exec(tree.text.slice(start)) ?? [];
    const at = part && isBeside ? start + line.length : start;
    return { start: at, end: at, text: at === start ? indent + text + eol : ` ${text}` };
  });
  return [...edits, ...leftBehind(tree, whole, comments)];
}

/** Whoever deleted a line may have left the comment above it, which then follows the line that was put back. */
function leftBehind(tree: Tree, slot: Slot, comments: readonly Comment[]): TextEdit[] {
  const start = tree.lineEnd(tree.endOf(slot));
  let end = start;
  for (const { text } of comments.filter(({ path, isBeside }) => path.length === 0 && !isBeside)) {
    const next = tree.text.indexOf("\n", end) + 1 || tree.text.length;
    if (tree.text.slice(end, next).trim() === text) end = next;
  }
  return end > start ? [{ start, end, text: "" }] : [];
}
