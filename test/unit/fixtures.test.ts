// A fixture is a workspace in one text file. `#### path` starts each of its files; those under `HEAD/` are the git
// revision. `#! severity rule [fix fix]` at the end of a line expects that finding there, with exactly those fixes, and
// no other finding may appear. The diff of each fix is kept beside the fixture, in a `.diff` file.
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { expect, test } from "vitest";
import { analyse, lineOf, nameOf } from "../support/analysis";

const FOLDER = fileURLToPath(new URL("../fixtures/", import.meta.url));
const MARK = / *#! (.*)$/gm;

function read(fixture) {
  const [, ...parts] = readFileSync(FOLDER + fixture, "utf8").split(/^#### (.+)\n/m);
  const [files, committed, expected] = [{}, {}, []];
  for (let index = 0; index < parts.length; index += 2) {
    const [name, text] = parts.slice(index);
    if (name.startsWith("HEAD/")) committed[name.slice("HEAD/".length)] = text;
    else files[name] = text.replace(MARK, "");
    for (const [line, content] of text.split("\n").entries()) {
      for (const [, marks] of content.matchAll(MARK))
        expected.push(...marks.split("; ").map((mark) => `${name}:${line + 1} ${mark}`));
    }
  }
  return { files, expected, committed: Object.keys(committed).length > 0 ? committed : undefined };
}

const fixtures = readdirSync(FOLDER, { recursive: true }).filter((name) => name.endsWith(".txt"));

test.each(fixtures)("%s", async (fixture) => {
  const { files, committed, expected } = read(fixture);
  const analysis = analyse(files, { committed });
  const [found, diffs] = [[], []];
  for (const finding of analysis.findings) {
    const { span, severity, rule, message } = finding;
    const fixes = await analysis.fixes(finding);
    found.push(
      [lineOf(span), severity, rule, ...(fixes.length > 0 ? [`[${fixes.map(({ id }) => id).join(" ")}]`] : [])].join(
        " ",
      ),
    );
    diffs.push(`${lineOf(span)} ${rule}: ${message}\n`);
    for (const fix of fixes) {
      expect(analyse(analysis.after(fix), { committed }).findings.map((other) => other.message)).not.toContain(message);
      diffs.push(`=== ${fix.id}: ${fix.title}\n${fix.files.map(diffOf).join("")}`);
    }
  }
  expect(found.sort()).toEqual(expected.sort());
  if (found.length > 0) await expect(diffs.join("\n")).toMatchFileSnapshot(FOLDER + fixture.replace(/txt$/, "diff"));
});

function diffOf({ source, newText }) {
  const options = { context: 1, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(nameOf(source), nameOf(source), source.text, newText, undefined, undefined, options);
}
