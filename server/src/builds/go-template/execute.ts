import { LIMITS } from "../../source/limits";
import type { Origin } from "../../source/origin";
import { Scalar, Unknown, type Value } from "../../source/value";
import { compareText } from "../../files/paths";
import {
  childOf,
  isOpaque,
  isSet,
  placeholderFor,
  textOf,
  UnknownResult,
  type Datum,
  type TemplateFunction,
} from "./data";
import { FUNCTIONS } from "./functions";
import {
  BadTemplate,
  parseTemplate,
  type Branch,
  type Delimiters,
  type Node,
  type Pipeline,
  type Stretch,
  type Term,
} from "./syntax";

/** One tool's way with templates. */
export interface Dialect {
  readonly delimiters?: Delimiters;
  /** Beyond the common ones, or in their place. */
  readonly functions?: Readonly<Record<string, TemplateFunction>>;
}

export const BRACES: Delimiters = ["{{", "}}"];

/** A stretch of the output, and the stretch of the template that printed it. */
export interface Piece extends Stretch {
  readonly from: Stretch;
  /** What an action printed. Nothing for the template's own text. */
  readonly printed?: Value | undefined;
}

export interface Output {
  readonly text: string;
  readonly pieces: readonly Piece[];
  /** The stretches that are printed under a condition that is not known. All of its branches are there. */
  readonly doubts: readonly Stretch[];
}

/** It runs no program, and reads nothing but what the dialect's functions do. Throws `BadTemplate`. */
export function execute(template: string, dot: Datum, at: Origin, dialect: Dialect): Output {
  return new Execution(at, dialect, new Map(), { steps: 0, depth: 0 }).run(template, dot);
}

const MOST_STEPS = 200_000;

/** These change their argument, so that nothing that follows could be trusted. */
const CHANGES_DATA = /^(set|unset|merge|mergeOverwrite|mustMerge\w*)$/;

class Scope {
  readonly #variables = new Map<string, Datum>();

  constructor(
    readonly dot: Datum,
    private readonly outer?: Scope,
  ) {}

  get(name: string): Datum {
    return this.#variables.has(name) ? this.#variables.get(name) : this.outer?.get(name);
  }

  declare(name: string, datum: Datum): this {
    this.#variables.set(name, datum);
    return this;
  }

  assign(name: string, datum: Datum): void {
    if (this.#variables.has(name) || !this.outer) this.declare(name, datum);
    else this.outer.assign(name, datum);
  }
}

type Jump = "break" | "continue" | undefined;

interface Definition {
  readonly template: string;
  readonly nodes: readonly Node[];
}

class Execution {
  private text = "";
  private template = "";
  private offset = 0;
  private doubtful = 0;
  private readonly pieces: Piece[] = [];
  private readonly doubts: Stretch[] = [];

  constructor(
    private readonly at: Origin,
    private readonly dialect: Dialect,
    private readonly definitions: Map<string, Definition>,
    private readonly spent: { steps: number; depth: number },
  ) {}

  run(template: string, dot: Datum): Output {
    const { nodes, definitions } = parseTemplate(template, this.dialect.delimiters ?? BRACES);
    for (const [name, body] of definitions) this.definitions.set(name, { template, nodes: body });
    return this.runNodes({ template, nodes }, dot);
  }

  private runNodes({ template, nodes }: Definition, dot: Datum): Output {
    this.template = template;
    this.list(nodes, new Scope(dot).declare("$", dot));
    return { text: this.text, pieces: this.pieces, doubts: this.doubts };
  }

  private list(nodes: readonly Node[], scope: Scope): Jump {
    this.spend(1);
    for (const node of nodes) {
      this.offset = node.start;
      const jump = this.node(node, scope);
      if (jump) return jump;
    }
    return undefined;
  }

  private node(node: Node, scope: Scope): Jump {
    switch (node.type) {
      case "text":
        this.write(this.template.slice(node.start, node.end), node);
        return undefined;
      case "break":
      case "continue":
        return this.doubtful > 0 ? undefined : node.type;
      case "template":
        this.print(
          this.attempt(() => this.include(node.name, this.evaluate(node.pipeline, scope))),
          node,
        );
        return undefined;
      case "print": {
        const datum = this.evaluate(node.pipeline, scope);
        if (node.pipeline.variables.length === 0) this.print(datum, node);
        else this.bind(node.pipeline, datum, scope);
        return undefined;
      }
      default:
        return this.branch(node, scope);
    }
  }

  private bind({ variables: [name = ""], assigns, commands }: Pipeline, datum: Datum, scope: Scope): void {
    const [callee, target] = commands[0] ?? [];
    const isChange = callee && "head" in callee && typeof callee.head === "string" && CHANGES_DATA.test(callee.head);
    if (isChange && name === "$_" && target && "head" in target) {
      if (typeof target.head !== "string" || !/^\$\w/.test(target.head))
        throw new BadTemplate("it changes its own data", this.offset);
      scope.assign(target.head, target.fields.length === 0 && this.doubtful === 0 ? datum : new Unknown(this.at));
    } else if (assigns) scope.assign(name, this.doubtful > 0 ? new Unknown(this.at) : datum);
    else scope.declare(name, datum);
  }

  private branch({ type, pipeline, body, otherwise }: Branch, outer: Scope): Jump {
    const datum = this.evaluate(pipeline, outer);
    const scopeOf = (dot: Datum, key?: Value) => {
      const scope = new Scope(type === "if" ? outer.dot : dot, outer);
      const [first, second] = pipeline.variables;
      if (first !== undefined) scope.declare(first, second === undefined ? dot : key);
      return second === undefined ? scope : scope.declare(second, dot);
    };
    if (isOpaque(datum)) {
      const start = this.text.length;
      this.doubtful++;
      this.list(body, scopeOf(new Unknown(this.at), new Unknown(this.at)));
      this.list(otherwise, new Scope(outer.dot, outer));
      if (--this.doubtful === 0) this.doubts.push({ start, end: this.text.length });
      return undefined;
    }
    if (!datum || !isSet(datum)) return this.list(otherwise, new Scope(outer.dot, outer));
    if (type !== "range") return this.list(body, scopeOf(datum));
    const turns = [...datum.items.entries(), ...[...datum.entries].sort(([a], [b]) => compareText(a, b))];
    for (const [key, item] of turns) if (this.list(body, scopeOf(item, new Scalar(this.at, key))) === "break") break;
    return undefined;
  }

  private evaluate({ commands }: Pipeline, scope: Scope): Datum {
    return commands.reduce<Datum[]>((piped, [first, ...args]) => {
      const given = () => [...args.map((term) => this.term(term, scope, [])), ...piped];
      return [first && this.term(first, scope, given())];
    }, [])[0];
  }

  private term(term: Term, scope: Scope, args: readonly Datum[]): Datum {
    this.spend(1);
    if ("literal" in term) return new Scalar(this.at, term.literal);
    const { head, fields } = term;
    if (typeof head !== "string") return fields.reduce(childOf, this.evaluate(head, scope));
    const datum =
      head === "." ? scope.dot : head.startsWith("$") ? scope.get(head) : this.attempt(() => this.call(head, args));
    return fields.reduce(childOf, datum);
  }

  private call(name: string, args: readonly Datum[]): Datum {
    if (name === "include") return this.include(textOf(args[0]), args[1]);
    if (name === "tpl") return this.nested((inner) => inner.run(textOf(args[0]), args[1]));
    const compute = [this.dialect.functions ?? {}, FUNCTIONS].find((table) => Object.hasOwn(table, name))?.[name];
    if (!compute) throw new UnknownResult();
    // A value can hold another twice, so that a short template could make an endless one.
    if (/^(list|dict|append|set|concat|merge\w*)$/.test(name)) for (const arg of args) this.weigh(arg);
    const result = compute(args, this.at);
    this.spend((result?.text?.length ?? 0) / 100);
    return result;
  }

  private weigh(datum: Datum): void {
    this.spend(0.1 + (datum?.text?.length ?? 0) / 100);
    for (const child of [...(datum?.items ?? []), ...(datum?.entries.values() ?? [])]) this.weigh(child);
  }

  private include(name: string, dot: Datum): Datum {
    const definition = this.definitions.get(name);
    if (!definition) throw new UnknownResult();
    return this.nested((inner) => inner.runNodes(definition, dot));
  }

  private nested(run: (inner: Execution) => Output): Datum {
    if (++this.spent.depth > LIMITS.nesting)
      throw new BadTemplate("its templates include one another without end", this.offset);
    try {
      const { text, doubts } = run(new Execution(this.at, this.dialect, this.definitions, this.spent));
      return doubts.length > 0 ? new Unknown(this.at) : new Scalar(this.at, text);
    } catch (error) {
      throw error instanceof BadTemplate ? new BadTemplate(error.message, this.offset) : error;
    } finally {
      this.spent.depth--;
    }
  }

  private attempt(compute: () => Datum): Datum {
    try {
      return compute();
    } catch (error) {
      if (error instanceof UnknownResult) return new Unknown(this.at);
      throw error;
    }
  }

  private print(datum: Datum, node: Stretch): void {
    const text = datum?.text ?? placeholderFor(this.template.slice(node.start, node.end).replace(/\s+/g, ""));
    this.write(text, node, datum?.text === undefined ? new Unknown(this.at) : datum);
  }

  private write(text: string, from: Stretch, printed?: Value): void {
    if (text === "") return;
    this.spend(text.length / 100);
    this.pieces.push({ start: this.text.length, end: (this.text += text).length, from, printed });
  }

  private spend(steps: number): void {
    if ((this.spent.steps += steps) > MOST_STEPS)
      throw new BadTemplate(`it takes more than the limit of ${MOST_STEPS} steps`, this.offset);
  }
}
