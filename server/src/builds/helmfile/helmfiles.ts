import { basename, dirname } from "node:path/posix";
import { wholeText } from "../../source/documents";
import { fileOf } from "../../source/origin";
import type { SourceText } from "../../source/text";
import { Scalar, type Value } from "../../source/value";
import type { ManifestFile } from "../../files/manifest-file";
import { recipeOfRelease } from "../helm/declared";
import { field, itemsAt, Unevaluable } from "../kustomize/values";
import type { Reader } from "../reader";
import type { Declare, Recipe } from "../recipe";
import { filledIn, pathsNamedBy } from "./dialect";
import { releasesOf } from "./releases";
import { DEFAULT_ENVIRONMENT, State } from "./state";

const NAMED = /\/helmfile(?:[-._]([^/]+?))?\.ya?ml(?:\.gotmpl)?$|\/helmfile\.d\/[^/]+\.ya?ml(?:\.gotmpl)?$/;
const LISTS_RELEASES = /^(?:releases|helmfiles): *(?:#.*)?\r?\n(?:(?: *(?:#|\{\{).*)?\r?\n)* *- /m;

/** By its name, or by its keys, since `helmfile -f` takes any file. */
export function isHelmfile({ path, text }: SourceText): boolean {
  if (NAMED.test(path)) return !path.includes("/.github/") && /^(releases|helmfiles|bases):/m.test(text);
  if (
    !/\.(ya?ml|gotmpl)$/.test(path) ||
    /values[^/]*$/.test(path) ||
    !(text.includes("releases:") || text.includes("helmfiles:"))
  )
    return false;
  return LISTS_RELEASES.test(text) && /^[ -]*chart:|^(bases|helmfiles):/m.test(text) && !/^kind:/m.test(text);
}

/** The releases of each helmfile that no other includes, in each of its environments. */
export const helmfileReleases: Declare = (paths, reader) => {
  const trees = paths.map((path) => ({
    path,
    ...reader.remember(`helmfile ${path}`, path, (own) => readTree(path, own)),
  }));
  const included = new Set(trees.flatMap(({ path, includes }) => [...includes].filter((one) => one !== path)));
  const roots = trees.filter(({ path }) => !included.has(path));
  // Files that only include one another must not go unmentioned.
  return (roots.length > 0 ? roots : trees.slice(0, 1)).flatMap(({ recipes }) => recipes);
};

const MOST_FILES = 2000;

function readTree(root: string, reader: Reader): { recipes: Recipe[]; includes: Set<string> } {
  const includes = new Set<string>();
  const environments = new Set<string>();
  let visits = 0;
  const visit = (
    path: string,
    environment: string,
    overrides: Value | undefined,
    trail: readonly string[],
  ): Recipe[] => {
    const source = reader.file(path)?.source;
    if (!source) return [];
    const cluster = environment === DEFAULT_ENVIRONMENT ? clusterNamedBy(root, reader) : environment;
    const variant = [basename(root), environment].join(":");
    const orUnread = (read: () => Recipe[], inputs: Value) => {
      try {
        return read();
      } catch (error) {
        if (!(error instanceof Unevaluable)) throw error;
        return [unreadHelmfile(source, error, inputs, cluster, variant)];
      }
    };
    return orUnread(() => {
      if (trail.includes(path) || ++visits > MOST_FILES)
        throw new Unevaluable("it includes itself, or too many others", wholeText(source).origin);
      const state = new State(source, environment, overrides, reader);
      for (const name of state.settings.get("environments")?.entries.keys() ?? []) environments.add(name);
      for (const base of state.bases) includes.add(base);
      const nested = itemsAt(state.settings, "helmfiles").flatMap((entry) =>
        orUnread(() => {
          const written = filledIn(field(entry, "path") ?? entry, state.data, state.dialect);
          const values = field(entry, "values") ? state.valuesIn(itemsAt(entry, "values")) : overrides;
          const paths = pathsNamedBy(written, state.folder, reader);
          if (!paths.every((one) => reader.file(one)))
            throw new Unevaluable(`"${written.text ?? ""}" is missing`, written.origin, "missing-file");
          return paths.flatMap((one) => (includes.add(one), visit(one, environment, values, [...trail, path])));
        }, entry),
      );
      // helmfile passes over a file that has environments, and not this one.
      const defined = state.settings.get("environments")?.entries;
      const isOther = defined?.size && !defined.has(environment) && environment !== DEFAULT_ENVIRONMENT;
      return isOther ? [] : [...nested, ...releasesOf(state, cluster, variant, reader)];
    }, wholeText(source));
  };
  const byDefault = visit(root, DEFAULT_ENVIRONMENT, undefined, []);
  // A part that fails without an environment still names its environments.
  for (const name of namedEnvironmentsIn(reader.file(root))) environments.add(name);
  const recipes = [...environments].flatMap((name) =>
    name === DEFAULT_ENVIRONMENT ? byDefault : visit(root, name, undefined, []),
  );
  return { recipes: environments.size > 0 ? recipes : byDefault, includes };
}

const namedEnvironmentsIn = (file: ManifestFile | undefined) =>
  (file?.documents ?? [])
    .flatMap(({ value }) => [...(value?.get("environments")?.entries.keys() ?? [])])
    .filter((name) => !name.includes("{{"));

/** `clusters/prod.yaml` and `helmfile-prod.yaml` are each one cluster's. */
function clusterNamedBy(path: string, { layout }: Reader): string | undefined {
  const named = /\/(?:clusters|environments|envs)\/(?!helmfile\.)([^/]+?)\.ya?ml(?:\.gotmpl)?$/.exec(path)?.[1];
  return named ?? NAMED.exec(path)?.[1] ?? layout.clusterOf(dirname(path));
}

function unreadHelmfile(
  source: SourceText,
  fault: Unevaluable,
  inputs: Value,
  cluster: string | undefined,
  variant: string,
): Recipe {
  const at = wholeText(source);
  const recipe = recipeOfRelease({
    tool: "helmfile",
    noun: "helmfile",
    at,
    name: new Scalar(at.origin, basename(source.path)),
    namespace: undefined,
    cluster,
    variant,
    contents: () => {
      throw fault;
    },
    inputs: () => ({ inputs, paths: [fileOf(fault.at)].filter((path) => path !== source.path) }),
  });
  return { ...recipe, standsForSeveral: true };
}
