import type { KubeObject } from "../kubernetes/object";
import { buildOf } from "./build";
import type { Delivery } from "./recipe";
import { toolOf } from "./sources";
import type { Occasion } from "./tool";

const KUBECTL: Delivery = { tool: "kubectl" };

export const deliveryOf = (object: Pick<KubeObject, "site">): Delivery => buildOf(object)?.recipe.delivery ?? KUBECTL;

export const creates = (object: KubeObject, occasion: Occasion): boolean =>
  toolOf(deliveryOf(object)).creates?.(object, occasion) ?? occasion !== "after-pruning";
