import { dirname, join, resolve } from "node:path/posix";
import type { Value } from "../../source/value";
import { ancestorsOf, isKustomizationPath } from "../../files/paths";
import type { SkipCause, Skipped } from "../../files/skipped";
import type { RenderedBuild } from "../../builds/build";
import { definesBuilds } from "../../builds/sources";
import { skippedIn } from "../../index/coverage";
import type { Revision } from "../../index/revision";

const TASK_FILES = ["Makefile", "justfile", "Justfile", ".justfile", "Jenkinsfile", "Tiltfile"];
const APPLIES = /\b(?:kubectl|oc|helm|kapp|argocd)\b.*\b(?:apply|create|replace|install|upgrade|deploy)\b/;
const DEFINES_BUILDS = /\bkind: *["']?(?:Application|Kustomization)\b/;
const PLACEHOLDER_START = /[$*{<]/;
/** What keeps a build from showing all that it lists. A chart or a remote base that is not at hand does not. */
const HIDES_LISTS: readonly SkipCause[] = ["not-evaluated", "unreadable-file", "invalid-manifest"];

/** The paths that may be deployed in a way that is not followed: by a command, or by an owner or a list that cannot be read. */
export class OtherRoutes {
  readonly #paths = new Set<string>();
  /** The ends of paths that start with a variable. */
  readonly #ends = new Set<string>();

  constructor(private readonly revision: Revision) {
    const { files, members, layout, buildSet } = revision;
    const taskFiles = layout.options.roots.flatMap((root) => TASK_FILES.map((name) => join(root, name)));
    for (const path of [...Array.from(members, ([member]) => member), ...taskFiles]) this.readFile(path);
    for (const build of buildSet.builds.filter(({ owner }) => owner)) {
      const { folder } = build.site;
      const faults = build.role === "manifests" ? faultsOf(build, revision) : [];
      if (build.role === "unread") for (const path of openPathsIn(build)) this.add(path, folder);
      for (const { file } of faults) this.#paths.add(isKustomizationPath(file) ? dirname(file) : folder);
      for (const { file } of faults)
        for (const base of files.current(file)?.source.text.match(/\.\.\/\S+/g) ?? []) this.add(base, dirname(file));
    }
  }

  mayDeploy(file: string): boolean {
    return (
      ancestorsOf(file).some((path) => this.#paths.has(path)) ||
      [...this.#ends].some((end) => `${file}/`.includes(`/${end}/`))
    );
  }

  private readFile(path: string): void {
    const file = this.revision.files.current(path);
    if (!file) return;
    const { text } = file.source;
    if (file.resources.length === 0) {
      const commands = text.replace(/\\\r?\n/g, " ").split("\n");
      const words = commands.filter((line) => APPLIES.test(line)).flatMap((line) => line.split(/[\s"'=]+/));
      const pathWords = words.filter((word, at) => word.includes("/") || /^(-[fkR]+|build)$/.test(words[at - 1] ?? ""));
      for (const word of pathWords) this.add(word, dirname(path));
    }
    // A template of an owner, as in a chart.
    if (DEFINES_BUILDS.test(text) && !definesBuilds(file.resources))
      for (const [, written = ""] of text.matchAll(/^ *(?:- )?path: *["']?([^"'\n]*(?:\{\{|<<).*)/gm))
        this.add(written, dirname(path));
  }

  /** A path with a placeholder stands for all that lies below its last whole step. */
  private add(written: string, folder: string): void {
    const steps = written.split("/");
    const isOpen = (step: string) => PLACEHOLDER_START.test(step);
    const start = steps.findIndex((step) => !isOpen(step));
    const end = steps.findIndex((step, at) => at > start && isOpen(step));
    const known = steps.slice(start, end === -1 ? undefined : end).join("/");
    if (start === -1 || known === "") return;
    if (start > 0) this.#ends.add(known.replace(/^(\.\.?\/)+|\/$/g, ""));
    else for (const from of [folder, this.revision.layout.boundaryOf(folder)]) this.#paths.add(resolve(from, known));
  }
}

function faultsOf({ output, files, site }: RenderedBuild, revision: Revision): Skipped[] {
  const hasList = [...files.keys()].some((path) => isKustomizationPath(path) && dirname(path) === site.folder);
  const ofLists = [...files.keys()].filter(isKustomizationPath).flatMap((path) => skippedIn(revision, path));
  return [...output.skipped, ...ofLists].filter(
    ({ cause }) => HIDES_LISTS.includes(cause) || (cause === "plugin" && !hasList),
  );
}

/** The `path` settings of an owner that could not be followed, unless they are another repository's. */
function openPathsIn({ owner, output }: RenderedBuild): string[] {
  const pathsIn = (value: Value): string[] => [
    ...[value.entries.get("path")?.text ?? []].flat(),
    ...[...value.items, ...value.entries.values()].flatMap(pathsIn),
  ];
  return owner && output.skipped.every(({ cause }) => cause !== "other-repository") ? pathsIn(owner) : [];
}
