import { dirname, join, resolve } from "node:path/posix";
import { Refused, type Host } from "../files/host";
import { memoryHost } from "../files/memory-host";
import { isInOtherCheckout, otherCheckoutOf, type OtherCheckouts } from "../files/other-checkouts";
import { ancestorsOf, isInAny, isOnDisk, isWithin, repositoryOf } from "../files/paths";
import { CONFIG_NAME, loadConfig } from "./config";
import type { LayoutOptions } from "./layout";

/** Git keeps a CI job's token among these. */
const GIT_FILES = /\/\.git\//i;

const NO_FILES = memoryHost(new Map());

/**
 * Which files the analysis may read. A repository is untrusted and what is read may be printed, so only the user can
 * name a place outside it. A path is judged by where it leads, once every link is followed.
 */
export class Boundary {
  /** Each as it is spelled, which is how a commit knows it, and as the disk resolves it. */
  private folders: string[] = [];
  /** These may be links to anywhere. */
  private files = new Set<string>();
  private checkouts: OtherCheckouts | undefined;

  constructor(
    private readonly disk: Host,
    private readonly named: ReadonlySet<string>,
  ) {}

  /** Forgets all that earlier options allowed. */
  reset({ roots, home, configPath, cache, checkouts }: LayoutOptions): void {
    this.checkouts = checkouts;
    this.folders = [];
    this.files = new Set(this.named);
    // Without git nothing marks the top, and an overlay still needs its base.
    const tops = roots.map(
      (root) => repositoryOf(root, this.disk) ?? (home !== "/" && isWithin(root, home) ? [home, root] : root),
    );
    for (const top of tops.flat()) this.allowFolder(top);
    if (configPath !== undefined) this.allowConfig(configPath);
    else for (const root of roots) this.allowConfigsAbove(root);
    if (cache !== undefined) this.allowFolder(join(cache, "charts"));
  }

  /** For the folder of a text that the user opens or pipes in. Gives what that adds: its repository, or else itself. */
  allowAround(folder: string): string | undefined {
    if (folder === "/" || isInAny(folder, this.folders)) return undefined;
    const top = repositoryOf(folder, this.disk) ?? folder;
    this.allowFolder(top);
    this.allowConfigsAbove(top);
    return top;
  }

  /** The same files, of which those beyond the boundary throw `Refused`, whether they are there or not. */
  confine(host: Host): Host {
    const checked = (path: string) => {
      if (!isOnDisk(path) || this.files.has(path) || isInOtherCheckout(path)) return path;
      const real = host.realPath(path);
      const holders = this.folders.filter((folder) => isWithin(real, folder));
      if (holders.length === 0) throw new Refused("it leads outside the repository, and is not read");
      if (holders.every((folder) => GIT_FILES.test(real.slice(folder.length - 1))))
        throw new Refused("it leads into .git, and is not read");
      return path;
    };
    // Another checkout is no part of `host`, and is a boundary of its own.
    const hostOf = (path: string) => {
      const root = otherCheckoutOf(path);
      return root === undefined ? host : (this.checkouts?.filesAt(root) ?? NO_FILES);
    };
    return {
      readFile: (path) => hostOf(path).readFile(checked(path)),
      readFolder: (path) => hostOf(path).readFolder(checked(path)),
      exists: (path) => hostOf(path).exists(path),
      realPath: (path) => hostOf(path).realPath(path),
    };
  }

  private allowFolder(folder: string): void {
    this.folders = [...new Set([...this.folders, folder, this.disk.realPath(folder)])];
  }

  private allowConfigsAbove(folder: string): void {
    const paths = ancestorsOf(folder).map((ancestor) => join(ancestor, CONFIG_NAME));
    const path = paths.find((one) => !isInAny(one, this.folders) && this.disk.exists(one));
    if (path !== undefined) this.allowConfig(path);
  }

  /** A configuration outside the repository is the user's own, and so is each place that it names. */
  private allowConfig(path: string): void {
    this.files.add(path);
    if (isInAny(path, this.folders) || isInAny(this.disk.realPath(path), this.folders)) return;
    const { folder, data, snapshots } = loadConfig(this.disk, path, []);
    const { baseline, helm = [], charts = [] } = data;
    const files = [
      ...snapshots.keys(),
      baseline ?? [],
      ...helm.flatMap(({ values = [] }) => values.filter((one) => !one.includes("*"))),
    ].flat();
    const globbed = helm.flatMap(({ values = [] }) =>
      values.filter((one) => one.includes("*")).map((one) => dirname(one.replace(/\*.*/, "*"))),
    );
    const folders = [
      ...globbed,
      ...helm.flatMap(({ chart, repository }) => (repository ? [] : chart)),
      ...charts.map((chart) => chart.path),
    ];
    // What it names inside the repository is still the repository's, and may be a link.
    const outside = (names: readonly string[]) =>
      names.map((name) => resolve(folder, name)).filter((one) => !isInAny(one, this.folders));
    for (const file of outside(files)) this.files.add(file);
    for (const chart of outside(folders)) this.allowFolder(repositoryOf(chart, this.disk) ?? chart);
  }
}
