import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";
import { collectionPath, RESOURCES, type Api, type Resource } from "./api";
import { scenarioOf } from "./names";

/** One scenario's objects, as the API server last reported them. */
export class World {
  /** Counts changes, except those that repeat for as long as something is stuck. */
  revision = 0;
  /** The node of every pod there has been, by uid. */
  readonly placements = new Map<string, string>();
  private readonly objects = new Map(Object.keys(RESOURCES).map((resource) => [resource, new Map()]));
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private readonly versions = new Map(Object.keys(RESOURCES).map((resource) => [resource, 0]));
  private failure: unknown;

  all(resource: Resource) {
    return [...this.objects.get(resource).values()];
  }

  find(resource: Resource, name: string, namespace?: string) {
    return this.objects.get(resource).get(`${namespace}/${name}`);
  }

  /** Oldest first. */
  eventsOf({ metadata }) {
    const events = this.all("events").filter((event) => event.involvedObject.uid === metadata.uid);
    return events.sort((a, b) => Number(a.metadata.resourceVersion) - Number(b.metadata.resourceVersion));
  }

  /** Whether a write of this version has yet to arrive. Never so for a resource that is not watched. */
  isBehind(resource: string, version: string) {
    return (this.versions.get(resource) ?? Infinity) < Number(version);
  }

  record(resource: Resource, type: string, object) {
    const key = `${object.metadata.namespace}/${object.metadata.name}`;
    // The scheduler rewrites its refusal whenever another scenario adds or removes a node.
    const refusedAgain = type === "MODIFIED" && [this.objects.get(resource).get(key), object].every(isUnschedulable);
    if (type === "DELETED") this.objects.get(resource).delete(key);
    else this.objects.get(resource).set(key, object);
    this.versions.set(resource, Number(object.metadata.resourceVersion));
    if (resource === "pods") this.placements.set(object.metadata.uid, object.spec.nodeName);
    if (resource !== "events" && !refusedAgain) this.revision++;
    this.changes.emit("change", resource);
  }

  onChange(listener: (resource?: Resource) => void) {
    this.changes.on("change", listener);
  }

  /** Makes a fault in the background fail whoever waits on this world. */
  fail(error: unknown) {
    this.failure ??= error;
    this.changes.emit("change");
  }

  /** Waits until `pending` lists nothing. What it still lists at the deadline is the error. */
  async until(pending: () => string[], signal = AbortSignal.timeout(120_000)) {
    for (;;) {
      if (this.failure) throw this.failure;
      const reasons = pending();
      if (reasons.length === 0) return;
      await once(this.changes, "change", { signal }).catch(() => {
        throw new Error(`Gave up waiting:\n${reasons.join("\n")}`);
      });
    }
  }
}

function isUnschedulable(pod): boolean {
  return pod?.status?.conditions?.some(({ reason }) => reason === "Unschedulable") ?? false;
}

/** Watches the whole cluster once, and routes each change to the world of its scenario. */
export class Mirror {
  readonly worlds = new Map<string, World>();

  private constructor(private readonly api: Api) {}

  static async open(api: Api) {
    const mirror = new Mirror(api);
    await Promise.all(
      Object.keys(RESOURCES).map(async (resource: Resource) => {
        const { metadata } = await api.get(`${collectionPath(resource)}?limit=1`);
        mirror.follow(resource, metadata.resourceVersion).catch((error) => {
          for (const world of mirror.worlds.values()) world.fail(error);
        });
      }),
    );
    return mirror;
  }

  private async follow(resource: Resource, version: string) {
    // The server ends a watch now and then, and the next one goes on from the last version seen.
    for (;;) {
      const query = `watch=1&allowWatchBookmarks=true&resourceVersion=${version}`;
      const stream = await this.api.open("GET", `${collectionPath(resource)}?${query}`);
      for await (const line of createInterface(stream)) {
        const { type, object } = JSON.parse(line);
        if (type === "ERROR" || !object) throw new Error(`The watch of ${resource} failed: ${line}`);
        version = object.metadata.resourceVersion;
        if (type === "BOOKMARK") continue;
        const id = scenarioOf(object.metadata.namespace ?? object.spec?.nodeName ?? object.metadata.name);
        this.worlds.get(id)?.record(resource, type, object);
      }
    }
  }
}
