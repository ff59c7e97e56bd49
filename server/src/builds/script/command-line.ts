import { Scalar, type Value } from "../../source/value";

/** The arguments of a program that reads them as kubectl and helm do. Each is a string that knows where it was written. */
export interface CommandLine {
  /** The verb comes first. */
  readonly operands: readonly Value[];
  /** By their long names, in order. */
  readonly flags: readonly (readonly [name: string, value: Value])[];
}

export interface Program {
  readonly name: RegExp;
  /** What may stand before it. */
  readonly launchers: RegExp;
  /** By their short names. Each of these takes a value. */
  readonly longNames: ReadonlyMap<string, string>;
  readonly flagsWithValues: ReadonlySet<string>;
}

/** Nothing for any other program. */
export function commandLineOf(words: readonly Value[], program: Program): CommandLine | undefined {
  const start = words.findIndex(({ text = "" }) => program.name.test(text));
  if (start === -1 || (start > 0 && !program.launchers.test(words[0]?.text ?? ""))) return undefined;
  const rest = words.slice(start + 1).filter(({ text }) => text !== "--");
  const operands: Value[] = [];
  const flags: [string, Value][] = [];
  for (let word = rest.shift(); word; word = rest.shift()) {
    const [, long, short, attached] = /^(?:--([\w-]+)|-(\w))(?:=?(.+))?$/s.exec(word.text ?? "") ?? [];
    const name = long ?? (short && (program.longNames.get(short) ?? short));
    if (!name) {
      operands.push(word);
      continue;
    }
    const takesValue = program.flagsWithValues.has(name) || [...program.longNames.values()].includes(name);
    const next = attached === undefined && takesValue ? rest.shift() : undefined;
    const origin = next ? { ...next.origin, keyStart: word.origin.start } : word.origin;
    flags.push([name, new Scalar(origin, attached ?? next?.text ?? "true")]);
  }
  return { operands, flags };
}

export const flagsOf = ({ flags }: CommandLine, name: string): Value[] =>
  flags.flatMap(([other, value]) => (other === name ? value : []));

export const flagOf = (line: CommandLine, name: string): Value | undefined => flagsOf(line, name).at(-1);

export const isDryRun = (line: CommandLine): boolean =>
  !["none", "false"].includes(flagOf(line, "dry-run")?.text ?? "none");
