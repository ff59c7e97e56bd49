import { isSafePlain } from "../source/scalars";
import { SourceText, type Span } from "../source/text";
import { asWritten, type Step, type Value } from "../source/value";
import { analysedKind, type Kind } from "../kubernetes/kinds";
import { HOSTNAME, REGION, ZONE } from "../kubernetes/nodes";
import type { KubeObject } from "../kubernetes/object";
import { Volume } from "../kubernetes/storage";
import { viewOf } from "../kubernetes/views";
import { isWorkload, type Workload } from "../kubernetes/workload";
import { distinctBy } from "../source/collections";
import { renderScript } from "../builds/script/render";
import { KEY } from "../index/keys";
import { ManifestFile } from "../files/manifest-file";
import { KUSTOMIZATION_NAMES } from "../files/paths";
import type { Explorer } from "../graph/explorer";
import { canSee, type Holder } from "../graph/graph";
import { podVolumesOf, reserverOf } from "./links";
import { buildsFrom, objectsFrom, type Cursor } from "./locate";
import { summaryOf } from "./summary";

interface Suggestion {
  readonly text: string;
  readonly detail: string;
  /** The value, where `text` is a key that is suggested with one. */
  readonly value?: string;
}

export interface Completions {
  /** The word that they replace. */
  readonly span: Span;
  readonly suggestions: readonly (Suggestion & { readonly insertion: string })[];
}

/** Stands in for the word being typed, so that an unfinished line parses and shows where it is. */
const MARK = "claimcheck-cursor";
const MOST = 100;

/** What names, label keys and label values are made of. */
const NAME = /^[\w./-]+$/;

const asScalar = (word: string, isQuoted: boolean) => (isQuoted || isSafePlain(word) ? word : JSON.stringify(word));

/** The names that fit at the cursor, nearest first. */
export function completionsAt(graph: Explorer, cursor: Cursor): Completions | undefined {
  const source = cursor.offset < 0 ? undefined : graph.revision.files.current(cursor.path)?.source;
  if (!source) return undefined;
  const { line, character } = source.positionAt(cursor.offset);
  const before = source.line(line).slice(0, character);
  const after = source.line(line).slice(character);
  // Without the lookbehind, the search would start again at each character of a long word.
  const [typed = "", rest = ""] = [/(?<![\w./-])[\w./-]*$/.exec(before)?.[0], /^[\w./-]*/.exec(after)?.[0]];
  const span = { source, start: cursor.offset - typed.length, end: cursor.offset + rest.length };
  const isBareKey = before.trim() === typed && after.trim() === rest;
  const quote = /["']/.exec(source.text.charAt(span.start - 1))?.[0];
  const closing = quote && !after.includes(quote) ? quote : "";
  const text = source.text.slice(0, span.start) + MARK + (isBareKey ? ": x" : closing) + source.text.slice(span.end);

  const file = new ManifestFile(new SourceText(source.path, text));
  for (const { apiVersion, kind, value } of (renderScript(file) ?? file).resources) {
    const known = analysedKind(apiVersion, kind);
    const path = known && pathToMark(value);
    const holders = path ? holdersOf(graph, cursor.path, known, value) : [];
    const fits = (name: string) => NAME.test(name) && name.includes(typed) && name !== MARK;
    const written = known && holders[0] && viewOf(known, value, holders[0].site);
    const found = [
      ...holders.flatMap((holder) => suggest(graph, holder, path ?? [], fits)),
      // The builds may still have the object as it last parsed.
      ...(isWorkload(written) ? volumeNames(written, path ?? []) : []),
    ];
    const suggestions = distinctBy(
      found.filter((one) => fits(one.text)).map((one) => (isBareKey ? one : { ...one, value: undefined })),
      (one) => `${one.text}=${one.value ?? ""}`,
    );
    const quoted = (word: string) => asScalar(word, quote !== undefined);
    const insertionOf = (one: Suggestion) => [one.text, one.value ?? []].flat().map(quoted).join(": ") + closing;
    if (suggestions.length > 0) {
      return { span, suggestions: suggestions.map((one) => ({ ...one, insertion: insertionOf(one) })) };
    }
  }
  return undefined;
}

/** It ends with the mark itself where that is a key. */
function pathToMark(value: Value): Step[] | undefined {
  if (value.text === MARK) return [];
  for (const [step, child] of [...value.entries, ...value.items.entries()]) {
    const below = step === MARK ? [] : pathToMark(child);
    if (below) return [step, ...below];
  }
  return undefined;
}

/** The object being typed, as each build has it, or else as it is written. */
function holdersOf({ revision }: Explorer, path: string, kind: Kind, value: Value): KubeObject[] {
  const site = revision.members.get(path)?.site;
  if (site) return [viewOf(kind, value, site)];
  const name = value.get("metadata", "name")?.text;
  const objects = objectsFrom(revision, path);
  const built = objects.filter((o) => o.kind === kind && o.nameValue && asWritten(o.nameValue) === name);
  // No build has an object whose text does not parse yet.
  return built.length > 0 ? built : buildsFrom(revision, path).map(({ site }) => viewOf(kind, value, site));
}

function suggest(
  graph: Explorer,
  holder: KubeObject,
  path: readonly Step[],
  fits: (name: string) => boolean,
): Suggestion[] {
  const at = (pattern: RegExp) => pattern.test(path.join(" "));
  const names = (kind: Kind, viewpoints: readonly Holder[] = viewpointsOf(graph, holder)) =>
    viewpoints.flatMap((from) =>
      inScope(graph, from, KEY.all(kind), ({ name }) => name !== undefined && fits(name)).map((object) => ({
        // Within a build, Kustomize adds any prefix to the reference as well.
        text: (object.site.build === from.site.build ? asWritten(object.heading) : object.name) ?? "",
        detail: summaryOf(graph, object),
      })),
    );
  if (at(/persistentVolumeClaim claimName$/)) return names("PersistentVolumeClaim");
  if (at(/claimRef name$/) && holder instanceof Volume) return names("PersistentVolumeClaim", [reserverOf(holder)]);
  if (at(/spec storageClassName$/)) return names("StorageClass");
  if (at(/spec volumeName$/)) return names("PersistentVolume");
  if (isWorkload(holder) && at(/volume(Mounts|Devices) \d+ name$/)) return volumeNames(holder, path);
  if (at(/ topologyKey$|(nodeSelectorTerms \d+|preference) matchExpressions \d+ key$/))
    return topologyKeys(graph, holder);
  const selector = path.lastIndexOf(holder.kind === "PodDisruptionBudget" ? "selector" : "labelSelector");
  return selector === -1
    ? []
    : labels(graph, holder, path.slice(selector + 1), holder.value.get(...path.slice(0, -2), "key"), fits);
}

/** A mount is offered the volumes. Mounts are usually written first, so a volume is offered those that still lack one. */
function volumeNames(workload: Workload, path: readonly Step[]): Suggestion[] {
  const awaited = workload.danglingMounts.map(({ text = "" }) => ({ text, detail: "mounted, and not yet a volume" }));
  const volumes = podVolumesOf(workload).map(({ at: { text = "" } }) => ({ text, detail: "a volume of this pod" }));
  const field = path.join(" ");
  if (/volume(Mounts|Devices) \d+ name$/.test(field)) return [...volumes, ...awaited];
  return /spec (volumes \d+|volumeClaimTemplates \d+ metadata) name$/.test(field) ? awaited : [];
}

/** An object beside a kustomization that does not list it yet is taken to be on its way into that one's builds. */
function viewpointsOf({ revision }: Explorer, holder: KubeObject): Holder[] {
  const { build, folder } = holder.site;
  const builds = build ? [] : KUSTOMIZATION_NAMES.flatMap((name) => buildsFrom(revision, `${folder}/${name}`));
  if (builds.length === 0) return [holder];
  return builds.flatMap(({ site, objects }) => {
    const namespaces = new Set(objects.flatMap(({ namespace }) => namespace ?? []));
    const keepsOwn = namespaces.size === 0 || (holder.namespace !== undefined && namespaces.has(holder.namespace));
    return Array.from(keepsOwn ? [holder.namespace] : namespaces, (namespace) => ({ site, namespace }));
  });
}

/** The visible objects under a key, nearest first. Those of another build are its own, apart from classes. */
function inScope(graph: Explorer, holder: Holder, key: string, accept: (object: KubeObject) => boolean): KubeObject[] {
  const { build } = holder.site;
  const isUsable = (object: KubeObject) =>
    canSee(holder, object) &&
    (object.kind === "StorageClass" || !build || !object.site.build || object.site.build === build) &&
    accept(object);
  const found = new Set<KubeObject>();
  for (const scope of holder.site.scopes) {
    for (const object of graph.revision.index.within(key, scope)) {
      if (isUsable(object) && found.add(object).size === MOST) return [...found];
    }
  }
  return [...found, ...graph.cluster(holder).live(key).filter(isUsable)].slice(0, MOST);
}

/** `path` leads from the selector to the cursor. `expressionKey` is the key of the expression whose value is typed. */
function labels(
  graph: Explorer,
  holder: KubeObject,
  path: readonly Step[],
  expressionKey: Value | undefined,
  fits: (name: string) => boolean,
): Suggestion[] {
  const [part, step, field] = path;
  const isKey = part === "matchLabels" ? step === MARK : part === "matchExpressions" && field === "key";
  const key = part === "matchLabels" ? step : field === "values" ? expressionKey?.text : undefined;
  const suggestionsOf = (object: KubeObject): Suggestion[] =>
    [...((isWorkload(object) ? object.podLabels?.entries : undefined) ?? [])].flatMap(([name, { string: value }]) => {
      const detail = `pods of ${object.title}`;
      if (isKey) return [{ text: name, value, detail }];
      return name === key && value !== undefined ? [{ text: value, detail }] : [];
    });
  const near = inScope(graph, holder, KEY.workloads, (object) => suggestionsOf(object).some(({ text }) => fits(text)));
  return [holder, ...near].flatMap(suggestionsOf);
}

function topologyKeys(graph: Explorer, holder: Holder): Suggestion[] {
  const nodes = graph.cluster(holder).live(KEY.all("Node"));
  const live = new Set(nodes.flatMap((node) => [...(node.labels?.entries.keys() ?? [])]));
  return [
    { text: HOSTNAME, detail: "each node" },
    { text: ZONE, detail: "each zone" },
    { text: REGION, detail: "each region" },
    ...Array.from(live, (text) => ({ text, detail: "a label of the snapshot's nodes" })),
  ];
}
