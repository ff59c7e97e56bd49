import type { App } from "./app";
import type { Dice } from "./dice";
import { drawPlacement } from "./placement";
import { misspelt, templateSpec } from "./storage";

export const VERSION_LABEL = "app.kubernetes.io/version";
/** The image's tag, which that label follows from one release to the next. */
export const VERSION = "1.4.0";
export const HOOK = "helm.sh/hook";

const STRATEGIES = {
  recreate: { type: "Recreate" },
  "stop-before-start": { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } },
  "surge-only": { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } },
  "half-unavailable": { rollingUpdate: { maxUnavailable: "50%" } },
  "all-unavailable": { rollingUpdate: { maxUnavailable: "100%" } },
  "recreate-with-rolling-block": { type: "Recreate", rollingUpdate: { maxSurge: 1 } },
};

interface Role {
  readonly name: string;
  readonly claims: readonly string[];
  /** The names of the app's earlier workloads. */
  readonly peers: readonly string[];
}

/** Adds a workload to the app, with any autoscaler, and any volumes for its claim template. */
export function addWorkload(dice: Dice, app: App, { name, claims, peers }: Role) {
  const batch = peers.length > 0 ? 3 : 0;
  const kind = dice.weighted({
    Deployment: 22,
    StatefulSet: 9,
    DaemonSet: 1,
    ReplicaSet: 1,
    Pod: 1,
    Job: app.format === "release" ? 3 * batch : batch,
    CronJob: batch,
  });
  const replicas = dice.pick(kind.endsWith("Job") ? [1, 1, 1, 1, 2] : [1, 1, 1, 1, 1, 1, 2, 2, 2, 3]);
  const isScaled = (kind === "Deployment" || kind === "StatefulSet") && dice.percent(12);
  const most = isScaled ? replicas + dice.pick([1, 1, 2]) : replicas;
  const hasTemplate = kind === "StatefulSet" && dice.percent(80);
  const shared = hasTemplate && dice.percent(80) ? [] : claims;

  const labels = { app: name, "app.kubernetes.io/part-of": app.name };
  const volumes = shared.map((claimName, index) => ({ name: `disk-${index}`, persistentVolumeClaim: { claimName } }));
  const mounts = [
    ...volumes.map((one) => one.name),
    ...(hasTemplate ? [dice.percent(5) ? misspelt("state") : "state"] : []),
  ];
  const volumeMounts = mounts.map((mount) => ({ name: mount, mountPath: `/${mount}` }));
  const pod = {
    ...drawPlacement(dice, app, kind, name, peers),
    containers: [{ name: "main", image: `example.com/main:${VERSION}`, volumeMounts }],
    volumes: volumes.length > 0 ? volumes : undefined,
  };
  const template = { metadata: { labels }, spec: pod };
  const set = {
    replicas: isScaled && dice.percent(50) ? undefined : replicas,
    selector: { matchLabels: labels },
    template,
  };
  const job = { parallelism: replicas, template: { ...template, spec: { restartPolicy: "Never", ...pod } } };
  const add = (apiVersion: string, spec: object, annotations?: object) =>
    app.objects.push({ apiVersion, kind, metadata: { name, labels, annotations }, spec });

  if (kind === "Pod") add("v1", pod);
  if (kind === "DaemonSet") add("apps/v1", { ...set, replicas: undefined });
  if (kind === "ReplicaSet") add("apps/v1", set);
  if (kind === "Deployment") add("apps/v1", { ...set, strategy: drawStrategy(dice) });
  if (kind === "StatefulSet")
    add("apps/v1", { ...set, serviceName: name, ...(hasTemplate && drawTemplate(dice, app, most)) });
  if (kind === "CronJob")
    add("batch/v1", { schedule: "0 3 * * *", concurrencyPolicy: "Forbid", jobTemplate: { spec: job } });
  if (kind === "Job") {
    add("batch/v1", job, app.format === "release" ? { [HOOK]: dice.pick(["pre-install", "post-install"]) } : undefined);
  }
  if (isScaled) {
    const spec = { scaleTargetRef: { apiVersion: "apps/v1", kind, name }, minReplicas: replicas, maxReplicas: most };
    app.objects.push({ apiVersion: "autoscaling/v2", kind: "HorizontalPodAutoscaler", metadata: { name }, spec });
  }
}

function drawStrategy(dice: Dice) {
  const name = dice.weighted({
    none: 20,
    recreate: 22,
    "stop-before-start": 8,
    "surge-only": 3,
    "half-unavailable": 3,
    "all-unavailable": 3,
    "recreate-with-rolling-block": 1,
  });
  return STRATEGIES[name];
}

function drawTemplate(dice: Dice, app: App, pods: number) {
  const labels = dice.percent(8) ? { [VERSION_LABEL]: VERSION } : { tier: "storage" };
  return {
    podManagementPolicy: dice.percent(40) ? "Parallel" : undefined,
    persistentVolumeClaimRetentionPolicy: dice.percent(50) ? { whenScaled: "Delete" } : undefined,
    volumeClaimTemplates: [{ metadata: { name: "state", labels }, spec: templateSpec(dice, app, pods) }],
  };
}

/** Adds a budget for one of the app's workloads, or for them all. */
export function addBudget(dice: Dice, app: App, name: string, workloads: readonly string[]) {
  const matchLabels = dice.percent(70) ? { app: dice.pick(workloads) } : { "app.kubernetes.io/part-of": app.name };
  const limit = dice.pick([
    ...[1, 1, 1, 2, "50%", "100%"].map((minAvailable) => ({ minAvailable })),
    ...[0, 1, 1, 1, 1, "25%"].map((maxUnavailable) => ({ maxUnavailable })),
    {},
  ]);
  const spec = { ...limit, selector: { matchLabels } };
  app.objects.push({ apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata: { name }, spec });
}
