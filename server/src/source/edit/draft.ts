import type { Step } from "../value";
import { applyTextEdits, type TextEdit } from "./edit";
import { Tree } from "./tree";

type Path = readonly Step[];

/** One edit of a document, as text. */
export interface Alteration {
  /** The value that it adds, changes or removes. For an item of a list, whose neighbours move, it is the list. */
  readonly path: Path;
  readonly edits: readonly TextEdit[];
  /** Whether it would have come out otherwise, had this neighbouring entry been added or removed. */
  readonly dependsOn?: (key: Step) => boolean;
  /** Whether it takes out the same lines whatever is added around them. */
  readonly removesLines?: boolean;
}

/**
 * A document under edit. Parsing is most of what an edit costs, so alterations that have nothing to do with each other
 * are all worked out from one parse.
 */
export class Draft {
  private base: string;
  private pending: Alteration[] = [];

  constructor(private parsed: Tree) {
    this.base = parsed.text;
  }

  get text(): string {
    return applyTextEdits(
      this.base,
      this.pending.flatMap(({ edits }) => edits),
    );
  }

  set text(text: string) {
    [this.base, this.pending] = [text, []];
  }

  /** Gives what `plan` would on a new parse of the present text. `target` is the value that it is about. */
  alter<A extends Alteration>(target: Path, plan: (tree: Tree) => A): A {
    // Through an alias, one value has several paths.
    const isUntouched = !this.base.includes("&") && !this.pending.some(({ path }) => areNested(path, target));
    let alteration = isUntouched ? plan(this.treeOfBase()) : undefined;
    if (!alteration || this.collides(alteration)) {
      const { text } = this;
      this.text = text;
      alteration = plan(this.treeOfBase());
    }
    this.pending.push(alteration);
    return alteration;
  }

  private collides({ path, edits, dependsOn, removesLines }: Alteration): boolean {
    return this.pending.some((earlier) => {
      if (areNested(earlier.path, path)) return true;
      if (removesLines && earlier.edits.every(addsLines))
        return earlier.edits.some((a) => edits.some((b) => b.start < a.start && a.start < b.end));
      return (
        (areNeighbours(earlier.path, path) && dependsOn?.(earlier.path.at(-1) ?? "") === true) ||
        earlier.edits.some((a) => edits.some((b) => a.start <= b.end && b.start <= a.end))
      );
    });
  }

  private treeOfBase(): Tree {
    return this.parsed.text === this.base ? this.parsed : (this.parsed = new Tree(this.base));
  }
}

const addsLines = ({ start, end, text }: TextEdit) => start === end && text.endsWith("\n");
const areNested = (a: Path, b: Path) => a.every((step, depth) => depth >= b.length || step === b[depth]);
const areNeighbours = (a: Path, b: Path) => a.length === b.length && areNested(a.slice(0, -1), b);
