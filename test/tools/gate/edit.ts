import fc from "fast-check";

const OF_STORAGE = /claim|volume|mount|subPath|storage|ReadWrite|data|^\s*(- )?name|replicas|ordinal/i;
const FIELD = /^(\s*(?:- )?(?:[\w./]+: )?)([\w./-]+)$/;

const depthOf = (line: string) => line.search(/\S/);

/** The line, and all that is nested in it. */
function blockAt(lines: string[], at: number) {
  const end = lines.findIndex((line, index) => index > at && depthOf(line) <= depthOf(lines[at]));
  return (end < 0 ? lines.length : end) - at;
}

function otherValue(value: string, key: string, lines: string[], draw: number) {
  if (/^\d/.test(value))
    return value.replace(/^\d+/, (digits) => String(Math.abs(Number(digits) + (draw % 2 ? 1 : -1))));
  if (value === "true" || value === "false") return String(value === "false");
  const fellows = lines
    .map((line) => FIELD.exec(line))
    .filter((one) => one?.[1].trim() === key.trim() && one[2] !== value);
  return draw % 2 && fellows.length > 0 ? fellows[draw % fellows.length][2] : `${value}-x`;
}

/**
 * One edit of the text, which knows nothing of what a file is for: a value is changed, a block is deleted, or a mount gets
 * a subPath. A line that speaks of storage is ten times likelier than another.
 */
export function editOf(files: Record<string, string>, seed: number) {
  // Neighbouring seeds begin with related draws, so the first few are passed over.
  const [place, way, draw] = fc.sample(fc.nat(), { seed, numRuns: 13, unbiased: true }).slice(10);
  const places = Object.entries(files).flatMap(([path, text]) =>
    text.split("\n").flatMap((line, at) => Array(OF_STORAGE.test(line) ? 10 : line ? 1 : 0).fill({ path, at })),
  );
  const { path, at } = places[place % places.length];
  const lines = files[path].split("\n");
  const line = lines[at];
  const [, key, value] = FIELD.exec(line) ?? [];
  const others = Object.values(files).join("\n").split("\n");

  let replacement: string[] = [];
  if (key?.includes("mountPath") && way % 3 === 1)
    replacement = [line, `${" ".repeat(key.indexOf("m"))}subPath: inner`];
  // No cluster serves a made-up API version.
  else if (value && way % 3 > 0 && !key.includes("apiVersion"))
    replacement = [key + otherValue(value, key, others, draw)];
  lines.splice(at, replacement.length > 0 ? 1 : blockAt(lines, at), ...replacement);
  return {
    files: { ...files, [path]: lines.join("\n") },
    story: `${path}:${at + 1} ${JSON.stringify(line.trim())} becomes ${JSON.stringify(replacement.map((one) => one.trim()))}`,
  };
}
