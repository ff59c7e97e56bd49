import { splitDocuments } from "../source/documents";
import type { Origin } from "../source/origin";
import { parseDocument, type Parsed, type Unreadable } from "../source/parse";
import type { SourceText, Span } from "../source/text";
import { Mapping, Scalar, Sequence, type Json, type Value } from "../source/value";
import { resourcesIn } from "../files/manifest-file";
import type { LiveCluster } from "./live-cluster";
import { readObjects } from "./objects";
import { objectsInTables } from "./tables";

/** What is left of a text once its objects are read. */
export interface Remainder {
  readonly text: string;
  /** The parts of it that were meant to be objects. */
  readonly unreadable: readonly Unreadable[];
}

/** Starts the comment by which a saved snapshot says when it was taken. */
export const AS_OF = "# As of ";

const START_OF_OBJECTS = /^(?:(?:- )?apiVersion: |items:\s*$|kind: |metadata:|\{\s*"(?:apiVersion|kind|items)")/m;

/** Reads the output of `kubectl get`: YAML, JSON, and the tables of nodes, classes and drivers. */
export function readDump(source: SourceText, cluster: LiveCluster): Remainder {
  const { text } = source;
  const found = text.search(START_OF_OBJECTS);
  const start = found < 0 ? text.length : found;
  const before = text.slice(0, start);
  cluster.noteTime(
    before
      .split("\n")
      .find((line) => line.startsWith(AS_OF))
      ?.slice(AS_OF.length)
      .trim(),
  );
  const objects: Value[] = [];
  const rest = [before];
  const unreadable: Unreadable[] = [];
  const documents = splitDocuments(source).filter(({ end }) => end > start);
  for (const part of documents.flatMap((one) => itemsOf({ ...one, start: Math.max(one.start, start) }))) {
    const { value, error } = parse(part);
    const own = objectsIn(value);
    if (error) unreadable.push(error);
    if (own.length === 0) rest.push(text.slice(part.start, part.end));
    for (const object of own) objects.push(object);
  }
  readObjects(objects, cluster);
  // A row says too little for anything but a survey.
  const origin = { document: { source, start: 0, end: 0 }, start: 0, end: 0, keyStart: 0, indirect: true };
  for (const row of objectsInTables(before)) cluster.resources.push(...resourcesIn(valueOf(row, origin)));
  return { text: rest.join("\n"), unreadable };
}

/** A whole cluster is too large for one document, and an item that was cut short must not take the others along. */
function itemsOf(document: Span): Span[] {
  const { source, start, end } = document;
  const text = source.text.slice(start, end);
  if (!/^- /m.test(text) || !/^(?:items:$|- apiVersion: )/m.test(text)) return [document];
  const starts = Array.from(text.matchAll(/^\S/gm), ({ index }) => start + index);
  return starts.map((from, index) => ({ source, start: from, end: starts[index + 1] ?? end }));
}

/** JSON cannot be split into its items, and may be too large to be read with its places. */
function parse(document: Span): Parsed {
  const { source, start, end } = document;
  const parsed = parseDocument(document);
  if (parsed.value) return parsed;
  try {
    return {
      value: valueOf(JSON.parse(source.text.slice(start, end)) as Json, { document, start, end, keyStart: start }),
    };
  } catch {
    return parsed;
  }
}

function valueOf(json: Json | undefined, origin: Origin): Value {
  if (typeof json !== "object" || json === null) return new Scalar(origin, json ?? null);
  const entries = new Map(Object.entries(json).map(([key, child]) => [key, valueOf(child, origin)]));
  return Array.isArray(json) ? new Sequence(origin, [...entries.values()]) : new Mapping(origin, entries);
}

function objectsIn(value: Value | undefined): Value[] {
  if (!value) return [];
  if (value.get("kind")?.text?.match(/.List$/)) return resourcesIn(value).map((one) => one.value);
  const list = value.entries.get("items") ?? value;
  if (list instanceof Sequence) return list.items.flatMap(objectsIn);
  return value.entries.has("metadata") || value.entries.has("involvedObject") ? [value] : [];
}
