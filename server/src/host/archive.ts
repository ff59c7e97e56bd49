import { gunzipSync } from "node:zlib";
import { Parser } from "tar/parse";

/** Helm's own limit for an unpacked chart. */
const MOST_BYTES = 100 * 1024 * 1024;

/** The regular files of a packed chart, by their paths below its top folder. None leads outside it. */
export function filesOfArchive(bytes: Uint8Array): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  const parser = new Parser({
    strict: true,
    onReadEntry(entry) {
      const steps = entry.path.split(/[/\\]/).filter(Boolean);
      const chunks = [] as Buffer[];
      entry.on("data", (chunk) => chunks.push(chunk));
      entry.on("end", () => {
        if (entry.type === "File" && !steps.includes("..")) files.set(steps.slice(1).join("/"), Buffer.concat(chunks));
      });
    },
  });
  parser.end(gunzipSync(bytes, { maxOutputLength: MOST_BYTES }));
  return files;
}
