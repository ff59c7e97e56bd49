import type { Origin } from "../../source/origin";
import { Mapping, Scalar, Unknown, type Value } from "../../source/value";
import { ownMetadata } from "./configuration";
import { admits, updateField, type FieldSpec, type FieldUpdate } from "./field-specs";
import { idsOf, isNamespaced, rememberingId, withValue, type BuildObject } from "./object";
import { keepingLabelsShared } from "./shared-labels";
import { EVERYTHING, type Selection, type Stage } from "./stage";
import { causedBy, emptyMapping, field, renamed, replacing, textAt, Unevaluable } from "./values";

type Specs = readonly FieldSpec[];

function updateFields(object: BuildObject, specs: Specs, cause: Origin, update: FieldUpdate): BuildObject {
  let { value } = object;
  for (const spec of specs) if (admits(spec, object)) value = updateField(value, spec, cause, update);
  return withValue(object, value);
}

const reachedBy = (specs: Specs): Selection => ({ reaches: (type) => specs.some((spec) => admits(spec, type)) });

const isMetadata = ({ path }: FieldSpec, key: string) => path.length === 2 && path[0] === "metadata" && path[1] === key;

function asString(value: Value): Value {
  return value instanceof Scalar && typeof value.value !== "string"
    ? new Scalar(value.origin, value.text ?? "")
    : value;
}

export function setNamespace(stage: Stage, namespace: Value | undefined, specs: Specs, unsetOnly = false): void {
  if (!namespace || namespace.text === "") return;
  const elsewhere = specs.filter((spec) => !isMetadata(spec, "namespace"));
  const everywhere = [...ownMetadata("namespace"), ...elsewhere];
  const update: FieldUpdate = (old) =>
    unsetOnly && old && old.text !== "" ? old : replacing(asString(namespace), old);
  stage.apply(EVERYTHING, (object) =>
    updateFields(rememberingId(object), isNamespaced(object) ? everywhere : elsewhere, namespace.origin, update),
  );
}

const NEVER_RENAMED = ["CustomResourceDefinition", "APIService", "Namespace"];

export function addAffix(stage: Stage, side: "prefixes" | "suffixes", affix: Value | undefined, specs: Specs): void {
  if (!affix || affix.text === "") return;
  const { text, origin } = affix;
  const update: FieldUpdate = (old) => {
    if (text === undefined) return replacing(new Unknown(causedBy(origin)), old);
    if (!old) return new Scalar(causedBy(origin), text);
    return old.text === undefined ? old : renamed(old, side === "prefixes" ? text + old.text : old.text + text);
  };
  stage.apply({ reaches: (type) => !NEVER_RENAMED.includes(type.kind) }, (object) => {
    const renames = specs.some((spec) => isMetadata(spec, "name") && admits(spec, object));
    const marked = renames ? { ...rememberingId(object), [side]: [...object[side], text ?? ""] } : object;
    return updateFields(marked, specs, origin, update);
  });
}

export function addLabels(stage: Stage, pairs: Value | undefined, specs: Specs): void {
  addPairs(stage, pairs, specs, (object, before, added) => {
    const updated = keepingLabelsShared(object, before);
    const shared = added.filter((label, index) => added.indexOf(label) === index && added.lastIndexOf(label) > index);
    return shared.length > 0 ? { ...updated, sharedLabels: [...updated.sharedLabels, ...shared] } : updated;
  });
}

export function addAnnotations(stage: Stage, pairs: Value | undefined, specs: Specs): void {
  addPairs(stage, pairs, specs, (object) => object);
}

/** `finish` is given a value once for each field where its key was new. */
function addPairs(
  stage: Stage,
  pairs: Value | undefined,
  specs: Specs,
  finish: (object: BuildObject, before: BuildObject, added: readonly Value[]) => BuildObject,
): void {
  if (!pairs || (pairs instanceof Mapping && pairs.entries.size === 0)) return;
  // Copies, so that each run of a component has values of its own.
  const values = Array.from(
    pairs.entries,
    ([key, value]) => [key, asString(value).withOrigin({ ...value.origin })] as const,
  );
  stage.apply(reachedBy(specs), (object) => {
    const added: Value[] = [];
    const update: FieldUpdate = (old = emptyMapping(pairs.origin)) => {
      if (!(pairs instanceof Mapping)) return replacing(new Unknown(causedBy(pairs.origin)), old);
      if (!(old instanceof Mapping)) return old;
      const entries = new Map(old.entries);
      for (const [key, value] of values) {
        if (!entries.has(key)) added.push(value);
        entries.set(key, replacing(value, entries.get(key)));
      }
      return new Mapping(old.origin, entries, old.deleted);
    };
    return finish(updateFields(object, specs, pairs.origin, update), object, added);
  });
}

export function setReplicas(stage: Stage, entry: Value, specs: Specs): void {
  const name = textAt(entry, "name");
  const count = field(entry, "count");
  const isNamed = (object: BuildObject) => idsOf(object).some((id) => id.name === name);
  const { reaches } = reachedBy(specs);
  if (stage.reachedBy({ reaches, name }).length === 0 && stage.isWhole) {
    stage.obscure(new Unevaluable(`no workload named "${name}" has replicas to set`, entry.origin), { reaches });
    return;
  }
  stage.apply({ reaches, name, matches: isNamed }, (object) => {
    if (!count || (count.integer === undefined && !count.isUnknown)) {
      throw new Unevaluable("the count of replicas must be a whole number", entry.origin);
    }
    return updateFields(object, specs, count.origin, (old) => replacing(count, old));
  });
}
