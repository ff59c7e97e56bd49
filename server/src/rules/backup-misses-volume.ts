import { capitalised, listed } from "../source/wording";
import type { Claim } from "../kubernetes/storage";
import type { Workload } from "../kubernetes/workload";
import type { Graph } from "../graph/graph";
import { coverageOf, firstNameOf, titleOf, type Coverage } from "../storage/backups/protection";
import { BACKUP_VOLUMES, namesIn, podAnnotationOf } from "../storage/backups/velero";
import { mountsOf } from "../storage/mounts";
import { claim, NO_BACKUP_RUNS, RECREATE } from "./examples";
import { note } from "./notes";
import type { Report, Rule } from "./rule";

const listing = (name: string) => {
  const labels = { app: "web" };
  const spec = {
    containers: [{ name: "web", image: "nginx", volumeMounts: [{ name: "files", mountPath: "/files" }] }],
    volumes: [{ name: "files", persistentVolumeClaim: { claimName: "uploads" } }],
  };
  const template = { metadata: { labels, annotations: { [BACKUP_VOLUMES]: name } }, spec };
  const web = { ...RECREATE, selector: { matchLabels: labels }, template };
  return [{ apiVersion: "apps/v1", kind: "Deployment", metadata: { name: "web" }, spec: web }, claim("uploads")];
};

export const backupMissesVolume: Rule = {
  id: "backup-misses-volume",
  severity: "warning",
  faults: ["no-backup"],
  summary: "A backup is asked for, and silently leaves a claim out.",
  symptom:
    "The backups are Completed. At the restore, the claim is empty. The tool's log had one line that ends in `skipping`.",
  cause:
    "Velero's annotation takes the names of a pod's volumes, and only on the pod. Its file backup skips a hostPath and a raw device, and " +
    "a snapshot needs a driver that takes them. Longhorn reads a claim's labels only if another label says so. K8up takes `yes` for false. " +
    "CloudNativePG's ScheduledBackup defaults to a method that a Cluster with the plugin does not have.",
  limits:
    "Quiet where another [backup](../backups.md) covers the claim or may, where the claim is excluded on purpose, and where it is " +
    "`disposable`. Velero's flags count only where its Deployment is in the manifests.",
  restsOnDocumentation: NO_BACKUP_RUNS,
  example: { bad: listing("uploads"), good: listing("files") },
  fixes: [],
  check: {
    *workload(graph, workload) {
      const report = wrongAnnotationOf(graph, workload);
      if (report) yield report;
    },
    *claim(graph, subject) {
      const coverage = coverageOf(graph, subject);
      const [miss] = coverage;
      if (miss?.is !== "missed" || !isLeftOut(graph, subject, coverage)) return;
      yield {
        at: miss.at,
        about: subject.displayName,
        message: `${capitalised(subject.title)} will not be in the backups of ${titleOf(miss)}. ${miss.why}`,
        notes: [
          note(miss.schedule.heading, "The backup is set up here"),
          note(subject.heading, "The claim is defined here"),
        ],
      };
    },
  },
};

const isLeftOut = (graph: Graph, subject: Claim, coverage: readonly Coverage[]) =>
  coverage.every(({ is }) => is === "missed") &&
  !graph.config(subject).isDisposable(subject.namespace, firstNameOf(subject));

function wrongAnnotationOf(graph: Graph, workload: Workload): Report | undefined {
  const own = podAnnotationOf(workload, BACKUP_VOLUMES);
  const at = own ?? workload.annotation(BACKUP_VOLUMES);
  if (!at || at.isUnknown || workload.hasUnknownMounts) return undefined;
  const volumes = [
    ...mountsOf(graph, workload).map(({ volume, claim: subject }) => ({ name: volume.name ?? "", subject })),
    ...workload.claimTemplates.map((subject) => ({ name: subject.displayName, subject })),
  ];
  const names = namesIn(at);
  const [stray] = names.filter((name) => ![...workload.volumes, ...volumes].some((one) => one.name === name));
  const isCopied = (subject: Claim | undefined) =>
    subject && coverageOf(graph, subject).some(({ is }) => is === "copy");
  const left = volumes.filter(({ name, subject }) => (own ? !names.includes(name) : true) && !isCopied(subject));
  if (left.length === 0 || (own && stray === undefined)) return undefined;
  const fault = own
    ? `The annotation takes the names of the pod's volumes, with no spaces, and there is none named "${stray ?? ""}". Write ${left.map(({ name }) => name).join()}.`
    : "Velero reads the annotation from the pod, so it belongs in the pod template.";
  return {
    at,
    message: `Velero will not copy the files of ${listed(left.map(({ name }) => `volume "${name}"`))} of ${workload.title}. ${fault}`,
  };
}
