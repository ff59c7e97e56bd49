import { basename, dirname, join } from "node:path/posix";
import ignore, { type Ignore } from "ignore";
import { reasonOf, type Host } from "../files/host";
import { isGoTemplatePath, isScriptPath, isTerraformPath } from "../files/languages";
import { ancestorsOf, compareText, isKustomizationPath, isWithin } from "../files/paths";
import type { Skipped } from "../files/skipped";
import type { Layout } from "./layout";

const NEVER_WALKED = new Set([".git", "node_modules", "vendor"]);

/** A configuration counts too, so that its mistakes are reported wherever it lies. */
export function isManifestPath(path: string): boolean {
  return /\.(ya?ml|json)$/i.test(path) || isKustomizationPath(path);
}

/** Markdown is not looked for, since documentation is full of fragments. */
export const isLookedFor = (path: string): boolean =>
  [isManifestPath, isScriptPath, isTerraformPath, isGoTemplatePath].some((isOne) => isOne(path));

interface IgnoreFile {
  readonly folder: string;
  readonly rules: Ignore;
}

/** Decides which files belong to the workspace. */
export class Discovery {
  readonly unreadable = new Map<string, Skipped>();
  private readonly ignoreFiles = new Map<string, readonly IgnoreFile[]>();

  constructor(
    private readonly host: Host,
    private readonly layout: Layout,
  ) {}

  /** The manifests and scripts in and below a folder. */
  *walk(folder: string): Generator<string> {
    this.unreadable.delete(folder);
    try {
      const entries = this.host.readFolder(folder)?.toSorted((a, b) => compareText(a.name, b.name)) ?? [];
      for (const { name, isFolder } of entries) {
        const path = folder === "/" ? `/${name}` : `${folder}/${name}`;
        if ((!isFolder && !isLookedFor(path)) || this.isLeftOut(path, folder, isFolder)) continue;
        if (isFolder) yield* this.walk(path);
        else yield path;
      }
    } catch (error) {
      this.unreadable.set(folder, { cause: "unreadable-file", file: folder, reason: reasonOf(error) });
    }
  }

  /** Whether a walk from the workspace folder would come by this path. */
  reaches(path: string, isFolder: boolean): boolean {
    const root = this.layout.rootOf(path);
    if (root === undefined || (!isFolder && !isLookedFor(path))) return false;
    const steps = ancestorsOf(path).filter((step) => step !== root && isWithin(step, root));
    return steps.every((step) => !this.isLeftOut(step, dirname(step), isFolder || step !== path));
  }

  private isLeftOut(path: string, parent: string, isFolder: boolean): boolean {
    if (isFolder && (NEVER_WALKED.has(basename(path)) || this.layout.options.roots.includes(path))) return true;
    if (this.layout.configAt(parent).isExcluded(path)) return true;
    for (const { folder, rules } of this.ignoreFilesAt(parent)) {
      const { ignored, unignored } = rules.test(path.slice(folder.length).replace(/^\//, "") + (isFolder ? "/" : ""));
      if (ignored || unignored) return ignored;
    }
    return false;
  }

  /** Nearest first. A workspace folder that is itself ignored was opened on purpose, so the rules above it lapse. */
  private ignoreFilesAt(folder: string): readonly IgnoreFile[] {
    let files = this.ignoreFiles.get(folder);
    if (!files) {
      const root = this.layout.rootOf(folder);
      const own = this.readIgnoreFile(folder);
      if (root !== folder) files = [...own, ...this.ignoreFilesAt(dirname(folder))];
      else files = [...own, ...this.ignoreFilesAbove(root)];
      this.ignoreFiles.set(folder, files);
    }
    return files;
  }

  private ignoreFilesAbove(root: string): IgnoreFile[] {
    const boundary = this.layout.boundaryOf(root);
    return ancestorsOf(root)
      .filter((folder) => folder !== root && isWithin(folder, boundary))
      .flatMap((folder) => this.readIgnoreFile(folder))
      .filter(({ folder, rules }) => !rules.ignores(`${root.slice(folder.length).replace(/^\//, "")}/`));
  }

  private readIgnoreFile(folder: string): IgnoreFile[] {
    const path = join(folder, ".gitignore");
    try {
      const text = this.host.exists(path) ? this.host.readFile(path) : undefined;
      return text === undefined
        ? []
        : [{ folder, rules: ignore({ ignorecase: false, allowRelativePaths: true }).add(text) }];
    } catch (error) {
      this.unreadable.set(path, { cause: "unreadable-file", file: path, reason: reasonOf(error) });
      return [];
    }
  }
}

/** Whether a path lies among the packages of a program, which hold manifests only as samples. */
export function isOthersCode(path: string, host: Host): boolean {
  return ancestorsOf(dirname(path)).some(
    (folder) =>
      basename(folder) === "node_modules" ||
      (basename(folder) === "vendor" &&
        ["modules.txt", "autoload.php", "bundle"].some((name) => host.exists(join(folder, name)))),
  );
}
