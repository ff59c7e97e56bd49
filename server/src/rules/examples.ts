import { renderDocument } from "../source/edit/render";
import type { Json } from "../source/value";
import { HOSTNAME } from "../kubernetes/nodes";
import { REQUIRED } from "../kubernetes/pod-terms";
import { NO_PROVISIONER } from "../kubernetes/storage";

// The parts that the rules' examples are made of.

type Fields = Readonly<Record<string, Json | undefined>>;

export const RECREATE = { strategy: { type: "Recreate" } };

interface PodOptions {
  /** The claims to mount. */
  readonly claims?: readonly string[];
  /** Volumes to mount that something else defines. */
  readonly mounts?: readonly string[];
  readonly pod?: Fields;
}

function podTemplate(name: string, { claims = [], mounts = claims, pod }: PodOptions): Fields {
  const listed = (items: readonly Json[]) => (items.length > 0 ? items : undefined);
  const volumeMounts = listed(mounts.map((volume) => ({ name: volume, mountPath: `/${volume}` })));
  const volumes = listed(claims.map((claimName) => ({ name: claimName, persistentVolumeClaim: { claimName } })));
  return {
    metadata: { labels: { app: name } },
    spec: { containers: [{ name, image: "nginx", volumeMounts }], volumes, ...pod },
  };
}

const workload =
  (kind: string) =>
  (name: string, { claims, mounts, pod, ...spec }: PodOptions & Fields = {}): Json => ({
    apiVersion: "apps/v1",
    kind,
    metadata: { name },
    spec: { ...spec, selector: { matchLabels: { app: name } }, template: podTemplate(name, { claims, mounts, pod }) },
  });

export const deployment = workload("Deployment");
export const statefulSet = workload("StatefulSet");

export function claimSpec({ mode = "ReadWriteOnce", size = "1Gi", ...spec }: Fields = {}): Json {
  return { accessModes: [mode], ...spec, resources: { requests: { storage: size } } };
}

export function claim(name: string, spec: Fields = {}): Json {
  return { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name }, spec: claimSpec(spec) };
}

export function volume(name: string, { size = "1Gi", ...spec }: Fields): Json {
  const common = { capacity: { storage: size }, accessModes: ["ReadWriteOnce"] };
  return { apiVersion: "v1", kind: "PersistentVolume", metadata: { name }, spec: { ...common, ...spec } };
}

export const NFS = { nfs: { server: "nfs.example.com", path: "/exports/data" } };

export function onNode(node: string): Fields {
  const term = { matchExpressions: [{ key: HOSTNAME, operator: "In", values: [node] }] };
  return { local: { path: "/mnt/data" }, nodeAffinity: { required: { nodeSelectorTerms: [term] } } };
}

export function storageClass(
  name: string,
  provisioner = NO_PROVISIONER,
  volumeBindingMode = "WaitForFirstConsumer",
): Json {
  return { apiVersion: "storage.k8s.io/v1", kind: "StorageClass", metadata: { name }, provisioner, volumeBindingMode };
}

export const EBS = "ebs.csi.aws.com";

const hostTerm = (role: string) => (labelSelector: Json) => ({
  affinity: { [role]: { [REQUIRED]: [{ labelSelector, topologyKey: HOSTNAME }] } },
});

/** Required affinity, and anti-affinity, on the hostname. */
export const near = hostTerm("podAffinity");
export const apartFrom = hostTerm("podAntiAffinity");

export const app = (name: string): Json => ({ matchLabels: { app: name } });

export const appIs = (operator: string, ...values: string[]): Json => ({
  matchExpressions: [{ key: "app", operator, values }],
});

interface DatabaseOptions {
  readonly image?: string;
  readonly env?: Readonly<Record<string, string>>;
  /** Fields of the mount, the container, the pod and the Deployment. */
  readonly mount?: Fields;
  readonly container?: Fields;
  readonly pod?: Fields;
  readonly spec?: Fields;
}

/** The Deployment "db", which runs PostgreSQL on the claim "data". */
export function database({ image = "postgres:17", env, mount, container, pod, spec }: DatabaseOptions = {}): Json {
  const server = {
    name: "db",
    image,
    env: env && Object.entries(env).map(([name, value]) => ({ name, value })),
    volumeMounts: [{ name: "data", mountPath: "/var/lib/postgresql/data", ...mount }],
    ...container,
  };
  return deployment("db", { ...spec, claims: ["data"], pod: { containers: [server], ...pod } });
}

/** Objects as the text of a template. A string that is one action is written bare, as a chart's author would. */
export const template = (...objects: readonly Json[]): string =>
  objects
    .map(renderDocument)
    .join("---\n")
    .replace(/"(.*\{\{.*\}\})"/g, (_, action: string) => action.replaceAll('\\"', '"'));

/** Velero's Schedule "nightly". */
export const schedule = (template: Fields): Json => ({
  apiVersion: "velero.io/v1",
  kind: "Schedule",
  metadata: { name: "nightly", namespace: "velero" },
  spec: { schedule: "0 2 * * *", template },
});

export const NO_BACKUP_RUNS = "No backup tool runs in the tests.";
