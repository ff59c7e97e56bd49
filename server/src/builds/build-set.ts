import type { Skipped } from "../files/skipped";
import type { RenderedBuild } from "./build";
import { Catalog } from "./catalog";
import { Memo } from "./reader";

/** Which builds a revision has, and so which files are not judged on their own. */
export interface BuildSet {
  /** One that waits for helm is here as it last was, so that its findings do not blink. */
  readonly builds: readonly RenderedBuild[];
  /** The builds that wait for helm. */
  readonly pending: readonly RenderedBuild[];
  /** By a build's id, the builds that hold its owner. A plain file is left out. */
  readonly parents: ReadonlyMap<string, readonly string[]>;
  readonly consumed: ReadonlySet<string>;
  /** The files that were read to find the releases that files declare. */
  readonly declaring: ReadonlySet<string>;
  /** Terraform files are unread until their parser has started. */
  readonly awaitsParser?: boolean;
  /** What belongs to no build. */
  readonly skipped: readonly Skipped[];
  readonly memo: Memo;
  readonly catalog: Catalog;
}

export const emptyBuildSet = (): BuildSet => ({
  builds: [],
  pending: [],
  parents: new Map(),
  consumed: new Set(),
  declaring: new Set(),
  skipped: [],
  memo: new Memo(),
  catalog: new Catalog(() => []),
});
