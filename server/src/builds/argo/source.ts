import { join } from "node:path/posix";
import picomatch from "picomatch";
import { resolvePlain } from "../../source/scalars";
import { Mapping, Scalar, Sequence, type Value } from "../../source/value";
import { isKustomizationPath } from "../../files/paths";
import { walk } from "../../files/walk";
import type { BuildOutput } from "../build";
import { accumulate } from "../kustomize/accumulate";
import { build } from "../kustomize/evaluate";
import { setNamespace } from "../kustomize/field-transformers";
import { imageEntryOf, withImages } from "../kustomize/images";
import { componentsOf, generatedKustomization, ownKustomization, withOverrides } from "../kustomize/overrides";
import type { Kustomization } from "../kustomize/settings";
import type { Stage } from "../kustomize/stage";
import { field, itemsAt, mapItems, mappingOf, textAt, Unevaluable } from "../kustomize/values";
import type { Reader } from "../reader";
import type { ArgoRenderer } from "../recipe";

export function renderArgo({ folder, source, namespace }: ArgoRenderer, files: Reader): BuildOutput {
  const own = asksForDirectory(source) ? undefined : ownKustomization(folder, source, files);
  const stage = own
    ? build(overridden(own, field(source, "kustomize"), files), files)
    : readDirectory(folder, source, files);
  const plugin = source.entries.get("plugin");
  if (plugin) notePlugin(stage, plugin, folder, files);
  setNamespace(stage, namespace, [], true);
  return stage.toOutput();
}

const FOR_PEOPLE =
  /(\.(md|markdown|rst|txt|adoc|html?|css|svg|png|jpe?g|gif|ico|pdf)|\/(LICENSE|OWNERS|CODEOWNERS|\.git\w+))$/i;

/** Most plugins only fill in placeholders, and those are unknown as they stand. What else one gives comes from the other files. */
function notePlugin(stage: Stage, plugin: Value, folder: string, files: Reader): void {
  const read = new Set(stage.consumed);
  const paths = walk(folder, files, () => "enter").map(({ path }) => join(folder, path));
  const others = paths.filter((path) => !read.has(path) && !FOR_PEOPLE.test(path)).map((path) => files.file(path));
  // A kustomization says which manifests count.
  const hasList = stage.consumed.some(isKustomizationPath);
  const inputs = others.filter((file) => !hasList || file?.resources.length === 0);
  const reason = "the Argo CD plugin is not run, so the folder is checked as written";
  stage.miss(new Unevaluable(reason, plugin.origin, "plugin", [plugin, inputs]), read.size > 0 && inputs.length === 0);
}

/** Any directory option turns off the detection of a kustomization. */
function asksForDirectory(source: Value): boolean {
  const directory = field(source, "directory");
  return (field(directory, "recurse")?.isTrue ?? false) || ["include", "exclude"].some((key) => textAt(directory, key));
}

function overridden(kustomization: Kustomization, options: Value | undefined, files: Reader): Kustomization {
  const labels = field(options, "commonLabels");
  const replicas = field(options, "replicas");
  const sparesSelectors = field(options, "labelWithoutSelector")?.isTrue;
  const entry =
    labels && mappingOf(labels.origin, { pairs: labels, includeTemplates: field(options, "labelIncludeTemplates") });
  return withOverrides(withImages(kustomization, itemsAt(options, "images").map(imageEntryOf)), {
    namespace: field(options, "namespace"),
    namePrefix: field(options, "namePrefix"),
    nameSuffix: field(options, "nameSuffix"),
    commonLabels: sparesSelectors ? undefined : labels,
    labels: sparesSelectors && entry ? new Sequence(entry.origin, [entry]) : undefined,
    commonAnnotations: field(options, "commonAnnotations"),
    replicas: replicas && mapItems(replicas, withNumericCount),
    patches: field(options, "patches"),
    components: componentsOf(options, kustomization.folder, files),
  });
}

/** Argo CD takes the count as a string too. */
function withNumericCount(entry: Value): Value {
  const count = field(entry, "count");
  if (!(entry instanceof Mapping) || count?.text === undefined) return entry;
  return entry.with("count", new Scalar(count.origin, resolvePlain(count.text)));
}

function readDirectory(folder: string, source: Value, files: Reader): Stage {
  const directory = field(source, "directory");
  const include = globOf(textAt(directory, "include"));
  const exclude = globOf(textAt(directory, "exclude"));
  const paths = walk(folder, files, () => (field(directory, "recurse")?.isTrue ? "enter" : "leave"))
    .map(({ path }) => path)
    .filter((path) => (include?.(path) ?? true) && !exclude?.(path));
  const isRendered = (path: string) =>
    !files.file(join(folder, path))?.source.text.includes("+argocd:skip-file-rendering");
  const manifests = paths.filter((path) => /\.(?:ya?ml|json)$/.test(path) && isRendered(path));
  const stage = accumulate(generatedKustomization(folder, source, manifests), files);
  for (const path of paths)
    if (path.endsWith(".jsonnet"))
      stage.miss(
        new Unevaluable(`"${path}" is Jsonnet and is not run`, source.origin, "plugin", [
          files.file(join(folder, path)),
          field(source, "directory"),
        ]),
      );
  return stage;
}

/** In Argo CD a `*` crosses folders. */
function globOf(pattern: string): ((path: string) => boolean) | undefined {
  if (!pattern) return undefined;
  // One alternative in braces is still an alternative there.
  return picomatch(pattern.replace(/\{([^{},]+)\}/g, "$1"), { bash: true, dot: true, nonegate: true, noextglob: true });
}
