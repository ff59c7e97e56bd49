import { excerptOf, type Expansion } from "../../source/excerpt";
import type { SourceText, Span } from "../../source/text";
import { Scalar, type Value } from "../../source/value";
import { canonicalDigestOf } from "../inputs";
import { evaluate, turnsOf } from "./evaluate";
import { fail, MOST_SIZE, tooLarge, type Scope } from "./scope";
import { childOf, childrenOf, originOf, parseTemplate, textOf, type Node } from "./syntax";
import { formOf, Text, truthOf, unknown, type Fork } from "./values";

// A template is its file's text with some stretches replaced, so the YAML in it keeps its places, and fixes can edit it.

export function evaluateQuoted(node: Node, scope: Scope): Value {
  const [only, ...others] = node.children.filter(({ type }) => !type.startsWith("quoted_"));
  const body = { source: node.source, start: node.start + 1, end: node.end - 1 };
  if (only?.type === "template_interpolation" && others.length === 0 && textOf(only) === textOf(body))
    return evaluate(childOf(only, "expression"), scope);
  const { text, form } = new Template(body, node.children, "quoted").evaluate(scope);
  const hasForks = form.type === "template" && form.forks.length > 0;
  return hasForks
    ? unknown(originOf(node), "template", text, form.forks.map(inputsOf))
    : new Scalar(originOf(node), text ?? "");
}

const inputsOf = ({ inputs }: Fork) => inputs;

export function evaluateHeredoc(node: Node, scope: Scope): Value {
  const { source } = node;
  const [opener, closer] = childrenOf(node, "heredoc_identifier");
  const start = source.text.indexOf("\n", opener?.end) + 1;
  const end = Math.max(start, source.text.lastIndexOf("\n", closer?.start) + 1);
  const style = textOf(node).startsWith("<<-") ? "indented" : "lines";
  return new Template({ source, start, end }, node.children, style).evaluate(scope).withOrigin(originOf(node));
}

export function evaluateTemplateFile(source: SourceText, scope: Scope): Value {
  const body = { source, start: 0, end: source.text.length };
  const parts = parseTemplate(source);
  if (!parts) return unknown(originOf(body), "templatefile", source.text, Object.fromEntries(scope.names));
  return new Template(body, parts, "lines").evaluate(scope);
}

const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t" };

class Template {
  private readonly indent: number;
  private readonly forks: Fork[] = [];

  constructor(
    private readonly body: Span,
    private readonly parts: readonly Node[],
    private readonly style: "quoted" | "lines" | "indented",
  ) {
    this.indent = style === "indented" ? this.leastIndent() : 0;
  }

  evaluate(scope: Scope): Text {
    const body = this.embedded(this.body, this.expand(this.body, this.parts, scope));
    return new Text(originOf(this.body), excerptOf(body).text, { type: "template", body, forks: this.forks });
  }

  private embedded(span: Span, expansions: readonly Expansion[]) {
    const length = expansions.reduce((sum, { placeholder }) => sum + placeholder.length, 0);
    if (length > MOST_SIZE) throw tooLarge(originOf(span));
    const stripsTabs = this.style === "indented" && this.indent === 0 && /^\t/.test(textOf(this.body));
    return { ...span, embedding: { indent: this.indent, stripsTabs, expansions, opener: "%{" as const } };
  }

  /** What a stretch gives, wherever in a line it starts. */
  private print(span: Span, parts: readonly Node[], scope: Scope): string {
    const start = this.body.start;
    const whole = this.embedded({ ...span, start }, [
      replaced(start, span.start, ""),
      ...this.expand(span, parts, scope),
    ]);
    return excerptOf(whole).text;
  }

  private expand(span: Span, parts: readonly Node[], scope: Scope): Expansion[] {
    const expansions: Expansion[] = [];
    let from = span.start;
    for (const part of parts) {
      const inner = part.type === "template_directive" ? part.children[0] : part;
      if (!inner || !["template_interpolation", "template_if", "template_for"].includes(inner.type)) continue;
      const { start, end } = this.reachOf(inner);
      expansions.push(...this.escapesIn(from, start), ...this.expansionsOf(inner, scope));
      from = end;
    }
    expansions.push(...this.escapesIn(from, span.end));
    // Two `~` may strip the same blank.
    let reached = span.start;
    return expansions.map((one) => {
      const start = Math.max(one.start, reached);
      reached = Math.max(start, Math.min(one.end, span.end));
      return { ...one, start, end: reached };
    });
  }

  private expansionsOf(node: Node, scope: Scope): Expansion[] {
    if (node.type === "template_if") return this.choice(node, scope);
    const { start, end, margin } = this.reachOf(node);
    const text = node.type === "template_for" ? this.loop(node, scope) : this.interpolation(node, scope);
    return [replaced(start, end, text + margin)];
  }

  private interpolation(node: Node, scope: Scope): string {
    const expression = childOf(node, "expression");
    if (!expression) return "";
    const value = evaluate(expression, scope);
    const form = formOf(value);
    if (form?.type === "template") this.forks.push(...form.forks);
    return value.text ?? fail(scope, originOf(node), "template", value).text ?? "";
  }

  private loop(node: Node, outer: Scope): string {
    const intro = childOf(node, "template_for_start");
    const inside = this.between(intro, childOf(node, "template_for_end"));
    const { scopes, over } = turnsOf(intro, outer);
    let text = "";
    for (const scope of scopes) {
      text += inside.margin + outer.run.step(originOf(node), () => this.print(inside, node.children, scope));
      if (text.length > MOST_SIZE) throw tooLarge(originOf(node));
    }
    if (!over) return text;
    this.forks.push({ at: originOf(node), text, inputs: canonicalDigestOf([over, text]) });
    return "";
  }

  /** Where the condition is not known, the first branch is taken. */
  private choice(node: Node, scope: Scope): Expansion[] {
    const intro = childOf(node, "template_if_intro");
    const middle = childOf(node, "template_else_intro");
    const last = childOf(node, "template_if_end");
    const test = evaluate(childOf(intro, "expression"), scope);
    const truth = truthOf(test);
    const branches = [this.between(intro, middle ?? last), middle && this.between(middle, last)];
    const [taken, other] = truth === false ? branches.reverse() : branches;
    const partsOf = (span: Span) => node.children.filter(({ start, end }) => span.start <= start && end <= span.end);
    if (truth === undefined) {
      const untaken = other && this.print(other, partsOf(other), { ...scope, isTrying: false });
      const inputs = canonicalDigestOf([test, untaken]);
      this.forks.push({ at: originOf(node), text: textOf(node), inputs });
    }
    const { start, end, margin } = this.reachOf(node);
    if (!taken) return [replaced(start, end, margin)];
    return [
      replaced(start, taken.start, taken.margin),
      ...this.expand(taken, partsOf(taken), scope),
      replaced(taken.end, end, margin),
    ];
  }

  private between(opener: Node | undefined, closer: Node | undefined): Span & { margin: string } {
    if (!opener || !closer) throw new Error("the grammar for HCL has changed");
    const { end: start, margin } = this.reachOf(opener);
    return { source: opener.source, start, end: Math.max(start, this.reachOf(closer).start), margin };
  }

  /**
   * A node with the blanks that its `~` strip, which is at most one line's. A line whose break is stripped no longer
   * starts a line for `<<-`, and keeps its `margin`.
   */
  private reachOf(node: Node): { start: number; end: number; margin: string } {
    const { text } = node.source;
    let { start, end } = node;
    let margin = "";
    if (text[start + 2] === "~") {
      const line = text.lastIndexOf("\n", start - 2) + 1;
      start -= /\s*$/.exec(text.slice(Math.max(line, this.body.start), start))?.[0].length ?? 0;
    }
    if (text[end - 2] === "~") {
      const [blanks = "", next = ""] = /^[ \t\r]*(?:\n(?=( *)))?/.exec(text.slice(end, this.body.end)) ?? [];
      margin = next.slice(0, this.indent);
      end += blanks.length + margin.length;
    }
    return { start, end, margin };
  }

  private escapesIn(start: number, end: number): Expansion[] {
    const pattern = this.style === "quoted" ? /\\(?:u[\da-f]{4}|U[\da-f]{8}|.)|\$\$\{|%%\{/gi : /\$\$\{|%%\{/g;
    return Array.from(this.body.source.text.slice(start, end).matchAll(pattern), ({ index, 0: escape }) => {
      const rest = escape.slice(1);
      const point = rest.length > 2 ? Math.min(parseInt(rest.slice(1), 16), 0x10ffff) : undefined;
      const text = point === undefined ? (ESCAPES[rest] ?? rest) : String.fromCodePoint(point);
      return replaced(start + index, start + index + escape.length, text);
    });
  }

  /** Lines inside `${ }` do not count, nor does one whose break is stripped. One whose blanks are stripped has none. */
  private leastIndent(): number {
    const tags = (node: Node): Node[] =>
      childOf(node, "expression") ? [node] : node.type.startsWith("template_") ? node.children.flatMap(tags) : [];
    const code = this.parts.flatMap(tags);
    const indents = [...textOf(this.body).matchAll(/(?<!~\}[ \t\r]*\n)^( *)(?=[^ \r\n])([$%]\{~)?/gm)]
      .filter(
        ({ index }) => !code.some(({ start, end }) => start < this.body.start + index && this.body.start + index < end),
      )
      .map(([, blanks = "", strips]) => (strips ? 0 : blanks.length));
    return indents.reduce((least, indent) => Math.min(least, indent), indents[0] ?? 0);
  }
}

const replaced = (start: number, end: number, placeholder: string): Expansion => ({
  start,
  end,
  placeholder,
  isRepeatable: false,
});
