import { goMatcher } from "../go-match";

// What may follow a variable's name in `${NAME...}`, as fluxcd/pkg's envsubst evaluates it. That is not always as Bash does.

type StringFunction = (value: string, ...args: string[]) => string;

function substring(value: string, offset: string, length = String(value.length)): string {
  if (![offset, length].every((number) => /^[+-]?\d+$/.test(number))) return value;
  return value.slice(Number(offset)).slice(0, Number(length));
}

/** The value without the shortest or the longest start or end that the pattern matches. */
function trimmed(value: string, operator: string, pattern: string): string {
  const matches = goMatcher(pattern, { crossesFolders: true });
  const isStart = operator.startsWith("#");
  const lengths = Array.from({ length: value.length }, (_, index) => index + 1).filter((length) =>
    matches(isStart ? value.slice(0, length) : value.slice(-length)),
  );
  const length = (operator.length === 1 ? lengths[0] : lengths.at(-1)) ?? 0;
  return isStart ? value.slice(length) : value.slice(0, value.length - length);
}

function replaced(value: string, where: string, escapedOld: string, escapedNew: string): string {
  const [old = "", next = ""] = [escapedOld, escapedNew].map((text) => text.replace(/\\([/\\])/g, "$1"));
  if (where === "/") return value.split(old).join(next);
  if (where === "%") return value.endsWith(old) ? value.slice(0, -old.length) + next : value;
  return where === "#" && !value.startsWith(old) ? value : value.replace(old, () => next);
}

const FUNCTIONS: readonly (readonly [RegExp, StringFunction])[] = [
  [/^$/, (value) => value],
  [/^,,$/, (value) => value.toLowerCase()],
  [/^\^\^$/, (value) => value.toUpperCase()],
  [/^,$/, (value) => value.charAt(0).toLowerCase() + value.slice(1)],
  [/^\^$/, (value) => value.charAt(0).toUpperCase() + value.slice(1)],
  [/^:([^:]+)(?::+(.+))?$/, substring],
  [/^(##?|%%?)(.+)$/, trimmed],
  [/^\/([/#%]?)((?:\\.|[^/\\])+)\/+(.*)$/, replaced],
];

/** Nothing for a call that Flux cannot parse. */
export function applyFunction(call: string, value: string): string | undefined {
  for (const [pattern, apply] of FUNCTIONS) {
    const match = pattern.exec(call);
    if (match) return apply(value, ...match.slice(1));
  }
  return undefined;
}

/** The default that a call such as `:=gp3` gives to an empty variable. Flux reads `:+` and `:?` in the same way. */
export const defaultIn = (call: string): string | undefined => /^(?:=|:[-=+?])(.*)$/s.exec(call)?.[1];
