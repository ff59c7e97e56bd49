import { basename, dirname } from "node:path/posix";
import { isDeepStrictEqual } from "node:util";
import { addTo, distinctBy } from "../source/collections";
import { isKustomizationPath, isOnDisk, STDIN } from "../files/paths";
import type { ManifestFile } from "../files/manifest-file";
import type { Skipped } from "../files/skipped";
import { CONFIG_NAME } from "../config/config";
import type { RenderedBuild } from "./build";
import { Catalog, isCatalogKind } from "./catalog";
import { recipesWithPreviews } from "./previews";
import { declaredBy, declaresBuilds, definesBuilds, definitionOf } from "./sources";
import { isFollowedFrom, isChartPath, makesClaims, standaloneRecipes } from "./helm/standalone";
import { outlineOf, type Outline } from "./kustomize/kustomization";
import type { BuildSet } from "./build-set";
import { isSameInput, Reader, type World } from "./reader";
import type { Home, Recipe } from "./recipe";
import { build, buildIdIn } from "./render";
import { renderScript } from "./script/render";
import { HCL_PARSER } from "./terraform/syntax";
import { scriptId } from "./script/scopes";
import { isUnnamedChart, isSample } from "../kubernetes/build-role";

/** Each round follows definitions one level further. Only a loop that keeps changing them takes this many. */
const MOST_ROUNDS = 40;

/** What say a file has in which builds there are: none, by its name or its objects, or by objects that others name. */
export function partOf(
  path: string,
  file: ManifestFile | undefined,
): "defines" | "named" | "catalog" | "script" | "declares" | undefined {
  if (file && declaresBuilds(file.source)) return "declares";
  if (renderScript(file)) return "script";
  if (isChartPath(path)) return "named";
  const resources = file?.resources ?? [];
  if (definesBuilds(resources)) return "defines";
  if (isKustomizationPath(path) || path === STDIN) return "named";
  return resources.some(({ kind }) => isCatalogKind(kind)) ? "catalog" : undefined;
}

/** The last set with the changed builds made again. Nothing if the changes may alter which builds there are. */
export function refreshBuilds(world: World, previous: BuildSet, changed: ReadonlySet<string>): BuildSet | undefined {
  const { stale, rest: memo } = previous.memo.split(changed);
  if (stale.size === 0) return previous;
  if ([...stale].some((key) => key.startsWith("definitions"))) return undefined;
  const reader = new Reader(world, memo);
  for (const key of stale) {
    const path = key.startsWith("outline ") ? key.slice("outline ".length) : undefined;
    const before = previous.memo.find(key, path)?.result;
    if (path !== undefined && !isDeepStrictEqual(before, outline(path, reader))) return undefined;
  }
  const waiting = new Map(previous.pending.map((one) => [one.id, one]));
  const staleIds = new Set([...stale].map(buildIdIn));
  const builds: RenderedBuild[] = [];
  for (const shown of previous.builds) {
    const before = waiting.get(shown.id) ?? shown;
    const after = staleIds.has(before.id) ? build(before.recipe, reader) : before;
    if (after !== before && !fitsInPlaceOf(shown, after, previous.catalog)) return undefined;
    builds.push(after);
  }
  return { ...previous, ...keepLastWhilePending(builds, previous), memo };
}

function fitsInPlaceOf(before: RenderedBuild, after: RenderedBuild, catalog: Catalog): boolean {
  const isIdle = ({ output: { resources }, role }: RenderedBuild) =>
    !definesBuilds(resources) && !(role === "manifests" && catalog.wasAskedAbout(resources));
  const filesOf = (one: RenderedBuild) => (one.role === "manifests" ? [...one.files.keys()] : []);
  // Whether a chart makes claims decides whether it is tried with persistence on.
  const sampleOf = (one: RenderedBuild) => isUnnamedChart(one) && [one.coverage, makesClaims(one)];
  return (
    isIdle(before) &&
    isIdle(after) &&
    isDeepStrictEqual(sampleOf(before), sampleOf(after)) &&
    isDeepStrictEqual(filesOf(before), filesOf(after))
  );
}

/** Finds every build, and follows the objects of each to the builds that they define. `paths` are the files with a role. */
export function findBuilds(
  world: World,
  previous: BuildSet,
  changed: ReadonlySet<string>,
  paths: readonly string[],
): BuildSet {
  const reader = new Reader(world, previous.memo.split(changed).rest.copy());
  const outlines = paths.filter(isKustomizationPath).flatMap((path) => outline(path, reader) ?? []);
  const included = new Set(outlines.flatMap(({ includes }) => includes));
  const roots = outlines.filter(({ path, isComponent }) => !isComponent && !included.has(path));
  const named = outlines.flatMap(({ path, consumes }) => [path, ...consumes]);
  const scripts = new Set(paths.filter((path) => renderScript(world.files.file(path))));
  const piped = paths.includes(STDIN) && !scripts.has(STDIN) ? [stdinRecipe(world)] : [];
  const declared = declare(world, reader, paths);

  // A definition changes what the folder that it points at builds, which may change the definitions in there.
  let defined: readonly Recipe[] = [];
  let releases: readonly Recipe[] = [];
  for (let round = 1; ; round++) {
    const applied = [...piped, ...defined].map((recipe) => build(recipe, reader));
    const covered = filesConsumedBy(applied);
    const own = roots.filter(({ path }) => !covered.has(path)).map(({ path }) => rootRecipe(world, path));
    const all = [...applied, ...[...own, ...releases].map((recipe) => build(recipe, reader))];
    const { builds, pending } = keepLastWhilePending(all, previous);
    const reached = filesConsumedBy(builds);
    const consumed = new Set([...named, ...reached]);
    const plain = paths.filter((path) => !consumed.has(path));
    const found = follow(reader, builds, plain, declared.recipes);

    const [nextDefined, nextReleases] = [false, true].map((isChart) =>
      found.recipes.filter(({ renderer }) => (renderer.type === "helm") === isChart),
    ) as [Recipe[], Recipe[]];
    const isLast = round === MOST_ROUNDS;
    // Charts come last, since each passing state of a release would cost a run of helm.
    if (!isLast && !isSameInput(defined, nextDefined)) defined = nextDefined;
    else if (!isLast && !isSameInput(releases, nextReleases)) releases = nextReleases;
    else {
      const unsettled = isLast ? builds.filter(({ output }) => definesBuilds(output.resources)).map(unsettledIn) : [];
      const skipped = [...unsettled, ...outlines.filter(({ path }) => !reached.has(path)).map(unused)];
      return {
        builds: [...builds, ...Array.from(scripts, (path) => build(scriptRecipe(world, path), reader))],
        pending,
        consumed,
        declaring: declared.files,
        awaitsParser: declared.awaitsParser,
        skipped,
        parents: found.parents,
        catalog: found.catalog,
        memo: reader.used(),
      };
    }
  }
}

function declare({ files }: World, outer: Reader, paths: readonly string[]) {
  const sources = paths.flatMap((path) => files.file(path)?.source ?? []).filter(declaresBuilds);
  return outer.remember(
    "definitions in files",
    sources.map(({ path }) => path),
    (reader) => {
      for (const { path } of sources) reader.file(path);
      const recipes = declaredBy(sources, reader);
      return {
        recipes,
        awaitsParser: reader.reads.has(HCL_PARSER),
        files: new Set(
          [...reader.reads].filter(
            (path) => isOnDisk(path) && !path.endsWith("/") && files.file(path) && basename(path) !== CONFIG_NAME,
          ),
        ),
      };
    },
  );
}

/** The recipes that the objects of these builds and plain files define, and those of the charts that none of them names. */
function follow(
  outer: Reader,
  builds: readonly RenderedBuild[],
  plain: readonly string[],
  declared: readonly Recipe[],
) {
  // Never the same twice, but what it reads is on record.
  return outer.remember("definitions", Symbol(), (reader) => {
    const homes = builds.flatMap(
      ({ id, recipe: { folder, cluster, repository, isPreview }, output: { resources }, role }): Home[] =>
        role === "manifests" || (!isSample({ role }) && definesBuilds(resources))
          ? [{ build: id, folder, cluster, repository, isPreview, resources }]
          : [],
    );
    const homeOf = (path: string): Home => {
      const folder = reader.layout.folderOf(path);
      return { folder, cluster: reader.layout.clusterOf(folder), resources: reader.file(path)?.resources ?? [] };
    };
    const catalog = new Catalog(() => [...homes, ...plain.map(homeOf)]);
    const owners = plain.filter((path) => definesBuilds(outer.file(path)?.resources ?? [])).map(homeOf);
    const found = [...homes, ...owners].flatMap((home) =>
      home.resources
        .flatMap((resource) => {
          const define = definitionOf(resource);
          return define ? recipesWithPreviews(define, resource.value, { reader, catalog, home }) : [];
        })
        .map((recipe) => ({ recipe, parent: home.build })),
    );
    const charts = new Map(builds.filter(isUnnamedChart).map(({ id, recipe }) => [id, recipe.folder]));
    const isReal = ({ recipe, parent = "" }: (typeof found)[number]) =>
      !charts.has(parent) || isFollowedFrom(charts.get(parent), recipe, reader);
    const { recipes, parents } = distinctRecipes(found.filter(isReal));
    const named = [...recipes, ...declared];
    return { recipes: [...named, ...standaloneRecipes(reader, plain, named, builds)], parents, catalog };
  });
}

/** Two builds may hold one definition, as it stands or each with patches of its own. */
function distinctRecipes(found: readonly { recipe: Recipe; parent: string | undefined }[]) {
  const variants = new Map<string, Recipe[]>();
  const parents = new Map<string, string[]>();
  const recipes = found.map(({ recipe, parent }) => {
    const known = variants.get(recipe.id) ?? [];
    const contentOf = ({ delivery }: Recipe) => JSON.stringify(delivery);
    const twin = known.findIndex((other) => contentOf(other) === contentOf(recipe));
    if (twin === -1) addTo(variants, recipe.id, recipe);
    const turn = twin === -1 ? (variants.get(recipe.id)?.length ?? 1) - 1 : twin;
    const id = turn === 0 ? recipe.id : `${recipe.id}#${turn}`;
    if (parent !== undefined) addTo(parents, id, parent);
    return turn === 0 ? recipe : { ...recipe, id };
  });
  return { recipes: distinctBy(recipes, ({ id }) => id), parents };
}

function keepLastWhilePending(
  builds: readonly RenderedBuild[],
  previous: BuildSet,
): Pick<BuildSet, "builds" | "pending"> {
  const pending = builds.filter(({ output }) => output.pending?.length);
  const last = new Map(pending.length > 0 ? previous.builds.map((one) => [one.id, one]) : []);
  return { builds: builds.map((one) => (one.output.pending?.length ? (last.get(one.id) ?? one) : one)), pending };
}

function outline(path: string, reader: Reader): (Outline & { readonly path: string }) | undefined {
  return reader.remember(`outline ${path}`, path, (own) =>
    // People also name a Flux Kustomization's file kustomization.yaml.
    definesBuilds(own.file(path)?.resources ?? []) ? undefined : { path, ...outlineOf(path, own) },
  );
}

const filesConsumedBy = (builds: readonly RenderedBuild[]) =>
  new Set(builds.flatMap(({ files, role }) => (role === "manifests" ? [...files.keys()] : [])));

function rootRecipe({ layout }: World, path: string): Recipe {
  const folder = dirname(path);
  const label = layout.label(folder);
  const cluster = layout.clusterOf(folder);
  const renderer = { type: "kustomize", path } as const;
  return { id: `kustomize:${folder}`, label, folder, cluster, renderer, delivery: { tool: "kubectl" } };
}

function scriptRecipe({ layout }: World, path: string): Recipe {
  const folder = layout.folderOf(path);
  const label = layout.label(path);
  const cluster = layout.clusterOf(folder);
  const renderer = { type: "script", path } as const;
  return { id: scriptId(path), label, folder, cluster, renderer, delivery: { tool: "kubectl" } };
}

function stdinRecipe({ layout }: World): Recipe {
  const folder = layout.options.home;
  const renderer = { type: "plain", path: STDIN } as const;
  return { id: STDIN, label: "standard input", folder, cluster: undefined, renderer, delivery: { tool: "kubectl" } };
}

const unused = ({ path, isComponent }: Outline & { path: string }): Skipped => ({
  cause: "unused",
  file: path,
  reason: isComponent
    ? "a component that no build uses"
    : "no build reaches it: it is included only in a cycle or by an unused component",
});

const unsettledIn = ({ recipe }: RenderedBuild): Skipped => ({
  cause: "not-evaluated",
  file: recipe.folder,
  reason: `the builds that it defines were still changing one another after ${MOST_ROUNDS} rounds`,
});
