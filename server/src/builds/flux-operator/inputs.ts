import { distinctBy } from "../../source/collections";
import { Unknown, type Value } from "../../source/value";
import { couldBeEqual } from "../../kubernetes/object";
import { labelsOf, readSelector, selects } from "../../kubernetes/selector";
import { compareText } from "../../files/paths";
import { idOf, namespaceOf } from "../flux/sources";
import { mergeValues } from "../helm/values";
import { canonicalDigestOf } from "../inputs";
import { causedBy, emptyMapping, field, itemsAt, mappingOf, textAt, Unevaluable } from "../kustomize/values";
import type { Context, Define, Renderer } from "../recipe";

// From flux-operator's internal/builder and internal/inputs.

const MOST_INPUTS = 10_000;

/** A ResourceSet prints its resources once for each set of inputs. */
export const defineResourceSet: Define = (set, context) => {
  const spec = field(set, "spec");
  if (!spec) return [];
  const label = set.get("metadata", "name")?.text ?? "";
  const { folder, cluster, build, repository } = context.home;
  let renderer: Renderer;
  try {
    if (spec.isUnknown) throw new Unevaluable("its spec is not known", set.origin);
    renderer = { type: "resource-set", set, inputs: inputsOf(set, context) };
  } catch (error) {
    if (!(error instanceof Unevaluable)) throw error;
    const providers = context.catalog
      .inCluster(context.home, PROVIDER)
      .filter((one) => itemsAt(spec, "inputsFrom").some((reference) => isReferredTo(one, reference, set)));
    const inputs = canonicalDigestOf(providers.map((one) => one.get("spec")));
    renderer = {
      type: "unread",
      at: set.withOrigin(error.at),
      cause: error.skipCause,
      reason: `ResourceSet "${label}" is not expanded: ${error.message}`,
      inputs,
    };
  }
  const delivery = { tool: "resource-set", owner: set } as const;
  return [{ id: idOf(set, cluster, folder), label, folder, cluster, repository, beside: build, renderer, delivery }];
};

const PROVIDER = "ResourceSetInputProvider";

function isReferredTo(provider: Value, reference: Value, set: Value): boolean {
  const selector = field(reference, "selector");
  return (
    couldBeEqual(namespaceOf(provider)?.string, namespaceOf(set)?.string) &&
    (selector
      ? selects(readSelector(selector), labelsOf(provider.get("metadata", "labels"))) !== false
      : provider.get("metadata", "name")?.text === textAt(reference, "name"))
  );
}

function providersOf(set: Value, { catalog, home }: Context): Value[] {
  const providers = itemsAt(set.get("spec"), "inputsFrom").flatMap((reference) => {
    const names = catalog
      .inCluster(home, PROVIDER)
      .filter((one) => isReferredTo(one, reference, set))
      .map((one) => one.get("metadata", "name")?.text);
    const found = names.map((name) => catalog.find(home, PROVIDER, name, namespaceOf(set)?.string));
    if (found.length === 0 || found.some((one) => one?.get("spec", "type")?.text !== "Static"))
      throw new Unevaluable("its inputs come from outside this repository", reference.origin, "plugin");
    return found.flatMap((one) => one ?? []);
  });
  const nameOf = (provider: Value) => provider.get("metadata", "name")?.text ?? "";
  return distinctBy(providers, nameOf).sort((a, b) => compareText(nameOf(a), nameOf(b)));
}

function inputsOf(set: Value, context: Context): Value[] {
  const at = causedBy(set.origin);
  const groups = [set, ...providersOf(set, context)].map((holder) => {
    const own =
      holder === set ? itemsAt(set.get("spec"), "inputs") : [holder.get("spec", "defaultValues") ?? emptyMapping(at)];
    const name = holder.get("metadata", "name");
    const provider = mappingOf(at, {
      apiVersion: holder.get("apiVersion"),
      kind: holder.get("kind"),
      name,
      namespace: namespaceOf(holder),
    });
    const key = (name?.text ?? "")
      .toLowerCase()
      .replace(/[^a-z\d]+/g, "_")
      .replace(/^_|_$/g, "");
    return { key, inputs: own.map((one) => mergeValues(mappingOf(at, { id: new Unknown(at), provider }), one) ?? one) };
  });
  if (set.get("spec", "inputStrategy", "name")?.text !== "Permute") return groups.flatMap(({ inputs }) => inputs);
  const filled = groups.filter(({ inputs }) => inputs.length > 0);
  if (filled.reduce((count, { inputs }) => count * inputs.length, 1) > MOST_INPUTS)
    throw new Unevaluable(`it has more than the limit of ${MOST_INPUTS} sets of inputs`, set.origin);
  return filled.reduce(
    (sets, { key, inputs }) => sets.flatMap((one) => inputs.map((input) => one.with(key, input))),
    [mappingOf(at, { id: new Unknown(at) })],
  );
}
