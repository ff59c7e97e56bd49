import type { Value } from "../source/value";

type Command = readonly string[];

/** How a person keeps a controller from applying anything for a while. */
export interface Controls {
  readonly suspend: readonly Command[];
  /** Has it fetch the merged commit. Resumed before that, it would apply the old one again. */
  readonly refresh: readonly Command[];
  readonly resume: readonly Command[];
  /** What the commands leave to a person, as sentences of plain text. */
  readonly beforeSuspending?: string;
  readonly afterResuming?: string;
}

function addressOf(reference: Value | undefined, owner?: Value): string[] {
  const namespace = (reference?.get("namespace") ?? owner?.get("metadata", "namespace"))?.text;
  return [reference?.get("name")?.text ?? "", ...(namespace === undefined ? [] : ["--namespace", namespace])];
}

const SOURCE_KINDS: Partial<Record<string, string>> = { GitRepository: "git", OCIRepository: "oci", Bucket: "bucket" };

export function fluxControls(owner: Value): Controls {
  const isRelease = owner.get("kind")?.text === "HelmRelease";
  const object = [isRelease ? "helmrelease" : "kustomization", ...addressOf(owner.get("metadata"))];
  const source = owner.get("spec", "sourceRef");
  const kind = SOURCE_KINDS[source?.get("kind")?.text ?? ""];
  return {
    suspend: [["flux", "suspend", ...object]],
    refresh: kind ? [["flux", "reconcile", "source", kind, ...addressOf(source, owner)]] : [],
    // A release whose values are the same is not upgraded, and so would not get its workloads back.
    resume: [
      ["flux", "resume", ...object],
      ...(isRelease ? [["flux", "reconcile", ...object, "--force", "--with-source"]] : []),
    ],
    afterResuming: isRelease
      ? "The change removes a HelmRelease. Flux does not uninstall a suspended release, so do that with helm, once the new one runs."
      : undefined,
  };
}

export function resourceSetControls(owner: Value): Controls {
  const annotate = ["kubectl", "annotate", "--overwrite", "resourceset", ...addressOf(owner.get("metadata"))];
  const key = "fluxcd.controlplane.io/reconcile";
  return { suspend: [[...annotate, `${key}=disabled`]], refresh: [], resume: [[...annotate, `${key}=enabled`]] };
}

export function argoControls(application: Value, set: Value | undefined): Controls {
  const name = application.get("metadata", "name")?.text ?? "";
  const automated = application.get("spec", "syncPolicy", "automated");
  const isAutomated =
    automated !== undefined && automated.toJSON() !== null && automated.get("enabled")?.text !== "false";
  const flags = Object.entries({ prune: "--auto-prune", selfHeal: "--self-heal", allowEmpty: "--allow-empty" }).flatMap(
    ([key, flag]) => (automated?.get(key)?.isTrue ? flag : []),
  );
  const policy = (...words: string[]) =>
    isAutomated ? [["argocd", "app", "set", name, "--sync-policy", ...words]] : [];
  const isPutBack =
    set && isAutomated && !JSON.stringify(set.get("spec", "ignoreApplicationDifferences") ?? "").includes("syncPolicy");
  return {
    suspend: policy("none"),
    refresh: [["argocd", "app", "get", name, "--hard-refresh"]],
    resume: [["argocd", "app", "sync", name], ...policy("automated", ...flags)],
    beforeSuspending: isPutBack
      ? `ApplicationSet "${set.get("metadata", "name")?.text ?? ""}" would turn automated sync on again. First merge ignoreApplicationDifferences: [{ jsonPointers: [/spec/syncPolicy] }] into its spec, in a change of its own.`
      : isAutomated
        ? undefined
        : `Application "${name}" is synced by hand. Let nobody sync it until the change is merged.`,
  };
}
