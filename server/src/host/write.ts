import { accessSync, constants, readFileSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { systemReason } from "./disk";
import { toNative } from "./paths";
import { encodeLike } from "./text";

export interface Rewrite {
  readonly path: string;
  readonly before: string;
  readonly after: string;
}

export class CannotWrite extends Error {
  constructor(
    readonly path: string,
    reason: string,
  ) {
    super(reason);
  }
}

/** Writes all of the files or none. Each keeps its mode, its owner and its encoding. */
export function rewriteFiles(rewrites: readonly Rewrite[]): void {
  const planned = rewrites.map((rewrite) => ({ ...rewrite, ...attempt(rewrite.path, () => prepare(rewrite)) }));
  for (const [index, { path, native, bytes }] of planned.entries()) {
    try {
      attempt(path, () => writeFileAtomic.sync(native, bytes));
    } catch (error) {
      for (const written of planned.slice(0, index)) writeFileAtomic.sync(written.native, written.original);
      throw error;
    }
  }
}

function prepare({ path, before, after }: Rewrite) {
  const native = realpathSync(toNative(path));
  for (const target of [native, dirname(native)]) accessSync(target, constants.W_OK);
  const original = readFileSync(native);
  if (!encodeLike(original, before).equals(original)) {
    throw new Error("it is not valid UTF-8 or UTF-16, or it changed meanwhile, so other bytes would change too");
  }
  return { native, original, bytes: encodeLike(original, after) };
}

function attempt<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new CannotWrite(path, systemReason(error));
  }
}
