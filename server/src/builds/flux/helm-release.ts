import { createHash } from "node:crypto";
import { join } from "node:path/posix";
import { parseEmbedded } from "../../source/documents";
import { firstWriterOf } from "../../source/origin";
import { Scalar, Sequence, Unknown, type Value } from "../../source/value";
import { mentionsStorage } from "../../kubernetes/storage-words";
import type { SkipCause } from "../../files/skipped";
import { dataOf, writtenDataOf } from "../catalog";
import type { ChartRequest, ChartSource } from "../helm/find-chart";
import { readValues } from "../helm/values";
import type { ValuesSource } from "../helm/values-sources";
import { canonicalDigestOf } from "../inputs";
import { causedBy, field, itemsAt, mappingOf, textAt, Unevaluable } from "../kustomize/values";
import type { Context, Define, HelmRenderer, Recipe, Renderer } from "../recipe";
import { openFolder } from "../repository";
import { clusterOf, filesSource, idOf, namespaceOf, referredTo } from "./sources";

/** A HelmRelease renders one chart. */
export const defineHelmRelease: Define = (object, context) => {
  const [spec, label = ""] = [field(object, "spec"), object.get("metadata", "name")?.text];
  // One without a chart is a patch.
  if (!spec || !(spec.isUnknown || field(spec, "chart") || field(spec, "chartRef"))) return [];
  const { folder, build } = context.home;
  const cluster = clusterOf(object, context);
  const name = releaseNameOf(object);
  const namespace = field(spec, "targetNamespace") ?? namespaceOf(object);
  let renderer: Renderer;
  let checkouts: Recipe["checkouts"];
  try {
    if (spec.isUnknown || /[${]/.test(name)) throw unread(object, "not-evaluated", "its name or its spec is not known");
    const { chart, at, defaults, ...named } = chartOf(object, context);
    checkouts = named.checkouts;
    const values = [...defaults, ...valuesOf(object, context)];
    const home = { target: firstWriterOf(spec.origin), path: ["values"] };
    const postRenderers = postRenderersOf(spec);
    renderer = {
      type: "helm",
      chart,
      at,
      release: { name, namespace },
      values,
      home,
      definition: object,
      postRenderers,
    };
  } catch (error) {
    if (!(error instanceof Unevaluable)) throw error;
    const reason = `HelmRelease "${label}" is not rendered: ${error.message}`;
    renderer = {
      type: "unread",
      at: object.withOrigin(error.at),
      cause: error.skipCause,
      reason,
      inputs: canonicalDigestOf(error.inputs),
    };
  }
  const storageNamespace = (field(spec, "storageNamespace") ?? namespaceOf(object))?.text;
  const target = { name, namespace: namespace?.text, storageNamespace, chart: chartNameOf(renderer, context) };
  const delivery = { tool: "flux-release", owner: object, target } as const;
  const id = idOf(object, cluster, folder);
  return [{ id, label, folder, cluster, namespace: namespace?.string, beside: build, checkouts, renderer, delivery }];
};

const unread = ({ origin }: Value, cause: SkipCause, why: string, inputs?: unknown) =>
  new Unevaluable(why, firstWriterOf(origin), cause, inputs);

function releaseNameOf(object: Value): string {
  const spec = field(object, "spec");
  const own = object.get("metadata", "name")?.text ?? "";
  const name = textAt(spec, "releaseName") || [textAt(spec, "targetNamespace"), own].filter(Boolean).join("-");
  if (name.length <= 53) return name;
  return `${name.slice(0, 40)}-${createHash("sha256").update(name).digest("hex").slice(0, 12)}`;
}

/** Flux goes by the name in Chart.yaml, whatever the folder is called. */
function chartNameOf(renderer: Renderer, { reader }: Context): Value | undefined {
  if (renderer.type !== "helm") return undefined;
  const { chart, at } = renderer;
  if ("request" in chart) return at && new Scalar(at.origin, chart.request.name);
  return readValues(reader.file(join(chart.folder, "Chart.yaml"))?.source)?.get("name");
}

interface NamedChart extends Pick<HelmRenderer, "at">, Pick<Recipe, "checkouts"> {
  readonly chart: ChartSource;
  /** The files that take the place of the chart's values.yaml. */
  readonly defaults: readonly ValuesSource[];
}

function chartOf(release: Value, context: Context): NamedChart {
  const reference = release.get("spec", "chartRef");
  if (!reference) return fromTemplate(release.get("spec", "chart", "spec") ?? release, release, release, context);
  const kind = textAt(reference, "kind");
  const at = field(reference, "name") ?? reference;
  const source = referredTo(reference, release, context);
  if (kind === "HelmChart" && source)
    return { ...fromTemplate(source.get("spec") ?? source, source, release, context), at };
  // With its source out of sight, a stand-in can still match the chart by name.
  const request = source ? ociRequestOf(source) : { repository: undefined, name: at.text ?? "", version: undefined };
  if (kind !== "OCIRepository" || !request) {
    throw unread(
      release,
      "other-repository",
      `the chart of ${kind} "${at.text ?? ""}" cannot be told from this repository`,
    );
  }
  return { chart: { request, from: context.home.folder }, at, defaults: [] };
}

function ociRequestOf(source: Value): ChartRequest | undefined {
  const [, repository, name] = /^(oci:\/\/.+)\/([^/]+)\/?$/.exec(source.get("spec", "url")?.text ?? "") ?? [];
  const ref = source.get("spec", "ref");
  const version = textAt(ref, "digest") || textAt(ref, "semver") || textAt(ref, "tag") || "latest";
  return name === undefined
    ? undefined
    : { repository, name, version, isPlainHttp: source.get("spec", "insecure")?.isTrue };
}

/** `spec` is that of a HelmChart, or of the template for one. `holder` gives its references their namespace. */
function fromTemplate(spec: Value, holder: Value, release: Value, context: Context): NamedChart {
  const at = field(spec, "chart") ?? spec;
  const reference = field(spec, "sourceRef");
  const isOptional = field(spec, "ignoreMissingValuesFiles")?.isTrue;
  const defaultsIn = (root: string): ValuesSource[] =>
    itemsAt(spec, "valuesFiles").map(({ text = "" }) => ({
      type: "file",
      path: join(root, text),
      isOptional,
      replacesDefaults: true,
    }));
  if (textAt(reference, "kind") === "HelmRepository") {
    const source = referredTo(reference, holder, context)?.get("spec");
    const repository = source?.get("url")?.text;
    const isPlainHttp = source?.get("insecure")?.isTrue;
    const request = { repository, name: at.text ?? "", version: textAt(spec, "version") || undefined, isPlainHttp };
    return { chart: { request, from: context.home.folder }, at, defaults: defaultsIn("") };
  }
  const { checkout, ...named } = filesSource(reference, holder, context);
  const { located, obstacle } = openFolder(named, at, at, context);
  if (obstacle) throw unread(release, obstacle.cause, `it ${obstacle.reason}`, checkout);
  return { chart: { folder: located.path }, at, defaults: defaultsIn(located.root), checkouts: [checkout] };
}

function valuesOf(release: Value, context: Context): ValuesSource[] {
  const inline = release.get("spec", "values");
  const referred = itemsAt(release.get("spec"), "valuesFrom").flatMap((reference): ValuesSource | ValuesSource[] => {
    const kind = textAt(reference, "kind");
    const path = textAt(reference, "targetPath");
    const name = `${kind} "${textAt(reference, "name")}"`;
    const holder = referredTo(reference, release, context);
    const key = textAt(reference, "valuesKey") || "values.yaml";
    const data = dataOf(holder);
    const value = data?.entries.get(key);
    const secret = { type: "secret", name, written: writtenDataOf(holder).get(key) } as const;
    const isKnown = value?.text !== undefined && !value.text.startsWith("ENC[");
    if (data && !value && field(reference, "optional")?.isTrue) return [];
    if (path && isKnown) return settingOf(path, value, reference);
    if (path) {
      const setting = settingOf(path, new Unknown(causedBy(reference.origin)), reference);
      return mentionsStorage(path) ? [setting, secret] : setting;
    }
    if (isKnown) return { type: "text", value };
    if (kind === "Secret" || field(reference, "optional")?.isTrue) return secret;
    throw unread(release, "unknown-values", `its values in ${name} are not in this repository`);
  });
  return inFluxOrder(referred, inline);
}

/**
 * The references apply in order, and the inline values last. But Flux may write a `targetPath` into a mapping of the inline
 * values, so that it applies last too. Whether it does depends on Flux's version, so a clash there is unknown.
 */
function inFluxOrder(referred: readonly ValuesSource[], inline: Value | undefined): ValuesSource[] {
  const early: ValuesSource[] = [];
  const late: ValuesSource[] = [];
  for (const [index, source] of referred.entries()) {
    if (source.type !== "set" || !inline?.entries.has(source.path.split(/[.[]/, 1).join())) {
      early.push(source);
      continue;
    }
    const later = referred.slice(index).flatMap((one) => (one.type === "text" ? parseEmbedded(one.value) : []));
    const rivals = [inline, ...later.map(({ value }) => value)].flatMap(
      (one) => one?.get(...source.path.split(".")) ?? [],
    );
    const isContested = rivals.some(({ text }) => text !== source.value.text);
    late.push(
      isContested ? { type: "set", path: source.path, value: new Unknown(causedBy(source.value.origin)) } : source,
    );
  }
  return [...early, ...(inline ? [{ type: "inline", value: inline } as const] : []), ...late];
}

function settingOf(path: string, value: Value, reference: Value): ValuesSource {
  const unquoted = /^(["'])(.*)\1$/s.exec(value.text ?? "")?.[2];
  if (unquoted === undefined)
    return { type: "set", path, value, isString: value.text !== undefined && field(reference, "literal")?.isTrue };
  return { type: "set", path, value: new Scalar(causedBy(value.origin), unquoted), isString: true };
}

function postRenderersOf(spec: Value): Value[] {
  const metadata = field(spec, "commonMetadata");
  const pairs = field(metadata, "labels");
  const labels = pairs && new Sequence(pairs.origin, [mappingOf(pairs.origin, { pairs })]);
  const common = metadata && mappingOf(metadata.origin, { labels, commonAnnotations: field(metadata, "annotations") });
  return [
    ...itemsAt(spec, "postRenderers").flatMap((one) => field(one, "kustomize") ?? []),
    ...(common ? [common] : []),
  ];
}
