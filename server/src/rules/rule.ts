import type { Origin } from "../source/origin";
import type { Json, Value } from "../source/value";
import type { KubeObject } from "../kubernetes/object";
import type { Claim } from "../kubernetes/storage";
import type { Budget } from "../kubernetes/views";
import type { Workload } from "../kubernetes/workload";
import type { ConfigData, Severity } from "../config/schema";
import type { Graph } from "../graph/graph";
import type { Change } from "../changes/change";
import type { ClaimChange } from "../changes/claims/claim-change";
import type { ClaimId } from "../changes/claims/stakes";
import type { Fix, FixKind } from "../fixes/fix";
import type { Fault } from "../kubernetes/faults";

/** A link in the chain that leads to a fault. */
export interface Note {
  readonly at: Origin;
  readonly message: string;
  /** It decides the matter. Where only an overlay writes it so, the finding moves here. */
  readonly isCause?: boolean;
  /** It is where a patch deleted something. */
  readonly isRemoval?: boolean;
  /** It is a patch without which the fault would not be there. */
  readonly isDecisive?: boolean;
  /** What is taken for granted here. The finding is then at most a warning. */
  readonly assumption?: Assumed;
}

export interface Assumed {
  readonly about: "default-class" | "backend" | "node-labels";
  /** For the message, with how to state the fact. */
  readonly sentence: string;
}

/** What a report says will happen, as data. No code reads a message to learn that. */
export interface Prediction {
  /** It shows as one of these. */
  readonly faults: readonly Fault[];
  /** Beside the object that was checked, those that may be the ones to fail. */
  readonly others: readonly KubeObject[];
  /** It takes a rollout to show. */
  readonly isInRollout: boolean;
}

/** What a rule says of one object in one build. */
export interface Report {
  readonly at: Value;
  readonly message: string;
  /** By default: the rule's `faults`, of the checked object alone, with no rollout. */
  readonly prediction?: Partial<Prediction>;
  /** Where it is not the rule's own. */
  readonly severity?: Severity;
  /** Tells apart the reports of one rule on one object, in words that an unrelated edit leaves as they are. */
  readonly about?: string;
  /** The object that holds `at`, where that is not the one being checked. */
  readonly within?: KubeObject;
  /** Where only some of the rule's reports are of an omission. */
  readonly isOmission?: boolean;
  /** The change will not be carried out, which is so whatever the data is worth. */
  readonly isRefusal?: boolean;
  readonly notes?: readonly (Note | undefined)[];
  /** `change` is what has changed since the git revision, if there is one. */
  readonly fixes?: (change?: Change) => readonly (Fix | undefined)[];
}

/** What a rule says of a change, about one object of the present. */
export interface ChangeReport extends Report {
  readonly subject: KubeObject;
  /** The storage at stake. Where there is any, a warning fails the plan until each of these is approved. */
  readonly claims: readonly ClaimId[];
  /** The action that it tells of, where the plan lists one. */
  readonly claimChange?: ClaimChange | undefined;
}

export type Check<Subject> = (graph: Graph, subject: Subject) => Iterable<Report, void, undefined>;

export interface Checks {
  readonly workload?: Check<Workload>;
  /** Each claim and claim template of the manifests. */
  readonly claim?: Check<Claim>;
  /** Each claim that workloads can mount, those of the snapshot included. */
  readonly mountable?: Check<Claim>;
  readonly budget?: Check<Budget>;
  readonly object?: Check<KubeObject>;
  /** Runs only where there is a git revision to compare with. */
  readonly change?: (change: Change) => Iterable<ChangeReport, void, undefined>;
}

/** Manifests that show the rule. They run as tests. */
export interface Example {
  readonly bad: readonly Json[];
  readonly good: readonly Json[];
  /** The git revision that both are compared with. */
  readonly committed?: readonly Json[];
  readonly config?: ConfigData;
}

/** For a rule that only a chart can show. The tools suite runs it. */
export interface ChartExample {
  /** The files of a chart, by their paths, without its Chart.yaml. */
  readonly chart: Readonly<Record<string, string>>;
  /** The files that take their place in the good version. */
  readonly corrected: Readonly<Record<string, string>>;
}

/** The text of a rule's page, in Markdown. */
export interface Explanation {
  readonly summary: string;
  readonly symptom: string;
  readonly cause: string;
  /** When it stays quiet, and what it cannot see. */
  readonly limits: string;
  /** Why a control plane without real kubelets and drivers cannot show the fault. */
  readonly restsOnDocumentation?: string;
  readonly example: Example | ChartExample;
}

export interface Rule extends Explanation {
  readonly id: string;
  readonly severity: Severity;
  /** It is a matter of policy, and runs only where the configuration gives it a severity. */
  readonly isOff?: boolean;
  readonly faults: readonly Fault[];
  readonly fixes: readonly FixKind[];
  /** Rules whose faults this one's can hide. A fix may bring theirs to light. */
  readonly hides?: readonly string[] | "all";
  /** A rule that compares revisions too, and that takes over once a fix has made the fault a lesser one. */
  readonly givesWayTo?: string;
  /** It says that something is missing. An editor holds that back while the object is being typed. */
  readonly isOmission?: boolean;
  readonly check: Checks;
}

export const defaultLevelOf = ({ isOff, severity }: Rule): Severity | "off" => (isOff ? "off" : severity);
