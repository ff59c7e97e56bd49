import { dirname, relative, resolve } from "node:path/posix";
import picomatch from "picomatch";
import * as v from "valibot";
import { damageIn } from "../source/damage";
import { splitDocuments } from "../source/documents";
import { headSpan } from "../source/origin";
import { parseDocument, type Unreadable } from "../source/parse";
import { SourceText } from "../source/text";
import type { Json, Step, Value } from "../source/value";
import { reasonOf, type Host } from "../files/host";
import { readDump } from "../live/dump";
import { LiveCluster } from "../live/live-cluster";
import { matchesClaim } from "./patterns";
import { configSchema, sectionOf, type ClusterSettings, type ConfigData, type Severity } from "./schema";

export const CONFIG_NAME = ".claimcheck.yaml";

/** One `.claimcheck.yaml`. Where it has mistakes, the rest of it still applies. */
export class Config {
  readonly folder: string;
  private readonly excludes: (path: string) => boolean;
  readonly isExternalClaim: (name: string) => boolean;

  constructor(
    readonly path: string = "/",
    readonly data: ConfigData = {},
    /** The same data with its origins. */
    readonly written?: Value,
    readonly mistakes: readonly Unreadable[] = [],
    /** The live objects in each file that a `snapshot` names, by its path. */
    readonly snapshots: ReadonlyMap<string, LiveCluster> = new Map(),
  ) {
    this.folder = dirname(path);
    // A pattern that names a folder covers what is in it.
    const patterns = data.exclude?.map((pattern) => pattern.replace(/^\.?\/(?=.)|(?<=.)\/$/g, ""));
    this.excludes = matcher(patterns?.flatMap((pattern) => [pattern, `${pattern}/**`]));
    this.isExternalClaim = matcher(data.externalClaims);
  }

  isExcluded(path: string): boolean {
    return this.data.exclude !== undefined && this.excludes(relative(this.folder, path));
  }

  isDisposable(namespace: string | undefined, name: string): boolean {
    return this.data.disposable?.some((pattern) => matchesClaim(pattern, namespace, name)) ?? false;
  }

  severityOf(rule: string): Severity | "off" | undefined {
    const level = this.data.rules?.[rule];
    return level === false ? "off" : level;
  }

  /** Those that have an entry in `clusters`. */
  get clusterNames(): string[] {
    return Object.keys(this.data.clusters ?? {});
  }

  /** A cluster's entry in `clusters`, over `cluster`. A snapshot of its own also says its nodes and its default class. */
  settingsOf(cluster: string | undefined): ClusterSettings {
    const { cluster: common = {}, clusters = {} } = this.data;
    const own = cluster !== undefined && Object.hasOwn(clusters, cluster) ? clusters[cluster] : undefined;
    const storageClasses = { ...common.storageClasses, ...own?.storageClasses };
    return { ...(own?.snapshot === undefined && common), ...own, storageClasses };
  }

  snapshotPathOf(cluster: string | undefined): string | undefined {
    const { snapshot } = this.settingsOf(cluster);
    return snapshot === undefined ? undefined : resolve(this.folder, snapshot);
  }
}

const matcher = (globs: readonly string[] = []) => picomatch([...globs], { dot: true });

/** A configuration with its snapshots. */
export function loadConfig(host: Host, path: string, ruleIds: readonly string[]): Config {
  const mistakes: Unreadable[] = [];
  const read = (file: string, mistake: (reason: string) => Unreadable) => {
    try {
      const text = host.readFile(file);
      if (text !== undefined) return new SourceText(file, text);
      mistakes.push(mistake("no such file"));
    } catch (error) {
      mistakes.push(mistake(reasonOf(error)));
    }
    return undefined;
  };
  const source = read(path, (reason) => ({ reason, at: { source: new SourceText(path, ""), start: 0, end: 0 } }));
  if (!source) return new Config(path, {}, undefined, mistakes);
  const config = readConfig(source, ruleIds);
  const snapshots = new Map<string, LiveCluster>();
  for (const cluster of [undefined, ...config.clusterNames]) {
    const keys = [...sectionOf(cluster), "snapshot"];
    const setting = config.written?.get(...keys);
    const snapshotPath = config.snapshotPathOf(cluster);
    if (snapshotPath === undefined || !setting || snapshots.has(snapshotPath)) continue;

    const mistake = (reason: string) => ({ reason: `${keys.join(".")}: ${reason}`, at: headSpan(setting.origin) });
    const text = read(snapshotPath, mistake);
    const live = new LiveCluster();
    const { unreadable = [] } = text ? readDump(text, live) : {};
    if (text && live.resources.length + unreadable.length === 0)
      mistakes.push(mistake("the file holds no Kubernetes objects"));
    mistakes.push(...unreadable);
    snapshots.set(snapshotPath, live);
  }
  return new Config(path, config.data, config.written, [...config.mistakes, ...mistakes], snapshots);
}

/** What the schema cannot say of the items of a list. */
const ITEM_RULES: readonly { list: string; expected: string; isWhole: (item: Value) => boolean }[] = [
  {
    list: "images",
    expected: "like or dataDirectory",
    isWhole: (item) => !!(item.get("like") ?? item.get("dataDirectory")),
  },
  {
    list: "approved",
    expected: "either claim or unread",
    isWhole: (item) => !item.get("claim") !== !item.get("unread"),
  },
];

export function readConfig(source: SourceText, ruleIds: readonly string[]): Config {
  const documents = splitDocuments(source)
    .map(parseDocument)
    .filter(({ value }) => value?.toJSON() !== null);
  const [{ value, error } = { value: undefined, error: undefined }, surplus] = documents;
  const damage = damageIn(source.text);
  const explained = (all: readonly Unreadable[]) =>
    all.map((one) => (damage === undefined ? one : { ...one, reason: `${one.reason} (${damage})` }));
  if (!value) return new Config(source.path, {}, undefined, explained(error ? [error] : []));

  const mistakes: Unreadable[] = [];
  if (surplus?.value) mistakes.push({ reason: "expected one document", at: headSpan(surplus.value.origin) });
  const schema = configSchema(ruleIds);
  const faulty = new Set<Value>();
  const faultyItems = new Set<Value>();
  // The schema names only the first unknown key of a mapping, so it is asked again without those that it has named.
  for (let known = -1; known < faulty.size;) {
    known = faulty.size;
    for (const issue of v.safeParse(schema, jsonWithout(value, faulty) ?? {}).issues ?? []) {
      const path = issue.path?.map(({ key }) => key as Step) ?? [];
      const along = path.flatMap((_, depth) => value.get(...path.slice(0, depth + 1)) ?? []);
      const culprit = along.at(-1) ?? value;
      const reason = path.length > 0 ? `${path.join(".")}: ${issue.message}` : issue.message;
      if (!mistakes.some((one) => one.reason === reason)) mistakes.push({ reason, at: headSpan(culprit.origin) });
      // A list item stands or falls as a whole, but only later, so that the others keep their numbers.
      const item = along[path.findIndex((step) => typeof step === "number")];
      (item ? faultyItems : faulty).add(item ?? culprit);
    }
  }
  for (const item of faultyItems) faulty.add(item);
  for (const { list, isWhole, expected } of ITEM_RULES) {
    for (const item of value.get(list)?.items ?? []) {
      if (faulty.has(item) || isWhole(item)) continue;
      mistakes.push({ reason: `${list}: expected ${expected}`, at: headSpan(item.origin) });
      faulty.add(item);
    }
  }
  const rest = v.safeParse(schema, jsonWithout(value, faulty) ?? {});
  return new Config(source.path, rest.success ? rest.output : {}, value, explained(mistakes));
}

/** An empty setting counts as absent. */
function jsonWithout(value: Value, faulty: ReadonlySet<Value>): Json | undefined {
  if (faulty.has(value)) return undefined;
  if (value.items.length > 0) return value.items.filter((item) => !faulty.has(item)).map((item) => item.toJSON());
  if (value.entries.size === 0) return value.toJSON() ?? undefined;
  const entries = Array.from(value.entries, ([key, child]) => [key, jsonWithout(child, faulty)] as const);
  return Object.fromEntries(entries.filter(([, json]) => json !== undefined));
}
