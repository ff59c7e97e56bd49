import type { Value } from "../../source/value";
import type { ManifestFile } from "../../files/manifest-file";
import { useOfRemote } from "../checkout-uses";
import type { Reader } from "../reader";
import { pathOfEntry, remoteOfEntry } from "../remote";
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

  /** Where an entry leads. Nothing for a remote one that has not been fetched. */
  pathOf(entry: Value): string | undefined {
    const { text } = entry;
    if (!text) return undefined;
    const use = isRemote(text) ? useOfRemote(remoteOfEntry(text).request, entry, this.files) : undefined;
    if (use) this.stage.checkoutUses.add(use);
    return use?.state === "not-fetched" ? undefined : pathOfEntry(this.folder, text);
  }

  find(entry: Value): ManifestFile | undefined {
    const path = this.pathOf(entry);
    if (path === undefined) return undefined;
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
  refused(entry: Value): Unevaluable | undefined {
    const { text, origin } = entry;
    const path = this.pathOf(entry);
    const refusal = path === undefined ? undefined : this.files.refusal(path);
    return refusal === undefined
      ? undefined
      : new Unevaluable(`"${text ?? ""}": ${refusal}`, origin, "outside-repository");
  }

  /** Why an entry gives no file. */
  absent(entry: Value): Unevaluable {
    return this.refused(entry) ?? missing(entry, this.pathOf(entry) !== undefined);
  }
}

function missing({ text, origin }: Value, isAtHand: boolean): Unevaluable {
  if (!text) return new Unevaluable("a path is expected here", origin);
  if (isRemote(text)) {
    const reason = isAtHand ? "is not in what was fetched" : "is remote and is not fetched";
    return new Unevaluable(`"${text}" ${reason}`, origin, "remote-resource");
  }
  // A script may fill the name in before the build.
  return new Unevaluable(
    `"${text}" is missing or cannot be read`,
    origin,
    /[$<{]/.test(text) ? undefined : "missing-file",
  );
}
