import { parseEmbedded } from "../../source/documents";
import { Mapping, mapValues, Scalar, Sequence, Unknown, type Value } from "../../source/value";
import { isOpaque, textOf } from "../go-template/data";
import type { Dialect } from "../go-template/execute";
import { Template } from "../go-template/render";
import { mergeValues } from "../helm/values";
import { causedBy, field, isNull, itemsAt, mappingOf, replacing, Unevaluable } from "../kustomize/values";
import type { Define, Recipe } from "../recipe";
import { recipesOf } from "./application";
import { finalizersOf } from "./delivery";
import { flattened, generate, normalised, type Fill, type Parameters } from "./generators";

/** An ApplicationSet makes an Application of its template for each set of parameters. */
export const defineApplicationSet: Define = (set, context) => {
  const spec = field(set, "spec");
  const fill = filler(field(spec, "goTemplate")?.isTrue === true);
  return (spec?.isUnknown ? [spec] : itemsAt(spec, "generators")).flatMap((generator, index) => {
    try {
      const own = [...generator.entries.values()].map((settings) => field(settings, "template")).find(Boolean);
      const template = mergeValues(field(spec, "template"), own);
      return generate(generator, fill, context).flatMap((parameters) =>
        template
          ? recipesOf(applicationOf(set, fill(template, parameters), patchOf(spec, parameters, fill)), set, context)
          : [],
      );
    } catch (error) {
      if (!(error instanceof Unevaluable)) throw error;
      const [{ folder, cluster }, label = ""] = [context.home, set.get("metadata", "name")?.text];
      const reason = `ApplicationSet "${label}" ${error.message}`;
      return {
        id: ["ApplicationSet", cluster, label, index].join(":"),
        label,
        folder,
        cluster,
        namespace: spec?.get("template", "spec", "destination", "namespace")?.string,
        standsForSeveral: true,
        renderer: { type: "unread", at: set.withOrigin(error.at), cause: error.skipCause, reason },
        delivery: { tool: "argo", owner: set, set },
      } satisfies Recipe;
    }
  });
};

function applicationOf(set: Value, template: Value, patch: Value | undefined): Value {
  const patched = mergeValues(template, patch) ?? template;
  // The patch comes after the default finalizer, and adds to the list. Only a null clears it.
  const added = patch?.get("metadata")?.child("finalizers");
  const finalizers = isNull(added) ? [] : [...finalizersOf(set, template), ...(added?.items ?? [])];
  const metadata = [
    mappingOf(set.origin, { namespace: set.get("metadata", "namespace") }),
    patched.get("metadata"),
    mappingOf(set.origin, { finalizers: new Sequence(causedBy(set.origin), finalizers) }),
  ].reduce(mergeValues);
  const kind = new Scalar(causedBy(set.origin), "Application");
  return mappingOf(set.origin, { kind, metadata, spec: patched.get("spec") });
}

function patchOf(spec: Value | undefined, parameters: Parameters, fill: Fill): Value | undefined {
  const written = field(spec, "templatePatch");
  if (!written) return undefined;
  const filled = fill(written, parameters);
  const [parsed] = filled.text?.includes("{{") ? [] : parseEmbedded(filled);
  if (filled.text?.trim() === "" || parsed?.value) return parsed?.value instanceof Mapping ? parsed.value : undefined;
  throw new Unevaluable("is not expanded: its templatePatch cannot be worked out", written.origin);
}

const DIALECT: Dialect = { functions: { normalize: ([text], at) => new Scalar(at, normalised(textOf(text))) } };

/** What cannot be worked out stays as it is written, and so unknown. */
function filler(isGoTemplate: boolean): Fill {
  return (template, parameters) => {
    const flat = flattened(parameters);
    const expand = (text: string) => {
      if (!isGoTemplate)
        return text.replace(/\{\{\s*(.*?)\s*\}\}/g, (whole, key: string) => flat.get(key)?.text ?? whole);
      try {
        const printed = Template.inValue(new Scalar(causedBy(template.origin), text), DIALECT).toText(parameters);
        return isOpaque(printed) ? text : (printed.text ?? "");
      } catch (error) {
        if (error instanceof Unevaluable) return text;
        throw error;
      }
    };
    return mapValues(template, (value) => {
      if (value instanceof Mapping)
        return new Mapping(value.origin, new Map(Array.from(value.entries, ([key, child]) => [expand(key), child])));
      if (value instanceof Unknown || !value.text?.includes("{{")) return value;
      const text = expand(value.text);
      // A value that is one parameter leads to where that is written.
      const parameter = flat.get(/^\{\{\s*\.?([\w.-]+)\s*\}\}$/.exec(value.text)?.[1] ?? "");
      if (parameter?.text === text && !parameter.origin.indirect)
        return replacing(new Scalar(parameter.origin, text), value);
      return new Scalar(causedBy(value.origin), text);
    });
  };
}
