import type { Value } from "../source/value";
import type { KubeObject } from "../kubernetes/object";
import { deliveryOf } from "./deliveries";
import { wordsOf } from "./helm/delivery";

/** When an object is applied, among those of its build. Each turn has to finish before the next begins. */
export interface Turn {
  readonly tool: "Argo CD" | "Helm";
  /** Below zero for a hook before the ordinary objects, and above for one after them. */
  readonly phase: number;
  readonly wave: number;
  /** The annotations that say so. */
  readonly hook: Value | undefined;
  readonly weight: Value | undefined;
  /** Whether the tool waits for a claim of this turn to be bound. */
  readonly awaitsBinding: boolean;
}

const ARGO = "argocd.argoproj.io";

/** The turn at a first install. Nothing where the tool applies everything at once, or the object takes no part. */
export function turnOf(object: KubeObject): Turn | undefined {
  const { tool } = deliveryOf(object);
  if (tool === "flux") return undefined;
  // Where nothing in sight applies the manifests, Argo CD's annotations show that it does.
  const readsArgo = tool === "argo" || tool === "kubectl";
  const readsHelm = tool !== "kubectl";
  const annotation = (argo: string, helm: string) =>
    (readsArgo ? object.annotation(`${ARGO}/${argo}`) : undefined) ??
    (readsHelm ? object.annotation(`helm.sh/${helm}`) : undefined);
  const hook = annotation("hook", "hook");
  const weight = annotation("sync-wave", "hook-weight");
  const events = wordsOf(hook).map((word) => (tool === "argo" ? word.replace("-upgrade", "-install") : word));
  const phases = [["PreSync", "pre-install"], ["Sync"], ["PostSync", "post-install"]];
  const phase = hook ? phases.findIndex((names) => names.some((name) => events.includes(name))) - 1 : 0;
  const wave = hook || readsArgo ? Number(weight?.text ?? 0) : 0;
  if (phase < -1 || !Number.isInteger(wave)) return undefined;
  return { tool: readsArgo ? "Argo CD" : "Helm", phase, wave, hook, weight, awaitsBinding: readsArgo };
}

export const isBefore = (a: Turn, b: Turn): boolean => (a.phase - b.phase || a.wave - b.wave) < 0;
