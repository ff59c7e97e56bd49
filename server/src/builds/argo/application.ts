import { join, relative, resolve } from "node:path/posix";
import picomatch from "picomatch";
import { firstWriterOf } from "../../source/origin";
import { Mapping, type Value } from "../../source/value";
import { isFetchedPath } from "../../files/other-checkouts";
import type { SkipCause } from "../../files/skipped";
import { walk } from "../../files/walk";
import { refOf, type Checkout } from "../checkout";
import { useOfRemote } from "../checkout-uses";
import type { ChartSource } from "../helm/find-chart";
import { mergeValues, readValues } from "../helm/values";
import type { ValuesSource } from "../helm/values-sources";
import { isRemote, kustomizationAmong } from "../kustomize/locate";
import { field, itemsAt, textAt, Unevaluable } from "../kustomize/values";
import type { Context, Define, Recipe, Renderer } from "../recipe";
import { pathOfRemoteFile } from "../remote";
import { isTemplated, nameOf, openFolder, openPath, placeInSource, type Located } from "../repository";
import { gitSourceOf } from "./git-source";

/** An Argo CD Application builds each of its sources. */
export const defineApplication: Define = (application, context) => recipesOf(application, undefined, context);

/** `set` is the ApplicationSet that generated it. */
export function recipesOf(application: Value, set: Value | undefined, context: Context): Recipe[] {
  const [spec, label = ""] = [field(application, "spec"), application.get("metadata", "name")?.text];
  const cluster = clusterOf(spec, context);
  const namespace = spec?.get("destination", "namespace")?.string;
  const sources = spec ? sourcesOf(spec) : [];
  // A source with neither only lends its files to another.
  const built = sources.filter((source) => source.isUnknown || field(source, "path") || field(source, "chart"));
  return built.map((source) => {
    let located: Located | undefined;
    let renderer: Renderer;
    try {
      located =
        field(source, "chart") || isOci(source) ? undefined : locate(source, field(source, "path") ?? source, context);
      renderer = rendererOf(
        application,
        located ? withOverrides(source, label, located.path, context) : source,
        located,
        sources,
        context,
      );
    } catch (error) {
      if (!(error instanceof Unevaluable)) throw error;
      const reason = `Application "${label}" ${error.message}`;
      renderer = { type: "unread", at: source.withOrigin(error.at), cause: error.skipCause, reason };
    }
    const folder = located?.folder ?? context.home.folder;
    const url = field(source, "repoURL")?.string;
    const id = [
      "Application",
      cluster,
      application.get("metadata", "namespace")?.text,
      label,
      located ? placeInSource(located, url) : folder,
      textAt(source, "chart"),
    ].join(":");
    const repository =
      renderer.type === "unread" || field(source, "chart") || isFetchedPath(located?.path ?? "") ? undefined : url;
    return {
      id,
      label,
      folder,
      cluster,
      namespace,
      repository,
      checkouts:
        renderer.type === "unread"
          ? []
          : [...checkoutsOf(source, sources), ...generatingIn(set?.get("spec", "generators"))],
      renderer,
      delivery: { tool: "argo", owner: application, set },
    };
  });
}

function sourcesOf(spec: Value): readonly Value[] {
  if (spec.isUnknown) return [spec];
  const several = itemsAt(spec, "sources");
  const single = field(field(spec, "sourceHydrator"), "drySource") ?? field(spec, "source") ?? field(spec, "sources");
  return several.length > 0 || !single ? several : [single];
}

/** Of its own folder, and of the sources that lend it values. */
function checkoutsOf(source: Value, sources: readonly Value[]): Checkout[] {
  const files = itemsAt(field(source, "helm"), "valueFiles");
  const lenders = sources.filter((one) => files.some(({ text }) => text?.startsWith(`$${textAt(one, "ref")}/`)));
  return [...(field(source, "chart") || isOci(source) ? [] : [source]), ...lenders].map((one) =>
    checkoutOf(one, "targetRevision"),
  );
}

/** Those of a set's git generators, which decide what Applications there are. */
function generatingIn(generators: Value | undefined): Checkout[] {
  return (generators?.items ?? []).flatMap((generator) => {
    const git = field(generator, "git");
    return git ? checkoutOf(git, "revision") : generatingIn(generator.get("matrix", "generators"));
  });
}

const checkoutOf = (source: Value, key: string): Checkout => ({
  kind: "repository",
  repository: nameOf(textAt(source, "repoURL")),
  ref: refOf(textAt(source, key)),
});

function clusterOf(spec: Value | undefined, { home }: Context): string | undefined {
  const destination = spec?.get("destination", "name") ?? spec?.get("destination", "server");
  const isLocal = /^(in-cluster|https:\/\/kubernetes\.default(\.svc[\w.]*)?(:443)?\/?)$/.test(
    destination?.text ?? "in-cluster",
  );
  return isLocal ? home.cluster : destination?.string;
}

const isOci = (source: Value) => textAt(source, "repoURL").startsWith("oci://");

const obstacle = (at: Value, cause: SkipCause, reason: string) => new Unevaluable(reason, at.origin, cause);

function locate(source: Value, path: Value, context: Context): Located {
  const { located, obstacle: why } = openFolder(gitSourceOf(source, "targetRevision", context), path, path, context);
  if (why) throw obstacle(path, why.cause, why.reason);
  return located;
}

/** Files in the source's folder have the last word on how it is rendered. */
function withOverrides(source: Value, name: string, folder: string, { reader }: Context): Value {
  const tools = ["helm", "kustomize", "directory", "plugin"];
  return [".argocd-source.yaml", `.argocd-source-${name}.yaml`].reduce((merged, file) => {
    const patch = readValues(reader.file(join(folder, file))?.source);
    const entries = tools.flatMap((key) => {
      const value = mergeValues(field(merged, key), field(patch, key));
      return value ? [[key, value] as const] : [];
    });
    return patch ? new Mapping(merged.origin, new Map([...merged.entries, ...entries])) : merged;
  }, source);
}

/** Argo CD drops settings that hold nothing. */
const isSet = (value: Value | undefined): boolean =>
  value !== undefined &&
  (value.isUnknown ||
    !["", "false"].includes(value.text ?? "") ||
    value.items.length > 0 ||
    [...value.entries.values()].some(isSet));

/** A tool's settings choose that tool. Without any, a kustomization outranks Chart.yaml. `names` is the folder's. */
function isChart(source: Value, names: readonly string[]): boolean {
  if (!names.includes("Chart.yaml") || source.entries.has("plugin")) return false;
  if (isSet(field(source, "helm"))) return true;
  return !isSet(field(source, "kustomize")) && !isSet(field(source, "directory")) && !kustomizationAmong(names);
}

function rendererOf(
  application: Value,
  source: Value,
  located: Located | undefined,
  sources: readonly Value[],
  context: Context,
): Renderer {
  const destination = application.get("spec", "destination", "namespace");
  if (located && !isChart(source, context.reader.list(located.path) ?? []))
    return { type: "argo", folder: located.path, source, namespace: destination };
  const helm = field(source, "helm");
  const name = field(helm, "releaseName") ?? application.get("metadata", "name");
  if (!name?.text || isTemplated(name) || helm?.isUnknown) {
    throw obstacle(application, "not-evaluated", "is not rendered: its name or its Helm settings are not known");
  }
  const object = field(helm, "valuesObject");
  const text = field(helm, "values");
  const inline: ValuesSource[] = object
    ? [{ type: "inline", value: object }]
    : text
      ? [{ type: "text", value: text }]
      : [];
  const parameters = itemsAt(helm, "parameters").map((parameter): ValuesSource => {
    const value = parameter.entries.get("value") ?? parameter;
    return { type: "set", path: textAt(parameter, "name"), value, isString: field(parameter, "forceString")?.isTrue };
  });
  const files = itemsAt(helm, "valueFiles").flatMap((file) => valueFilesOf(file, helm, located, sources, context));
  return {
    type: "helm",
    isOffline: true,
    chart: located ? { folder: located.path } : remoteChartOf(source, context),
    release: { name: name.text, namespace: field(helm, "namespace") ?? destination },
    values: [...files, ...inline, ...parameters],
    home: { target: firstWriterOf(source.origin), path: ["helm", "valuesObject"] },
    at: field(source, "chart") ?? field(source, "path"),
    definition: application,
    apiVersions: field(helm, "apiVersions")?.strings,
  };
}

function remoteChartOf(source: Value, { home }: Context): ChartSource {
  const url = textAt(source, "repoURL");
  const version = textAt(source, "targetRevision") || undefined;
  // Argo CD takes a registry's URL without its scheme, or with it and the chart's name.
  const whole = /^https?:/.test(url) ? undefined : url.replace(/^(oci:\/\/)?/, "oci://").replace(/\/$/, "");
  const name = textAt(source, "chart") || (whole?.split("/").at(-1) ?? "");
  const repository =
    whole && isOci(source) && whole.endsWith(`/${name}`) ? whole.slice(0, -name.length - 1) : (whole ?? url);
  return { request: { repository, name, version }, from: home.folder };
}

function valueFilesOf(
  file: Value,
  helm: Value | undefined,
  chart: Located | undefined,
  sources: readonly Value[],
  context: Context,
): ValuesSource[] {
  const isOptional = field(helm, "ignoreMissingValueFiles")?.isTrue;
  const [, ref, text = ""] = /^(?:\$([\w-]+)\/)?(.*)$/s.exec(file.text ?? "") ?? [];
  const unknown = (why: string) =>
    obstacle(file, "unknown-values", `is not rendered: its values in "${file.text ?? ""}" ${why}`);
  const encrypted = /^secrets(?:\+[\w-]+)?:\/\/(?:.*\?)?(.*)$/s.exec(text)?.[1];
  if (encrypted !== undefined)
    return [{ type: "secret", name: `"${text}"`, path: chart && resolve(chart.path, encrypted) }];
  if (isRemote(text)) {
    const use = useOfRemote({ type: "file", url: text }, file, context.reader);
    context.checkoutUses.push(use);
    if (use.state !== "fetched") throw unknown("are remote");
    return [{ type: "file", path: pathOfRemoteFile(text) }];
  }
  if (/[${]/.test(text)) throw unknown("have a path that is not known");
  let path = text;
  if (ref !== undefined) {
    const lender = sources.find((source) => textAt(source, "ref") === ref);
    const lent = lender && gitSourceOf(lender, "targetRevision", context);
    const opened = lent && openPath(lent, picomatch.scan(text).base, file, context);
    if (!opened || (opened.root === undefined && lent.isOurs === false)) throw unknown("are in another repository");
    path = join(opened.root ?? context.reader.layout.boundaryOf(context.home.folder), text);
  } else if (chart) path = text.startsWith("/") ? join(chart.root, text) : resolve(chart.path, text);

  const { base, isGlob } = picomatch.scan(text);
  if (!isGlob || !path.startsWith("/")) return [{ type: "file", path, isOptional }];
  const folder = path.slice(0, path.length - text.length + base.length) || "/";
  const matches = picomatch(relative(folder, path), { dot: true });
  const found = walk(folder, context.reader, () => "enter").filter((entry) => matches(entry.path));
  return found.map((entry) => ({ type: "file", path: join(folder, entry.path) }));
}
