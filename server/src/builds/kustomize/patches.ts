import { analysedKind } from "../../kubernetes/kinds";
import { valueSpan } from "../../source/origin";
import { Mapping, mapValues, Scalar, Sequence, type Value } from "../../source/value";
import { documentsOf } from "./documents";
import { applyJsonPatch } from "./json-patch";
import type { Level } from "./level";
import { mergeSchemaOf } from "./merge-schema";
import { hasBeen, idOf, pickedBy, rememberingId, withValue, type BuildObject } from "./object";
import { patchTargetOf } from "./selectors";
import { keepingLabelsShared, withLabelsUnshared } from "./shared-labels";
import type { Selection, Stage } from "./stage";
import { strategicMerge } from "./strategic-merge";
import { emptyMapping, field, isNull, textAt, Unevaluable } from "./values";

/** An entry of `patches` or, if `isLegacy`, of `patchesJson6902`. */
export function applyPatch(level: Level, entry: Value, isLegacy = false): void {
  const { stage } = level;
  // Before version 5, Kustomize took a bare path here as it does under `patchesStrategicMerge`.
  if (entry.text !== undefined && !isLegacy) {
    applyLegacyMerge(level, entry);
    return;
  }
  stage.attempt(() => {
    const target = field(entry, "target");
    const selection = target && patchTargetOf(target);
    stage.attempt(() => {
      const documents = patchDocuments(level, entry);
      const [first] = documents;
      if (!first) return;
      if (!selection) {
        for (const document of documents) mergeByName(stage, document, entry);
      } else if (documents.length > 1) {
        throw new Unevaluable("a patch with a target must be one document", entry.origin);
      } else if (first instanceof Sequence) {
        applyOperations(stage, selection, first.items, field(target, "kind"), isLegacy);
      } else merge(stage, selection, withPairsAsText(first), entry);
    }, selection);
  });
}

/** An entry of `patchesStrategicMerge`. */
export function applyLegacyMerge(level: Level, entry: Value): void {
  level.stage.attempt(() => {
    for (const document of level.readFileOrInline(entry).flatMap(flattened)) {
      mergeByName(level.stage, withPairsAsText(document), entry);
    }
  });
}

function patchDocuments(level: Level, entry: Value): Value[] {
  const path = field(entry, "path");
  const inline = field(entry, "patch") ?? field(entry, "jsonOp");
  if (inline?.text) return documentsOf(inline, inline).flatMap(flattened);
  if (path) return level.read(path).flatMap(flattened);
  throw new Unevaluable(`a patch needs a "path" or a "patch"`, entry.origin);
}

function flattened(document: Value): readonly Value[] {
  return textAt(document, "kind").endsWith("List") ? (field(document, "items")?.items ?? [document]) : [document];
}

function applyOperations(
  stage: Stage,
  selection: Selection,
  operations: readonly Value[],
  kind: Value | undefined,
  isLegacy: boolean,
): void {
  const paths = operations.map((operation) => textAt(operation, "path"));
  const annotating = operations.find((_, index) => paths[index]?.startsWith("/metadata/annotations"));
  const change = (object: BuildObject) => {
    const patched = applyJsonPatch(annotating ? withAnnotations(object.value, annotating) : object.value, operations);
    // References follow a rename by `patches`, but not one by the legacy field.
    return withLabelsUnshared(withValue(pickedBy(isLegacy ? object : rememberingId(object), kind), patched));
  };
  stage.apply(selection, change, paths.includes("/kind"));
}

/** The real tool keeps notes of its own in the annotations, so a patch can count on their being there. */
function withAnnotations(object: Value, cause: Value): Value {
  const metadata = field(object, "metadata");
  if (!(object instanceof Mapping && metadata instanceof Mapping) || field(metadata, "annotations")) return object;
  return object.with("metadata", metadata.with("annotations", emptyMapping(cause.origin)));
}

function mergeByName(stage: Stage, patch: Value, entry: Value): void {
  const id = idOf({ apiVersion: textAt(patch, "apiVersion"), kind: textAt(patch, "kind"), value: patch });
  if (!id.kind || !id.name) {
    throw new Unevaluable("a patch without a target needs a kind and a name", patch.origin);
  }
  const sameKind: Selection = { reaches: (type) => type.kind === id.kind };
  const matches = (object: BuildObject) => hasBeen(object, id);
  const named = stage.reachedBy({ reaches: ({ isAnalysed }) => isAnalysed, name: id.name }).map(([, slot]) => slot);
  const found = named.filter((slot) => slot.object && matches(slot.object));
  const isJudged = () =>
    analysedKind(id.apiVersion, id.kind) ?? stage.slots.some((s) => s.isAnalysed && s.kind === id.kind);
  if (found.length > 1 || (found.length === 0 && isJudged() && stage.isWhole)) {
    const count = found.length > 1 ? "more than one" : "no";
    stage.obscure(new Unevaluable(`the patch for "${id.name}" matches ${count} ${id.kind}`, patch.origin), sameKind);
  } else {
    const reaches: Selection["reaches"] = (type) => sameKind.reaches(type) || found.some((slot) => slot === type);
    merge(stage, { reaches, matches, name: id.name }, patch, entry);
  }
}

function merge(stage: Stage, selection: Selection, patch: Value, entry: Value): void {
  if (!(patch instanceof Mapping)) throw new Unevaluable("a patch must be a mapping or a list", patch.origin);
  const allows = (option: string) => field(field(entry, "options"), option)?.isTrue ?? false;
  const changesName = allows("allowNameChange");
  const changesKind = allows("allowKindChange");
  const body = withoutIdentity(patch, changesName, changesKind);
  const { hasCustomSchema } = stage;
  const change = (object: BuildObject) => {
    const merged = strategicMerge(object.value, body, hasCustomSchema ? "custom" : mergeSchemaOf(object));
    if (!merged) return undefined;
    const picked = pickedBy(object, field(field(entry, "target"), "kind"), field(patch, "kind"));
    return keepingLabelsShared(
      withValue(changesName || changesKind ? rememberingId(picked) : picked, keepingIdentity(merged, object.value)),
      object,
    );
  };
  stage.apply(selection, change, changesKind);
}

/** With a target, or in the legacy field, a null sets a label or an annotation to "null" rather than delete it. */
function withPairsAsText(patch: Value): Value {
  const asText = (value: Value) => {
    const { source, start, end } = valueSpan(value.origin);
    return isNull(value)
      ? new Scalar(value.origin, value.origin.indirect ? "null" : source.text.slice(start, end))
      : value;
  };
  const metadata = field(patch, "metadata");
  if (!(patch instanceof Mapping && metadata instanceof Mapping)) return patch;
  const converted = ["labels", "annotations"].reduce((result, key) => {
    const pairs = field(metadata, key);
    return pairs ? result.with(key, mapValues(pairs, asText)) : result;
  }, metadata);
  return patch.with("metadata", converted);
}

/** These fields of a patch only say which object it is for. */
function withoutIdentity(patch: Mapping, changesName: boolean, changesKind: boolean): Mapping {
  const omit = (mapping: Value, keys: string[]) =>
    new Mapping(mapping.origin, new Map([...mapping.entries].filter(([key]) => !keys.includes(key))));
  const body = omit(patch, changesKind ? ["apiVersion"] : ["apiVersion", "kind"]);
  const metadata = field(patch, "metadata");
  if (!(metadata instanceof Mapping)) return body;
  return body.with("metadata", omit(metadata, changesName ? ["namespace"] : ["namespace", "name"]));
}

/** Puts back what `$patch: replace` took of the identity. */
function keepingIdentity(merged: Value, base: Value): Value {
  const restore = (mapping: Value | undefined, from: Value | undefined, keys: string[]) =>
    keys.reduce((result, key) => {
      const value = field(from, key);
      return result instanceof Mapping && value && !field(result, key) ? result.with(key, value) : result;
    }, mapping);
  const metadata = restore(field(merged, "metadata"), field(base, "metadata"), ["name", "namespace"]);
  const object = merged instanceof Mapping && metadata ? merged.with("metadata", metadata) : merged;
  return restore(object, base, ["apiVersion", "kind", "metadata"]) ?? merged;
}
