import type { Value } from "../../source/value";
import type { KubeObject } from "../../kubernetes/object";
import { PATCH, type Occasion, type Tool, type Update } from "../tool";

export const RESOURCE_POLICY = "helm.sh/resource-policy";

/** The words of an annotation that is a list with commas. */
export const wordsOf = (value: Value | undefined): string[] => value?.text?.split(",").map((word) => word.trim()) ?? [];

const HOOK = "helm.sh/hook";
const isHook = (object: KubeObject) => object.annotation(HOOK) !== undefined;
const isKept = (object: KubeObject) => object.annotation(RESOURCE_POLICY)?.text === "keep";
const NEVER_PRUNED = "Helm does not remove a hook";

export const helmTool: Tool = {
  title: "Helm",
  verb: "deletes",
  yields: false,
  upgradesRelease: true,
  marker: { key: RESOURCE_POLICY, value: "keep" },

  sparesFromPruning(object) {
    if (isHook(object)) return NEVER_PRUNED;
    return isKept(object) ? `it has ${RESOURCE_POLICY}: keep` : undefined;
  },

  // Uninstalling spares any value of the policy.
  sparesWithOwner(object) {
    if (isHook(object)) return NEVER_PRUNED;
    return object.annotation(RESOURCE_POLICY)?.text ? `it has ${RESOURCE_POLICY}` : undefined;
  },

  update: (_, after) => updateOn("upgrade", after),
  updateAtInstall: (object) => updateOn("install", object),
  creates: (object, occasion) => (isHook(object) ? runsOn(occasion, object) : occasion !== "after-pruning"),
  omits: isHook,
  sparesLive: isKept,
};

function runsOn(occasion: Occasion, hook: KubeObject): boolean {
  const events = occasion === "after-pruning" ? ["post-upgrade"] : [`pre-${occasion}`, `post-${occasion}`];
  return wordsOf(hook.annotation(HOOK)).some((event) => events.includes(event));
}

function updateOn(occasion: Occasion, object: KubeObject): Update {
  const at = object.annotation(HOOK);
  if (!at) return PATCH;
  if (!runsOn(occasion, object)) return { mode: "skip", at };
  const policies = wordsOf(object.annotation(`${HOOK}-delete-policy`));
  const isDeleted = policies.length === 0 || policies.some((policy) => policy !== "hook-failed");
  // Helm never deletes a definition that is a hook.
  return isDeleted && object.kind !== "CustomResourceDefinition"
    ? { mode: "recreate", at, isLast: !wordsOf(at).includes(`pre-${occasion}`) }
    : PATCH;
}
