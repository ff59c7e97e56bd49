import { basename, dirname, isAbsolute, join } from "node:path/posix";
import { parse, type Assignment, type Command, type HereDoc, type ParsedScript, type SyntaxNode } from "unbash";
import type { DocumentSpan } from "../../source/excerpt";
import type { Origin } from "../../source/origin";
import { Scalar, type Value } from "../../source/value";
import { SCRIPT_LIMITS, ScriptTooLarge } from "../script/steps";
import { childrenOf } from "../script/words";
import { unknownWord } from "../unknown-words";
import { fieldsOf, type Surroundings } from "./expansion";

/** Shell commands, wherever they are written. */
export interface Script {
  readonly text: string;
  readonly originOf: (node: { readonly pos: number; readonly end: number }) => Origin;
  /** Nothing where the text is not the file's own. */
  readonly bodyOf?: (heredoc: HereDoc) => DocumentSpan;
  readonly literal?: (text: string) => string;
}

/** One command, as it runs. */
export interface Ran {
  readonly at: Origin;
  readonly words: readonly Value[];
  /** A relative one starts wherever the script is started. */
  readonly folder: string;
  /** Under `if`, `case` or `&&`, or in a function that nothing calls. */
  readonly isConditional: boolean;
  readonly heredoc: DocumentSpan | undefined;
  /** The text of all that it is given on standard input. */
  readonly input: string;
  /** `HELM_NAMESPACE`, where that is set. */
  readonly namespace: string | undefined;
  /** The defaults that the script has taken so far, by the variables that would override them. */
  readonly defaults: ReadonlyMap<string, string>;
}

export type Variables = Map<string, readonly string[]>;

const MOST_LENGTH = 100_000;
const MOST_STEPS = 100_000;
const DECLARERS = new Set(["export", "local", "readonly", "declare", "typeset"]);

/** Lists the commands that scripts would run, with the variables that they set filled in. Both sides of a branch run. */
export class Shell {
  readonly ran: Ran[] = [];
  private readonly functions = new Map<string, { body: SyntaxNode; script: Script }>();
  private readonly called = new Set<SyntaxNode>();
  private readonly running = new Set<SyntaxNode>();
  private readonly folders: string[] = [];
  private script: Script = { text: "", originOf: () => unreachable() };
  private readonly defaults = new Map<string, string>();
  private conditions = 0;
  private depth = 0;
  private steps = 0;

  /** `PWD` is among the variables. */
  constructor(
    private variables: Variables,
    private readonly repository: string,
  ) {}

  run(script: Script): void {
    this.script = script;
    this.visit(parse(script.text));
  }

  /** A function that nothing calls may be called from another script. */
  finish(): Ran[] {
    for (const [name, { body }] of [...this.functions].reverse())
      if (!this.called.has(body)) this.branches([() => this.call(name, undefined)]);
    return this.ran;
  }

  private get folder(): string {
    return this.variables.get("PWD")?.[0] ?? ".";
  }

  private get around(): Surroundings {
    return {
      variable: (name) => this.variables.get(name),
      defaulted: (name, value) => (this.defaults.set(name, value.join(" ")), value),
      outputOf: (script) => this.outputOf(script),
      literal: this.script.literal ?? ((text) => text),
    };
  }

  private visit(node: SyntaxNode | undefined, input = ""): void {
    if (!node) return;
    if (++this.steps > MOST_STEPS) throw new ScriptTooLarge(`${MOST_STEPS} steps`);
    if (++this.depth > SCRIPT_LIMITS.nesting) throw new ScriptTooLarge(`${SCRIPT_LIMITS.nesting} levels of nesting`);
    const either = (nodes: readonly (SyntaxNode | undefined)[]) =>
      this.branches(nodes.map((one) => () => this.visit(one)));
    switch (node.type) {
      case "Function":
        this.functions.set(node.name.value, { body: node.body, script: this.script });
        break;
      case "Command":
        this.command(node, input);
        break;
      case "Pipeline":
        for (const one of node.commands) this.visit(one, this.script.text.slice(node.pos, one.pos));
        break;
      case "If":
        this.visit(node.clause);
        either([node.then, ...node.elif, node.else]);
        break;
      case "Case":
        either([...node.items.map(({ body }) => body), undefined]);
        break;
      case "AndOr":
        this.andOr(node.commands);
        break;
      case "For":
        for (const item of node.wordlist?.flatMap((word) => fieldsOf(word, this.around)) ?? [unknownWord("argument")]) {
          this.variables.set(node.name.value, [/[*?[]/.test(item) ? unknownWord(node.name.value, item) : item]);
          this.visit(node.body);
        }
        break;
      case "Subshell":
        this.apart(() => this.visit(node.body));
        break;
      default:
        for (const child of childrenOf(node)) this.visit(child);
    }
    this.depth--;
  }

  /** What follows `cd` is taken to run. What follows a test may not. */
  private andOr([first, ...rest]: readonly SyntaxNode[]): void {
    this.visit(first);
    if (rest.length === 0) return;
    if (first?.type === "Command" && /^(cd|pushd)$/.test(first.name?.value ?? "")) this.andOr(rest);
    else this.branches([() => rest.forEach((one) => this.visit(one)), () => undefined]);
  }

  private apart<T>(work: () => T): T {
    const outer = this.variables;
    this.variables = new Map(outer);
    const result = work();
    this.variables = outer;
    return result;
  }

  /** A variable on which they differ is unknown afterwards. */
  private branches(ways: readonly (() => void)[]): void {
    this.conditions++;
    const ends = ways.map((way) => this.apart(() => (way(), this.variables)));
    this.conditions--;
    for (const name of new Set(ends.flatMap((end) => [...end.keys()]))) {
      const [first, ...others] = ends.map((end) => end.get(name));
      const isSame = first && others.every((other) => other === first || other?.join("\0") === first.join("\0"));
      this.variables.set(name, isSame ? first : [unknownWord(name, first, others)]);
    }
  }

  private command(node: Command, piped: string): void {
    const assignments = node.prefix.filter((one) => one.type === "Assignment");
    if (!node.name || DECLARERS.has(node.name.value)) {
      for (const one of [...assignments, ...node.args]) if (one.type === "Assignment") this.assign(one);
      return;
    }
    const words = [node.name, ...node.args].flatMap((word) =>
      fieldsOf(word, this.around).map((text) => new Scalar(this.script.originOf(word), text)),
    );
    const [program = "", ...args] = words.map(({ text = "" }) => text);
    const heredoc = node.redirects.findLast((one) => one.type === "HereDoc");
    const redirected = node.redirects.map((one) =>
      "body" in one ? one.body.text : /^</.test(one.operator) ? one.target?.text : "",
    );
    if (this.functions.has(program) && program !== "helm") {
      this.call(program, args);
      return;
    }
    if (program === "pushd") this.folders.push(this.folder);
    if (program === "popd") this.variables.set("PWD", [this.folders.pop() ?? this.folder]);
    if (program === "cd" || program === "pushd")
      this.variables.set("PWD", [this.pathOf(args.at(-1) ?? unknownWord("HOME"))]);
    if (program === "read") for (const name of args) this.variables.delete(name);
    if (program === "shift") this.setArguments(this.variables.get("@")?.slice(Number(args[0] ?? 1)));
    const target = node.redirects.map((one) => (one.type === "Redirect" ? one.target?.text : "")).join();
    this.ran.push({
      at: this.script.originOf(node),
      words: /GITHUB_ENV/.test(target)
        ? [new Scalar(this.script.originOf(node), "GITHUB_ENV"), ...words.slice(1)]
        : words,
      folder: this.folder,
      isConditional: this.conditions > 0,
      heredoc: heredoc && this.script.bodyOf?.(heredoc),
      input: piped + redirected.join(""),
      namespace: this.apart(
        () => (assignments.forEach((one) => this.assign(one)), this.variables.get("HELM_NAMESPACE")?.[0]),
      ),
      defaults: this.defaults,
    });
  }

  private pathOf(path: string): string {
    return isAbsolute(path) ? join(path) : join(this.folder, path);
  }

  private assign({ name, value, append, index }: Assignment): void {
    const old = append ? (this.variables.get(name) ?? [unknownWord(name)]) : [];
    const items =
      value.type === "ArrayValue"
        ? [...old, ...value.elements.flatMap((word) => fieldsOf(word, this.around))]
        : [old.join("") + fieldsOf(value, this.around, false).join(" ")];
    if (items.join().length > MOST_LENGTH) throw new ScriptTooLarge(`${MOST_LENGTH} characters in a variable`);
    this.variables.set(name, index ? [unknownWord(name, this.variables.get(name), index.text, items)] : items);
  }

  /** Nothing for arguments that are not known. */
  private setArguments(args: readonly string[] | undefined): void {
    for (const name of this.variables.keys()) if (/^([1-9]|@)$/.test(name)) this.variables.delete(name);
    if (!args) return;
    this.variables.set("@", args);
    for (let index = 0; index < 9; index++) this.variables.set(String(index + 1), [args[index] ?? ""]);
  }

  private call(name: string, args: readonly string[] | undefined): void {
    const { body, script } = this.functions.get(name) ?? unreachable();
    if (this.running.has(body)) return;
    const outer = { script: this.script, args: this.variables.get("@") };
    this.called.add(body);
    this.running.add(body);
    this.script = script;
    this.setArguments(args);
    this.visit(body);
    this.setArguments(outer.args);
    this.script = outer.script;
    this.running.delete(body);
  }

  /** Only the usual ways of finding a folder are known. */
  private outputOf(script: ParsedScript): string | undefined {
    // Inside backticks with escapes, the offsets are not the file's.
    if (script.source !== undefined) return undefined;
    const before = this.ran.length;
    this.apart(() => this.visit(script));
    const last = this.ran.length > before ? this.ran.at(-1) : undefined;
    if (!last || last.input !== "") return undefined;
    const [program, ...args] = last.words.map(({ text = "" }) => text);
    const [path, ...others] = args.filter((arg) => !arg.startsWith("-"));
    if (program === "pwd") return isAbsolute(last.folder) || this.folder === "." ? last.folder : undefined;
    if (program === "git" && args.join(" ") === "rev-parse --show-toplevel") return this.repository;
    if (path === undefined || others.length > 0 || path.includes("$")) return undefined;
    if (program === "dirname") return dirname(path);
    if (program === "basename") return basename(path);
    return program === "realpath" || program === "readlink" ? this.pathOf(path) : undefined;
  }
}

function unreachable(): never {
  throw new Error("no script is running");
}
