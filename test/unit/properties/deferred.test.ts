import fc from "fast-check";
import { expect, test } from "vitest";
import { maskEnvironments } from "../../../server/src/source/deferred";
import { parseDocument } from "../../../server/src/source/parse";
import { SourceText } from "../../../server/src/source/text";
import { isSameValue } from "../../../server/src/source/value";
import { runs } from "./arbitraries";

const pick = fc.constantFrom;
const PLAIN = [
  "- name: A",
  "- name: B\n  value: b",
  '- name: C\n  value: "c: #d"',
  "- name: D\n  valueFrom:\n    secretKeyRef:\n      name: s\n      key: k",
];
const ODD = [
  "# note",
  "",
  "  value: e",
  "   continued",
  " - name: F",
  "- name: G # why",
  "- {name: H}",
  "- name: I\n  value: |\n    env:\n    - name: J",
  "- name: 'K",
  "\t- name: L",
  "- &a name: M",
  "-",
];
const line = fc.oneof({ weight: 12, arbitrary: pick(...PLAIN) }, pick(...ODD));

const document = fc
  .tuple(
    fc.array(line, { minLength: 1, maxLength: 4 }),
    pick(0, 2, 4),
    pick("", "  image: x\n", "- name: next\n", "kind: Pod\n", "   x: 1\n", "  # end\n"),
    pick("\n", "\r\n"),
  )
  .map(([lines, depth, tail, eol]) => {
    const list = lines.join("\n").replace(/^/gm, " ".repeat(2 + depth));
    return `containers:\n- name: a\n  env:\n${list}\n${tail}`.replaceAll("\n", eol);
  });

const parse = (text) => parseDocument({ source: new SourceText("/a.yaml", text), start: 0, end: text.length });

function read(text) {
  const { value, error } = parse(text);
  const outline = ({ origin: { keyStart, start, end }, text: scalar, items, entries }) => [
    keyStart,
    start,
    end,
    scalar,
    ...[...items, ...entries.values()].map(outline),
  ];
  return value ? outline(value) : error.reason;
}

test("a deferred list has the values, origins and errors of one that is parsed at once", () => {
  let deferred = 0;
  const property = fc.property(document, (text) => {
    if (maskEnvironments(text) !== text) deferred++;
    expect(read(text)).toEqual(read(text.replace("  env:", "  vne:")));
  });
  fc.assert(property, runs(1000));
  expect(deferred).toBeGreaterThan(200);
});

test("two deferred lists are the same if their items are, however those are written", () => {
  const listOf = (value) => parse(`spec:\n  env:\n  - name: A\n    value: ${value}\n`).value;
  expect(["b", "'b'", "c"].map((value) => isSameValue(listOf("b"), listOf(value)))).toEqual([true, true, false]);
});
