import type { Value } from "../source/value";
import { isHostKey } from "./nodes";
import { readSelector, type Selector } from "./selector";

export const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
export const PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution";

/** Labels by which a controller tells one revision's pods from the next's. */
export const REVISION_LABELS = ["pod-template-hash", "rollouts-pod-template-hash", "controller-revision-hash"];

export type TermRole = "podAffinity" | "podAntiAffinity" | "spread";

/** A rule that places a pod by where other pods are: an affinity term, an anti-affinity term or a spread constraint. */
export class PodTerm {
  readonly selector: Selector | undefined;

  constructor(
    readonly role: TermRole,
    /** Required, as opposed to preferred. */
    readonly isHard: boolean,
    readonly written: Value,
    /** The item of its list, which for a preferred term also holds the weight. */
    readonly item: Value = written,
  ) {
    const selector = written.get("labelSelector");
    this.selector = selector && readSelector(selector);
  }

  get topologyKey(): string | undefined {
    return this.written.get("topologyKey")?.string;
  }

  get isPerHost(): boolean {
    return isHostKey(this.topologyKey ?? "");
  }

  get matchLabelKeys(): string[] {
    return this.written.get("matchLabelKeys")?.strings ?? [];
  }

  get mismatchLabelKeys(): string[] {
    return this.written.get("mismatchLabelKeys")?.strings ?? [];
  }

  /** The value to underline for the term as a whole. */
  get heading(): Value {
    return this.written.get("topologyKey") ?? this.written;
  }

  get noun(): string {
    return this.role === "spread" ? "spread constraint" : `${this.role} term`;
  }
}

export function readPodTerms(podSpec: Value | undefined): PodTerm[] {
  const itemsOf = (list: Value | undefined) => (list?.isUnknown ? [list] : (list?.items ?? []));
  const affinity = (["podAffinity", "podAntiAffinity"] as const).flatMap((role) => [
    ...itemsOf(podSpec?.get("affinity", role, REQUIRED)).map((term) => new PodTerm(role, true, term)),
    ...itemsOf(podSpec?.get("affinity", role, PREFERRED)).flatMap((item) => {
      const term = item.get("podAffinityTerm");
      return term ? [new PodTerm(role, false, term, item)] : [];
    }),
  ]);
  const spread = itemsOf(podSpec?.get("topologySpreadConstraints")).map(
    (term) => new PodTerm("spread", term.get("whenUnsatisfiable")?.text === "DoNotSchedule", term),
  );
  return [...affinity, ...spread];
}
