import { relative } from "node:path/posix";
import { isatty } from "node:tty";
import { createColors } from "picocolors";
import { withoutCredentials } from "../source/credentials";
import { isOnDisk } from "../files/paths";
import { fromNative } from "../host/paths";

export const EXIT = { clean: 0, findings: 1, couldNotRun: 2 } as const;

/** The command cannot run as it was given. Each line names a cause. */
export class UsageError extends Error {
  readonly lines: readonly string[];

  constructor(...lines: string[]) {
    super(lines.join("\n"));
    this.lines = lines;
  }
}

export const HERE = fromNative(".");

/** A path as output shows it: relative to the current folder. */
export const shown = (path: string): string => (isOnDisk(path) ? relative(HERE, path) || "." : path);

const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
// On a pipe `isTTY` is undefined despite its type, and picocolors would then guess: yes in CI and on Windows.
const wantsColour = FORCE_COLOR ? !["0", "false"].includes(FORCE_COLOR) : isatty(process.stdout.fd) && TERM !== "dumb";
export const colours = createColors(!NO_COLOR && wantsColour);

/** A CI runner obeys a line of its log that begins with `::`, or that has `##[` or `##vso[` anywhere. */
const COMMAND_START = /^\s*(?=::)/;
const COMMAND_BRACKET = /(?<=##(?:vso)?)\[/gi;

/**
 * Text from a manifest must not show a URL's credentials, move the cursor, start a line, reverse the direction of writing
 * or command a runner.
 */
export function printable(text: string): string {
  return withoutCredentials(text)
    .replace(/\t/g, " ")
    .replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, "\uFFFD")
    .replace(COMMAND_START, "$&\\")
    .replace(COMMAND_BRACKET, "\\[");
}

/** Strings lose their URLs' credentials. Apart from that, only their spelling differs from `JSON.stringify`. */
export function printableJson(value: unknown): string {
  const redact = (_key: string, part: unknown) => (typeof part === "string" ? withoutCredentials(part) : part);
  return JSON.stringify(value, redact, 2).replace(COMMAND_BRACKET, "\\u005b");
}

export function complain(line: string): void {
  console.error(`claimcheck: ${printable(line)}`);
}
