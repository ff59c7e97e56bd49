import type { Reference } from "../../live/live-cluster";
import type { Evidence } from "./evidence";
import { kindSpelled } from "./kinds";

/** A paragraph of up to this many lines is one message that was wrapped. A longer one is a log. */
const MOST_WRAPPED_LINES = 4;

const START_OF_ERROR = /^(?=Error\b|error\b|The \w+ "|\[pod\/)/m;

/** Reads errors, logs and quoted lines. `described` is the object that they were printed under. */
export function readProse(text: string, evidence: Evidence, described?: Reference): void {
  const about = subjectOfCommand(text) ?? described;
  for (const paragraph of text.split(/\n{2,}/).flatMap((part) => part.split(START_OF_ERROR))) {
    // The API server lists several faults of one object under its name, each after a star.
    const lines = paragraph.trim().split(/\n(?!\* )/);
    for (const line of lines.length <= MOST_WRAPPED_LINES ? [lines.join(" ")] : lines) {
      const [, pod] = /^\[pod\/([^/\]]+)/.exec(line) ?? [];
      if (line === "") continue;
      evidence.messages.push({ text: line, about: pod ? { kind: "Pod", name: pod } : about });
    }
  }
}

/** A log does not name its pod, but the command above it may. */
function subjectOfCommand(text: string): Reference | undefined {
  const [, command] = /^.{0,80}?\b(?:kubectl|oc|k) (.*\blogs .*)/.exec(text.trimStart()) ?? [];
  if (command === undefined) return undefined;
  const [, namespace] = /(?:^| )(?:-n|--namespace)[ =]?(\S+)/.exec(command) ?? [];
  const words = command.replace(/(?:^| )(?:-[ncl]|--(?:namespace|container|context|tail|since|selector)) \S+/g, "");
  const target = words.split(" ").find((word) => /^[a-z\d]/.test(word) && word !== "logs");
  const [name, kind = "pod"] = target?.split("/").reverse() ?? [];
  return name === undefined ? undefined : { kind: kindSpelled(kind) ?? kind, name, namespace };
}
