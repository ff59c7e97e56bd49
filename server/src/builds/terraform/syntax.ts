import type { Parser, TreeCursor } from "web-tree-sitter";
import type { Origin } from "../../source/origin";
import type { SourceText, Span } from "../../source/text";

/** A node of tree-sitter's grammar for HCL, without its comments. */
export interface Node extends Span {
  readonly type: string;
  readonly children: readonly Node[];
}

/** How the wait for the parser appears among reads. */
export const HCL_PARSER = "hcl parser";

let parser: Parser | undefined;
let loading: Promise<void> | undefined;

/** WebAssembly starts asynchronously, and takes time that a workspace without Terraform should not spend. */
export const loadHclParser = (): Promise<void> =>
  (loading ??= import("./tree-sitter").then(async ({ createParser }) => void (parser = await createParser())));

export const hasHclParser = (): boolean => parser !== undefined;

export const textOf = ({ source, start, end }: Span): string => source.text.slice(start, end);

export const childOf = (node: Node | undefined, type: string): Node | undefined =>
  node?.children.find((child) => child.type === type);

export const childrenOf = (node: Node | undefined, type: string): Node[] =>
  node?.children.filter((child) => child.type === type) ?? [];

/** HCL is not YAML, so no fix may edit it. */
export function originOf({ source, start, end }: Span, keyStart = start): Origin {
  return { document: { source, start, end }, start, end, keyStart, indirect: true };
}

export interface Block {
  readonly node: Node;
  readonly type: string;
  readonly labels: readonly string[];
  readonly attributes: ReadonlyMap<string, Node>;
  readonly blocks: readonly Block[];
}

export interface HclFile extends Pick<Block, "attributes" | "blocks"> {
  /** The first part that cannot be parsed. The blocks around it are still there. */
  readonly broken: Span | undefined;
}

export const parseFile = (source: SourceText): HclFile => source.derive(fileIn);

function fileIn(source: SourceText): HclFile {
  const root = parse(source, source.text, 0);
  const parts = root.children.flatMap((child) => (child.type === "body" ? child.children : child));
  return { ...bodyOf(parts), broken: parts.find(({ type }) => type !== "block" && type !== "attribute") };
}

function bodyOf(parts: readonly Node[]): Pick<Block, "attributes" | "blocks"> {
  const nameOf = ({ children: [name] }: Node) => (name ? textOf(name) : "");
  const blockOf = (node: Node): Block => ({
    node,
    type: nameOf(node),
    labels: node.children
      .slice(1)
      .filter(({ type }) => type === "identifier" || type === "string_lit")
      .map((label) => textOf(label).replaceAll('"', "")),
    ...bodyOf(childOf(node, "body")?.children ?? []),
  });
  return {
    attributes: new Map(parts.filter(({ type }) => type === "attribute").map((node) => [nameOf(node), node])),
    blocks: parts.filter(({ type }) => type === "block").map(blockOf),
  };
}

const DELIMITER = "END_OF_THE_TEMPLATE_FILE";

/** The interpolations and directives of a file for `templatefile`. Nothing if it cannot be parsed. */
export const parseTemplate = (source: SourceText): readonly Node[] | undefined => source.derive(templateIn);

function templateIn(source: SourceText): readonly Node[] | undefined {
  // The grammar knows a template only as a heredoc.
  const head = `t = <<${DELIMITER}\n`;
  const root = parse(source, `${head}${source.text}\n${DELIMITER}\n`, head.length);
  const path = ["body", "attribute", "expression", "template_expr", "heredoc_template"];
  return path.reduce<Node | undefined>(childOf, root)?.children;
}

const MOST_DEPTH = 400;

/** A block or an attribute with a mistake anywhere in it becomes one `ERROR`. */
function parse(source: SourceText, text: string, shift: number): Node {
  const tree = parser?.parse(text);
  if (!tree) throw new Error("the parser for HCL is not loaded");
  let faults = 0;
  const copy = (cursor: TreeCursor, depth: number): Node => {
    const node = { type: cursor.nodeType, source, start: cursor.startIndex - shift, end: cursor.endIndex - shift };
    const before = faults;
    const children: Node[] = [];
    if (node.type === "ERROR" || cursor.nodeIsMissing || depth > MOST_DEPTH) faults++;
    // A literal's text is read from the file.
    if (depth <= MOST_DEPTH && node.type !== "template_literal" && cursor.gotoFirstChild()) {
      do if (cursor.nodeType !== "comment") children.push(copy(cursor, depth + 1));
      while (cursor.gotoNextSibling());
      cursor.gotoParent();
    }
    const isBroken = faults > before && (node.type === "block" || node.type === "attribute");
    return isBroken ? { ...node, type: "ERROR", children: [] } : { ...node, children };
  };
  const cursor = tree.walk();
  try {
    return copy(cursor, 0);
  } finally {
    cursor.delete();
    tree.delete();
  }
}
