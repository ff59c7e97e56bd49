import { existsSync, readFileSync } from "node:fs";
import { FILE_HEADERS_ONLY, formatPatch, structuredPatch, type StructuredPatchHunk } from "diff";
import { groupBy } from "../source/collections";
import { toNative } from "./paths";
import { encodeLike } from "./text";
import type { Rewrite } from "./write";

const CONTEXT = 3;

/** For `git apply` and `patch -p1`, in the folder where the file has this `name`. */
export function patchOf({ path, before, after }: Rewrite, name: string): string {
  const original = existsSync(toNative(path)) ? readFileSync(toNative(path)) : new Uint8Array();
  const linesAsSaved = (text = "") => linesOf(encodeLike(original, text).toString());
  const oldFileName = before === undefined ? "/dev/null" : quoted(`a/${name}`);
  const header = { oldFileName, newFileName: quoted(`b/${name}`), oldHeader: undefined, newHeader: undefined };
  return formatPatch({ ...header, hunks: hunksOf(linesAsSaved(before), linesAsSaved(after)) }, FILE_HEADERS_ONLY);
}

const linesOf = (text: string) => text.split(/(?<=\n)/);

/** A diff costs the square of the lines that differ, so a file with many fixes is compared piece by piece. */
function hunksOf(old: readonly string[], next: readonly string[]): StructuredPatchHunk[] {
  const cuts = cutsOf(old, next);
  return cuts.flatMap(([from, to], index) => {
    const [fromEnd, toEnd] = cuts[index + 1] ?? [];
    const texts = [old.slice(from, fromEnd).join(""), next.slice(to, toEnd).join("")] as const;
    const { hunks } = structuredPatch("", "", ...texts, undefined, undefined, { context: CONTEXT });
    return hunks.map((hunk) => ({ ...hunk, oldStart: hunk.oldStart + from, newStart: hunk.newStart + to }));
  });
}

/** Where the pieces begin: in unchanged text after a line that each side has once, so that no hunk loses its context. */
function cutsOf(old: readonly string[], next: readonly string[]): (readonly [number, number])[] {
  const placesIn = (lines: readonly string[]) => groupBy(lines.keys(), (index) => lines[index]);
  const inNext = placesIn(next);
  const textAt = (lines: readonly string[], start: number) => lines.slice(start, start + 2 * CONTEXT + 1).join("");
  let last: readonly [number, number] = [0, 0];
  const cuts = [last];
  for (const [line, [from, ...again]] of placesIn(old)) {
    const [to = -1, ...elsewhere] = inNext.get(line) ?? [];
    const isAnchor = again.length + elsewhere.length === 0 && from >= last[0] && to >= last[1];
    if (!isAnchor || textAt(old, from) !== textAt(next, to)) continue;
    last = [from + CONTEXT + 1, to + CONTEXT + 1];
    cuts.push(last);
  }
  return cuts;
}

/** As a string in C, which is how both read a name that would break the header. `#` could begin a command to a CI runner. */
function quoted(name: string): string {
  const octal = (character: string) =>
    Array.from(Buffer.from(character), (byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  const escaped = name.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}"\\#]/gu, octal);
  return escaped === name && !name.includes(" ") ? name : `"${escaped}"`;
}
