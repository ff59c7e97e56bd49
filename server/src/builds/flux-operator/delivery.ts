import type { Value } from "../../source/value";
import type { KubeObject } from "../../kubernetes/object";
import { PATCH, type Tool } from "../tool";

export const PREFIX = "fluxcd.controlplane.io/";

export function resourceSetTool(set: Value): Tool {
  const title = `ResourceSet "${set.get("metadata", "name")?.text ?? ""}"`;
  const markerOn = (object: Value, key: string, text: string) =>
    ["annotations", "labels"]
      .map((part) => object.get("metadata", part, PREFIX + key))
      .find((one) => one?.text === text);
  const isSuspended = markerOn(set, "reconcile", "disabled") !== undefined;
  const sparing = ({ value }: KubeObject) =>
    markerOn(value, "prune", "disabled") ? `it has ${PREFIX}prune: disabled` : undefined;
  return {
    title,
    verb: "prunes",
    yields: true,
    marker: isSuspended ? undefined : { key: `${PREFIX}prune`, value: "disabled" },
    pausedUntil: isSuspended ? `${title} is resumed` : undefined,
    sparesFromPruning: (object) => (isSuspended ? undefined : sparing(object)),
    sparesWithOwner: (object) => (isSuspended ? `${title} is suspended` : sparing(object)),
    update(before, after) {
      const at = [set, after.value, before.value].map((one) => markerOn(one, "force", "enabled")).find(Boolean);
      return at ? { mode: "force", at } : PATCH;
    },
  };
}
