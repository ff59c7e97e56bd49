import type { CommandArgument, ParsedScript, WordPart } from "unbash";
import { unknownWord } from "../unknown-words";

/** What the shell knows as it expands a word. */
export interface Surroundings {
  /** An array has several items. Nothing for a variable that comes from outside. */
  variable(name: string): readonly string[] | undefined;
  /** Notes that a variable from outside would take the place of this value. */
  defaulted(name: string, value: readonly string[]): readonly string[];
  /** What `$(…)` prints, where that is known. */
  outputOf(script: ParsedScript): string | undefined;
  /** Fills in what a pipeline's own language has put into a literal. */
  literal(text: string): string;
}

/** The arguments that a word becomes. Without `splits`, as in an assignment, blanks in a variable stay in the word. */
export function fieldsOf(word: CommandArgument, around: Surroundings, splits = true): string[] {
  if (word.type === "Assignment") {
    const value =
      word.value.type === "Word"
        ? fieldsOf(word.value, around, false).join(" ")
        : word.value.elements.flatMap((one) => fieldsOf(one, around)).join(" ");
    return [`${word.name}=${value}`];
  }
  const fields: string[] = [];
  let isOpen = false;
  const add = (items: readonly string[], isQuoted: boolean) => {
    const pieces = isQuoted || !splits ? items : items.flatMap((item) => item.split(/\s+/));
    for (const [index, piece] of pieces.entries()) {
      isOpen &&= index === 0;
      if (piece === "" && !isQuoted) continue;
      fields.push((isOpen ? (fields.pop() ?? "") : "") + piece);
      isOpen = true;
    }
  };
  const addLiteral = (text: string, isQuoted: boolean) => {
    const filled = around.literal(text);
    add([filled], isQuoted || filled === text);
  };
  const visit = (part: WordPart, isQuoted: boolean) => {
    if ("value" in part) addLiteral(part.value, isQuoted || part.type !== "Literal");
    else if (part.type !== "DoubleQuoted" && part.type !== "LocaleString") add(expanded(part, around), isQuoted);
    else if (part.parts.length === 0) add([""], true);
    else for (const inner of part.parts) visit(inner, true);
  };
  if (word.parts) for (const part of word.parts) visit(part, false);
  else addLiteral(word.value, false);
  return fields;
}

function expanded(part: WordPart, around: Surroundings): readonly string[] {
  const valueOf = (name: string) => around.variable(name) ?? [unknownWord(name)];
  if (part.type === "SimpleExpansion")
    return part.text === "$@" ? valueOf("@") : valueOf(part.text.slice(1)).slice(0, 1);
  if (part.type === "ParameterExpansion" && !part.prefix) {
    const { parameter, index, operation } = part;
    const all = valueOf(parameter);
    const items = index?.value === "@" || parameter === "@" ? all : index?.value === "*" ? [all.join(" ")] : undefined;
    const value = items ?? (/^\d*$/.test(index?.value ?? "") ? [all[Number(index?.value ?? 0)] ?? ""] : undefined);
    if (value && (!operation || (operation.type === "Default" && operation.operator.endsWith("?")))) return value;
    if (value && operation?.type === "Default" && /^:?[-=]$/.test(operation.operator)) {
      if (around.variable(parameter) && value.join("") !== "") return value;
      // Whoever runs the script is taken to leave a default as it is, unless that only stands for "not set".
      const fallback = fieldsOf(operation.operand, around, false);
      if (around.variable(parameter) || fallback.join("") !== "") return around.defaulted(parameter, fallback);
    }
  }
  const output = part.type === "CommandExpansion" && part.script ? around.outputOf(part.script) : undefined;
  if (output !== undefined) return [output];
  const inputs = Array.from(part.text.matchAll(/\$\{?[!#]?(\w+)/g), ([, name = ""]) => around.variable(name));
  return [unknownWord("parameter" in part ? part.parameter : "command", around.literal(part.text), inputs)];
}
