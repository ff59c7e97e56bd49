import type { SourceText } from "../../source/text";
import type { Value } from "../../source/value";
import { causedBy } from "../kustomize/values";
import { ShellText } from "../script/words";
import { Shell, type Ran, type Script } from "./shell";

/** Commands that run one after another on one machine. */
export interface Job {
  /** Tells it from the file's other jobs. */
  readonly name: string;
  readonly ran: readonly Ran[];
  /** The actions, images and services that it uses, each with its settings. */
  readonly uses: readonly Value[];
}

export function scriptJob(source: SourceText, repository: string): Job {
  const start = new Map(["0", "BASH_SOURCE"].map((name) => [name, [source.path]]));
  const shell = new Shell(start, repository);
  shell.run(scriptIn(new ShellText({ source, start: 0, end: source.text.length }, 0)));
  return { name: "", ran: shell.finish(), uses: [] };
}

const scriptIn = (shell: ShellText): Script => ({
  text: shell.text,
  originOf: (node) => shell.originOf(node),
  bodyOf: (heredoc) => shell.bodyOf(heredoc),
});

/** The words of a `|` block keep their own places. Those of any other string are found in it, as far as they can be. */
export function scriptOf({ origin, text = "" }: Value): Script {
  const { source } = origin.document;
  const written = source.text.slice(origin.start, origin.end);
  const [, header, indent = ""] = /^(\|.*\r?\n)(?:[ \t]*\r?\n)*( *)/.exec(written) ?? [];
  if (header !== undefined)
    return scriptIn(new ShellText({ source, start: origin.start + header.length, end: origin.end }, indent.length));
  return {
    text,
    originOf({ pos, end }) {
      const offset = written.indexOf(text.slice(pos, end), pos);
      const start = origin.start + offset;
      return causedBy(offset === -1 ? origin : { ...origin, start, keyStart: start, end: start + end - pos });
    },
  };
}

const MOST_COMBINATIONS = 256;

/** Each way of taking one value from every list. Nothing if there are too many. */
export function combinationsOf(lists: ReadonlyMap<string, readonly Value[]>): Map<string, Value>[] | undefined {
  let all = [new Map<string, Value>()];
  for (const [key, values] of lists) {
    if (all.length * values.length > MOST_COMBINATIONS) return undefined;
    all = all.flatMap((others) => values.map((value) => new Map([...others, [key, value]])));
  }
  return all;
}
