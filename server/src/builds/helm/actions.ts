import { EACH, type ValuesPath } from "./values";

/** A `{{ }}` of a template. */
export interface Action {
  readonly start: number;
  readonly end: number;
  /** What is between the braces, less the marks that trim space. */
  readonly code: string;
}

export const STRING = /"(?:\\.|[^"\\])*"|`[^`]*`/g;
const ACTION = new RegExp(String.raw`\{\{-?\s*(/\*[^]*?\*/|(?:${STRING.source}|[^"\x60])*?)\s*-?\}\}`, "g");

export function actionsIn(text: string): Action[] {
  return Array.from(text.matchAll(ACTION), ({ 0: whole, 1: code = "", index }) => ({
    start: index,
    end: index + whole.length,
    code,
  }));
}

/** Functions whose result, where it equals an argument, can be taken to be that argument. */
const PASSES_ON = new Set(
  "coalesce default dict include indent int int64 list nindent or quote required squote toJson toString toYaml tpl trim".split(
    " ",
  ),
);

interface Block {
  /** The values that `.` and each variable may stand for. */
  readonly names: Map<string, readonly ValuesPath[]>;
  /** Where the block starts. */
  readonly start: number;
  /** Whether it has an `else`. Known once the whole template has been read. */
  isChoice: boolean;
}

/** An action that prints something. */
export interface Output {
  /** The values that it may print unchanged. */
  readonly paths: readonly ValuesPath[];
  readonly blocks: readonly Readonly<Block>[];
}

/** Follows `with`, `range` and variables through a template, to tell which values an action names. It evaluates nothing. */
export class Bindings {
  private readonly blocks: Block[] = [{ names: new Map(), start: 0, isChoice: false }];

  /** Takes in the next action. */
  read({ code, start }: Action): Output | undefined {
    const [, isElse, keyword, variables, operator, expression = ""] =
      /^(else\b\s*)?(?:(if|with|range|define|block|end)\b\s*)?(?:(\$[\w$,\s]*?)\s*(:?=))?([^]*)$/.exec(code) ?? [];
    const variable = variables?.split(",").at(-1)?.trim();
    if (isElse) this.turn();
    const paths = this.pathsIn(expression).map((path) => (keyword === "range" ? [...path, EACH] : path));
    if (keyword === "end" && this.blocks.length > 1) this.blocks.pop();
    else if (keyword && !isElse) this.blocks.push({ names: new Map(), start, isChoice: false });

    const names = this.blocks.at(-1)?.names;
    if (keyword === "with" || keyword === "range") names?.set(".", paths);
    // Which of several assignments ran is not known.
    if (variable && operator === "=") this.blockOf(variable)?.names.set(variable, []);
    else if (variable) names?.set(variable, paths);
    return (isElse ?? keyword ?? variable) || code.startsWith("/*") ? undefined : { paths, blocks: [...this.blocks] };
  }

  private turn(): void {
    const block = this.blocks.at(-1);
    block?.names.delete(".");
    if (block) block.isChoice = true;
  }

  private pathsIn(expression: string): ValuesPath[] {
    const words = expression.replace(STRING, " ").match(/[$.A-Za-z_][\w$.]*/g) ?? [];
    const isReference = (word: string) => /^[$.]/.test(word);
    if (!words.every((word) => isReference(word) || PASSES_ON.has(word))) return [];
    return words.filter(isReference).flatMap((reference) => {
      const [variable, ...fields] = reference.replace(/\.$/, "").split(".");
      if (fields.includes("Values")) return [fields.slice(fields.indexOf("Values") + 1)];
      const name = variable || ".";
      const bases = this.blockOf(name)?.names.get(name) ?? [];
      return bases.map((base) => [...base, ...fields]);
    });
  }

  private blockOf(name: string): Block | undefined {
    return this.blocks.findLast(({ names }) => names.has(name));
  }
}
