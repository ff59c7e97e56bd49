import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { LIMITS } from "../source/limits";
import { isPacked } from "../builds/helm/chart";
import { filesOfArchive } from "./archive";

export function checkSize(bytes: number): void {
  if (bytes > LIMITS.fileBytes) throw new Error(`larger than the limit of ${LIMITS.fileBytes / 2 ** 20} MB`);
}

/** UTF-8, or what a byte-order mark says. */
export function decode(bytes: Uint8Array): string {
  checkSize(bytes.length);
  const text = legacyHookDecode(bytes, "utf-8");
  if (text.includes("\0")) throw new Error("not text: it is binary, or UTF-16 without a byte-order mark");
  return text;
}

/** Stops reading at the limit, since a pipe may have no end. */
export async function readStream(stream: AsyncIterable<Uint8Array>): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    checkSize((size += chunk.length));
    chunks.push(chunk);
  }
  return decode(Buffer.concat(chunks));
}

/** A packed chart reads as a JSON object of the texts in it, so that it is one file like any other. */
export function decodeFile(path: string, bytes: Uint8Array): string {
  if (!isPacked(path)) return decode(bytes);
  const isText = ([name, content]: [string, Buffer]) => isPacked(name) || !content.includes(0);
  const texts = [...filesOfArchive(bytes)].filter(isText).map(([name, content]) => [name, decodeFile(name, content)]);
  return JSON.stringify(Object.fromEntries(texts));
}

/** In the encoding of `original`, with its byte-order mark. */
export function encodeLike(original: Uint8Array, text: string): Buffer {
  const encoding = getBOMEncoding(original);
  const bytes = Buffer.from(encoding ? `\uFEFF${text}` : text, encoding?.startsWith("utf-16") ? "utf16le" : "utf8");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}
