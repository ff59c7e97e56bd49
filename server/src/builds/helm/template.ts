import type { Origin } from "../../source/origin";
import type { SourceText } from "../../source/text";
import { actionsIn, Bindings, type Action, type Output } from "./actions";

/** A key that a template spells out. */
export interface TemplateKey {
  readonly name: string;
  /** The key and the rest of its line. */
  readonly origin: Origin;
  /** What is printed on its line or right below it. */
  readonly outputs: Output[];
  /** The keys of the same mapping, this one among them, whether or not they were rendered. */
  readonly siblings: TemplateKey[];
}

interface OpenKey {
  readonly key: TemplateKey;
  readonly column: number;
  /** Nothing follows on its line, so a list may follow at its own column. */
  readonly isBare: boolean;
}

const KEY_LINE = /^( *)(- +)?([A-Za-z][\w./-]*):(?![^\s\0])(.*)/;

/** The keys of a template in order. Indentation tells what belongs to which: a guess, which the output has to confirm. */
export function keysOf(source: SourceText): TemplateKey[] {
  const actions = actionsIn(source.text);
  const bindings = new Bindings();
  const keys: TemplateKey[] = [];
  let open: OpenKey[] = [];
  let next = 0;
  for (const { 0: line, index: lineStart } of masked(source.text, actions).matchAll(/^.+/gm)) {
    const own = readKey(source, line, lineStart, open);
    if (own) keys.push(own.key);
    if (own) open = [...open.filter(({ column }) => column < own.column), own];
    for (let action = actions[next]; action && action.start < lineStart + line.length; action = actions[++next]) {
      if (action.code.startsWith("define")) open = [];
      const output = bindings.read(action);
      if (output) for (const { key } of own ? [own] : ownersOf(action, line, open)) key.outputs.push(output);
    }
    if (line.startsWith("---")) open = [];
  }
  return keys;
}

/** The text with each action blanked out, line breaks and all. */
function masked(text: string, actions: readonly Action[]): string {
  const parts = actions.map(({ start, end }, i) => text.slice(actions[i - 1]?.end, start) + "\0".repeat(end - start));
  return parts.join("") + text.slice(actions.at(-1)?.end);
}

function readKey(source: SourceText, line: string, lineStart: number, open: readonly OpenKey[]): OpenKey | undefined {
  const [, indent = "", dash = "", name, rest = ""] = KEY_LINE.exec(line) ?? [];
  if (name === undefined) return undefined;
  const column = indent.length + dash.length;
  const keyStart = lineStart + column;
  const document = { source, start: 0, end: source.text.length };
  const end = lineStart + line.trimEnd().length;
  const origin = { document, keyStart, start: Math.min(end, end - rest.trim().length), end, indirect: true };
  const elder = dash ? undefined : open.find((other) => other.column === column);
  const key: TemplateKey = { name, origin, outputs: [], siblings: elder?.key.siblings ?? [] };
  key.siblings.push(key);
  return { key, column, isBare: rest.trim() === "" };
}

/** The keys that an action on a line with no key may print under. */
function ownersOf({ code }: Action, line: string, open: readonly OpenKey[]): OpenKey[] {
  const column = Number(/\bn?indent\s+(\d+)/.exec(code)?.[1] ?? line.search(/[^ ]/));
  const parent = open.findLast((other) => other.column < column);
  return open.filter((other) => other === parent || (other.column === column && other.isBare));
}
