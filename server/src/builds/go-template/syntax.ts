import { LIMITS } from "../../source/limits";
import type { Primitive } from "../../source/value";

/** Go would refuse the template, or it is past a limit. */
export class BadTemplate extends Error {
  constructor(
    reason: string,
    readonly offset: number,
  ) {
    super(reason);
  }
}

export type Delimiters = readonly [open: string, close: string];

/** Offsets in the template. */
export interface Stretch {
  readonly start: number;
  readonly end: number;
}

export type Node = Stretch &
  (
    | { readonly type: "text" | "break" | "continue" }
    | { readonly type: "print"; readonly pipeline: Pipeline }
    | { readonly type: "template"; readonly name: string; readonly pipeline: Pipeline }
    | Branch
  );

export interface Branch {
  readonly type: "if" | "with" | "range";
  readonly pipeline: Pipeline;
  readonly body: readonly Node[];
  readonly otherwise: readonly Node[];
}

export interface Pipeline {
  readonly variables: readonly string[];
  /** `=`, as opposed to `:=`. */
  readonly assigns: boolean;
  /** Each is a function with its arguments, or one operand. */
  readonly commands: readonly (readonly Term[])[];
}

/** `head` is `.`, a variable, a function's name or a pipeline in brackets. */
export type Term =
  { readonly literal: Primitive } | { readonly head: string | Pipeline; readonly fields: readonly string[] };

export interface Syntax {
  readonly nodes: readonly Node[];
  readonly definitions: ReadonlyMap<string, readonly Node[]>;
}

export interface Action extends Stretch {
  readonly code: string;
  readonly trimsBefore: boolean;
  readonly trimsAfter: boolean;
}

const STRING = /"(?:\\.|[^"\\\n])*"|`[^`]*`/;
const TOKEN = new RegExp(String.raw`${STRING.source}|:=|[(|,=]|\)(?:\.\w+)*|[^\s()|,=:]+`, "g");

/** Throws `BadTemplate`. */
export function actionsOf(text: string, [open, close]: Delimiters): Action[] {
  const body = new RegExp(String.raw`(-\s)?\s*(/\*[^]*?\*/|(?:${STRING.source}|[^"\x60])*?)(\s-)?${close}`, "y");
  const actions: Action[] = [];
  for (let start = text.indexOf(open); start !== -1; start = text.indexOf(open, body.lastIndex)) {
    body.lastIndex = start + open.length;
    const [, before, code, after] = body.exec(text) ?? [];
    if (code === undefined) throw new BadTemplate(`${open} is not closed`, start);
    actions.push({ start, end: body.lastIndex, code: code.trim(), trimsBefore: !!before, trimsAfter: !!after });
  }
  return actions;
}

/** Throws `BadTemplate`. */
export function parseTemplate(text: string, delimiters: Delimiters): Syntax {
  const parser = new Parser(text, actionsOf(text, delimiters));
  const { nodes, closer } = parser.list(0);
  if (closer) throw new BadTemplate(`"${closer.code.slice(0, 4)}" has nothing to close`, closer.start);
  return { nodes, definitions: parser.definitions };
}

class Parser {
  readonly definitions = new Map<string, readonly Node[]>();
  #next = 0;

  constructor(
    private readonly text: string,
    private readonly actions: readonly Action[],
  ) {}

  /** The nodes up to the next `else` or `end` of this level. */
  list(depth: number): { nodes: Node[]; closer?: Action } {
    const nodes: Node[] = [];
    for (;;) {
      const action = this.actions[this.#next];
      nodes.push(this.textBetween(this.actions[this.#next++ - 1], action));
      if (!action || /^(else|end)\b/.test(action.code)) return { nodes, closer: action };
      if (depth > LIMITS.nesting)
        throw new BadTemplate(`nesting is deeper than the limit of ${LIMITS.nesting} levels`, action.start);
      if (!action.code.startsWith("/*")) nodes.push(...this.node(action, action.code, depth));
    }
  }

  private textBetween(before: Action | undefined, after: Action | undefined): Node {
    const from = before?.end ?? 0;
    const text = this.text.slice(from, after?.start);
    const start = from + (before?.trimsAfter ? text.length - text.trimStart().length : 0);
    return { type: "text", start, end: Math.max(start, from + (after?.trimsBefore ? text.trimEnd() : text).length) };
  }

  private node(action: Action, code: string, depth: number): Node[] {
    const { start, end } = action;
    const tokens = code.match(TOKEN) ?? [];
    const [keyword, ...rest] = tokens;
    if (keyword === "break" || keyword === "continue") return [{ type: keyword, start, end }];
    if (keyword === "if" || keyword === "with" || keyword === "range") {
      const { nodes: body, closer } = this.block(action, depth);
      const chained = /^else\s+(.+)/s.exec(closer.code)?.[1];
      const otherwise =
        closer.code === "end" ? [] : chained ? this.node(closer, chained, depth + 1) : this.block(action, depth).nodes;
      return [{ type: keyword, pipeline: pipelineOf(rest, start), body, otherwise, start, end }];
    }
    if (keyword !== "define" && keyword !== "block" && keyword !== "template")
      return [{ type: "print", pipeline: pipelineOf(tokens, start), start, end }];
    const name = rest.shift()?.slice(1, -1) ?? "";
    if (keyword !== "template") this.definitions.set(name, this.block(action, depth).nodes);
    return keyword === "define" ? [] : [{ type: "template", name, pipeline: pipelineOf(rest, start), start, end }];
  }

  private block(opener: Action, depth: number): { nodes: Node[]; closer: Action } {
    const { nodes, closer } = this.list(depth + 1);
    if (!closer) throw new BadTemplate(`a block has no "end"`, opener.start);
    return { nodes, closer };
  }
}

/** Takes tokens up to the end, or up to a closing bracket. */
function pipelineOf(tokens: string[], offset: number, depth = 0): Pipeline {
  if (depth > LIMITS.nesting)
    throw new BadTemplate(`nesting is deeper than the limit of ${LIMITS.nesting} levels`, offset);
  const operator = tokens[1] === "," ? 3 : 1;
  const declaration = tokens[operator] === ":=" || tokens[operator] === "=" ? tokens.splice(0, operator + 1) : [];
  const commands: Term[][] = [[]];
  for (let token = tokens[0]; token !== undefined && !token.startsWith(")"); token = tokens[0]) {
    tokens.shift();
    if (token === "|") commands.push([]);
    else if (token !== "(") commands.at(-1)?.push(termOf(token, offset));
    else {
      const head = pipelineOf(tokens, offset, depth + 1);
      commands.at(-1)?.push({ head, fields: tokens.shift()?.split(".").slice(1) ?? [] });
    }
  }
  return {
    variables: declaration.filter((word) => word.startsWith("$")),
    assigns: declaration.at(-1) === "=",
    commands,
  };
}

function termOf(token: string, offset: number): Term {
  if (token.startsWith("`")) return { literal: token.slice(1, -1) };
  if (token === "nil") return { literal: null };
  if (/^("|-?\d|true$|false$)/.test(token)) {
    try {
      return { literal: JSON.parse(token) as Primitive };
    } catch {
      throw new BadTemplate("a literal is not read", offset);
    }
  }
  const [head, ...fields] = token.split(".");
  return { head: head || ".", fields: fields.filter(Boolean) };
}
