import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, collectionPath, ignoreRace, objectPath, type Api, type Resource } from "./api";
import { censusOf, idOf, OWNER } from "./census";
import { backendOf, HOSTNAME, PROVISIONERS, ZONE, type Backend } from "./drivers";
import { CLUSTER_WIDE, inApplyOrder, isolate, readObjects } from "./isolate";
import { runAgainst, writeKubeconfig, type Finished, type RunOptions } from "./kubectl";
import type { World } from "./mirror";
import { DEFAULT_CLASS, GENERATED, LAST_APPLIED, POOL } from "./names";
import { sharedProbe } from "./probe";
import { Simulation } from "./simulation";
import { stateOf, unsettled, type State } from "./state";
import { WORKLOADS } from "./workloads";

export interface NodeSpec {
  readonly name: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly taints: readonly object[];
}

export interface ScenarioOptions {
  /** A number stands for `node-1` and onward. By default 4. */
  readonly nodes?: number | readonly NodeSpec[];
  /** `zone-a` and onward, dealt to the nodes in turn. By default as many as leave two nodes in each. */
  readonly zones?: number;
  /** Where a zonal disk is made that has no pod to follow. By default such disks take the zones in turn. */
  readonly zoneOfDisk?: (claim: string) => string;
  /** The backend of the default class, which is named `default`. By default attached. */
  readonly defaultClass?: Backend | false;
  /** Classes that the cluster has and the manifests do not define. */
  readonly classes?: Readonly<Record<string, Backend>>;
  /** Restarts a pod as soon as one of its claims is deleted. Until some restart, such a claim only stays Terminating. */
  readonly restartsPods?: boolean;
}

/** Longer than the scheduler's backoff and the volume controller's period, which are both a second. */
const RETRY_MS = 1200;
const SETTLE_LIMIT_MS = 120_000;
const REJECTION = /^(Error from server|The .* is invalid|error: (error validating|resource mapping|.* is invalid))/;

/** One scenario's share of the control plane. */
export class Cluster {
  private readonly simulation: Simulation;
  private readonly kubeconfig: string;
  private readonly namespaces = new Set<string>();
  private rollouts = 0;

  constructor(
    private readonly api: Api,
    private readonly world: World,
    readonly id: string,
  ) {
    this.simulation = new Simulation(api, world);
    this.kubeconfig = writeKubeconfig(api.connection, this.name("default"));
  }

  /** The real name of a namespace, node, volume, class or driver, as `kubectl` and `run` need it. */
  name(written: string) {
    return `${this.id}-${written}`;
  }

  /** The volumes whose data a driver has destroyed. */
  get reclaimed(): string[] {
    return this.asWritten([...this.simulation.drivers.reclaimed]);
  }

  /** The phase of each PersistentVolume. */
  get volumes() {
    return this.asWritten(stateOf(this.world).volumes);
  }

  /** Runs `kubectl apply`, with any further flags, and returns what was rejected. */
  async apply(yaml: string, ...flags: string[]): Promise<string[]> {
    const items = await this.prepare(readObjects(yaml));
    // kubectl knows how the built-in kinds merge, without the slow parsing of their schemas.
    const command = ["kubectl", "apply", "-f", "-", "-o", "json", "--openapi-patch=false", ...flags];
    const { status, stdout, stderr } = await this.run(command, {
      input: items.map((item) => JSON.stringify(item)).join("\n"),
    });
    const messages = stderr.replace(/^Warning: .*\n/gm, "").split(/^(?=Error from server|The .* is invalid|error: )/m);
    const rejected = status === 0 ? [] : messages.map((message) => message.trim());
    if (rejected.some((message) => !REJECTION.test(message) || message.includes("failed calling webhook"))) {
      throw new Error(`kubectl apply failed: ${stderr}`);
    }
    const applied = stdout ? JSON.parse(stdout) : { items: [] };
    if (!flags.some((flag) => flag.startsWith("--dry-run"))) await this.seen(applied.items ?? [applied]);
    return this.asWritten(rejected);
  }

  /** Sends the requests that a first `kubectl apply` would, at a fraction of its cost, and returns what was rejected. */
  async post(yaml: string, options?: { dryRun?: boolean }): Promise<string[]> {
    return (await this.send("create", readObjects(yaml), options)).map(({ reason }) => reason);
  }

  /** Creates objects, or merges them into the live ones, and returns what was rejected. */
  async send(method: "create" | "patch", objects: readonly object[], { dryRun = false } = {}) {
    const [written, rejected] = [[], [] as { object: string; reason: string }[]];
    for (const object of await this.prepare(JSON.parse(JSON.stringify(objects)))) {
      const { apiVersion, kind, metadata } = object;
      const namespace = CLUSTER_WIDE.includes(kind) ? "" : `/namespaces/${metadata.namespace ?? this.name("default")}`;
      const collection = `/${apiVersion === "v1" ? "api" : "apis"}/${apiVersion}${namespace}/${resourceOf(kind)}`;
      const path = method === "create" ? collection : `${collection}/${metadata.name}`;
      if (method === "create" && !metadata.labels?.[GENERATED]) {
        metadata.annotations = { ...metadata.annotations, [LAST_APPLIED]: JSON.stringify(object) };
      }
      if (kind === "PersistentVolumeClaim" || kind === "StatefulSet") await this.volumesReady(dryRun ? [] : written);
      try {
        written.push(await this.api[method](`${path}?fieldValidation=Strict${dryRun ? "&dryRun=All" : ""}`, object));
      } catch (error) {
        if (![400, 403, 422].includes(error.status)) throw error;
        rejected.push({ object: idOf(object), reason: error.detail });
      }
    }
    if (!dryRun) await this.seen(written);
    return this.asWritten(rejected);
  }

  /** For a scenario whose pod templates have the annotation `OWNER`. */
  census() {
    return this.asWritten(censusOf(this.world));
  }

  /** Waits until everything has either finished or is stuck for a known reason. */
  async settle(): Promise<State> {
    const deadline = AbortSignal.timeout(SETTLE_LIMIT_MS);
    const pending = () => [
      ...this.simulation.steps().map(({ object }) => `${object.metadata.name} awaits the simulation`),
      ...unsettled(this.world),
    ];
    while (!deadline.aborted) {
      await this.world.until(pending, deadline);
      const { revision } = this.world;
      const { complete, unboundClaims } = stateOf(this.world);
      // A reason can be out of date, so whatever is stuck is given its next try.
      if (!complete || unboundClaims.length > 0) await sleep(RETRY_MS);
      if (this.world.revision === revision) await sharedProbe(this.api);
      if (this.world.revision === revision && pending().length === 0) return this.asWritten(stateOf(this.world));
    }
    throw new Error(`The scenario keeps changing: ${JSON.stringify(stateOf(this.world))}`);
  }

  /** Settles, with all gone that a deleted owner or Namespace takes along, and gives the claims that are left. */
  async finishDeletions() {
    const { items } = await this.api.get(`/api/v1/namespaces?labelSelector=${POOL}=${this.id}`);
    const ending = items.filter(({ metadata }) => metadata.deletionTimestamp).map(({ metadata }) => metadata.name);
    const doomed = () => {
      const objects = [...WORKLOADS, "pods", "persistentvolumeclaims"].flatMap((one: Resource) => this.world.all(one));
      const isGone = ({ uid }) => !objects.some(({ metadata }) => metadata.uid === uid);
      return objects
        .map(({ metadata }) => metadata)
        .filter((one) => one.deletionTimestamp || ending.includes(one.namespace) || one.ownerReferences?.every(isGone))
        .map(({ name }) => `${name} is yet to be deleted`);
    };
    do {
      await this.world.until(doomed);
      await this.settle();
    } while (doomed().length > 0);
    return this.asWritten(this.world.all("persistentvolumeclaims"));
  }

  /** Changes the pod template of every Deployment, StatefulSet and DaemonSet, and settles. */
  rollout(): Promise<State> {
    const annotations = { "claimcheck.test/rollout": String(++this.rollouts) };
    const resources: Resource[] = ["deployments", "statefulsets", "daemonsets"];
    return this.change(resources, (resource, workload) =>
      this.api.patch(objectPath(resource, workload), { spec: { template: { metadata: { annotations } } } }),
    );
  }

  /** Scales the target of every HorizontalPodAutoscaler to its maximum, and settles. */
  autoscale(): Promise<State> {
    return this.change(["horizontalpodautoscalers"], (_, { metadata: { namespace }, spec }) => {
      const { kind, name } = spec.scaleTargetRef;
      const path = objectPath(resourceOf(kind), { metadata: { name, namespace } });
      return this.api.patch(path, { spec: { replicas: spec.maxReplicas } });
    });
  }

  /** Starts one Job from every CronJob, whatever its concurrency policy, and settles. The Job never finishes. */
  tickCronJobs(): Promise<State> {
    return this.change(["cronjobs"], (_, { metadata, spec }) =>
      this.api.create(collectionPath("jobs", metadata.namespace), {
        metadata: { ...spec.jobTemplate.metadata, generateName: `${metadata.name}-` },
        spec: spec.jobTemplate.spec,
      }),
    );
  }

  /** Asks to evict each pod, as a drain would but as a dry run, and returns the refusals. */
  async evictEach(): Promise<{ object: string; reason: string }[]> {
    const refusals = this.world.all("pods").map(async (pod) => {
      const { name, namespace, annotations } = pod.metadata;
      const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name, namespace } };
      try {
        await this.api.create(`${objectPath("pods", pod)}/eviction?dryRun=All`, eviction);
        return [];
      } catch (error) {
        if (!(error instanceof ApiError && /disruption ?budget/i.test(error.detail))) throw error;
        return [{ object: annotations?.[OWNER] ?? name, reason: error.detail }];
      }
    });
    return this.asWritten((await Promise.all(refusals)).flat());
  }

  async refusedEvictions(): Promise<string[]> {
    return [...new Set((await this.evictEach()).map(({ reason }) => reason))];
  }

  /** The scenario's live objects of one kind. */
  all(resource: Resource) {
    return this.asWritten(this.world.all(resource));
  }

  has(resource: Resource) {
    return this.world.all(resource).length > 0;
  }

  /** Makes a node's kubelet fall silent. */
  async killNode(name: string) {
    const status = { conditions: [{ type: "Ready", status: "Unknown" }] };
    await this.seen([await this.api.patch(`${collectionPath("nodes")}/${this.name(name)}/status`, { status })]);
  }

  /** Runs kubectl in the scenario's default namespace, and returns its output. A failure throws. */
  async kubectl(...args: string[]): Promise<string> {
    const { status, stdout, stderr } = await this.run(["kubectl", ...args]);
    if (status !== 0) throw new Error(`kubectl ${args.join(" ")}: ${this.asWritten(stderr)}`);
    return this.asWritten(stdout);
  }

  /** What `kubectl drain` prints for all the nodes, as a dry run that gives up at the first refusal. */
  async drainOutput(): Promise<string> {
    const flags = ["--selector", `${POOL}=${this.id}`, "--dry-run=server", "--timeout=2s"];
    const { stdout, stderr } = await this.run(["kubectl", "drain", ...flags]);
    return this.asWritten(stdout + stderr);
  }

  /** The scenario's part of `kubectl get pods,pvc,pv,nodes,volumeattachments,events -o yaml`. */
  async dump(): Promise<string> {
    const parts = await Promise.all([
      this.kubectl("get", "pods,pvc,volumeattachments,events", "-o", "yaml"),
      this.kubectl("get", "pv,nodes", "--selector", `${POOL}=${this.id}`, "-o", "yaml"),
    ]);
    return parts.join("");
  }

  /** Runs any program with the scenario's kubeconfig. Its output has the real names. */
  run(command: readonly string[], options?: RunOptions): Promise<Finished> {
    return runAgainst(this.api.connection, this.kubeconfig, command, options);
  }

  /** Reads a live object. */
  async get(resource: Resource, name: string, namespace = "default") {
    const clusterWide = /^(nodes|persistentvolumes|storageclasses|csidrivers)$/.test(resource);
    const metadata = clusterWide ? { name: this.name(name) } : { name, namespace: this.name(namespace) };
    return this.asWritten(await this.api.get(objectPath(resource, { metadata })));
  }

  async addNamespace(name: string) {
    if (this.namespaces.has(name)) return;
    this.namespaces.add(name);
    const namespace = isolate({ kind: "Namespace", metadata: { name } }, this.id);
    await this.api.create("/api/v1/namespaces", namespace).catch(ignoreRace);
  }

  async create(options: ScenarioOptions) {
    const { nodes = 4, zones, defaultClass = "attached", classes } = options;
    this.simulation.drivers.zoneOfDisk = options.zoneOfDisk;
    this.simulation.restartsPods = options.restartsPods ?? false;
    const [, ...created] = await Promise.all([
      this.addNamespace("default"),
      ...(typeof nodes === "number" ? plainNodes(nodes, zones) : nodes).map((node) => this.addNode(node)),
      ...Object.entries(classes ?? {}).map(([name, backend]) => this.addClass(name, backend)),
      ...(defaultClass ? [this.addClass("default", defaultClass, { [DEFAULT_CLASS]: "true" })] : []),
    ]);
    await this.seen(created);
  }

  /** Removes what would slow later scenarios. The namespaces stay, since an idle one costs nothing. */
  async destroy() {
    const remove = async (...resources: Resource[]) => {
      const paths = resources.flatMap((resource) => this.world.all(resource).map((o) => objectPath(resource, o)));
      await Promise.all(paths.map((path) => this.api.delete(path, { gracePeriodSeconds: 0 }).catch(ignoreRace)));
    };
    await remove(...WORKLOADS, "poddisruptionbudgets");
    await remove("pods");
    // A disk cannot be detached from a node that has gone.
    await this.world.until(() => this.world.all("volumeattachments").map((a) => `${a.metadata.name} is attached`));
    await remove("persistentvolumeclaims");
    await this.world.until(() => this.world.all("persistentvolumeclaims").map((c) => `${c.metadata.name} remains`));
    await remove("persistentvolumes", "storageclasses", "csidrivers", "nodes");
    await this.world.until(() => this.world.all("persistentvolumes").map((v) => `${v.metadata.name} remains`));
  }

  /** Makes what the manifests presuppose, and gives their objects as they are to be sent. */
  private async prepare(written) {
    for (const { metadata } of written) if (metadata?.namespace) await this.addNamespace(metadata.namespace);
    await this.installDrivers(written);
    return inApplyOrder(written).map((object) => isolate(object, this.id));
  }

  private addNode({ name, labels, taints }: NodeSpec) {
    const room = { cpu: "64", memory: "256Gi", pods: "110", "ephemeral-storage": "1Ti" };
    return this.api.create(collectionPath("nodes"), {
      metadata: {
        name: this.name(name),
        labels: { [POOL]: this.id, "kubernetes.io/os": "linux", ...labels },
        annotations: { "volumes.kubernetes.io/controller-managed-attach-detach": "true" },
      },
      spec: { taints },
      status: { capacity: room, allocatable: room, conditions: [{ type: "Ready", status: "True" }] },
    });
  }

  private addClass(name: string, backend: Backend, annotations = {}) {
    const storageClass = {
      kind: "StorageClass",
      metadata: { name, annotations },
      provisioner: PROVISIONERS[backend],
      volumeBindingMode: backend === "zonal" || backend === "node-local" ? "WaitForFirstConsumer" : "Immediate",
    };
    return this.api.create(collectionPath("storageclasses"), isolate(storageClass, this.id));
  }

  /** A driver that needs no attach step says so in a CSIDriver, which comes with it and is seldom in the manifests. */
  private async installDrivers(objects) {
    const defined = objects.filter(({ kind }) => kind === "CSIDriver").map(({ metadata }) => metadata.name);
    for (const name of new Set<string>(objects.flatMap(({ spec }) => spec?.csi?.driver ?? []))) {
      if (defined.includes(name) || ["attached", "zonal"].includes(backendOf(name))) continue;
      const driver = isolate({ kind: "CSIDriver", metadata: { name }, spec: { attachRequired: false } }, this.id);
      await this.api.create(collectionPath("csidrivers"), driver).catch(ignoreRace);
    }
  }

  private async change(resources: Resource[], write) {
    const writes = resources.flatMap((resource) => this.world.all(resource).map((object) => write(resource, object)));
    await this.seen(await Promise.all(writes));
    return this.settle();
  }

  private async volumesReady(written) {
    await this.seen(written.filter(({ kind }) => CLUSTER_WIDE.includes(kind)));
    const pending = () => this.world.all("persistentvolumes").filter(({ status }) => status.phase === "Pending");
    await this.world.until(() => pending().map(({ metadata }) => `${metadata.name} is not yet available`));
  }

  /** Waits for the watches to catch up with these writes. */
  private seen(objects) {
    return this.world.until(() =>
      objects
        .filter(({ kind, metadata }) => this.world.isBehind(resourceOf(kind), metadata.resourceVersion))
        .map(({ metadata }) => `${metadata.name} is not yet seen`),
    );
  }

  private asWritten<T>(value: T): T {
    return JSON.parse(JSON.stringify(value).replaceAll(`${this.id}-`, ""));
  }
}

function plainNodes(length: number, zones = Math.max(1, length >> 1)): NodeSpec[] {
  return Array.from({ length }, (_, index) => {
    const [name, zone] = [`node-${index + 1}`, `zone-${String.fromCharCode(97 + (index % zones))}`];
    return { name, labels: { [HOSTNAME]: name, [ZONE]: zone }, taints: [] };
  });
}

function resourceOf(kind: string) {
  return kind.toLowerCase().replace(/s$/, "se").concat("s") as Resource;
}
