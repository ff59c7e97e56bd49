import { memoized } from "../../source/collections";
import type { Site } from "../../kubernetes/object";
import type { RenderedBuild } from "../../builds/build";
import type { Revision } from "../../index/revision";
import { isDeclaredInFile } from "../../builds/owners";

/** Where a chain of owners starts: a plain file, a build with no owner, or a build that applies its own owner. */
export interface Root {
  /** A build's id, or a plain file's path. */
  readonly id: string;
  /** The file that makes it what it is. */
  readonly file: string;
  readonly site: Site;
  readonly build: RenderedBuild | undefined;
}

/** Which build or plain file holds the owner of which build. */
export class Lineage {
  readonly #builds: ReadonlyMap<string, RenderedBuild>;

  constructor(private readonly revision: Revision) {
    this.#builds = new Map(revision.buildSet.builds.map((build) => [build.id, build]));
  }

  build(id: string): RenderedBuild | undefined {
    return this.#builds.get(id);
  }

  /** The build or file itself, and all that lead to it. */
  readonly ancestorsOf = memoized((id): ReadonlySet<string> => {
    const ancestors = new Set([id]);
    for (const one of ancestors) for (const parent of this.parentsOf(one)) ancestors.add(parent);
    return ancestors;
  });

  readonly rootsOf = memoized((id): readonly Root[] => {
    const isRoot = (one: string) => [...this.ancestorsOf(one)].every((other) => this.ancestorsOf(other).has(one));
    return [...this.ancestorsOf(id)].filter(isRoot).flatMap((one) => this.rootAt(one) ?? []);
  });

  private parentsOf(id: string): string[] {
    const { buildSet, members } = this.revision;
    const build = this.build(id);
    const file = build?.owner && !isDeclaredInFile(build) ? build.entry : undefined;
    return [...(buildSet.parents.get(id) ?? []), ...(file && members.get(file)?.site ? [file] : [])];
  }

  private rootAt(id: string): Root | undefined {
    const build = this.build(id);
    const site = build?.site ?? this.revision.members.get(id)?.site;
    return site && { id, file: build ? (build.entry ?? site.folder) : id, site, build };
  }
}
