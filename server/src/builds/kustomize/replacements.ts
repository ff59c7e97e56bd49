import { analysedKind } from "../../kubernetes/kinds";
import { resolvePlain } from "../../source/scalars";
import { Scalar, Unknown, type Value } from "../../source/value";
import { FieldPath } from "./field-path";
import { admits, typeFilterOf } from "./field-specs";
import type { Level } from "./level";
import { idsOf, pickedBy, withValue, type BuildObject } from "./object";
import { selectorOf, selectsId } from "./selectors";
import { keepingLabelsShared } from "./shared-labels";
import type { Slot } from "./slot";
import type { Selection, Stage } from "./stage";
import { causedBy, copyOf, field, itemsAt, replacing, textAt, Unevaluable } from "./values";

const DEFAULT_PATH = "metadata.name";

/** An entry of `replacements`: one replacement, or a file of them. */
export function applyReplacements(level: Level, entry: Value): void {
  level.stage.attempt(() => {
    const path = field(entry, "path");
    const written = path ? level.read(path) : [entry];
    for (const replacement of written.flatMap((value) => (value.items.length > 0 ? value.items : [value]))) {
      applyReplacement(level.stage, replacement);
    }
  });
}

function applyReplacement(stage: Stage, replacement: Value): void {
  const targets = itemsAt(replacement, "targets");
  if (targets.length === 0) throw new Unevaluable("a replacement needs targets", replacement.origin);
  const source = field(replacement, "source");
  const { slots } = stage;
  // The source is looked up only once a target needs it, since that parses every object of its kind.
  let found: Value | Unevaluable | undefined;
  const sourceValue = (object: BuildObject): Value => {
    found ??= field(replacement, "sourceValue") ?? readSource(slots, source ?? replacement);
    if (!(found instanceof Unevaluable)) return found;
    if (analysedKind(object.apiVersion, object.kind)) stage.skip(found);
    return new Unknown(causedBy(found.at));
  };
  const sourceKind = field(source, "kind");
  if (source && sourceKind) stage.apply(sourceSelection(source), (object) => pickedBy(object, sourceKind));

  for (const target of targets) {
    const options = field(target, "options");
    const create = field(options, "create")?.isTrue ?? false;
    const written = itemsAt(target, "fieldPaths").map((path) => new FieldPath(path.text ?? "", path.origin));
    const paths = written.length > 0 ? written : [new FieldPath(DEFAULT_PATH, target.origin)];
    stage.apply(targetSelection(target), (object) => {
      const update = (old: Value | undefined) => replaced(old, sourceValue(object), options);
      const value = paths.reduce((result, path) => path.write(result, create, update), object.value);
      return keepingLabelsShared(withValue(pickedBy(object, field(field(target, "select"), "kind")), value), object);
    });
  }
}

function sourceSelection(source: Value): Required<Omit<Selection, "name">> {
  const filter = typeFilterOf(source);
  const name = textAt(source, "name");
  const namespace = textAt(source, "namespace");
  return {
    reaches: (type) => admits(filter, type) && (filter.kind !== "" || type.kind !== "CustomResourceDefinition"),
    matches: (object) =>
      idsOf(object).some((id) => (!name || id.name === name) && (!namespace || id.namespace === namespace)),
  };
}

function readSource(slots: readonly Slot[], source: Value): Value | Unevaluable {
  const fault = (reason: string) => new Unevaluable(`the replacement's source ${reason}`, source.origin);
  const { reaches, matches } = sourceSelection(source);
  const [object, rival] = slots.flatMap((slot) => (reaches(slot) && slot.object) || []).filter(matches);
  if (!object || rival) return fault(rival ? "matches more than one object" : "is not in the build");
  const path = textAt(source, "fieldPath") || DEFAULT_PATH;
  const value = new FieldPath(path, source.origin).read(object.value);
  if (!value) return fault(`has no field "${path}"`);
  if (value instanceof Unknown) return fault("is unknown");
  const options = field(source, "options");
  const delimiter = textAt(options, "delimiter");
  if (!delimiter) return copyOf(value, source.origin);
  const part = value.text?.split(delimiter)[field(options, "index")?.integer ?? 0];
  return part === undefined ? fault("has no such part") : new Scalar(causedBy(value.origin), part);
}

function targetSelection(target: Value): Selection {
  const written = field(target, "select");
  if (!written) throw new Unevaluable(`a replacement's target needs "select"`, target.origin);
  const select = selectorOf(written);
  const rejections = itemsAt(target, "reject").map((entry) => {
    const reject = selectorOf(entry);
    const has = (...keys: string[]) => keys.some((key) => textAt(entry, key) !== "");
    const byId = has("group", "version", "kind", "name", "namespace");
    const byPairs = has("labelSelector", "annotationSelector");
    // Either half of an entry is enough to reject an object.
    return (object: BuildObject) =>
      (byId && idsOf(object).some((id) => selectsId(reject, id))) || (byPairs && reject.pairs(object));
  });
  return {
    reaches: select.type,
    matches: (object) =>
      idsOf(object).some((id) => selectsId(select, id)) &&
      select.pairs(object) &&
      !rejections.some((rejects) => rejects(object)),
  };
}

function replaced(old: Value | undefined, source: Value, options: Value | undefined): Value {
  if (!(source instanceof Scalar)) return replacing(source, old);
  const text = source.text ?? "";
  // A scalar keeps its type and takes only the text.
  const typed = (result: string) =>
    old instanceof Scalar && typeof old.value === "string" ? result : resolvePlain(result);
  const delimiter = textAt(options, "delimiter");
  if (!delimiter) {
    const value = !old || old instanceof Scalar ? typed(text) : source.value;
    return replacing(new Scalar(source.origin, value, source.written), old);
  }
  if (old && !(old instanceof Scalar)) return new Unknown(causedBy(old.origin));
  const parts = (old?.text ?? "").split(delimiter);
  const index = field(options, "index")?.integer ?? 0;
  const spliced = index < 0 ? [text, ...parts] : parts.toSpliced(index, 1, text);
  return new Scalar({ ...(old ?? source).origin, indirect: true }, typed(spliced.join(delimiter)));
}
