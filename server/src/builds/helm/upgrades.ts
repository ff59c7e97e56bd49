import type { KubeObject } from "../../kubernetes/object";
import type { Step } from "../../source/value";
import { buildOf } from "../build";
import { toolOf } from "../sources";

/** Whether a chart has a hand in the object. */
export const isFromChart = (object: KubeObject): boolean => Boolean(buildOf(object)?.output.renderings?.length);

/** Whether the object's tool sends a field again at each upgrade. */
export function isSentAgain(object: KubeObject, path: readonly Step[]): boolean {
  const delivery = buildOf(object)?.recipe.delivery;
  const tool = delivery && toolOf(delivery);
  return !tool || (tool.update(object, object).mode !== "skip" && !tool.keepsLive?.(object, path));
}
