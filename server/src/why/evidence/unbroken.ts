import { stripVTControlCharacters } from "node:util";

const USUAL_WIDTHS = [80, 100, 120, 132, 160];

/** The start of a row of events, or of an error. Only these run on: the rows of other tables are all as long as one another. */
const MESSAGE = /^.{0,60}?\b(?:Normal|Warning) +\w+ |^\s*(?:Error|error|FATAL|The \w+ ")/;

const PROMPT = /[$%#\u276f>] (?:kubectl|oc|k|helm|flux|argocd) /;

/** The text before a terminal broke each long line at its last column, in mid-word or not. Nothing if it shows no sign of that. */
export function unbroken(pasted: string): string | undefined {
  const lines = stripVTControlCharacters(pasted).split(/\r\n?|\n/);
  // The command above the output may be longer, where it was copied from elsewhere.
  const width = lines.reduce((most, line) => (PROMPT.test(line) ? most : Math.max(most, line.length)), 0);
  const joined: string[] = [];
  const breaks: string[] = [];
  lines.forEach((line, index) => {
    const previous = lines[index - 1] ?? "";
    const start = joined.at(-1) ?? "";
    const isMessage = MESSAGE.test(start) || lines.length <= 6;
    if (previous.length !== width || line === "" || !isMessage || MESSAGE.test(line)) joined.push(line);
    else {
      joined[joined.length - 1] = start + line;
      breaks.push(`${previous.slice(-64)}\n${line.slice(0, 64)}`);
    }
  });
  // One break at an unusual width is as likely to be the longest line of a paragraph, unless it splits a generated name.
  const isSure = breaks.length > 1 || USUAL_WIDTHS.includes(width) || /-[a-z\d]*\n[a-z]*[\d-]/.test(breaks[0] ?? "");
  return breaks.length > 0 && isSure ? joined.join("\n") : undefined;
}
