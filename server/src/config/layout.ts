import { basename, dirname, join, relative, resolve } from "node:path/posix";
import { memoized } from "../source/collections";
import type { SourceText } from "../source/text";
import type { Host } from "../files/host";
import { isInOtherCheckout, otherCheckoutOf, type OtherCheckouts } from "../files/other-checkouts";
import { ancestorsOf, isOnDisk, isWithin, repositoryOf } from "../files/paths";
import { Config, CONFIG_NAME, loadConfig, readConfig } from "./config";

export interface LayoutOptions {
  /** The workspace folders. One lies inside another only if it is in another repository. */
  readonly roots: readonly string[];
  /** The folder whose configuration serves text that is not on disk. */
  readonly home: string;
  /** One configuration for everything, instead of the nearest. */
  readonly configPath?: string;
  /** The folder that `claimcheck fetch` fills. */
  readonly cache?: string;
  /** Reads git's own settings, which lie beyond the boundary of all other reads. */
  readonly gitFiles?: Pick<Host, "readFile">;
  readonly checkouts?: OtherCheckouts;
  readonly ruleIds: readonly string[];
}

/** What holds for a folder: its workspace folder, its scopes and its configuration. A change to any means a new layout. */
export class Layout {
  private readonly innermostFirst: readonly string[];

  constructor(
    private readonly host: Host,
    readonly options: LayoutOptions,
  ) {
    this.innermostFirst = options.roots.toSorted((a, b) => b.length - a.length);
  }

  rootOf(path: string): string | undefined {
    return this.innermostFirst.find((root) => isWithin(path, root));
  }

  folderOf(path: string): string {
    return isOnDisk(path) ? dirname(path) : this.options.home;
  }

  /** The folder and those above it in its workspace folder. */
  readonly scopesOf = memoized((folder): readonly string[] =>
    (this.rootOf(folder) ?? folder) === folder ? [folder] : [folder, ...this.scopesOf(dirname(folder))],
  );

  /** For a folder that Flux or Argo CD deploys. From outside, it joins the workspace folders of its repository. */
  scopesOfDeployed(folder: string): readonly string[] {
    if (this.rootOf(folder) !== undefined) return this.scopesOf(folder);
    const repository = this.boundaryOf(folder);
    const roots = this.options.roots.filter((root) => this.boundaryOf(root) === repository);
    const above =
      roots.length > 0 ? ancestorsOf(folder).filter((one) => one !== repository && isWithin(one, repository)) : [];
    return [...new Set([folder, ...above, ...roots])];
  }

  /** The repository around a folder's workspace folder, or else that folder. */
  boundaryOf(folder: string): string {
    return this.repositoryAround(this.rootOf(folder) ?? folder);
  }

  /** A path as messages show it. */
  label(path: string): string {
    const root = otherCheckoutOf(path) ?? this.rootOf(path);
    return root === undefined ? basename(path) : relative(root, path) || basename(root);
  }

  /** Where there are several workspace folders: the shortest end of its path that tells this path's from the others. */
  rootNameOf(path: string): string | undefined {
    const root = this.rootOf(path);
    const others = this.options.roots.filter((one) => one !== root);
    if (root === undefined || others.length === 0) return undefined;
    const ends = ancestorsOf(dirname(root)).map((above) => relative(above, root));
    return ends.find((end) => !others.some((other) => other.endsWith(`/${end}`))) ?? root;
  }

  /** `label`, led by the workspace folder where there are several. A build's label leaves that out, as approvals name it. */
  fullLabel(path: string): string {
    const name = this.rootNameOf(path);
    return name === undefined ? this.label(path) : join(name, relative(this.rootOf(path) ?? path, path));
  }

  /** GitOps repositories say what each cluster runs in `clusters/NAME`. */
  readonly clusterOf = memoized((folder) =>
    !folder.includes("clusters/")
      ? undefined
      : /(?:^|\/)clusters\/(?!(?:_?base|common|shared|all)(?:\/|$))([^/]+)/.exec(this.inRepository(folder))?.[1],
  );

  inRepository(folder: string): string {
    return relative(this.boundaryOf(folder), folder);
  }

  /** The URLs of the repository's remotes, read without running git. */
  remotesOf(folder: string): readonly string[] {
    return this.remotesAt(join(this.boundaryOf(folder), ".git"));
  }

  readonly configAt = memoized((folder): Config => {
    const { configPath, ruleIds, roots, home } = this.options;
    // What was fetched has no say in how it is judged.
    if (isInOtherCheckout(folder)) return this.configAt(roots[0] ?? home);
    const top = configPath === undefined ? "/" : dirname(configPath);
    if (configPath !== undefined && folder !== top) return this.configAt(top);
    const path = configPath ?? join(folder, CONFIG_NAME);
    if (this.host.exists(path)) return loadConfig(this.host, path, ruleIds);
    return dirname(folder) === folder || folder === top ? new Config() : this.configAt(dirname(folder));
  });

  configOf(path: string): Config {
    return this.configAt(this.folderOf(path));
  }

  parseConfig(source: SourceText): Config {
    return readConfig(source, this.options.ruleIds);
  }

  private readonly repositoryAround = memoized((root) => repositoryOf(root, this.host) ?? root);

  private readonly remotesAt = memoized((git) => {
    const { gitFiles = this.host } = this.options;
    try {
      // In a linked worktree, .git is a file that points into the main one's.
      const linked = /^gitdir: (.+?)(?:\/worktrees\/[^/]+)?\s*$/.exec(gitFiles.readFile(git) ?? "")?.[1];
      const settings = gitFiles.readFile(resolve(dirname(git), linked ?? git, "config")) ?? "";
      return Array.from(settings.matchAll(/^\[remote [^[]*?\burl *= *(\S+)/gm), ([, url = ""]) => url);
    } catch {
      return [];
    }
  });
}
