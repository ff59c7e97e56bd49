import { dirname, resolve } from "node:path/posix";
import { groupBy } from "../../source/collections";
import { fileOf } from "../../source/origin";
import { Scalar, type Value } from "../../source/value";
import { capitalised } from "../../source/wording";
import { couldBeEqual } from "../../kubernetes/object";
import { isRemote } from "../kustomize/locate";
import { causedBy, mappingOf, Unevaluable } from "../kustomize/values";
import type { Reader } from "../reader";
import type { HelmRenderer, Recipe, ReleaseDelivery, Renderer, UnreadRenderer } from "../recipe";
import { isTemplated } from "../repository";
import type { Tool } from "../tool";
import { helmTool } from "./delivery";
import { doubtAbout, type Doubt } from "./doubts";
import type { ChartSource } from "./find-chart";
import { RELEASE_NAME } from "./helm";

// Releases that a file declares, whichever tool reads that file.

export interface Declaration {
  readonly tool: ReleaseDelivery["tool"];
  /** What a message calls it, such as `helmfile release`. */
  readonly noun: string;
  /** The entry, the block or the command. */
  readonly at: Value;
  /** Nothing where it is chosen at install time. */
  readonly name: Value | undefined;
  readonly namespace: Value | undefined;
  readonly cluster: string | undefined;
  /** Tells it from a namesake that the same folder declares. */
  readonly variant?: string;
  readonly release?: ReleaseDelivery["release"];
  /** Throws `Unevaluable` where the chart or the values cannot be worked out. */
  readonly contents: () => Pick<HelmRenderer, "chart" | "values" | "at" | "home" | "apiVersions" | "doubts">;
  /** Given where variables may fill in its name, its namespace and its values. */
  readonly doubts?: readonly Doubt[];
  /** For when it does: all that the release would be made from. */
  readonly inputs?: () => Pick<UnreadRenderer, "inputs" | "paths">;
}

export function recipeOfRelease(declaration: Declaration): Recipe {
  const { tool, noun, at, name, namespace, cluster, variant, release = {} } = declaration;
  const folder = dirname(fileOf(at.origin));
  const label = name?.text ?? RELEASE_NAME;
  const heading = name ?? new Scalar(causedBy(at.origin), label);
  const owner = mappingOf(at.origin, {
    kind: new Scalar(causedBy(at.origin), noun),
    metadata: mappingOf(at.origin, { name: heading, namespace }),
  });
  return {
    id: ["release", cluster, namespace?.text, label, folder, variant].join(":"),
    label,
    folder,
    cluster,
    namespace: namespace?.string,
    renderer: rendererOf(declaration, owner, label),
    delivery: { tool, owner, release },
  };
}

function rendererOf(declaration: Declaration, definition: Value, label: string): Renderer {
  const { noun, at, name, namespace, release, contents, inputs } = declaration;
  if (release?.switchedOffAt) return { type: "printed", objects: [] };
  try {
    const known = name?.string === undefined ? undefined : { name: name.string, namespace };
    const made = contents();
    const open = Object.entries({ name, namespace }).flatMap(([key, value]) =>
      value?.isUnknown ? doubtAbout(`its ${key}`, value.origin, value) : [],
    );
    const doubts = declaration.doubts && [...declaration.doubts, ...open, ...(made.doubts ?? [])];
    return { type: "helm", release: known, definition, ...made, doubts };
  } catch (error) {
    if (!(error instanceof Unevaluable)) throw error;
    const reason = `${noun} "${label}" is not rendered: ${error.message}`;
    return { type: "unread", at: at.withOrigin(error.at), cause: error.skipCause, reason, inputs: at, ...inputs?.() };
  }
}

/**
 * The chart that helm takes a reference for: a folder, `oci://HOST/PATH/NAME`, `ALIAS/NAME`, or a name in `repository`.
 * `folder` is where a path starts. Throws `Unevaluable`.
 */
export function chartNamedBy(
  reference: Value,
  { repository, version, aliases }: ChartOptions,
  folder: string,
  reader: Reader,
): ChartSource {
  const text = reference.text ?? "";
  if (isTemplated(reference)) throw new Unevaluable("its chart is not known", reference.origin);
  const remote = (url: string | undefined, name: string): ChartSource => ({
    request: { repository: url, name, version: version?.text || undefined },
    from: folder,
  });
  const [, registry, name] = /^(oci:\/\/.+)\/([^/]+)\/?$/.exec(text) ?? [];
  if (name !== undefined) return remote(registry, name);
  if (repository?.text)
    return remote(isRemote(repository.text) || repository.isUnknown ? repository.text : `@${repository.text}`, text);
  if (isRemote(text))
    throw new Unevaluable(`its chart is at "${text}", which is not fetched`, reference.origin, "remote-resource");
  const path = resolve(folder, text);
  const [, alias, chart] = /^(\w[\w.-]*)\/(.+)$/.exec(text) ?? [];
  if (alias === undefined || chart === undefined || reader.list(path) || reader.file(path)) return { folder: path };
  const url = aliases?.get(alias);
  // A chart that has gone from its folder is no repository's.
  return url === undefined && reader.list(resolve(folder, alias))
    ? { folder: path }
    : remote(url ?? `@${alias}`, chart);
}

interface ChartOptions {
  readonly repository?: Value | undefined;
  readonly version?: Value | undefined;
  /** The URL of each repository that has a name. */
  readonly aliases?: ReadonlyMap<string, string>;
}

/** Leaves out each release that cannot be read and that an earlier source declares too, and tells apart the namesakes of one source. */
export function withoutRedeclared(recipes: readonly Recipe[]): Recipe[] {
  const namesakes = groupBy(recipes, ({ label }) => label);
  const isRedeclared = (recipe: Recipe) =>
    namesakes
      .get(recipe.label)
      ?.some(
        (other) =>
          recipes.indexOf(other) < recipes.indexOf(recipe) &&
          other.delivery.tool !== recipe.delivery.tool &&
          recipe.label !== RELEASE_NAME &&
          couldBeEqual(other.namespace, recipe.namespace) &&
          couldBeEqual(other.cluster, recipe.cluster),
      );
  const kept = recipes.filter((recipe) => recipe.renderer.type !== "unread" || !isRedeclared(recipe));
  return [...groupBy(kept, ({ id }) => id).values()].flatMap((same) =>
    same.map((recipe, turn) => (turn === 0 ? recipe : { ...recipe, id: `${recipe.id}#${turn}` })),
  );
}

/** `staysSince` is why a release stays once it is no longer declared. Without one, it is uninstalled. */
export function declaredReleaseTool({ owner, release }: ReleaseDelivery, staysSince?: string): Tool {
  const name = owner.get("metadata", "name");
  return {
    ...helmTool,
    title: `${capitalised(owner.get("kind")?.text ?? "")} "${name?.text ?? ""}"`,
    reusesValues: release.reusesValues,
    refusesToAdopt: release.takesOwnership ? undefined : name,
    update: (before, after) =>
      release.replacesAt && !helmTool.omits?.(after)
        ? { mode: "replace", at: release.replacesAt }
        : helmTool.update(before, after),
    uninstallFor: (next) => ("release" in next ? next.release.switchedOffAt : undefined),
    sparesUndeclared: () => staysSince,
  };
}
