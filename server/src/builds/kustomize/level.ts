import { resolve } from "node:path/posix";
import type { Value } from "../../source/value";
import type { ManifestFile } from "../../files/manifest-file";
import type { Reader } from "../reader";
import { documentsOf, isInline } from "./documents";
import { isRemote } from "./locate";
import type { Stage } from "./stage";
import { Unevaluable } from "./values";

/** One kustomization at work on a stage. A component works on the stage of the kustomization that includes it. */
export class Level {
  constructor(
    readonly stage: Stage,
    readonly folder: string,
    readonly files: Reader,
    /** The includes between the stage's own kustomization and this one. */
    readonly depth: number,
  ) {}

  find(entry: Value): ManifestFile | undefined {
    if (!entry.text || isRemote(entry.text)) return undefined;
    const path = resolve(this.folder, entry.text);
    this.stage.consume(path, this.depth);
    return this.files.file(path);
  }

  /** The documents of the file that an entry names. */
  read(entry: Value): Value[] {
    const file = this.find(entry);
    if (file) return documentsOf(file, entry);
    throw this.absent(entry);
  }

  readFileOrInline(entry: Value): Value[] {
    return isInline(entry) ? documentsOf(entry, entry) : this.read(entry);
  }

  /** The fault of an entry that leads beyond the repository's boundary, if it does. */
  refused({ text, origin }: Value): Unevaluable | undefined {
    const refusal = text && !isRemote(text) ? this.files.refusal(resolve(this.folder, text)) : undefined;
    return refusal === undefined
      ? undefined
      : new Unevaluable(`"${text ?? ""}": ${refusal}`, origin, "outside-repository");
  }

  /** Why an entry gives no file. */
  absent(entry: Value): Unevaluable {
    return this.refused(entry) ?? missing(entry);
  }
}

function missing({ text, origin }: Value): Unevaluable {
  if (!text) return new Unevaluable("a path is expected here", origin);
  if (isRemote(text)) return new Unevaluable(`"${text}" is remote and is not fetched`, origin, "remote-resource");
  // A script may fill the name in before the build.
  return new Unevaluable(
    `"${text}" is missing or cannot be read`,
    origin,
    /[$<{]/.test(text) ? undefined : "missing-file",
  );
}
