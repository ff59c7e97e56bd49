import { isMap, isScalar, isSeq, type ParsedNode } from "yaml";
import { isPlainInPlaceOf, isSafePlain } from "../scalars";
import type { Json, Primitive } from "../value";
import { isCollection, slotsOf, type Collection, type Slot, type Tree } from "./tree";

/** The habits of a document, which new text follows. */
export interface Style {
  readonly eol: string;
  readonly indent: number;
  /** How far a list's dashes stand to the right of its key. */
  readonly dashIndent: number;
  /** How far an item stands to the right of its dash. */
  readonly itemIndent: number;
  readonly isJson: boolean;
  /** One level of indentation in a JSON document. */
  readonly jsonIndent: string;
  /** The space, if any, inside the braces of a flow mapping. */
  readonly padding: string;
}

export function styleOf(tree: Tree, eol: string): Style {
  const column = (slot: Slot) => tree.lead(tree.startOf(slot)).length;
  const stepInto = (wanted: (slot: Slot) => boolean) => {
    const slot = firstBlock(tree.root, wanted);
    const [first] = slot && isCollection(slot.node) ? slotsOf(slot.node) : [];
    return slot && first && column(first) - column(slot);
  };
  const indent = stepInto(({ key, node }) => key !== undefined && isMap(node)) ?? 2;
  return {
    eol,
    indent,
    dashIndent: stepInto(({ key, node }) => key !== undefined && isSeq(node)) ?? indent,
    itemIndent: stepInto(({ key, node }) => key === undefined && isMap(node)) ?? 2,
    isJson: /^\s*[[{][\s{]*"/.test(tree.text),
    jsonIndent: /^[ \t]+(?=")/m.exec(tree.text)?.[0] ?? "",
    padding: /[:-] +\{ \S/.test(tree.text) ? " " : "",
  };
}

const isBlock = (node: ParsedNode | null): node is Collection => isCollection(node) && !node.flow;

/** The first slot, at any depth, that is wanted and holds a collection in block style. */
function firstBlock(node: ParsedNode | null, wanted: (slot: Slot) => boolean): Slot | undefined {
  for (const slot of isBlock(node) ? slotsOf(node) : []) {
    const found = isBlock(slot.node) && wanted(slot) ? slot : firstBlock(slot.node, wanted);
    if (found) return found;
  }
  return undefined;
}

export const isPrimitive = (value: Json): value is Primitive => typeof value !== "object" || value === null;
const isList = (value: Json): value is readonly Json[] => Array.isArray(value);

function entriesOf(value: Json): [string, Json][] {
  return Object.entries(value ?? {}).filter((entry): entry is [string, Json] => entry[1] !== undefined);
}

export const fitsOnKeyLine = (value: Json): boolean => isPrimitive(value) || entriesOf(value).length === 0;

export function renderScalar(value: Primitive, style: Style, like?: ParsedNode | null): string {
  const text = String(value);
  // A quoted number is a string that something else converts, such as a Flux variable. `"25%"` is not one.
  const keepsQuotes = isScalar(like) && (typeof value === "string" || /^\d+$/.test(like.source));
  const quote = keepsQuotes ? like.type : undefined;
  if (quote === "QUOTE_DOUBLE") return JSON.stringify(text);
  if (quote === "QUOTE_SINGLE" && /^[ -~]*$/.test(text)) return `'${text.replaceAll("'", "''")}'`;
  if (quote === "PLAIN" && !style.isJson && isPlainInPlaceOf(String(like?.toJSON()), text)) return text;
  return typeof value === "string" && (style.isJson || !isSafePlain(value)) ? JSON.stringify(value) : text;
}

/** A value in flow style. Given the indentation of its line, JSON spreads over lines as the rest of the file does. */
export function renderFlow(value: Json, style: Style, lineIndent?: string): string {
  if (isPrimitive(value)) return renderScalar(value, style);
  if (style.isJson) {
    const text = JSON.stringify(value, undefined, lineIndent === undefined ? undefined : style.jsonIndent);
    return text.replaceAll("\n", style.eol + (lineIndent ?? ""));
  }
  if (isList(value)) return `[${value.map((item) => renderFlow(item, style)).join(", ")}]`;
  const entries = entriesOf(value).map(([key, child]) => `${renderScalar(key, style)}: ${renderFlow(child, style)}`);
  return entries.length === 0 ? "{}" : `{${style.padding}${entries.join(", ")}${style.padding}}`;
}

export const indented = (lines: readonly string[], width: number): string[] =>
  lines.map((line) => " ".repeat(width) + line);

/** The lines of a value in block style, starting at column 0. */
export function renderBlock(value: Json, style: Style): string[] {
  if (fitsOnKeyLine(value)) return [renderFlow(value, style)];
  if (isList(value)) {
    return value.flatMap((item) => {
      const [first = "", ...rest] = renderBlock(item, style);
      return ["-".padEnd(style.itemIndent) + first, ...indented(rest, style.itemIndent)];
    });
  }
  return entriesOf(value).flatMap(([key, child]) => {
    const head = `${renderScalar(key, style)}:`;
    return fitsOnKeyLine(child) ? [`${head} ${renderFlow(child, style)}`] : [head, ...renderUnderKey(child, style)];
  });
}

export function renderUnderKey(value: Json, style: Style): string[] {
  return indented(renderBlock(value, style), isList(value) ? style.dashIndent : style.indent);
}

const PLAIN_STYLE: Style = {
  eol: "\n",
  indent: 2,
  dashIndent: 2,
  itemIndent: 2,
  isJson: false,
  jsonIndent: "",
  padding: "",
};

/** A whole document, in the usual style. */
export const renderDocument = (value: Json): string => `${renderBlock(value, PLAIN_STYLE).join("\n")}\n`;
