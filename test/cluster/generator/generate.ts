import { drawApp, type App } from "./app";
import { Dice } from "./dice";
import { edited } from "./edits";
import { folderOf, textOf, type Folder } from "./formats";
import { drawPlatform, type Platform } from "./platform";

/** A repository at one commit. */
export interface Commit {
  readonly folders: readonly Folder[];
  /** By path: those of the folders, the platform's and the configuration. */
  readonly files: Readonly<Record<string, string>>;
}

export interface GeneratedScenario {
  readonly seed: number;
  readonly platform: Platform;
  readonly first: Commit;
  /** Edits one app, once the first commit is deployed. */
  readonly next?: Commit;
}

export function generateScenario(seed: number): GeneratedScenario {
  const dice = new Dice(String(seed));
  const platform = drawPlatform(dice.fork("platform"));
  const apps: App[] = [];
  for (const name of ["shop", "blog", "wiki"].slice(0, dice.pick([2, 2, 2, 2, 3]))) {
    apps.push(drawApp(dice.fork(name), name, platform, apps));
  }
  const commit = (all: readonly App[]) =>
    commitOf(
      platform,
      all.map((app) => folderOf(dice.fork(`format/${app.name}`), app)),
    );
  const changed = dice.percent(30) ? edited(dice, apps[0]) : undefined;
  return { seed, platform, first: commit(apps), next: changed && commit(apps.with(0, changed)) };
}

function commitOf({ areNodesGiven, hasSnapshot, nodes, files }: Platform, folders: readonly Folder[]): Commit {
  const config = { cluster: hasSnapshot ? { snapshot: "cluster.yaml" } : areNodesGiven ? { nodes: nodes.length } : {} };
  const shared = Object.entries({ ...files, ".claimcheck.yaml": [config] }).map(([path, all]) => [path, textOf(all)]);
  return { folders, files: Object.assign(Object.fromEntries(shared), ...folders.map((folder) => folder.files)) };
}
