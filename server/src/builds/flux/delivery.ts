import type { Value } from "../../source/value";
import { couldBeEqual, type KubeObject } from "../../kubernetes/object";
import { buildOf } from "../build";
import { helmTool } from "../helm/delivery";
import type { ReleaseTarget } from "../recipe";
import { PATCH, type Remedy, type Tool } from "../tool";

const PREFIX = "kustomize.toolkit.fluxcd.io/";

/** A label or an annotation, whose value counts in any case. */
function marker(object: KubeObject, key: string, value: string): Value | undefined {
  return [object.annotation(PREFIX + key), object.labels?.get(PREFIX + key)].find(
    (one) => one?.text?.toLowerCase() === value,
  );
}

const leftAloneBy = (object: KubeObject) => marker(object, "reconcile", "disabled") ?? marker(object, "ssa", "ignore");

/**
 * Pruning reads the live object, and Flux never applies one that is marked to be left alone. Either Flux made it before
 * that marker came, and still prunes it, or someone else made it. The manifests do not say which, so the worse is assumed.
 * Only `IfNotPresent` lets the object be created with its markers.
 */
export function fluxSparing(object: KubeObject): string | undefined {
  if (!marker(object, "prune", "disabled") || leftAloneBy(object)) return undefined;
  const proviso = marker(object, "ssa", "ifnotpresent") ? ", which counts only if Flux created it so" : "";
  return `it has ${PREFIX}prune: disabled${proviso}`;
}

const titleOf = (owner: Value | undefined) =>
  `${owner?.get("kind")?.text === "HelmRelease" ? "HelmRelease" : "Flux Kustomization"} "${owner?.get("metadata", "name")?.text ?? ""}"`;

const isOn = (owner: Value | undefined, key: string) => owner?.get("spec", key)?.isTrue === true;
const settingOf = (owner: Value | undefined, key: string) => (isOn(owner, key) ? owner?.get("spec", key) : undefined);
const destinationOf = (owner: Value | undefined) => {
  const config = owner?.get("spec", "kubeConfig");
  return config ? JSON.stringify(config) : "";
};
const mayPrune = (owner: Value | undefined) => owner?.get("spec", "prune")?.text !== "false";

/**
 * A suspended owner keeps its list of objects, and prunes by it when it is resumed. Until then it applies nothing, so a marker
 * may never have reached the cluster.
 */
function suspensionOf(owner: Value | undefined): Partial<Tool> {
  if (!isOn(owner, "suspend")) return {};
  const caveat = "No marker counts while it is suspended, since it may not have been applied.";
  return { pausedUntil: `${titleOf(owner)} is resumed`, marker: undefined, caveat };
}

export const fluxTool = (owner: Value | undefined): Tool => ({
  title: titleOf(owner),
  verb: "prunes",
  yields: true,
  destination: destinationOf(owner),
  marker: { key: `${PREFIX}prune`, value: "disabled" },
  ...suspensionOf(owner),

  // The old settings may act on the new commit before they are themselves updated.
  sparesFromPruning(object, next) {
    const owners = [owner, next && "owner" in next ? next.owner : owner];
    if (!owners.some(mayPrune)) return `${titleOf(owner)} does not prune`;
    return isOn(owner, "suspend") ? undefined : fluxSparing(object);
  },

  sparesWithOwner(object) {
    const policy = owner?.get("spec", "deletionPolicy")?.text ?? "MirrorPrune";
    if (policy === "Orphan") return `${titleOf(owner)} has deletionPolicy: Orphan`;
    if (policy === "MirrorPrune" && !mayPrune(owner)) return `${titleOf(owner)} does not prune`;
    return isOn(owner, "suspend") ? `${titleOf(owner)} is suspended` : fluxSparing(object);
  },

  update(before, after) {
    const skipping = leftAloneBy(after) ?? marker(after, "ssa", "ifnotpresent");
    if (skipping) return { mode: "skip", at: skipping };
    const former = buildOf(before)?.owner;
    const forcing =
      settingOf(owner, "force") ?? (titleOf(former) === titleOf(owner) ? settingOf(former, "force") : undefined);
    const at = forcing ?? marker(after, "force", "enabled") ?? marker(before, "force", "enabled");
    return at ? { mode: "force", at } : PATCH;
  },

  creates: (object) => !leftAloneBy(object),
});

function remedyIn(action: Value | undefined, isInstall: boolean): Remedy | undefined {
  const remediation = action?.get("remediation");
  const remediates =
    (remediation?.get("retries")?.integer ?? 0) !== 0 || remediation?.get("remediateLastFailure")?.isTrue;
  if (!remediation || !remediates || action?.get("strategy", "name")?.text === "RetryOnFailure") return undefined;
  const strategy = remediation.get("strategy");
  return {
    action: isInstall || strategy?.text === "uninstall" ? "uninstall" : "rollback",
    at: strategy ?? remediation,
  };
}

/** Server-side apply ignores `force`, and is the default. An upgrade follows the install unless it is told otherwise. */
function replacingIn(spec: Value | undefined): Value | undefined {
  const [force, method = "auto"] = [spec?.get("upgrade", "force"), spec?.get("upgrade", "serverSideApply")?.text];
  const isClientSide =
    method === "auto" ? spec?.get("install", "serverSideApply")?.text === "false" : method === "disabled";
  return isClientSide && force?.isTrue ? force : undefined;
}

/** A chart that cannot be read is taken to be named after its folder. */
const chartNameOf = (owner: Value, { chart }: ReleaseTarget) =>
  chart?.string ?? owner.get("spec", "chart", "spec", "chart")?.string?.split("/").findLast(Boolean);

export function helmReleaseTool(owner: Value, target: ReleaseTarget): Tool {
  const actions = ["install", "upgrade"].map((key) => owner.get("spec", key));
  const [install, upgrade] = actions;
  return {
    ...helmTool,
    title: titleOf(owner),
    ...suspensionOf(owner),
    sparesFromPruning: (object, next) =>
      isOn(owner, "suspend") && !helmTool.omits?.(object) ? undefined : helmTool.sparesFromPruning(object, next),
    reusesValues: upgrade?.get("preserveValues")?.isTrue,
    sparesWithOwner: (object) =>
      isOn(owner, "suspend") ? `${titleOf(owner)} is suspended` : helmTool.sparesWithOwner(object),
    destination: destinationOf(owner),
    refusesToAdopt: actions.map((action) => action?.get("disableTakeOwnership")).find((setting) => setting?.isTrue),
    remedyFor: (occasion) => (occasion === "install" ? remedyIn(install, true) : remedyIn(upgrade, false)),

    update(before, after) {
      const isHook = helmTool.omits?.(after);
      const skipping = upgrade?.get("disableHooks");
      if (isHook && skipping?.isTrue) return { mode: "skip", at: skipping };
      const at = isHook ? undefined : replacingIn(owner.get("spec"));
      return at ? { mode: "replace", at } : helmTool.update(before, after);
    },

    reinstallFor(next) {
      if (next.tool !== "flux-release") return undefined;
      const spec = next.owner.get("spec");
      const differs = (key: Exclude<keyof ReleaseTarget, "chart">) => !couldBeEqual(target[key], next.target[key]);
      const isInPlace = spec?.get("upgrade", "chartNameChangeStrategy")?.text === "InPlaceUpdate";
      const settings = [
        differs("name") && (spec?.get("releaseName") ?? spec?.get("targetNamespace") ?? true),
        differs("namespace") && (spec?.get("targetNamespace") ?? true),
        differs("storageNamespace") && (spec?.get("storageNamespace") ?? true),
        !couldBeEqual(chartNameOf(owner, target), chartNameOf(next.owner, next.target)) &&
          !isInPlace &&
          (next.target.chart ?? spec?.get("chart", "spec", "chart") ?? true),
      ];
      const setting = settings.find((one) => one !== false);
      return setting === true ? next.owner.get("metadata", "name") : setting;
    },
  };
}
