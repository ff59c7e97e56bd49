import { isAlias, isMap, isScalar, isSeq, visit, type ParsedNode, type YAMLMap, type YAMLSeq } from "yaml";
import { isMasked, maskEnvironments } from "../deferred";
import { plainKey } from "../scalars";
import { parseSyntax } from "../syntax";
import type { Step } from "../value";
import { CannotEdit } from "./edit";

export type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;

/** An entry of a mapping or an item of a list. */
export interface Slot {
  readonly parent: Collection;
  readonly step: Step;
  readonly key: ParsedNode | undefined;
  readonly node: ParsedNode | null;
}

export const isCollection = (node: ParsedNode | null): node is Collection => isMap(node) || isSeq(node);

export function slotsOf(parent: Collection): Slot[] {
  if (isSeq(parent)) return parent.items.map((node, step) => ({ parent, step, key: undefined, node }));
  return parent.items.map(({ key, value }) => ({ parent, step: keyText(key), key, node: value }));
}

function keyText(key: ParsedNode): string {
  if (!isScalar(key)) return "";
  return key.type === "PLAIN" ? plainKey(key.source) : key.source;
}

function rootOf(text: string): ParsedNode {
  const root = parseSyntax(text, true);
  if (!root) throw new CannotEdit("the document is empty");
  return root;
}

/** The text of one document with its syntax, for as long as it takes to make one edit. */
export class Tree {
  #root: ParsedNode;
  #hasMasks: boolean;

  constructor(readonly text: string) {
    const masked = maskEnvironments(text);
    this.#root = rootOf(masked);
    this.#hasMasks = masked !== text;
  }

  get root(): ParsedNode {
    return this.#root;
  }

  /** Parses each `env` after all, for an edit that reaches into one. */
  private unmask(): void {
    if (this.#hasMasks) this.#root = rootOf(this.text);
    this.#hasMasks = false;
  }

  /** The path of the value whose key and own text start at these offsets. */
  pathAt(keyStart: number, start: number): Step[] {
    const search = (node: ParsedNode | null, from: number | undefined, path: Step[]): Step[] | undefined => {
      if ((from ?? node?.range[0]) === keyStart && (!node || node.range[0] === start)) return path;
      if (isSeq(node) && isMasked(node)) return undefined;
      if (!isCollection(node) || start < node.range[0] || start > node.range[2]) return undefined;
      for (const slot of slotsOf(node)) {
        const found = search(slot.node, slot.key?.range[0], [...path, slot.step]);
        if (found) return found;
      }
      return undefined;
    };
    let path = search(this.root, undefined, []);
    if (!path) {
      this.unmask();
      path = search(this.root, undefined, []);
    }
    if (!path) throw new CannotEdit("the value is no longer there");
    return path;
  }

  /** The slots along a path, through aliases, for as far as it exists. */
  walk(path: readonly Step[]): Slot[] {
    if (path.includes("env")) this.unmask();
    const slots: Slot[] = [];
    let node: ParsedNode | null = this.root;
    for (const step of path) {
      const parent = this.resolve(node);
      const slot: Slot | undefined = isCollection(parent)
        ? slotsOf(parent).findLast((s) => s.step === step)
        : undefined;
      if (!slot) break;
      slots.push(slot);
      node = slot.node;
    }
    return slots;
  }

  /** What goes when the value at a path is removed: each collection that would be left empty or without meaning. */
  removedWith(path: readonly Step[]): readonly Step[] {
    const slot = this.walk(path)[path.length - 1];
    const siblings = slot ? slotsOf(slot.parent) : [];
    const isOperand = slot?.step === "value" && siblings.some((sibling) => sibling.step === "op");
    return siblings.length === 1 || isOperand ? this.removedWith(path.slice(0, -1)) : path;
  }

  resolve(node: ParsedNode | null): ParsedNode | null {
    if (!isAlias(node)) return node;
    return this.nodes().findLast((other) => other.anchor === node.source && other.range[0] < node.range[0]) ?? null;
  }

  /** The anchors in use whose value includes any of this stretch of text. */
  anchorsAround(start: number, end: number): string[] {
    if (!this.text.includes("&")) return [];
    const nodes = this.nodes();
    const used = new Set(nodes.filter(isAlias).map((alias) => (alias as { source: string }).source));
    return nodes.flatMap(({ anchor, range }) =>
      anchor && used.has(anchor) && range[0] <= start && end <= range[1] ? [anchor] : [],
    );
  }

  /** Where a slot starts: at its key, at its dash, or at the anchor or tag of either. */
  startOf(slot: Slot): number {
    const token = slot.parent.srcToken;
    const index = slotsOf(slot.parent).findIndex((other) => other.node === slot.node && other.key === slot.key);
    const lead = token && "items" in token ? (token.items[index]?.start ?? []) : [];
    const mark = lead.find(({ type }) => type === "seq-item-ind" || type === "anchor" || type === "tag");
    return mark?.offset ?? (slot.key ?? slot.node ?? slot.parent).range[0];
  }

  /** Where a slot's last scalar ends. A block collection's own range runs on over the comments that follow it. */
  endOf({ key, node, parent }: Slot): number {
    const last = isCollection(node) && !node.flow ? slotsOf(node).at(-1) : undefined;
    return last ? this.endOf(last) : (node ?? key ?? parent).range[1];
  }

  lineStart(offset: number): number {
    return offset === 0 ? 0 : this.text.lastIndexOf("\n", offset - 1) + 1;
  }

  /** The start of the next line, or the offset itself where a line has just ended. */
  lineEnd(offset: number): number {
    if (this.text[offset - 1] === "\n") return offset;
    return this.text.indexOf("\n", offset) + 1 || this.text.length;
  }

  /** The text of the offset's line up to it. */
  lead(offset: number): string {
    return this.text.slice(this.lineStart(offset), offset);
  }

  nodes(): ParsedNode[] {
    const nodes: ParsedNode[] = [];
    visit(this.root, { Node: (_, node) => void nodes.push(node as ParsedNode) });
    return nodes;
  }
}

/** Parses each text once. The fixes of one finding nearly always start from the same document. */
export class Trees {
  private readonly byText = new Map<string, Tree>();

  of(text: string): Tree {
    const tree = this.byText.get(text) ?? new Tree(text);
    this.byText.set(text, tree);
    return tree;
  }
}
