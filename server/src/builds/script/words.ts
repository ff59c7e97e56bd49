import { forEachChild, type CommandArgument, type HereDoc, type SyntaxNode, type WordPart } from "unbash";
import { shellExcerptOf, type DocumentSpan, type Excerpt, type Expansion } from "../../source/excerpt";
import type { Origin } from "../../source/origin";
import type { Span } from "../../source/text";
import { Scalar, type Value } from "../../source/value";

/** A script, or a fence of shell commands, as the parser sees it. */
export class ShellText {
  private readonly excerpt: Excerpt;

  constructor(
    private readonly span: Span,
    private readonly indent: number,
  ) {
    this.excerpt = shellExcerptOf(span, indent);
  }

  get text(): string {
    return this.excerpt.text;
  }

  valueOf(word: CommandArgument): Value {
    const text = word.type === "Word" ? (word.parts?.map(textOf).join("") ?? word.value) : word.text;
    return new Scalar(this.originOf(word), text);
  }

  /** A word is not YAML, so no fix may edit it. */
  originOf(node: Pick<SyntaxNode, "pos" | "end">): Origin {
    const document = this.spanOf(node);
    const { start, end } = document;
    return { document, start, end, keyStart: start, indirect: true };
  }

  bodyOf({ body, operator, delimiter }: HereDoc): DocumentSpan {
    const expansions = (body.parts ?? []).flatMap((part): Expansion[] => {
      if (part.type === "Literal") return [];
      const { start, end } = this.spanOf(part);
      return [{ start, end, placeholder: textOf(part), isRepeatable: onlyReads(part) }];
    });
    return {
      source: this.span.source,
      start: this.excerpt.endInFile(body.pos),
      end: this.excerpt.endInFile(body.end),
      embedding: {
        indent: this.indent,
        stripsTabs: operator === "<<-",
        expansions: delimiter?.quoted ? undefined : expansions,
      },
    };
  }

  private spanOf({ pos, end }: Pick<SyntaxNode, "pos" | "end">): Span {
    return { source: this.span.source, start: this.excerpt.startInFile(pos), end: this.excerpt.endInFile(end) };
  }
}

/** Without its quotes, and with a placeholder for whatever the shell fills in. */
function textOf(part: WordPart): string {
  const variable = (name: string) => (/^[A-Za-z_]/.test(name) ? `$${name}` : `$(${name.replace(/\D+/, "…")})`);
  if ("value" in part) return part.value;
  switch (part.type) {
    case "DoubleQuoted":
    case "LocaleString":
      return part.parts.map(textOf).join("");
    case "SimpleExpansion":
      return variable(part.text.slice(1));
    case "ParameterExpansion":
      return variable(part.parameter);
    default:
      return "$(…)";
  }
}

function onlyReads(node: SyntaxNode): boolean {
  if (node.type === "CommandExpansion" || node.type === "ArithmeticExpansion") return false;
  return !("text" in node && /RANDOM|SECONDS/.test(node.text)) && childrenOf(node).every(onlyReads);
}

export function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  forEachChild(node, (child) => children.push(child));
  return children;
}
