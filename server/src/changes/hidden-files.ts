import { dirname, join } from "node:path/posix";
import { ancestorsOf, compareText, KUSTOMIZATION_NAMES } from "../files/paths";
import { isManifestPath, isOthersCode } from "../config/discovery";
import type { Revision } from "../index/revision";
import { GateSettings } from "./settings";

/**
 * The changed manifests that a search of either revision does not find, since .gitignore, a folder named `vendor` or a new
 * `exclude` is in the way. With them come the manifests beside them, and the charts and kustomizations above.
 */
export function hiddenChanges(past: Revision, present: Revision, changed: readonly string[]): string[] {
  const revisions = [past, present];
  const settings = new GateSettings(past, present);
  const isHidden = (path: string) =>
    present.layout.rootOf(path) !== undefined &&
    revisions.some(({ discovery }) => !discovery.reaches(path, false)) &&
    revisions.some(({ host }) => host.exists(path) && !isOthersCode(path, host)) &&
    !settings.excludes(path);
  const folders = new Set(changed.filter((path) => isManifestPath(path) && isHidden(path)).map(dirname));
  const around = [...folders].flatMap((folder) => [
    ...revisions.flatMap(({ files }) => files.list(folder) ?? []).map((name) => join(folder, name)),
    ...ancestorsOf(folder).flatMap((one) => ["Chart.yaml", ...KUSTOMIZATION_NAMES].map((name) => join(one, name))),
  ]);
  return [...new Set(around)].filter((path) => isManifestPath(path) && isHidden(path)).sort(compareText);
}
