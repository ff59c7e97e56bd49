import { isAlias, isScalar, isSeq, type ParsedNode } from "yaml";
import type { Json, Step } from "../value";
import { attach, standsAlone, type Comment } from "./comments";
import { Draft, type Alteration } from "./draft";
import { CannotEdit, type Placement, type ValueEdit } from "./edit";
import { renderBlock, renderFlow, renderScalar, styleOf, type Style } from "./render";
import { insertedLines, Splicer } from "./splices";
import { isCollection, type Slot, type Tree } from "./tree";

type Path = readonly Step[];

interface Planned extends Alteration {
  /** The node whose text changes. */
  readonly node: ParsedNode | null;
  /** Of an item that is added to a list. */
  readonly index?: number;
}

/** Edits one document by path. Each edit sees the result of the one before, so they cannot collide. */
export class DocumentEditor {
  /** Anchors whose value was edited, and with it every alias. */
  readonly sharedAnchors = new Set<string>();
  private readonly draft: Draft;
  private readonly style: Style;

  constructor(tree: Tree, eol: string) {
    this.draft = new Draft(tree);
    this.style = styleOf(tree, eol);
  }

  get text(): string {
    return this.draft.text;
  }

  /** `comments` are for the value that the edit adds. */
  apply(edit: ValueEdit, at: Path, comments: readonly Comment[]): void {
    switch (edit.op) {
      case "set": {
        const path = [...at, ...edit.path];
        this.alter(path, (tree) => this.set(tree, path, edit.value, edit.place));
        this.comment(path, comments);
        return;
      }
      case "append": {
        const path = [...at, ...edit.path];
        const { index = 0 } = this.alter(path, (tree) => this.append(tree, path, edit.value, edit.place, edit.index));
        this.comment([...path, index], comments);
        return;
      }
      case "remove": {
        this.alter(at, (tree) => this.remove(tree, tree.removedWith(at)));
        return;
      }
      case "rename": {
        const parent = at.slice(0, -1);
        const render = (key: ParsedNode) => renderScalar(edit.key, this.style, key);
        this.alter(parent, (tree) => overwrite(parent, slotAt(tree, at).key, render));
        return;
      }
      case "unquote": {
        this.alter(at, (tree) => overwrite(at, slotAt(tree, at).node, (node) => (isScalar(node) ? node.source : "")));
        return;
      }
      case "add-sibling": {
        const list = at.slice(0, -1);
        if (at.length > 0) this.alter(list, (tree) => this.append(tree, list, edit.value));
        else this.addDocument(edit.value);
        return;
      }
    }
  }

  private set(tree: Tree, path: Path, value: Json, place: Placement = {}): Planned {
    const slots = tree.walk(path);
    const slot = slots.at(-1);
    const reached = path.slice(0, slots.length);
    const [key, ...rest] = path.slice(slots.length);
    const node = tree.resolve(slot ? slot.node : tree.root);
    const splicer = new Splicer(tree, this.style);
    if (key !== undefined && isCollection(node) && (node.items.length > 0 || slot?.parent.flow === true)) {
      const edits = [splicer.insert(node, String(key), nest(rest, value), place)];
      const dependsOn = (neighbour: Step) => [place.after, place.before].some((keys) => keys?.includes(neighbour));
      return { path: [...reached, String(key)], node, edits, dependsOn };
    }
    if (!slot) throw new CannotEdit("a whole document cannot be replaced");
    const edits = splicer.replace(slot, nest(path.slice(slots.length), value));
    return { path: reached, node: isAlias(slot.node) ? slot.parent : slot.node, edits };
  }

  private append(tree: Tree, path: Path, value: Json, place?: Placement, wanted = Infinity): Planned {
    const slots = tree.walk(path);
    const list = slots.length === path.length ? tree.resolve(slots.at(-1)?.node ?? tree.root) : null;
    if (!isSeq(list) || list.items.length === 0) return this.set(tree, path, [value], place);
    const index = Math.min(wanted, list.items.length);
    const edits = [new Splicer(tree, this.style).insert(list, undefined, value, { before: [index] })];
    return { path, node: list, edits, index };
  }

  private remove(tree: Tree, path: Path): Planned {
    const slot = slotAt(tree, path);
    const edits = [new Splicer(tree, this.style).remove(slot)];
    // The last entry takes its collection along, and so does a `value` that has an `op` beside it.
    const removesLines = standsAlone(tree, slot) && slot.step !== "value";
    return { path: slot.key ? path : path.slice(0, -1), node: slot.parent, edits, dependsOn: () => true, removesLines };
  }

  private comment(path: Path, comments: readonly Comment[]): void {
    if (comments.length === 0 || this.style.isJson) return;
    this.draft.alter([], (tree) => ({ path: [], edits: attach(tree, path, comments, this.style.eol) }));
  }

  private addDocument(value: Json): void {
    const { style, text } = this;
    if (!style.isJson) {
      this.draft.text = text + insertedLines(text, text.length, ["---", ...renderBlock(value, style)], style.eol).text;
      return;
    }
    // A JSON file holds one value, so the two objects become a List.
    const items = [text.trim(), renderFlow(value, style, "")].join(`,${style.eol}`);
    this.draft.text = ['{"apiVersion": "v1", "kind": "List", "items": [', items, "]}", ""].join(style.eol);
  }

  private alter(target: Path, plan: (tree: Tree) => Planned): Planned {
    const altered = this.draft.alter(target, (tree) => {
      const planned = plan(tree);
      return {
        ...planned,
        anchors: planned.node ? tree.anchorsAround(planned.node.range[0], planned.node.range[1]) : [],
      };
    });
    for (const anchor of altered.anchors) this.sharedAnchors.add(anchor);
    return altered;
  }
}

function overwrite(path: Path, node: ParsedNode | null | undefined, render: (node: ParsedNode) => string): Planned {
  if (!node) throw new CannotEdit("there is nothing to change");
  return { path, node, edits: [{ start: node.range[0], end: node.range[1], text: render(node) }] };
}

function slotAt(tree: Tree, path: Path): Slot {
  const slot = tree.walk(path)[path.length - 1];
  if (!slot) throw new CannotEdit("the value is not written here");
  return slot;
}

function nest(path: Path, value: Json): Json {
  return path.reduceRight<Json>((inner, step) => (typeof step === "number" ? [inner] : { [step]: inner }), value);
}
