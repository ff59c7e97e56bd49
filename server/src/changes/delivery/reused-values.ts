import { isDeepStrictEqual } from "node:util";
import { isSameValue, Mapping, type Value } from "../../source/value";
import type { RenderedBuild } from "../../builds/build";
import { BadValues, readSources } from "../../builds/helm/values-sources";
import type { Revision } from "../../index/revision";
import type { Comparison } from "../matching/comparison";
import type { Unit } from "../matching/units";
import { reinstallOf } from "./owners";
import { isSameOwner } from "../../builds/owners";
import { toolOf } from "../../builds/sources";

/** The values that decide no claim, by their path. */
const HARMLESS = /(^|\.)(image|tag|digest|env|podAnnotations)(\.|$)|(^|\.)resources\.(limits|requests)\.(cpu|memory)$/;

/**
 * Under `--reuse-values` a value that is taken out stays in force, although the present is rendered without it. This tells
 * whether the release so keeps its claims as they are: nothing else has changed that could decide one. `unit` is of the past.
 */
export function keepsFormerValues(comparison: Comparison, unit: Unit): boolean {
  const { past, present, units } = comparison;
  const old = unit.build;
  const next = units.partners.get(unit)?.build;
  if (!old || !next || !toolOf(next.recipe.delivery).reusesValues) return false;
  if (!isSameOwner(old, next) || reinstallOf(comparison, old)) return false;
  if (!isDeepStrictEqual(chartOf(past, old), chartOf(present, next))) return false;
  try {
    const before = valuesOf(past, old);
    const after = valuesOf(present, next);
    return pathsSetBy(after, before).every((path) => HARMLESS.test(path));
  } catch (error) {
    if (error instanceof BadValues) return false;
    throw error;
  }
}

/** All but the values that decides what a release gives. */
function chartOf({ files }: Revision, { output, recipe: { renderer } }: RenderedBuild): unknown {
  const templates = Array.from(output.templates ?? [], (path) => files.file(path)?.source.text);
  return [
    templates,
    output.charts?.map(({ request }) => request),
    renderer.type === "helm" && JSON.stringify(renderer.postRenderers),
  ];
}

function valuesOf({ files, layout }: Revision, { recipe: { renderer } }: RenderedBuild): Value | undefined {
  if (renderer.type !== "helm") throw new BadValues();
  return readSources(renderer.values, { layout }, (path) => files.file(path)?.documents).merged;
}

/** The paths at which `next` adds a value to `old`, or gives another. */
function pathsSetBy(next: Value | undefined, old: Value | undefined, path: readonly string[] = []): string[] {
  if (!(next instanceof Mapping)) return !next || isSameValue(next, old) ? [] : [path.join(".")];
  return [...next.entries].flatMap(([key, child]) => pathsSetBy(child, old?.entries.get(key), [...path, key]));
}
