import { Scalar, type Value } from "../../source/value";
import type { KubeObject } from "../../kubernetes/object";
import { RESOURCE_POLICY, wordsOf } from "../helm/delivery";
import { causedBy } from "../kustomize/values";
import { PATCH, type Tool, type VersionTest } from "../tool";

const OPTIONS = "argocd.argoproj.io/sync-options";
const FINALIZER = "resources-finalizer.argocd.argoproj.io";
const OWN_CLUSTER = /^in-cluster$|^https:\/\/kubernetes\.default.*/;

const defaultsOf = (application: Value | undefined) =>
  application?.get("spec", "syncPolicy", "syncOptions")?.items ?? [];

/** An object's own option wins over the Application's. */
function optionOf(name: string, object: KubeObject, application?: Value): string | undefined {
  const options = [...wordsOf(object.annotation(OPTIONS)), ...defaultsOf(application).map(({ text = "" }) => text)];
  return options.find((option) => option.startsWith(`${name}=`));
}

function sparingBy(name: "Prune" | "Delete", object: KubeObject, application?: Value): string | undefined {
  const option = optionOf(name, object, application);
  if (option === `${name}=confirm`) return `${option} has Argo CD wait for a person to confirm the deletion`;
  return option === `${name}=false` ? `it has the sync option ${option}` : undefined;
}

export const argoSparing = (object: KubeObject): string | undefined => sparingBy("Prune", object);

/** An object's Argo CD hook outranks its Helm one. Of Helm's events, only these become part of a sync. */
function hookOf(object: KubeObject): Value | undefined {
  const own = object.annotation("argocd.argoproj.io/hook");
  const helm = object.annotation("helm.sh/hook");
  if (own) return wordsOf(own).some((phase) => /^(Pre|Post)?Sync$/.test(phase)) ? own : undefined;
  return wordsOf(helm).some((event) => /^(pre|post)-(install|upgrade)$/.test(event)) ? helm : undefined;
}

/** Whether it is a hook of any event, or is skipped. */
const isApart = (object: KubeObject) =>
  ["argocd.argoproj.io/hook", "helm.sh/hook"].some(
    (key) => (object.annotation(key)?.text ?? "crd-install") !== "crd-install",
  );
const isSkipped = (object: KubeObject) => object.annotation("argocd.argoproj.io/hook")?.text === "Skip";
const isHook = (object: KubeObject) => isApart(object) && !isSkipped(object);
const isSynced = (object: KubeObject) => !isApart(object) || hookOf(object) !== undefined;

function prunes(application: Value | undefined): boolean {
  const automated = application?.get("spec", "syncPolicy", "automated");
  const prune = automated?.get("prune");
  return (prune?.isTrue === true || prune?.isUnknown === true) && automated?.get("enabled")?.text !== "false";
}

/** A set adds the finalizer to its Applications, unless it is told not to or the template lists any. */
export function finalizersOf(set: Value, template: Value | undefined): readonly Value[] {
  const listed = template?.get("metadata", "finalizers")?.items ?? [];
  const preserves = set.get("spec", "syncPolicy", "preserveResourcesOnDeletion")?.isTrue;
  return listed.length > 0 || preserves ? listed : [new Scalar(causedBy(set.origin), FINALIZER)];
}

/** A set that cannot be expanded stands for its own Applications. */
function cascades(application: Value | undefined, set: Value | undefined): boolean {
  const finalizers =
    set && application === set
      ? finalizersOf(set, set.get("spec", "template"))
      : (application?.get("metadata", "finalizers")?.items ?? []);
  return finalizers.some((one) => one.isUnknown || one.text?.startsWith(FINALIZER));
}

const UNTRACKED = "Argo CD does not delete a CustomResourceDefinition";

export function argoTool(application: Value | undefined, set: Value | undefined, isAtLeast?: VersionTest): Tool {
  const title = `Application "${application?.get("metadata", "name")?.text ?? ""}"`;
  const policy = set?.get("spec", "syncPolicy", "applicationsSync")?.text;
  const destination = application?.get("spec", "destination");
  const allowsEmpty = application?.get("spec", "syncPolicy", "automated", "allowEmpty")?.isTrue;
  // Before 3.4 these two options count only on an object.
  const sparing = defaultsOf(application).find(({ text = "" }) => /^(Prune|Delete)=(false|confirm)$/.test(text));
  const readsDefaults = sparing !== undefined && isAtLeast?.(3, 4) === true;
  return {
    title,
    caveat:
      sparing && !readsDefaults
        ? `${sparing.text ?? ""} in its syncOptions counts only from Argo CD 3.4, which the repository does not show.`
        : undefined,
    verb: "prunes",
    yields: true,
    marker: { key: OPTIONS, value: "Prune=false,Delete=false" },
    prunesAfterFailure: true,
    instance: application?.get("metadata", "name")?.text,
    refusesToEmpty: allowsEmpty ? undefined : `${title} has other objects again, or is synced by hand`,
    refusesToAdopt: defaultsOf(application).find(({ text }) => text === "FailOnSharedResource=true"),
    destination: (destination?.get("name") ?? destination?.get("server"))?.text?.replace(OWN_CLUSTER, "") ?? "",
    outlivesGenerator: policy === "create-only" || policy === "create-update",

    sparesFromPruning(object, next) {
      if (object.kind === "CustomResourceDefinition") return UNTRACKED;
      if (isHook(object)) return "Argo CD does not prune a hook";
      // The old settings may act on the new commit before they are themselves updated.
      const reasons = [application, next?.tool === "argo" ? next.owner : application].map(
        (one) =>
          sparingBy("Prune", object, readsDefaults ? one : undefined) ??
          (prunes(one) ? undefined : `${title} prunes only in a manual sync`),
      );
      return reasons.includes(undefined) ? undefined : reasons[0];
    },

    creates: isSynced,
    omits: isHook,

    sparesWithOwner(object) {
      if (object.kind === "CustomResourceDefinition") return UNTRACKED;
      if (!cascades(application, set)) return `${title} has no finalizer, unless \`argocd app delete\` adds it`;
      if (object.annotation(RESOURCE_POLICY)?.text === "keep") return `it has ${RESOURCE_POLICY}: keep`;
      return sparingBy("Delete", object, readsDefaults ? application : undefined);
    },

    update(before, after) {
      if (application && !isSynced(after))
        return { mode: "skip", at: after.annotation("argocd.argoproj.io/hook") ?? after.annotation("helm.sh/hook") };
      const hook = application && hookOf(after);
      const policies = ["argocd.argoproj.io", "helm.sh"].flatMap((prefix) =>
        wordsOf(after.annotation(`${prefix}/hook-delete-policy`)),
      );
      if (hook && (policies.length === 0 || policies.some((one) => !/^hook-?failed$/i.test(one))))
        return { mode: "recreate", at: hook };
      const annotated = (option: string) =>
        [after, before].map((object) => object.annotation(OPTIONS)).find((value) => wordsOf(value).includes(option));
      const replacing =
        annotated("Replace=true") ?? defaultsOf(application).find(({ text }) => text === "Replace=true");
      const forcing = annotated("Force=true");
      // In place of a replace, it updates what would take other objects along.
      if (replacing && ["Namespace", "CustomResourceDefinition"].includes(after.kind)) return PATCH;
      if (forcing) return { mode: replacing ? "recreate" : "force", at: forcing };
      return replacing ? { mode: "replace", at: replacing } : PATCH;
    },

    keepsLive({ kind, name }, path) {
      if (!defaultsOf(application).some(({ text }) => text === "RespectIgnoreDifferences=true")) return false;
      const rules = (application?.get("spec", "ignoreDifferences")?.items ?? []).filter(
        (rule) => [kind, "*"].includes(rule.get("kind")?.text ?? "") && (rule.get("name")?.text ?? name) === name,
      );
      const ignored = rules.flatMap((rule) => [
        ...(rule.get("jsonPointers")?.strings ?? []).map((pointer) => pointer.split("/").slice(1)),
        ...(rule.get("jqPathExpressions")?.strings ?? []).map((expression) => expression.match(/\w+|\[\]/g) ?? [""]),
      ]);
      return ignored.some((steps) =>
        steps.every((step, at) => step === String(path[at]) || (step === "[]" && at < path.length)),
      );
    },
  };
}
