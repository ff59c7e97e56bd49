import { basename, join, relative } from "node:path/posix";
import ignore from "ignore";
import type { SourceText } from "../../source/text";
import type { Value } from "../../source/value";
import type { FileReader } from "../../files/file-reader";
import { FileStore } from "../../files/file-store";
import { memoryHost } from "../../files/memory-host";
import { readValues } from "./values";

/** The files of a chart, as they were at one moment. */
export interface Chart {
  readonly folder: string;
  readonly name: string;
  readonly version: string;
  /** Whether its files are the user's to open and edit, unlike those of a packed or a fetched chart. */
  readonly isOwn: boolean;
  /** Chart.yaml */
  readonly manifest: SourceText;
  readonly metadata: Value | undefined;
  readonly dependencies: readonly Value[];
  readonly values: SourceText | undefined;
  readonly defaults: Value | undefined;
  /** For a packed chart, the other files of values that a release may pick. */
  readonly packedValues: readonly SourceText[];
  readonly templates: readonly SourceText[];
  /** What else helm may read. */
  readonly otherFiles: readonly SourceText[];
  readonly subcharts: readonly Chart[];
  /** Its own files that lead beyond the repository's boundary. Without them, it would print something else. */
  readonly refused: readonly string[];
}

/** Links can make a loop of folders. */
const MOST_LEVELS = 8;

export const isPacked = (path: string): boolean => path.endsWith(".tgz");

/** The chart in a folder or an archive, with the subcharts that are vendored in it. */
export function readChart(files: FileReader, folder: string, isOwn: boolean, levels = MOST_LEVELS): Chart | undefined {
  const archive = isPacked(folder) ? files.file(folder)?.source : undefined;
  if (archive) [files, isOwn] = [filesIn(archive), false];
  const refused: string[] = [];
  const read = (path: string) => {
    if (files.refusal(path) !== undefined) refused.push(path);
    return files.file(path)?.source;
  };
  const sourceAt = (name: string) => read(join(folder, name));
  const [manifest, values, requirements] = ["Chart.yaml", "values.yaml", "requirements.yaml"].map(sourceAt);
  if (!manifest || levels === 0) return undefined;
  const metadata = readValues(manifest);
  const rules = ignore({ allowRelativePaths: true }).add(sourceAt(".helmignore")?.text ?? "");
  const sourcesBelow = (path: string, depth: number): SourceText[] => {
    if (depth === MOST_LEVELS || rules.ignores(relative(folder, path))) return [];
    const source = read(path);
    if (source) return isPacked(path) ? [] : [source];
    return pathsIn(files, path).flatMap((inner) => sourcesBelow(inner, depth + 1));
  };
  const below = (path: string) => sourcesBelow(path, 0);
  const vendored = pathsIn(files, join(folder, "charts"));
  const ways = [join(folder, "templates"), join(folder, "charts"), ...vendored];
  for (const path of [...ways, ...vendored.map((subchart) => join(subchart, "Chart.yaml"))]) read(path);
  const templates = pathsIn(files, join(folder, "templates")).flatMap(below);
  const readsFiles = templates.some(({ text }) => text.includes(".Files"));
  const others = readsFiles ? pathsIn(files, folder).filter((path) => !STANDARD_NAMES.has(basename(path))) : [];
  return {
    folder,
    name: metadata?.get("name")?.text ?? basename(folder),
    version: metadata?.get("version")?.text ?? "",
    isOwn,
    manifest,
    metadata,
    dependencies: (metadata?.get("dependencies") ?? readValues(requirements)?.get("dependencies"))?.items ?? [],
    values,
    defaults: readValues(values),
    packedValues: archive
      ? pathsIn(files, folder)
          .flatMap(below)
          .filter(({ path }) => /values.*\.ya?ml$/.test(path.slice(folder.length)))
      : [],
    templates,
    otherFiles: [...(requirements ? [requirements] : []), ...others.flatMap(below)],
    subcharts: vendored.flatMap((path) => readChart(files, path, isOwn, levels - 1) ?? []),
    refused,
  };
}

// A schema is left out, since it can name others by URL, which helm would fetch.
const STANDARD_NAMES = new Set(
  "Chart.yaml values.yaml values.schema.json requirements.yaml templates charts .git node_modules".split(" "),
);

/** The host gives an archive as a JSON object of the texts in it. */
function filesIn({ path, text }: SourceText): FileReader {
  const texts = Object.entries(JSON.parse(text) as Record<string, string>);
  return new FileStore(memoryHost(new Map(texts.map(([name, content]) => [join(path, name), () => content]))));
}

/** The chart, and its subcharts at any depth. */
export const familyOf = (chart: Chart): Chart[] => [chart, ...chart.subcharts.flatMap(familyOf)];

/** The texts for helm, by their paths in the chart. `replaced` takes the place of some, by their own paths. */
export function layOut(chart: Chart, replaced: ReadonlyMap<string, string> = new Map()): Map<string, string> {
  const { folder, manifest, values, templates, otherFiles, subcharts } = chart;
  const own = [manifest, ...(values ? [values] : []), ...templates, ...otherFiles];
  return new Map([
    ...own.map(({ path, text }) => [relative(folder, path), replaced.get(path) ?? text] as const),
    ...subcharts.flatMap((subchart, index) =>
      Array.from(layOut(subchart, replaced), ([path, text]) => [`charts/${index}/${path}`, text] as const),
    ),
  ]);
}

/** The entry of Chart.yaml for the subchart that values and output know by this name. */
export function dependencyOf({ dependencies }: Chart, alias: string): Value | undefined {
  return dependencies.find((one) => (one.get("alias") ?? one.get("name"))?.text === alias);
}

export function subchartOf(chart: Chart, alias: string): Chart | undefined {
  const name = dependencyOf(chart, alias)?.get("name")?.text ?? alias;
  const [subchart, rival] = chart.subcharts.filter((one) => one.name === name);
  return rival ? undefined : subchart;
}

const pathsIn = (files: FileReader, folder: string) => files.list(folder)?.map((name) => join(folder, name)) ?? [];
