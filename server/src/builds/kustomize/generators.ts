import { basename, dirname, resolve } from "node:path/posix";
import { wholeText } from "../../source/documents";
import type { Origin } from "../../source/origin";
import { Mapping, Scalar, Unknown, type Value } from "../../source/value";
import { lazyResource, type ManifestFile } from "../../files/manifest-file";
import type { Level } from "./level";
import { hasBeen, idOf, withValue } from "./object";
import { Slot } from "./slot";
import { causedBy, field, itemsAt, mappingOf, replacing, textAt } from "./values";

type Pair = readonly [string, Value];

/** Generates a ConfigMap or a Secret, which a replacement or a release may read. Its name gets no hash. */
export function generate(level: Level, kind: string, entry: Value, sharedOptions?: Value): void {
  const at = entry.origin;
  const read = (path: Value) => {
    const file = level.find(path);
    const folder = dirname(resolve(level.folder, path.text ?? ""));
    // A file that is there but is not text, such as an image, is no fault.
    const isThere = () => level.files.list(folder)?.includes(basename(path.text ?? ""));
    if (!file && (level.refused(path) ?? !isThere())) level.stage.skip(level.absent(path));
    return file;
  };
  // Read now, while reads are recorded. A Secret's inputs are never read.
  const envFiles = kind === "Secret" ? undefined : envEntries(entry).map(read);
  const textFiles = itemsAt(entry, "files").map(({ text = "", origin }): Pair => {
    const [key, path = key] = text.split("=") as [string, ...string[]];
    const source = envFiles && read(new Scalar(origin, path))?.source;
    return [basename(key), source ? wholeText(source) : new Unknown(causedBy(origin))];
  });
  const pairsOf = (key: string) => {
    const pairs = [sharedOptions, field(entry, "options")].flatMap((options) => [
      ...(field(options, key)?.entries ?? []),
    ]);
    return pairs.length > 0 ? new Mapping(causedBy(at), new Map(pairs)) : undefined;
  };
  const identity = field(entry, "metadata") ?? entry;
  const generated = lazyResource("v1", kind, () =>
    mappingOf(at, {
      apiVersion: new Scalar(causedBy(at), "v1"),
      kind: new Scalar(causedBy(at), kind),
      metadata: mappingOf(at, {
        name: field(identity, "name"),
        namespace: field(identity, "namespace"),
        labels: pairsOf("labels"),
        annotations: pairsOf("annotations"),
      }),
      data: envFiles?.every((file) => file !== undefined)
        ? dataOf(entry, envFiles, textFiles)
        : new Unknown(causedBy(at)),
    }),
  );

  const behavior = textAt(entry, "behavior");
  if (behavior !== "merge" && behavior !== "replace") {
    level.stage.slots.push(Slot.of(generated));
    return;
  }
  level.stage.apply({ reaches: (type) => type.kind === kind }, (object) => {
    const old = object.value;
    const data = field(generated.value, "data");
    if (!hasBeen(object, idOf(generated)) || !(old instanceof Mapping) || !data) return object;
    return withValue(object, old.with("data", behavior === "merge" ? mergedData(field(old, "data"), data) : data));
  });
}

function envEntries(entry: Value): Value[] {
  const single = field(entry, "env");
  return [...itemsAt(entry, "envs"), ...(single ? [single] : [])];
}

function mergedData(old: Value | undefined, added: Value): Value {
  if (!old || added.isUnknown) return added;
  if (old.isUnknown) return old;
  const pairs = Array.from(added.entries, ([key, value]): Pair => [key, replacing(value, old.entries.get(key))]);
  return new Mapping(old.origin, new Map([...old.entries, ...pairs]));
}

function dataOf(entry: Value, envFiles: readonly ManifestFile[], textFiles: readonly Pair[]): Value {
  const pairs = [...envFiles.flatMap(envPairs), ...itemsAt(entry, "literals").map(literalPair), ...textFiles];
  return new Mapping(causedBy(entry.origin), new Map(pairs));
}

/** `KEY=value` is not a YAML value of its own, so no fix may edit it. */
function literalPair({ text = "", origin }: Value): Pair {
  const [key = "", ...rest] = text.split("=");
  return [key, new Scalar(causedBy(origin), rest.join("=").replace(/^(["'])(.*)\1$/s, "$2"))];
}

function envPairs({ source }: ManifestFile): Pair[] {
  const document = { source, start: 0, end: source.text.length };
  return Array.from(source.text.matchAll(/^([ \t\uFEFF]*)([^\s#=][^=\r\n]*)=?(.*)$/gm), (match): Pair => {
    const [line, indent = "", key = "", value = ""] = match;
    const end = match.index + line.length;
    const origin: Origin = { document, keyStart: match.index + indent.length, start: end - value.length, end };
    return [key, new Scalar(causedBy(origin), value)];
  });
}
