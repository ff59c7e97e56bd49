import picomatch from "picomatch";
import { parseEmbedded } from "../../source/documents";
import type { Value } from "../../source/value";
import { containersOf } from "../../kubernetes/container";
import { all, any, not, type Maybe } from "../../kubernetes/maybe";
import { couldBeEqual, type KubeObject } from "../../kubernetes/object";
import { OperatorClaim } from "../../kubernetes/operated";
import { parseQuantity } from "../../kubernetes/quantity";
import {
  equalitySelector,
  labelsOf,
  readSelector,
  selects,
  UNKNOWN_LABEL,
  type Labels,
} from "../../kubernetes/selector";
import type { Claim } from "../../kubernetes/storage";
import { isWorkload, type Workload } from "../../kubernetes/workload";
import { KEY } from "../../index/keys";
import { agreed, query, type Graph } from "../../graph/graph";
import { podCountOf } from "../../graph/pods";
import { classOf, provisionersOf } from "../classes";
import { liveClaimOf } from "../live";
import { usersOf } from "../mounts";
import { volumesOf } from "../volumes";
import { COPY, ifSelected, settingOf, SNAPSHOT, type BackupTool, type Outcome } from "./backup";

export const BACKUP_VOLUMES = "backup.velero.io/backup-volumes";
const EXCLUDE = "velero.io/exclude-from-backup";

export const velero: BackupTool = {
  id: "velero",
  name: "Velero",
  source: "vmware-tanzu/velero: backup/item_backupper.go, podvolume/backupper.go, volumehelper/volume_policy_helper.go",
  kind: "Schedule",
  group: "velero.io",
  isClusterWide: true,
  pause: ["paused"],
  cronOf: (schedule) => schedule.spec("schedule")?.text,
  outcomeOf(graph, schedule, claim) {
    const spec = schedule.spec("template");
    return ifSelected(isSelected(graph, spec, claim), () => treatmentOf(graph, schedule, spec, claim));
  },
};

/** A pod that keeps running with the claim mounted, and its name for the volume. */
export interface Use {
  readonly workload: Workload;
  readonly name: string;
}

export function usesOf(graph: Graph, claim: Claim): Use[] {
  const uses = isWorkload(claim.owner)
    ? [{ workload: claim.owner, name: claim.displayName }]
    : usersOf(graph, claim).map(({ workload, volume }) => ({ workload, name: volume.name ?? "" }));
  return uses.filter(({ workload, name }) => !workload.isBatch && !workload.leavesUnmounted(name));
}

export const podAnnotationOf = (workload: Workload, key: string): Value | undefined =>
  workload.value.get(...workload.templatePath, "metadata", "annotations", key);

export const namesIn = (list: Value | undefined): string[] => list?.text?.split(",") ?? [];

function admits(spec: Value | undefined, what: string, names: readonly (string | undefined)[]): Maybe {
  const matches = (key: string): Maybe => {
    const list = spec?.get(key + what);
    if (list?.strings.includes("*")) return true;
    if (list?.hasUnknown || (list?.items.length && names.includes(undefined))) return undefined;
    return names.some((name) =>
      list?.strings.some((glob) => glob !== "" && picomatch.isMatch(name ?? "", glob.toLowerCase())),
    );
  };
  const included = spec?.get(`included${what}`);
  return all([included?.items.length || included?.isUnknown ? matches("included") : true, not(matches("excluded"))]);
}

const CLAIMS = ["persistentvolumeclaims", "persistentvolumeclaim", "pvc"];
const VOLUMES = ["persistentvolumes", "persistentvolume", "pv"];
const PODS = ["pods", "pod", "po"];

function isSelected(graph: Graph, spec: Value | undefined, claim: Claim): Maybe {
  const namespaces = graph.everywhere(KEY.named("Namespace", claim.namespace));
  const own = namespaces.filter(({ site }) => couldBeEqual(site.cluster, claim.site.cluster));
  if ([claim, liveClaimOf(graph, claim), ...own].some((one) => one?.labels?.get(EXCLUDE)?.isTrue)) return false;
  return all([
    admits(spec, "Namespaces", [claim.namespace]),
    admits(spec, "Resources", CLAIMS),
    admits(spec, "NamespaceScopedResources", CLAIMS),
    any([hasLabels(spec, labelsOfClaim(claim)), ...usesOf(graph, claim).map((use) => takesPod(spec, use))]),
  ]);
}

function hasLabels(spec: Value | undefined, labels: Labels): Maybe {
  const selectors = [spec?.get("labelSelector") ?? [], spec?.get("orLabelSelectors")?.items ?? []].flat();
  return selectors.length === 0 || any(selectors.map((one) => selects(readSelector(one), labels)));
}

const takesPod = (spec: Value | undefined, { workload }: Use): Maybe =>
  all([admits(spec, "Resources", PODS), hasLabels(spec, workload.podLabel), !workload.podLabels?.get(EXCLUDE)?.isTrue]);

/** A StatefulSet adds its selector's labels to those of the template. An operator adds labels of its own. */
export function labelsOfClaim(claim: Claim): Labels {
  if (claim instanceof OperatorClaim) return () => UNKNOWN_LABEL;
  return (key) => claim.owner?.spec("selector", "matchLabels", key) ?? labelsOf(claim.labels)(key);
}

interface Server {
  readonly defaultsToFiles: Maybe;
  readonly hasNodeAgent: Maybe;
  readonly takesSnapshots: Maybe;
}

function serverByValues(graph: Graph, { site }: KubeObject): Server {
  const hasLocations = settingOf(graph, site, "velero", "snapshotsEnabled")?.isTrue;
  const hasCsi = settingOf(graph, site, "velero", "configuration.features")?.text?.includes("EnableCSI");
  return {
    defaultsToFiles: settingOf(graph, site, "velero", "configuration.defaultVolumesToFsBackup")?.isTrue,
    hasNodeAgent: settingOf(graph, site, "velero", "deployNodeAgent")?.isTrue,
    takesSnapshots: hasCsi === true || hasLocations,
  };
}

/** What Velero's own Deployment says, or without one, the values of its chart. */
const serverOf = query((graph, schedule: KubeObject): Server => {
  const workloads = [KEY.podLabel("app.kubernetes.io/name", "velero"), KEY.named("Deployment", "velero")]
    .flatMap((key) => graph.everywhere(key))
    .filter(isWorkload)
    .filter(({ kind, site }) => kind === "Deployment" && couldBeEqual(site.cluster, schedule.site.cluster));
  const [workload] = workloads;
  const words = workloads
    .flatMap((one) => containersOf(one).flatMap((container) => container.words.map(({ text }) => text)))
    .join(" ");
  if (!workload || new Set(workloads).size > 1 || !words.includes("server")) return serverByValues(graph, schedule);
  const hasLocation = graph.resourcesAppliedWith(workload, "VolumeSnapshotLocation").length > 0;
  return {
    defaultsToFiles: /--default-volumes-to-(?:fs-backup|restic)(?!=false)/.test(words),
    hasNodeAgent: ["node-agent", "restic"].some((name) => graph.everywhere(KEY.named("DaemonSet", name)).length > 0),
    takesSnapshots: hasLocation || words.includes("EnableCSI"),
  };
});

/** In Velero's own order: a volume policy, then the pod's files, then a snapshot. */
function treatmentOf(graph: Graph, schedule: KubeObject, spec: Value | undefined, claim: Claim): Outcome | undefined {
  const server = serverOf(graph, schedule);
  const missed = (why: string): Outcome => ({ is: "missed", why, at: claim.heading });
  if (spec?.get("labelSelector") && spec.get("orLabelSelectors")?.items.length)
    return missed("It has both labelSelector and orLabelSelectors, so each backup fails its validation. Keep one.");
  const action = actionOfPolicy(graph, schedule, spec, claim);
  if (action === "skip") return undefined;
  if (action !== undefined && action !== "snapshot" && action !== "fs-backup")
    return { is: "unknown", why: "a volume policy decides" };

  const setting = spec?.get("defaultVolumesToFsBackup") ?? spec?.get("defaultVolumesToRestic");
  const isDefault = setting ? (setting.isUnknown ? undefined : setting.isTrue) : server.defaultsToFiles;
  const uses = usesOf(graph, claim).filter((use) => takesPod(spec, use) !== false);
  const isListed =
    (key: string) =>
    ({ workload, name }: Use) =>
      namesIn(podAnnotationOf(workload, key)).includes(name);
  const isOptedOut = uses.length > 0 && uses.every(isListed(`${BACKUP_VOLUMES}-excludes`));
  const hasPod = uses.length > 0 || claim instanceof OperatorClaim;
  const isAskedFor = action
    ? action === "fs-backup"
    : !isOptedOut && (isDefault === true || uses.some(isListed(BACKUP_VOLUMES)));
  const source = sourceOf(graph, claim);
  if (isAskedFor && hasPod) {
    if (source === "hostPath")
      return missed("Its volume is a hostPath, which Velero's file backup skips. Use a volume of type local.");
    if (claim.volumeMode === "Block")
      return missed("It is a raw device, which Velero's file backup skips. Take snapshots of it.");
    if (uses.length > 0 && uses.every(({ workload }) => podCountOf(graph, workload)?.max === 0))
      return { is: "unknown", why: "it copies files only while a pod runs, and there are 0 replicas" };
    return server.hasNodeAgent === false
      ? missed(
          "Velero's file backup needs its node agent, which these manifests do not deploy. Set deployNodeAgent: true.",
        )
      : COPY;
  }

  const hasNoSnapshots = source !== "other" || server.takesSnapshots === false;
  const isSwitchedOff = spec?.get("snapshotVolumes")?.text === "false" && !action;
  const hasNoVolumes =
    admits(spec, "Resources", VOLUMES) === false || spec?.get("includeClusterResources")?.text === "false";
  if (!isSwitchedOff && !hasNoSnapshots && hasNoVolumes)
    return { is: "unknown", why: "it leaves out PersistentVolumes, and then only CSI takes a snapshot" };
  if (!isSwitchedOff && !hasNoSnapshots) return spec?.get("snapshotMoveData")?.isTrue ? COPY : SNAPSHOT;
  if (isOptedOut) return undefined;
  if (isAskedFor)
    return missed("Velero copies files from the running pods that it selects, and none of those mounts it.");
  if (isDefault === undefined && hasPod) return { is: "unknown", why: "the flags of Velero's server decide" };
  if (isSwitchedOff) return undefined;
  return missed(
    source === "other"
      ? "Velero is to take a snapshot, but has neither EnableCSI nor a VolumeSnapshotLocation. Set one up, or back up its files."
      : "Velero is to take a snapshot, which this kind of volume does not have. Back up its files, or exclude it.",
  );
}

const WITHOUT_SNAPSHOTS =
  /^(?:kubernetes\.io\/no-provisioner|openebs\.io\/local|efs\.csi\.aws\.com)$|nfs-(?:subdir|client)/;

/** `files` is any other directory that no driver takes snapshots of. */
function sourceOf(graph: Graph, claim: Claim): "hostPath" | "files" | "other" {
  const type = agreed(volumesOf(graph, claim).volumes, ({ source }) => source?.type);
  if (type !== undefined) return type === "hostPath" ? type : ["nfs", "local"].includes(type) ? "files" : "other";
  const sourceOfClass = agreed(provisionersOf(graph, claim), ({ name, definition }) => {
    if (name !== "rancher.io/local-path") return WITHOUT_SNAPSHOTS.test(name) ? "files" : "other";
    const asked = claim.annotation("volumeType") ?? definition?.annotation("defaultVolumeType");
    return asked?.text === "local" ? "files" : "hostPath";
  });
  return sourceOfClass ?? "other";
}

/** That of the first policy that matches, or `unknown`. */
function actionOfPolicy(graph: Graph, schedule: KubeObject, spec: Value | undefined, claim: Claim): string | undefined {
  const name = spec?.get("resourcePolicy", "name");
  if (!name) return undefined;
  const map = graph
    .resourcesAppliedWith(schedule, "ConfigMap")
    .find(({ resource }) => resource.value.get("metadata", "name")?.text === name.text);
  const [text] = map?.resource.value.get("data")?.entries.values() ?? [];
  const policies = text && parseEmbedded(text)[0]?.value;
  if (!policies) return "unknown";
  for (const policy of policies.get("volumePolicies")?.items ?? []) {
    const conditions = [...(policy.get("conditions")?.entries ?? [])];
    const matches = all(conditions.map(([key, wanted]) => meets(graph, claim, key, wanted)));
    if (matches !== false) return matches ? policy.get("action", "type")?.text : "unknown";
  }
  return undefined;
}

function meets(graph: Graph, claim: Claim, condition: string, wanted: Value): Maybe {
  const compared = (own: string | undefined, choices: readonly (string | undefined)[]) =>
    own === undefined ? undefined : choices.includes(own);
  const source = agreed(volumesOf(graph, claim).volumes, (volume) => volume.source);
  const driver = source
    ? (source.value.get("driver")?.text ?? "")
    : agreed(provisionersOf(graph, claim), ({ name }) => name);
  switch (condition) {
    case "storageClass":
      return compared(classOf(graph, claim).name, wanted.strings);
    case "pvcLabels":
      return selects(equalitySelector(wanted, wanted), labelsOfClaim(claim));
    case "csi":
      return wanted.entries.size === 1 ? compared(driver, [wanted.get("driver")?.text]) : undefined;
    case "nfs":
      return source?.type === "nfs"
        ? wanted.entries.size === 0 || undefined
        : driver === undefined || /nfs-/.test(driver)
          ? undefined
          : false;
    case "capacity": {
      const [least = 0, most = Infinity] = (wanted.text ?? "").split(",").map(parseQuantity);
      return claim.bytes === undefined ? undefined : least <= claim.bytes && claim.bytes <= most;
    }
    default:
      return undefined;
  }
}
