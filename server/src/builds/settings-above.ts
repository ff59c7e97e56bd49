import { dirname } from "node:path/posix";
import { groupBy, groupByEach, memoized } from "../source/collections";
import type { Value } from "../source/value";
import type { FileStore } from "../files/file-store";
import { isKustomizationPath } from "../files/paths";
import type { RenderedBuild } from "./build";
import { canonicalDigestOf } from "./inputs";
import { isInline, parseAll } from "./kustomize/documents";
import { kustomizationOf } from "./kustomize/settings";
import { field, itemsAt } from "./kustomize/values";
import { pathOfEntry } from "./remote";

const RENAMING = ["namespace", "targetNamespace", "namePrefix", "nameSuffix", "replicas"];
const PATCHING = ["patches", "patchesStrategicMerge", "patchesJson6902", "replacements", "transformers"];
/** A patch of one of these cannot delete or change a claim. */
const WITHOUT_CLAIMS =
  /^(Deployment|DaemonSet|Job|CronJob|Service|Ingress|ConfigMap|Secret|ServiceAccount|\w*Role\w*)$/;

interface Level {
  readonly folder: string;
  readonly settings: Value | undefined;
}

/**
 * For the kustomization at a path, a digest of all that may rename or change the claims of an unread resource that it lists.
 * A build's unread resources share most of that work.
 */
export function settingsAboveIn(build: RenderedBuild, files: FileStore): (path: string) => string {
  const levels = [...build.files.keys()].filter(isKustomizationPath).flatMap((one): Level | [] => {
    const file = files.current(one);
    return file ? { folder: dirname(one), settings: kustomizationOf(file).settings } : [];
  });
  const byFolder = groupBy(levels, ({ folder }) => folder);
  const includers = groupByEach(levels, (level) => foldersNamedBy(level, ["resources", "bases", "components"]));
  const digestOf = memoized((start) => {
    const folders = new Set([start]);
    for (const folder of folders) for (const level of includers.get(folder) ?? []) folders.add(level.folder);
    // A component changes all that its kustomization has.
    for (const folder of folders)
      for (const component of foldersNamedBy(byFolder.get(folder)?.[0], ["components"])) folders.add(component);
    return digestOfEffects(
      [...folders].flatMap((folder) => byFolder.get(folder) ?? []),
      build,
      files,
    );
  });
  return (path) => digestOf(dirname(path));
}

function foldersNamedBy(level: Level | undefined, keys: readonly string[]): string[] {
  if (!level) return [];
  return keys.flatMap((key) => itemsAt(level.settings, key)).map(({ text = "" }) => pathOfEntry(level.folder, text));
}

function digestOfEffects(levels: readonly Level[], build: RenderedBuild, files: FileStore): string {
  const { renderer, namespace } = build.recipe;
  const ofOwner = renderer.type === "argo" ? field(renderer.source, "kustomize") : build.owner?.get("spec");
  const above = [...levels, { folder: build.site.folder, settings: ofOwner }];
  const effects = above.flatMap(({ folder, settings }) => [
    ...RENAMING.flatMap((key) => (field(settings, key) ? [[key, field(settings, key)]] : [])),
    ...PATCHING.flatMap((key) => itemsAt(settings, key)).flatMap((entry) => effectOf(entry, folder, files)),
  ]);
  return canonicalDigestOf([namespace, effects]);
}

function effectOf(entry: Value, folder: string, files: FileStore): unknown[] {
  const written = entry.text === undefined ? (field(entry, "patch") ?? field(entry, "path")) : entry;
  const holder =
    written &&
    (isInline(written) || field(entry, "patch") ? written : files.current(pathOfEntry(folder, written.text ?? "")));
  const documents = holder ? parseAll(holder).map(({ value }) => value) : [entry];
  const target = field(entry, "target");
  return documents
    .filter((document) => !WITHOUT_CLAIMS.test((target ?? document)?.get("kind")?.text ?? ""))
    .map((document) => [target, document]);
}
