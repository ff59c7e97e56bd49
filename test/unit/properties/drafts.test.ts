import fc from "fast-check";
import { expect, test } from "vitest";
import { DocumentEditor } from "../../../server/src/source/edit/document-editor";
import { CannotEdit } from "../../../server/src/source/edit/edit";
import { Tree } from "../../../server/src/source/edit/tree";
import { formatting, manifest, runs } from "./arbitraries";

const pathsIn = (value, path = []) =>
  typeof value === "object"
    ? Object.entries(value).flatMap(([key, child]) => {
        const inner = [...path, Array.isArray(value) ? Number(key) : key];
        return [inner, ...pathsIn(child, inner)];
      })
    : [];

const key = fc.constantFrom("one", "two", "name", "spec");
const value = fc.constantFrom(1, "text", { a: "b" }, [{ c: [1] }]);
const place = fc.record({ after: fc.array(key, { maxLength: 1 }), before: fc.array(key, { maxLength: 1 }) });
const path = fc.array(key, { maxLength: 2 });
const edit = fc.oneof(
  fc.record({ op: fc.constant("set"), path, value, place }),
  fc.record({ op: fc.constant("append"), path, value, place, index: fc.constantFrom(undefined, 0, 1) }),
  fc.record({ op: fc.constant("remove") }),
  fc.record({ op: fc.constant("rename"), key: fc.constant("renamed") }),
);
/** Each edit lies a few values on from one start, since only neighbours can get in each other's way. */
const edits = fc.array(fc.tuple(edit, fc.nat(6)), { minLength: 2, maxLength: 5 });

function outcomeOf(text, steps, isParsedAnew) {
  const editor = new DocumentEditor(new Tree(text), text.includes("\r") ? "\r\n" : "\n");
  try {
    for (const [one, at] of steps) {
      editor.apply(one, at, []);
      if (isParsedAnew) editor.draft.text = editor.text;
    }
    return editor.text;
  } catch (error) {
    if (error instanceof CannotEdit) return undefined;
    throw error;
  }
}

test("edits that share a parse give the text that they give with a parse each", () => {
  let made = 0;
  const property = fc.property(manifest, formatting, fc.nat(), edits, (object, write, start, list) => {
    const [text, paths] = [write([object]), pathsIn(object)];
    const root = text.includes("List") ? ["items", 0] : [];
    const steps = list.map(([one, step]) => [one, [...root, ...paths[(start + step) % paths.length]]]);
    const expected = outcomeOf(text, steps, true);
    expect(outcomeOf(text, steps, false)).toBe(expected);
    if (expected !== undefined) made++;
  });
  fc.assert(property, runs(500));
  expect(made).toBeGreaterThan(100);
});

const TEXT = "a: 1\nb: 2\nc: 3\n";
const set = (path, after) => [{ op: "set", path, value: 0, place: { after: [after] } }, []];

test("a key goes after one that was just added", () => {
  expect(outcomeOf(TEXT, [set(["x"], "a"), set(["z"], "x")])).toBe("a: 1\nx: 0\nz: 0\nb: 2\nc: 3\n");
});

test("a key that two edits need is added once", () => {
  const text = outcomeOf(TEXT, [set(["x", "one"], "a"), set(["x", "two"], "c")]);
  expect(text).toBe("a: 1\nx:\n  one: 0\n  two: 0\nb: 2\nc: 3\n");
});

test.each([
  ["above it", TEXT, "a", "b", "a: 1\nx: 0\nc: 3\n"],
  ["below it", TEXT, "b", "b", "a: 1\nx: 0\nc: 3\n"],
  ["below it, on a last line with no end", TEXT.trim(), "c", "c", "a: 1\nb: 2\nx: 0"],
  ["below it, where it was the only one", "top:\n  a: 1\nend: 2\n", "a", "a", "top:\n  x: 0\nend: 2\n", ["top"]],
])("a key is removed after another was added %s", (_, text, after, removed, expected, at = []) => {
  const steps = [set([...at, "x"], after), [{ op: "remove" }, [...at, removed]]];
  expect(outcomeOf(text, steps)).toBe(expected);
});
