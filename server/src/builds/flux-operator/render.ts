import { distinctBy } from "../../source/collections";
import type { Origin } from "../../source/origin";
import { Mapping, mapValues, Scalar, type Value } from "../../source/value";
import { skippedAt, type Skipped } from "../../files/skipped";
import { printedOutput, type BuildOutput } from "../build";
import { RESOURCE_SET_FIELDS } from "../flux/fields";
import { namespaceOf } from "../flux/sources";
import { isOpaque, textOf, UnknownResult, type TemplateFunction } from "../go-template/data";
import type { Dialect } from "../go-template/execute";
import { Template } from "../go-template/render";
import { mergeValues } from "../helm/values";
import { canonicalDigestOf } from "../inputs";
import { causedBy, field, itemsAt, mappingOf, Unevaluable } from "../kustomize/values";
import type { ResourceSetRenderer } from "../recipe";
import { PREFIX } from "./delivery";

export function renderResourceSet({ set, inputs }: ResourceSetRenderer): BuildOutput {
  const spec = set.get("spec");
  const objects: Value[] = [];
  const skipped: Skipped[] = [];
  const skip = (at: Origin, why: string) =>
    skipped.push({
      ...skippedAt(
        at,
        "not-evaluated",
        `ResourceSet "${set.get("metadata", "name")?.text ?? ""}" is not expanded in full: ${why}`,
      ),
      inputs: canonicalDigestOf([RESOURCE_SET_FIELDS.inputsIn(spec), inputs]),
    });
  for (const step of [spec, ...itemsAt(spec, "steps")]) {
    for (const input of inputs.length > 0 ? inputs : [undefined]) {
      const dialect: Dialect = { delimiters: ["<<", ">>"], functions: { inputs: () => input, slugify } };
      const template = field(step, "resourcesTemplate");
      try {
        objects.push(...itemsAt(step, "resources").map((resource) => filled(resource, dialect)));
        if (template) objects.push(...Template.inValue(template, dialect).toDocuments(undefined));
      } catch (error) {
        if (!(error instanceof Unevaluable)) throw error;
        skip(error.at, error.message);
      }
    }
  }
  const isKnown = (object: Value) => !isOpaque(object.get("kind"));
  const open = objects.find((object) => !isKnown(object));
  if (open) skip(open.origin, "whether it prints an object depends on what is not known");
  const wanted = objects.filter(
    (object) => isKnown(object) && object.get("metadata", "annotations", `${PREFIX}reconcile`)?.text !== "disabled",
  );
  const common = spec?.get("commonMetadata");
  const marked = wanted.map((object) =>
    common
      ? (mergeValues(object, mappingOf(common.origin, { metadata: common }))?.withOrigin(object.origin) ?? object)
      : object,
  );
  const identityOf = (object: Value) =>
    JSON.stringify([object.get("kind"), namespaceOf(object), object.get("metadata", "name")]);
  return printedOutput(
    distinctBy(marked, identityOf),
    distinctBy(skipped, ({ reason }) => reason),
    [...inputs, set],
  );
}

const slugify: TemplateFunction = ([text], at) => {
  const slug = textOf(text)
    .toLowerCase()
    .replace(/[^a-z\d_]+/g, "-")
    .replace(/^-|-$/g, "");
  // The library cuts a long text between words, and spells out some signs.
  if (slug.length > 63 || /[^ -~]|[&@]/.test(textOf(text))) throw new UnknownResult();
  return new Scalar(at, slug);
};

/** The operator prints a resource as YAML and takes that for a template, so an action can give a number or a mapping. */
function filled(resource: Value, dialect: Dialect): Value {
  const templateOf = (value: Value) => Template.inValue(value, dialect);
  return mapValues(resource, (value) => {
    if (value instanceof Mapping) {
      const keyOf = (key: string) =>
        key.includes("<<") ? templateOf(new Scalar(causedBy(value.origin), key)).toText(undefined).text : key;
      return new Mapping(
        value.origin,
        new Map(Array.from(value.entries, ([key, child]) => [keyOf(key) ?? key, child])),
      );
    }
    if (!value.text?.includes("<<")) return value;
    const isPlain = !/\n|: | #/.test(value.text);
    return isPlain
      ? (templateOf(value).toDocuments(undefined)[0] ?? new Scalar(causedBy(value.origin), null))
      : templateOf(value).toText(undefined);
  });
}
