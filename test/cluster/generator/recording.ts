import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { objectsOf } from "./build";
import type { Folder } from "./formats";
import type { GeneratedScenario } from "./generate";
import type { Observation } from "./run";

/** What a scenario deploys, and what the control plane made of it. It owes nothing to Claimcheck. */
export interface Recording {
  /** Each has the path of its `folder` too. */
  readonly objects: readonly object[];
  /** The objects that the next commit adds or changes. */
  readonly changes: readonly object[];
  readonly runs: Observation[][];
}

/** Raise it when runs are made or observed differently, so that no figure mixes old recordings with new. */
const HARNESS_VERSION = 1;

const build = async (folder: Folder) => (await objectsOf(folder)).map((object) => ({ ...object, folder: folder.path }));

/** The recording that `shelf` keeps of these very files, or else one with no runs. */
export async function recordingOf(scenario: GeneratedScenario, shelf: string | undefined): Promise<Recording> {
  if (shelf && existsSync(pathOf(scenario, shelf))) return JSON.parse(readFileSync(pathOf(scenario, shelf), "utf8"));
  const { first, next } = scenario;
  const edited = next?.folders.filter((folder, index) => !isDeepStrictEqual(folder, first.folders[index])) ?? [];
  const [objects, later] = await Promise.all(
    [first.folders, edited].map(async (folders) => (await Promise.all(folders.map(build))).flat()),
  );
  return { objects, changes: later.filter((one) => !objects.some((old) => isDeepStrictEqual(old, one))), runs: [] };
}

export function keep(scenario: GeneratedScenario, shelf: string, recording: Recording) {
  mkdirSync(shelf, { recursive: true });
  writeFileSync(pathOf(scenario, shelf), JSON.stringify(recording));
}

function pathOf({ seed, first, next }: GeneratedScenario, shelf: string) {
  const digest = createHash("sha1").update(JSON.stringify([HARNESS_VERSION, first.files, next?.files]));
  return join(shelf, `${seed}-${digest.digest("hex").slice(0, 8)}.json`);
}
