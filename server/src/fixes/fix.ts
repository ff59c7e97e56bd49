import type { Edit } from "../source/edit/edit";
import type { KubeObject } from "../kubernetes/object";
import type { Graph } from "../graph/graph";
import type { Change } from "../changes/change";
import type { NeededMove } from "../changes/moves";

/** Asked of the edited revision. For a fix that goes back, `change` leads to it from the git revision. */
export type Postcondition = (after: Graph, change?: Change) => boolean;

/** A repair that has yet to be checked. */
export interface Proposal {
  /** What it does, and what that costs. */
  readonly title: string;
  readonly edits: readonly Edit[];
  /** What the user has to know before the edit is made. An editor asks for confirmation. */
  readonly caution?: string;
  /** The objects that it means to change. It is not offered if a workload or storage that does not need it changes too. */
  readonly changes: readonly KubeObject[];
  /** The moves that bring the data to where the edited manifests look for it. */
  readonly moves?: readonly Omit<NeededMove, "next">[];
  /** It counts only once the git revision has it, so its finding stays for now. */
  readonly mustBeMergedFirst?: boolean;
  /** It goes back to the git revision, whose faults return with it. So does any fix of a rule that compares. */
  readonly goesBack?: boolean;
  /** It puts whole files into a build. The user is told which workloads come with them, and of a new fault. */
  readonly addsFiles?: boolean;
  /** What the title promises. That the finding is gone does not show it: an edit may only have blinded the rule. */
  readonly holds: Postcondition;
}

export interface Fix extends Proposal {
  readonly id: string;
}

export interface FixKind {
  readonly id: string;
  /** Markdown for the pages of the rules that offer it. */
  readonly description: string;
}

/** `propose` gives nothing where the fix does not apply. */
export function defineFix<Args extends unknown[]>({
  propose,
  ...kind
}: FixKind & { propose: (...args: Args) => Proposal | undefined }): FixKind & ((...args: Args) => Fix | undefined) {
  const make = (...args: Args) => {
    const proposal = propose(...args);
    return proposal && { ...proposal, id: kind.id };
  };
  return Object.assign(make, kind);
}
