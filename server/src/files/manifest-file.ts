import { damageIn } from "../source/damage";
import { splitDocuments } from "../source/documents";
import { excerptOf, type DocumentSpan } from "../source/excerpt";
import { hasContent, parseDocument, type Parsed, type Unreadable } from "../source/parse";
import type { SourceText, Span } from "../source/text";
import { Mapping, Scalar, Sequence, Unknown, type Value } from "../source/value";
import { analysedKind } from "../kubernetes/kinds";
import { addTo, groupBy } from "../source/collections";
import { hostLanguageOf } from "./languages";

/** One object as a file or a build gives it. */
export interface Resource {
  readonly apiVersion: string;
  readonly kind: string;
  /** Worked out on first use for kinds that no rule reads, which hold most of a repository's bytes. */
  readonly value: Value;
}

interface Contents {
  readonly resources: readonly Resource[];
  /** Documents that look like manifests and cannot be read. Where its kind shows, each is also an unknown resource. */
  readonly unreadable: readonly Unreadable[];
}

/** One version of one file, parsed on demand. */
export class ManifestFile implements Contents {
  #contents: Contents | undefined;
  #documents: readonly Parsed[] | undefined;
  #previous: Contents | undefined;

  /**
   * `previous` is the file's last version: its objects stand in for documents that are half typed. With `isTrial`, they
   * also serve for documents that have not changed, although their positions may then be out of date.
   */
  constructor(
    readonly source: SourceText,
    previous?: ManifestFile,
    private readonly isTrial = false,
  ) {
    this.#previous = previous && (previous.#contents ?? previous.#previous);
  }

  get resources(): readonly Resource[] {
    return this.contents.resources;
  }

  get unreadable(): readonly Unreadable[] {
    return this.contents.unreadable;
  }

  /** Every document that is not empty, whether or not it is a manifest. */
  get documents(): readonly Parsed[] {
    return (this.#documents ??= splitDocuments(this.source).map(parseDocument).filter(hasContent));
  }

  private get contents(): Contents {
    // What a script or a page holds is its build's to read.
    this.#contents ??= contentsOf(
      hostLanguageOf(this.source) ? [] : splitDocuments(this.source),
      this.#previous,
      this.isTrial,
    );
    this.#previous = undefined;
    return this.#contents;
  }
}

export function lazyResource(apiVersion: string, kind: string, compute: () => Value): Resource {
  return new LazyResource(apiVersion, kind, compute);
}

export const isParsedAtOnce = (resource: Resource): boolean => !(resource instanceof LazyResource);

class LazyResource implements Resource {
  #value: Value | undefined;

  constructor(
    readonly apiVersion: string,
    readonly kind: string,
    private readonly compute: () => Value,
  ) {}

  get value(): Value {
    return (this.#value ??= this.compute());
  }
}

export function contentsOf(documents: readonly DocumentSpan[], previous?: Contents, isTrial = false): Contents {
  const unchanged = isTrial && previous ? parsedByText(previous) : undefined;
  const resources: Resource[] = [];
  const broken: Resource[] = [];
  const unreadable: Unreadable[] = [];
  for (const document of documents) {
    const { text } = excerptOf(document);
    const kept = unchanged?.get(text)?.pop();
    for (const resource of kept ?? []) resources.push(resource);
    if (lacksKind(text)) unreadable.push({ reason: "the object has no kind", at: document });
    if (kept || !MANIFEST_KEYS.every((key) => key.test(text))) continue;
    const header = /^\s*\{/.test(text) ? jsonHeader(text) : blockHeader(text);
    if (header && isParsedOnDemand(header, text)) {
      const compute = () => parseDocument(document).value ?? standIn(document, text);
      if (header.apiVersion && header.kind) resources.push(lazyResource(header.apiVersion, header.kind, compute));
    } else {
      const { value, error } = parseDocument(document);
      if (value) for (const resource of resourcesIn(value)) resources.push(resource);
      else if (looksLikeManifest(text)) {
        unreadable.push({ ...error, reason: plainReason(text, error.reason) });
        if (header) broken.push({ ...header, value: standIn(document, text) });
      }
    }
  }
  if (unreadable.length === 0) return { resources, unreadable };
  // Unless every broken document shows which object it is, any object that has gone may be in one of them.
  const named = broken.filter(({ value }) => value.get("metadata", "name")?.text !== undefined).map(identify);
  const mayBeBroken = (resource: Resource) => named.length < unreadable.length || named.includes(identify(resource));
  const lastGood = absentFrom(resources, previous?.resources ?? []).filter(mayBeBroken);
  return { resources: [...resources, ...lastGood, ...absentFrom(lastGood, broken)], unreadable };
}

function parsedByText({ resources, unreadable }: Contents): Map<string, Resource[][]> {
  const byText = new Map<string, Resource[][]>();
  if (unreadable.length > 0) return byText;
  for (const [{ source, start, end }, group] of groupBy(
    resources.filter(isParsedAtOnce),
    ({ value }) => value.origin.document,
  )) {
    addTo(byText, source.text.slice(start, end), group);
  }
  return byText;
}

interface Header {
  readonly apiVersion: string;
  readonly kind: string;
}

const MANIFEST_KEYS = [/\bapiVersion["']?\s*:/, /\bkind["']?\s*:/];
const HEADER_LINE = /^(apiVersion|kind|items|<<)[ \t]*:[ \t]*(?:["']?([\w./-]+)["']?[ \t]*(?:#.*)?$)?/gm;

/** The type of a document in block style, where its top-level lines leave no doubt about it. */
function blockHeader(text: string): Header | undefined {
  let apiVersion: string | undefined;
  let kind: string | undefined;
  // `matchAll` would copy the pattern for each document.
  HEADER_LINE.lastIndex = 0;
  for (let line = HEADER_LINE.exec(text); line; line = HEADER_LINE.exec(text)) {
    const [, key, value] = line;
    if (key === "apiVersion") apiVersion = value;
    else if (key === "kind") kind = value;
    else return undefined;
  }
  return apiVersion && kind ? { apiVersion, kind } : undefined;
}

/** Large JSON is mostly schemas that only mention the two keys, and the native parser finds that out far sooner. */
function jsonHeader(text: string): Header | undefined {
  try {
    const { apiVersion, kind, items } = JSON.parse(text) as Record<string, unknown>;
    const textOf = (field: unknown) => (typeof field === "string" ? field : "");
    return items ? undefined : { apiVersion: textOf(apiVersion), kind: textOf(kind) };
  } catch {
    return undefined;
  }
}

/** Other tools' files have an `apiVersion` too, but not with both of these. */
const lacksKind = (text: string) =>
  !/^(?:["']?kind["']? *: *(?:[^\s#]|(?:#.*)?\s*\n +\w)|<<)/m.test(text) &&
  [/^apiVersion:/m, /^metadata:/m, /^spec:/m].every((key) => key.test(text));

/** Only a headless Service matters to a StatefulSet. */
function isParsedOnDemand({ apiVersion, kind }: Header, text: string): boolean {
  return !analysedKind(apiVersion, kind) || (kind === "Service" && !text.includes("None"));
}

/** The parser's own words say little where the text is not meant to be YAML yet. */
function plainReason(text: string, complaint: string): string {
  return damageIn(text) ?? (/\{[{%]/.test(text) ? `a template, not YAML: ${complaint}` : complaint);
}

/** Broken YAML of some other tool may mention both keys too, but not as its outermost ones. */
function looksLikeManifest(text: string): boolean {
  return /^(?:[ \t{]*"apiVersion"|[ \t{]?apiVersion|kind)[ \t]*:/m.test(text);
}

/** The objects of a parsed document, with lists flattened. */
export function resourcesIn(value: Value): Resource[] {
  const apiVersion = value.get("apiVersion")?.text;
  const kind = value.get("kind")?.text;
  const items = value.entries.get("items");
  if (items instanceof Sequence) return items.items.map((item) => typedBy(value, item)).flatMap(resourcesIn);
  return apiVersion && kind ? [{ apiVersion, kind, value }] : [];
}

/** The API server leaves the type off the items of a typed list, such as a DeploymentList. */
function typedBy(list: Value, item: Value): Value {
  const apiVersion = list.get("apiVersion");
  const kind = list.get("kind");
  const itemKind = /^(.+)List$/.exec(kind?.text ?? "")?.[1];
  if (!(item instanceof Mapping) || item.get("kind") || !apiVersion || !kind || !itemKind) return item;
  const implied = (text: string | undefined) => new Scalar({ ...item.origin, indirect: true }, text ?? "");
  return item.with("apiVersion", item.get("apiVersion") ?? implied(apiVersion.text)).with("kind", implied(itemKind));
}

/** What is known of a broken document: perhaps its name, so that it still hides a farther object of that name. */
function standIn(document: Span, text: string): Value {
  const origin = { document, start: document.start, end: document.start, keyStart: document.start, indirect: true };
  const name = /^metadata:.*\r?\n(?:[ \t].*\r?\n)*? {1,4}name: *["']?([\w.-]+)["']?\s*(?:#.*)?$/m.exec(text)?.[1];
  const metadata = new Mapping(origin, new Map([["name", name ? new Scalar(origin, name) : new Unknown(origin)]]));
  return new Mapping(origin, new Map([["metadata", metadata]])).with("spec", new Unknown(origin));
}

const identify = ({ kind, value }: Resource) => `${kind}/${value.get("metadata", "name")?.text ?? ""}`;

function absentFrom(present: readonly Resource[], candidates: readonly Resource[]): Resource[] {
  const isAnalysed = (resource: Resource) =>
    isParsedAtOnce(resource) && analysedKind(resource.apiVersion, resource.kind);
  const known = new Set(present.filter(isAnalysed).map(identify));
  return candidates.filter((resource) => isAnalysed(resource) && !known.has(identify(resource)));
}
