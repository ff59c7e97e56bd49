import { join, resolve } from "node:path/posix";
import minVersion from "semver/ranges/min-version";
import satisfies from "semver/functions/satisfies";
import validRange from "semver/ranges/valid";
import { distinctBy } from "../../source/collections";
import { SourceText } from "../../source/text";
import type { Value } from "../../source/value";
import type { ChartClass } from "../../kubernetes/storage-charts";
import { isInOtherCheckout } from "../../files/other-checkouts";
import type { Reader } from "../reader";
import { isPacked, readChart, type Chart } from "./chart";
import { digestOf } from "./helm";
import { readValues } from "./values";

/** A chart in a chart repository. */
export interface ChartRequest {
  /** An HTTP URL, an `oci://` URL without the chart's name, or `@name` for one of the user's helm repositories. */
  readonly repository: string | undefined;
  readonly name: string;
  /** A version, a range, an OCI tag or a `sha256:` digest. Nothing for the latest. */
  readonly version: string | undefined;
  readonly isPlainHttp?: boolean;
}

export type ChartSource = { readonly folder: string } | { readonly request: ChartRequest; readonly from: string };

/** What became of a request. */
export interface ChartUse {
  readonly request: ChartRequest;
  /** `outdated`: the parent chart has a copy of another version. */
  readonly from: "stand-in" | "repository" | "vendored" | "cache" | "outdated" | "nowhere";
  /** The version that was used, where that is not one that was asked for. */
  readonly otherVersion?: string;
  /** Those that a storage chart makes. */
  readonly classes?: readonly ChartClass[];
  /** Those of `BACKUP_SETTINGS` that the release sets. */
  readonly settings?: ReadonlyMap<string, Value | undefined>;
}

export interface FoundChart {
  /** With all its dependencies. Nothing if it, or one of them, is missing. */
  readonly chart: Chart | undefined;
  /** Every chart that was found on the way, whole or not. */
  readonly parts: readonly Chart[];
  readonly uses: readonly ChartUse[];
  /** The folder that should have had a chart. */
  readonly missingFolder?: string;
}

export const describeRequest = ({ name, version }: ChartRequest): string => (version ? `${name} ${version}` : name);

/** Where `claimcheck fetch` puts a chart. */
export function cachePathOf(cache: string, { repository = "", name, version = "latest" }: ChartRequest): string {
  const readable = `${name}-${version}`.replace(/[^\w.-]+/g, "_").slice(0, 80);
  return join(cache, "charts", `${readable}-${digestOf([trimmed(repository), name, version]).slice(0, 16)}.tgz`);
}

const trimmed = (url: string) => url.replace(/\/+$/, "");

/** `trail` is the folders of the charts that depend on this one. */
export function findChart(source: ChartSource, reader: Reader, trail: readonly string[] = []): FoundChart {
  if ("folder" in source) {
    const found = chartAt(source.folder, !isInOtherCheckout(source.folder), reader, trail);
    return found ?? { chart: undefined, parts: [], uses: [], missingFolder: source.folder };
  }
  const { request } = source;
  const { cache } = reader.layout.options;
  const places = [
    ["stand-in", () => standInFor(request, source.from, reader)],
    [
      "repository",
      // A release that takes any version may well mean a namesake.
      () =>
        trail.length > 0 || !fits("999999.0.0", request.version) ? copyInRepository(request, reader, trail) : undefined,
    ],
    ["cache", () => cache && cachePathOf(cache, request)],
  ] as const;
  for (const [from, locate] of places) {
    const folder = locate();
    const found = folder ? chartAt(folder, from === "repository", reader, trail) : undefined;
    if (found) {
      const version = from === "stand-in" ? found.chart?.version : undefined;
      const otherVersion = version === undefined || fits(version, request.version) ? undefined : version;
      return { ...found, uses: [{ request, from, otherVersion }, ...found.uses] };
    }
    if (folder && from === "stand-in") return { chart: undefined, parts: [], uses: [], missingFolder: folder };
  }
  return { chart: undefined, parts: [], uses: [{ request, from: "nowhere" }] };
}

export function fits(version: string, wanted = "*"): boolean {
  return (
    version === wanted || satisfies(version, wanted.replaceAll(",", " "), { loose: true, includePrerelease: true })
  );
}

/** The narrowest entry of `charts:` that matches. */
function standInFor(request: ChartRequest, from: string, { layout }: Reader): string | undefined {
  const { folder, data } = layout.configAt(from);
  const urls = [request.repository ?? "", `${trimmed(request.repository ?? "")}/${request.name}`].map(trimmed);
  const isAsked = (version: string) => fits(version, request.version) || fits(request.version ?? "", version);
  const [entry] = (data.charts ?? [])
    .filter(({ name, repository }) => name === request.name && (!repository || urls.includes(trimmed(repository))))
    .filter(({ version }) => version === undefined || isAsked(version))
    .sort((a, b) => Object.keys(b).length - Object.keys(a).length);
  return entry && resolve(folder, entry.path);
}

const copyInRepository = (request: ChartRequest, reader: Reader, trail: readonly string[]) =>
  reader.charts().find((folder) => !trail.includes(folder) && isCopyOf(request, folder, reader));

/** A wrapper often has the name, and even the version, of the chart that it wraps. */
function isCopyOf({ name, version }: ChartRequest, folder: string, reader: Reader): boolean {
  const source = reader.file(join(folder, "Chart.yaml"))?.source;
  const metadata = source?.text.includes(name) ? readValues(source) : undefined;
  const wraps = metadata?.get("dependencies")?.items.some((one) => one.get("name")?.text === name);
  return metadata?.get("name")?.text === name && !wraps && fits(metadata.get("version")?.text ?? "", version);
}

function chartAt(folder: string, isOwn: boolean, reader: Reader, trail: readonly string[]): FoundChart | undefined {
  if (trail.includes(folder)) return undefined;
  return reader.remember(`chart ${folder}`, [isOwn, trail], (own) => {
    const chart = readChart(own, folder, isOwn);
    return chart && withDependencies(chart, own, [...trail, folder]);
  });
}

function withDependencies(chart: Chart, reader: Reader, trail: readonly string[]): FoundChart {
  const named = new Set(chart.dependencies.map((one) => one.get("name")?.text));
  const parts = [
    ...chart.dependencies.map((dependency) => findDependency(chart, dependency, reader, trail)),
    ...chart.subcharts.filter(({ name }) => !named.has(name)).map((one) => withDependencies(one, reader, trail)),
  ];
  const subcharts = distinctBy(
    parts.flatMap((part) => part.chart ?? []),
    ({ folder, version }) => `${folder} ${version}`,
  );
  return {
    chart: parts.every((part) => part.chart) ? { ...chart, subcharts } : undefined,
    parts: [chart, ...parts.flatMap((part) => part.parts)],
    uses: parts.flatMap(({ uses }) => uses),
    missingFolder: parts.find((part) => part.missingFolder)?.missingFolder,
  };
}

function findDependency(parent: Chart, dependency: Value, reader: Reader, trail: readonly string[]): FoundChart {
  const [name = "", range, repository] = ["name", "version", "repository"].map((key) => dependency.get(key)?.text);
  const vendored = parent.subcharts.filter((one) => one.name === name);
  const unpacked = vendored.find(({ folder }) => !isPacked(folder));
  const fitting = vendored.find(({ version }) => fits(version, range)) ?? unpacked;
  const sibling = repository?.startsWith("file://") ? resolve(parent.folder, repository.slice(7)) : undefined;
  // An archive of a sibling is only what `helm dependency build` last made of it.
  const fromSibling = sibling && !unpacked ? chartAt(sibling, parent.isOwn, reader, trail) : undefined;
  if (fromSibling) return fromSibling;
  const request = { repository, name, version: lockedVersion(parent, name, range, reader) ?? range };
  const using = (found: FoundChart, use: Omit<ChartUse, "request">) => ({
    ...found,
    uses: [{ request, ...use }, ...found.uses],
  });
  if (fitting)
    return parent.isOwn && isPacked(fitting.folder)
      ? using(withDependencies(fitting, reader, trail), { from: "vendored" })
      : withDependencies(fitting, reader, trail);
  if (sibling) return { chart: undefined, parts: [], uses: [], missingFolder: sibling };

  const found = findChart({ request, from: parent.folder }, reader, trail);
  if (found.chart) return { ...found, chart: passingFor(found.chart, range) };
  // In a repository of charts, a library is released before the locks of those that use it follow.
  const newer = found.parts.length > 0 ? undefined : copyInRepository({ ...request, version: range }, reader, trail);
  const ahead = newer === undefined ? undefined : chartAt(newer, parent.isOwn, reader, trail);
  if (ahead) return using(ahead, { from: "repository", otherVersion: ahead.chart?.version });
  const [outdated] = vendored;
  if (!outdated) return found;
  return { chart: outdated, parts: [outdated], uses: [{ request, from: "outdated", otherVersion: outdated.version }] };
}

function lockedVersion({ folder }: Chart, name: string, range: string | undefined, reader: Reader): string | undefined {
  const locks = ["Chart.lock", "requirements.lock"].map((file) => readValues(reader.file(join(folder, file))?.source));
  const entries = locks.flatMap((lock) => lock?.get("dependencies")?.items ?? []);
  const versions = entries.flatMap((one) => (one.get("name")?.text === name && one.get("version")?.text) || []);
  return versions.find((version) => fits(version, range));
}

/** Helm applies a dependency's alias and condition only to a subchart of a version that it allows. */
function passingFor(chart: Chart, range: string | undefined): Chart {
  const version = fits(chart.version, range) || !validRange(range) ? undefined : minVersion(range ?? "*")?.version;
  if (version === undefined) return chart;
  const { path, text } = chart.manifest;
  return { ...chart, version, manifest: new SourceText(path, text.replace(/^version:.*/m, `version: ${version}`)) };
}
