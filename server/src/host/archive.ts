import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { toNative } from "./paths";

const BLOCK = 512;

/** Helm's own limit for an unpacked chart. */
const MOST_BYTES = 100 * 1024 * 1024;

/** The regular files of a packed chart, by their paths below its top folder. None leads outside it. */
export async function filesOfArchive(path: string): Promise<Map<string, Buffer>> {
  const tar = await promisify(gunzip)(await readFile(toNative(path)), { maxOutputLength: MOST_BYTES });
  const files = new Map<string, Buffer>();
  let longName: string | undefined;
  for (let offset = 0; tar[offset];) {
    const field = (start: number, length: number) =>
      tar.toString("utf8", offset + start, offset + start + length).replace(/\0[^]*/, "");
    const [type, size] = [field(156, 1), Math.max(0, parseInt(field(124, 12), 8))];
    const content = tar.subarray(offset + BLOCK, offset + BLOCK + size);
    const steps = (longName ?? `${field(345, 155)}/${field(0, 100)}`).split(/[/\\]/).filter((step) => step !== "");
    if (type === "0" && !steps.includes("..")) files.set(steps.slice(1).join("/"), content);
    longName = type === "x" ? /^\d+ path=(.*)/m.exec(String(content))?.[1] : undefined;
    offset += BLOCK * (1 + Math.ceil(size / BLOCK));
  }
  return files;
}
