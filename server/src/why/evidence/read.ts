import { stripVTControlCharacters } from "node:util";
import { SourceText } from "../../source/text";
import { readDump } from "../../live/dump";
import { readDescription } from "./describe";
import { readEventRows } from "./event-rows";
import { Evidence } from "./evidence";
import { currentMessages } from "./outdated";
import { readProse } from "./prose";

/** Reads whatever the user has. One text may hold the output of several commands. */
export function readEvidence(pasted: string): Evidence {
  const evidence = new Evidence(tidy(pasted));
  for (const output of evidence.text.split(START_OF_OUTPUT)) {
    const rest = readDump(new SourceText("evidence", output.replace(IDLE_PROMPT, "")), evidence).text;
    for (const part of rest.split(/^(?=Name: +\S+$)/m)) {
      if (/^Name: /.test(part)) readDescription(part, evidence);
      else readProse(readEventRows(part, evidence), evidence);
    }
  }
  evidence.current = currentMessages(evidence);
  return evidence;
}

/** A command at a shell's prompt. */
const START_OF_OUTPUT = /^(?=(?:\S.{0,80}?)?[$%#\u276f>] (?:kubectl|oc|k|helm|flux|argocd) )/m;

const IDLE_PROMPT = /^(?:[[(]?[\w.-]+@.{0,200})?[$%#\u276f]$/gm;

/** Undoes what a terminal, a chat or a ticket does to text. */
function tidy(pasted: string): string {
  const lines = stripVTControlCharacters(pasted)
    .replace(/[\u201c\u201d]/g, '"')
    .replace(/[\u2018\u2019]/g, "'")
    .replace(/\u00a0/g, " ")
    .split(/\r\n?|\n/)
    .map((line) =>
      line
        .replace(/^(?:> ?)+/, "")
        .replace(/^ *```(?:\w*$)?|```$/g, "")
        .trimEnd(),
    );
  const indent = lines.reduce((least, line) => (line ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return lines.map((line) => line.slice(indent)).join("\n");
}
