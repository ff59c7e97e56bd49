import { fileOf, firstWriterOf } from "../source/origin";
import type { Value } from "../source/value";
import { isPinnedPath } from "../files/other-checkouts";
import type { CheckoutUse } from "./checkout-uses";
import { isSameInput } from "./reader";
import type { Context, Define, Recipe } from "./recipe";

// An app whose source is pinned has two builds. The one of the pinned revision is what the cluster runs, and what a plan
// compares. Its preview reads the working tree, so that those files are checked with the namespace and the patches of the app.

/** The builds that an object defines, and their previews. */
export function recipesWithPreviews(
  define: Define,
  object: Value,
  surroundings: Pick<Context, "reader" | "catalog" | "home">,
): readonly Recipe[] {
  const recipesOf = (readsPins: boolean) => {
    const checkoutUses: CheckoutUse[] = [];
    const recipes = define(object, { ...surroundings, readsPins, checkoutUses });
    return checkoutUses.length > 0 ? recipes.map((recipe) => ({ ...recipe, checkoutUses })) : recipes;
  };
  if (surroundings.home.isPreview) return recipesOf(false).map(asPreview);
  const deployed = recipesOf(true);
  const isPinned = deployed[0]?.checkoutUses?.some(({ state }) => state === "pinned") ?? false;
  // The working tree's version of an object that is itself pinned has its own previews.
  if (!isPinned || isWrittenInPin(object)) return deployed;
  const renderers = new Map(deployed.map(({ id, renderer }) => [id, renderer]));
  const previews = recipesOf(false).filter(
    ({ id, renderer }) => renderer.type !== "unread" && !isSameInput(renderer, renderers.get(id)),
  );
  return [...deployed, ...previews.map(asPreview)];
}

export const isWrittenInPin = ({ origin }: Value): boolean => isPinnedPath(fileOf(firstWriterOf(origin)));

export const previewIdOf = (id: string): string => `${id}:preview`;

const asPreview = (recipe: Recipe): Recipe => ({ ...recipe, id: previewIdOf(recipe.id), isPreview: true });
