import { dirname } from "node:path/posix";
import { memoized } from "../../source/collections";
import { fileOf, firstWriterOf } from "../../source/origin";
import { couldBeEqual, type KubeObject } from "../../kubernetes/object";
import { buildOf } from "../../builds/build";
import { previewIdOf } from "../../builds/previews";
import type { Revision } from "../../index/revision";
import { DeliveredTrees } from "./delivered-trees";
import type { Lineage, Root } from "./lineage";
import { isDeclaredInFile } from "../../builds/owners";
import { isSample, isUnnamedChart } from "../../kubernetes/build-role";

/** The first question: which builds and plain files of a revision does something deploy? With no tool in sight, all. */
export class Liveness {
  readonly #trees: DeliveredTrees;
  #unlisted: ReadonlySet<string> | undefined;
  #promised: ReadonlySet<string> | undefined;

  /** `other` is the revision that it is compared with. `earlier` is given for the present. */
  constructor(
    private readonly revision: Revision,
    private readonly other: Revision,
    private readonly earlier?: Liveness,
  ) {
    this.#trees = DeliveredTrees.of(revision);
  }

  get lineage(): Lineage {
    return this.#trees.lineage;
  }

  /** By a build's id, or a plain file's path. */
  readonly isLive = memoized(
    (id) =>
      !isSample(this.lineage.build(id)) &&
      !this.isPreview(id) &&
      this.lineage.rootsOf(id).some((root) => this.isRootLive(root)),
  );

  /** A preview that has swallowed the very object that pins it is all that is left of its app, and so must count. */
  isPreview(id: string): boolean {
    const { lineage } = this;
    return (
      lineage.build(id)?.recipe.isPreview === true && lineage.rootsOf(id).some(({ build }) => !build?.recipe.isPreview)
    );
  }

  readonly has = (object: KubeObject): boolean => this.isLive(object.site.scopes[0] ?? "") && !this.isGathered(object);

  /** Whether it is only a second sight of an object: one in a kustomization that gathers what a tool delivers. */
  isGathered(object: KubeObject): boolean {
    const build = buildOf(object);
    if (build?.role !== "manifests" || build.owner) return false;
    const file = fileOf(firstWriterOf(object.value.origin));
    return this.buildsBelow(build.site.folder).some(
      ({ files, objects }) =>
        files.has(file) &&
        objects.some((one) => one.title === object.title && couldBeEqual(one.namespace, object.namespace)),
    );
  }

  private readonly buildsBelow = memoized((folder) => this.#trees.buildsBelow(folder));

  private isRootLive(root: Root): boolean {
    const { earlier } = this;
    if (this.awaitsPromotion(root)) return false;
    // A change that brings a tool in does not stop what was applied by hand.
    if (earlier?.lineage.rootsOf(root.id).some(({ id }) => id === root.id) && earlier.isLive(root.id)) return true;
    if (root.build && isDeclaredInFile(root.build)) return true;
    const isAbandoned = earlier !== undefined && earlier.#trees.leavesOut(root, this.#trees);
    return !this.#trees.leavesOut(root) && !isAbandoned && !this.isListedOnlyByOther(root);
  }

  /** Whether its files stay as they are, and the other revision only has them in the preview of an app that is yet to come. */
  private awaitsPromotion({ file, build }: Root): boolean {
    const isSame = (path: string) => this.revision.files.current(path) === this.other.files.current(path);
    return (this.#promised ??= this.findPromised()).has(file) && [file, ...(build?.files.keys() ?? [])].every(isSame);
  }

  private findPromised(): Set<string> {
    const previews = this.other.buildSet.builds.filter(({ recipe, role }) => recipe.isPreview && role === "manifests");
    const deployed = previews.length > 0 ? this.other.buildSet.builds.filter(({ recipe }) => !recipe.isPreview) : [];
    const ids = new Set(deployed.map(({ id }) => previewIdOf(id)));
    const read = new Set(deployed.flatMap(({ files }) => [...files.keys()]));
    const files = previews.flatMap(({ id, files }) => (ids.has(id) ? [] : [...files.keys()]));
    return new Set(files.filter((path) => !read.has(path)));
  }

  /** An app that is commented out of a list is still there to be read. So is the chart of a release that has gone. */
  private isListedOnlyByOther({ id, file, build }: Root): boolean {
    const { buildSet, members } = this.other;
    if (isUnnamedChart(build))
      return (
        buildSet.builds.some((one) => one.owner && one.isTemplate(file)) &&
        !buildSet.builds.some((one) => one.id === id)
      );
    const unlisted = (this.#unlisted ??= this.findUnlisted());
    // A file may be renamed, and its list left as it was.
    const isRenamed = !build && !members.get(file) && unlisted.has(dirname(file));
    return unlisted.has(file) || isRenamed;
  }

  /** The files that a build reads only in the other revision, and their folders. */
  private findUnlisted(): Set<string> {
    const files = this.other.buildSet.builds.flatMap((theirs) => {
      const ours = this.lineage.build(theirs.id);
      const differs = ours && ours !== theirs && theirs.role === "manifests";
      return differs ? [...theirs.files.keys()].filter((path) => !ours.files.has(path)) : [];
    });
    return new Set([...files, ...files.map(dirname)]);
  }
}
