import type { Value } from "../../source/value";
import { isSample } from "../../kubernetes/build-role";
import { groupOf, type Kind } from "../../kubernetes/kinds";
import type { Maybe } from "../../kubernetes/maybe";
import { couldBeEqual, type KubeObject, type Site } from "../../kubernetes/object";
import type { Claim } from "../../kubernetes/storage";
import type { BACKUP_SETTINGS, BackupChart } from "../../kubernetes/storage-charts";
import { KEY } from "../../index/keys";
import type { Graph } from "../../graph/graph";

/** The ids are public. */
export type ToolId = "velero" | "volsync" | "kopiur" | "k8up" | "longhorn" | "cnpg" | "snapscheduler";

/** What one object that schedules backups does with one claim. Manifests show that it is set up, never that it worked. */
export type Outcome =
  /** A `copy` outlives the claim and the cluster. A `snapshot` stays in the storage system, and may go with them. */
  | { readonly is: "copy" | "snapshot"; readonly needs?: Requirement }
  /** It is asked for, and silently leaves the claim out. `why` is whole sentences, with the way out. */
  | { readonly is: "missed"; readonly why: string; readonly at: Value }
  /** `why` is a clause. */
  | { readonly is: "unknown"; readonly why: string };

/** A resource that a backup fails without. It may be kept outside the manifests, so only its deletion tells anything. */
export interface Requirement {
  readonly kind: string;
  readonly name: string;
}

export const COPY: Outcome = { is: "copy" };
export const SNAPSHOT: Outcome = { is: "snapshot" };

export interface BackupTool {
  readonly id: ToolId;
  readonly name: string;
  /** The repository and the files that the row was read in. */
  readonly source: string;
  /** What schedules its backups. */
  readonly kind: Kind;
  readonly group: string;
  /** Whether one of those can cover the claims of other namespaces. */
  readonly isClusterWide?: boolean;
  /** Those that may be for the claim, where there is a quicker way than to go through all. */
  schedulesFor?(graph: Graph, claimName: string): readonly KubeObject[];
  /** The field of a schedule's `spec` that switches it off. */
  readonly pause?: readonly string[];
  /** Nothing where it runs only when someone asks. A text need not be a cron expression. */
  cronOf(schedule: KubeObject): string | undefined;
  /** Nothing where the claim is none of its business. `name` picks one of a template's claims. */
  outcomeOf(graph: Graph, schedule: KubeObject, claim: Claim, name: string): Outcome | undefined;
}

export const isOfGroup = ({ value }: KubeObject, group: string): boolean =>
  groupOf(value.get("apiVersion")?.text ?? "") === group;

export const allSchedulesOf = (graph: Graph, { kind, group }: BackupTool): KubeObject[] =>
  graph.everywhere(KEY.all(kind)).filter((one) => isOfGroup(one, group));

/** For what rests on a selection that may not be known. */
export function ifSelected(isSelected: Maybe, outcome: () => Outcome | undefined): Outcome | undefined {
  const result = isSelected === false ? undefined : outcome();
  return result && isSelected === undefined ? { is: "unknown", why: "what it selects is not known" } : result;
}

/** What the one release of a tool's chart in a cluster sets. */
export function settingOf<C extends BackupChart>(
  graph: Graph,
  { cluster }: Site,
  chart: C,
  key: (typeof BACKUP_SETTINGS)[C][number],
): Value | undefined {
  const [use, other] = graph
    .storageReleases()
    .filter((build) => !isSample(build) && couldBeEqual(build.site.cluster, cluster))
    .flatMap(({ output }) => output.charts ?? [])
    .filter(({ request }) => request.name === chart);
  const value = other ? undefined : use?.settings?.get(key);
  return value?.isUnknown ? undefined : value;
}
