import { parseEmbedded } from "../../source/documents";
import type { Value } from "../../source/value";
import { containersOf } from "../../kubernetes/container";
import { any, type Maybe } from "../../kubernetes/maybe";
import { couldBeEqual, type KubeObject } from "../../kubernetes/object";
import { isOperated } from "../../kubernetes/operated";
import { labelsOf, readSelector, selects } from "../../kubernetes/selector";
import type { Claim } from "../../kubernetes/storage";
import { isWorkload } from "../../kubernetes/workload";
import { KEY } from "../../index/keys";
import { agreed, canSee, type Graph } from "../../graph/graph";
import { classOf, provisionersOf } from "../classes";
import { volumesOf } from "../volumes";
import { COPY, ifSelected, isOfGroup, settingOf, SNAPSHOT, type BackupTool, type Outcome } from "./backup";
import { labelsOfClaim, podAnnotationOf, usesOf, velero, type Use } from "./velero";

const selectsClaim = (selector: Value | undefined, claim: Claim): Maybe =>
  !selector || selects(readSelector(selector), labelsOfClaim(claim));

const volSync: BackupTool = {
  id: "volsync",
  name: "VolSync",
  source: "backube/volsync: internal/controller/statemachine/machine.go, mover/*/mover.go",
  kind: "ReplicationSource",
  group: "volsync.backube",
  schedulesFor: (graph, name) =>
    [name, undefined]
      .flatMap((one) => graph.everywhere(KEY.operatorNames(one)))
      .filter(({ kind }) => kind === "ReplicationSource"),
  pause: ["paused"],
  cronOf: (source) =>
    source.spec("trigger", "manual")?.text ? undefined : (source.spec("trigger", "schedule")?.text ?? "continuous"),
  outcomeOf(_, source, __, name) {
    const named = source.spec("sourcePVC");
    return ifSelected(named?.text === name || (named?.isUnknown ? undefined : false), () => COPY);
  },
};

const KOPIUR = "kopiur.home-operations.com";

const kopiur: BackupTool = {
  id: "kopiur",
  name: "kopiur",
  source: "home-operations/kopiur: the types of SnapshotSchedule and SnapshotPolicy",
  kind: "SnapshotSchedule",
  group: KOPIUR,
  pause: ["schedule", "suspend"],
  cronOf: (schedule) => schedule.spec("schedule", "cron")?.text,
  outcomeOf(graph, schedule, claim, name) {
    const reference = schedule.spec("policyRef", "name");
    const selector = schedule.spec("policySelector");
    const policies = graph
      .everywhere(reference ? KEY.named("SnapshotPolicy", reference.string) : KEY.all("SnapshotPolicy"))
      .filter((policy) => canSee(schedule, policy) && !policy.spec("suspend")?.isTrue)
      .filter(({ labels }) => reference ?? selects(selector && readSelector(selector), labelsOf(labels)));
    const sources = policies.flatMap((policy) => policy.spec("sources")?.items ?? []);
    const takes = (source: Value): Maybe => {
      const named = source.get("pvc", "name");
      if (named) return named.text === name || (named.isUnknown ? undefined : false);
      const many = source.get("pvcSelector");
      return (
        many !== undefined &&
        (many.get("namespaceSelector") ? undefined : selectsClaim(many.get("labelSelector"), claim))
      );
    };
    return ifSelected(any(sources.map(takes)), () => COPY);
  },
};

const K8UP_BACKUP = "k8up.io/backup";

const k8up: BackupTool = {
  id: "k8up",
  name: "K8up",
  source: "k8up-io/k8up: operator/backupcontroller/executor.go, api/v1/backend.go",
  kind: "Schedule",
  group: "k8up.io",
  cronOf: (schedule) => schedule.spec("backup", "schedule")?.text,
  outcomeOf(graph, schedule, claim) {
    const selectors = schedule.spec("backup", "labelSelectors")?.items ?? [];
    const kept = (schedule.spec("backup", "backend") ?? schedule.spec("backend"))?.get("local") ? SNAPSHOT : COPY;
    // The usual way for a database: its pod prints a dump, and the claim is left out.
    const isDumped = ({ workload }: Use) =>
      podAnnotationOf(workload, "k8up.io/backupcommand") &&
      (selectors.length === 0 || selectors.some((one) => selects(readSelector(one), workload.podLabel)));
    if (usesOf(graph, claim).some(isDumped)) return kept;
    return ifSelected(selectors.length === 0 || any(selectors.map((one) => selectsClaim(one, claim))), () => {
      const at = claim.annotation(K8UP_BACKUP);
      if (at?.isUnknown) return { is: "unknown", why: `${K8UP_BACKUP} is templated` };
      if (at ? /^(?:0|f|false)$/i.test(at.text ?? "") : isOptIn(graph, schedule)) return undefined;
      if (at && !/^(?:1|t|true)$/i.test(at.text ?? ""))
        return { is: "missed", at, why: `K8up takes ${K8UP_BACKUP}: ${at.text ?? ""} for false. Write "true".` };
      if (!at && claim.isOnePod)
        return {
          is: "missed",
          at: claim.modesValue,
          why: "K8up skips a ReadWriteOncePod claim, which its own pod could not mount.",
        };
      return kept;
    });
  },
};

function isOptIn(graph: Graph, { site }: KubeObject): boolean {
  if (settingOf(graph, site, "k8up", "k8up.skipWithoutAnnotation")?.isTrue) return true;
  const operators = graph.everywhere(KEY.podLabel("app.kubernetes.io/name", "k8up")).filter(isWorkload);
  return operators
    .filter((one) => couldBeEqual(one.site.cluster, site.cluster))
    .flatMap((one) => containersOf(one).flatMap(({ written }) => written.get("env")?.items ?? []))
    .some((entry) => entry.get("name")?.text === "BACKUP_SKIP_WITHOUT_ANNOTATION" && entry.get("value")?.isTrue);
}

const LONGHORN = "driver.longhorn.io";
const JOB_LABEL = /^recurring-job(-group)?\.longhorn\.io\/(?!source$)(.+)/;
const FROM_CLAIM = "recurring-job.longhorn.io/source";

const longhorn: BackupTool = {
  id: "longhorn",
  name: "Longhorn",
  source: "longhorn/longhorn-manager: csi/util.go, controller/volume_controller.go, datastore/longhorn.go",
  kind: "RecurringJob",
  group: "longhorn.io",
  isClusterWide: true,
  cronOf: (job) =>
    /^(?:backup|snapshot)(?:-force-create)?$/.test(job.spec("task")?.text ?? "") ? job.spec("cron")?.text : undefined,
  outcomeOf(graph, job, claim) {
    const isThis = ({ name, isGroup }: JobChoice) =>
      isGroup ? (job.spec("groups")?.strings ?? []).includes(name) : name === job.name;
    const labelled = [...(claim.labels?.entries ?? [])].flatMap(([key, at]) => {
      const [, group, name] = JOB_LABEL.exec(key) ?? [];
      return name !== undefined && at.text === "enabled" ? { name, isGroup: group !== undefined, at } : [];
    });
    const chosen = claim.labels?.get(FROM_CLAIM)?.text === "enabled" ? labelled : jobsOfClass(graph, claim);
    const isChosen = (chosen.length > 0 ? chosen : [{ name: "default", isGroup: true }]).some(isThis);
    const ignored = labelled.find(isThis);
    return ifSelected(isOnLonghorn(graph, claim), (): Outcome | undefined => {
      if (isChosen) return job.spec("task")?.text?.startsWith("backup") ? COPY : SNAPSHOT;
      return (
        ignored && {
          is: "missed",
          at: ignored.at,
          why: `Longhorn reads this label only beside ${FROM_CLAIM}: enabled. Add that.`,
        }
      );
    });
  },
};

interface JobChoice {
  readonly name: string;
  readonly isGroup: boolean;
}

function jobsOfClass(graph: Graph, claim: Claim): JobChoice[] {
  const [definition] = classOf(graph, claim).definitions;
  const setting = (key: "enable" | "jobList") =>
    settingOf(graph, claim.site, "longhorn", `persistence.recurringJobSelector.${key}`);
  const ofChart = setting("enable")?.isTrue ? setting("jobList") : undefined;
  const selector = definition ? definition.parameter("recurringJobSelector") : ofChart;
  const choices = selector?.items.length ? selector.items : selector && parseEmbedded(selector)[0]?.value?.items;
  return (choices ?? []).map((one) => ({
    name: one.get("name")?.text ?? "",
    isGroup: one.get("isGroup")?.isTrue === true,
  }));
}

function isOnLonghorn(graph: Graph, claim: Claim): Maybe {
  const driver =
    agreed(volumesOf(graph, claim).volumes, ({ source }) => source?.value.get("driver")?.text ?? "") ??
    agreed(provisionersOf(graph, claim), ({ name }) => name);
  if (driver !== undefined) return driver === LONGHORN;
  const { name, isDefault } = classOf(graph, claim);
  const makers = graph
    .storageReleases()
    .filter(({ site }) => couldBeEqual(site.cluster, claim.site.cluster))
    .flatMap(({ output }) => output.charts ?? [])
    .filter(({ classes = [] }) =>
      classes.some((one) => (name === undefined ? isDefault && one.isDefault : one.name === name)),
    );
  return agreed(makers, ({ request }) => request.name === "longhorn");
}

const BARMAN_PLUGIN = "barman-cloud.cloudnative-pg.io";

const cloudNativePG: BackupTool = {
  id: "cnpg",
  name: "CloudNativePG",
  source: "cloudnative-pg/cloudnative-pg: internal/controller/backup_controller.go, docs/src/backup.md",
  kind: "ScheduledBackup",
  group: "postgresql.cnpg.io",
  pause: ["suspend"],
  cronOf: (schedule) => schedule.spec("schedule")?.text,
  outcomeOf(_, schedule, { owner: cluster }) {
    if (!isOperated(cluster) || !isOfGroup(cluster, this.group)) return undefined;
    if (schedule.spec("cluster", "name")?.text !== cluster.displayName) return undefined;
    const written = schedule.spec("method");
    const method = written?.text ?? "barmanObjectStore";
    const plugin = schedule.spec("pluginConfiguration", "name")?.text;
    const plugins = cluster.spec("plugins");
    if (written?.isUnknown || plugins?.isUnknown) return { is: "unknown", why: "its method is templated" };
    const used = plugins?.items.find((one) => one.get("name")?.text === plugin && one.get("enabled")?.text !== "false");
    if (method === "plugin" && used) {
      const store = used.get("parameters", "barmanObjectName")?.text;
      if (store !== undefined) return { is: "copy", needs: { kind: "ObjectStore", name: store } };
      const why = `Its plugin has no barmanObjectName in ${cluster.title}, so each backup fails. Name the ObjectStore there.`;
      return plugin === BARMAN_PLUGIN && !used.hasUnknown ? { is: "missed", at: used.get("name") ?? used, why } : COPY;
    }
    if (cluster.spec("backup", method)) return method === "volumeSnapshot" ? SNAPSHOT : COPY;
    const lacks =
      method === "plugin" ? `no plugin ${plugin ?? "that pluginConfiguration names"}` : `no backup.${method}`;
    const why = `Its method is ${method}${written ? "" : ", the default"}, and ${cluster.title} has ${lacks}, so each backup fails. Make the two agree.`;
    return { is: "missed", at: written ?? schedule.heading, why };
  },
};

const snapScheduler: BackupTool = {
  id: "snapscheduler",
  name: "snapscheduler",
  source: "backube/snapscheduler: internal/controller/snapshotschedule_controller.go",
  kind: "SnapshotSchedule",
  group: "snapscheduler.backube",
  pause: ["disabled"],
  cronOf: (schedule) => schedule.spec("schedule")?.text,
  outcomeOf: (_, schedule, claim) => ifSelected(selectsClaim(schedule.spec("claimSelector"), claim), () => SNAPSHOT),
};

export const BACKUP_TOOLS: readonly BackupTool[] = [
  velero,
  volSync,
  kopiur,
  k8up,
  longhorn,
  cloudNativePG,
  snapScheduler,
];

/** The kinds that decide what is backed up. */
export const BACKUP_KINDS: readonly string[] = [...BACKUP_TOOLS.map(({ kind }) => kind), "SnapshotPolicy"];

export const isClusterWide = (object: KubeObject): boolean =>
  BACKUP_TOOLS.some((tool) => tool.isClusterWide && tool.kind === object.kind && isOfGroup(object, tool.group));
