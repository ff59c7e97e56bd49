import type { Value } from "../source/value";
import type { BackendKind } from "../kubernetes/provisioners";
import { sectionOf, type ClusterFacts } from "../config/schema";
import type { KubeObject, Site } from "../kubernetes/object";
import type { LiveCluster } from "../live/live-cluster";
import type { Config } from "../config/config";
import { addTo } from "../source/collections";
import { keysOf } from "./keys";
import { ancestorsOf } from "../files/paths";
import type { Layout } from "../config/layout";

/** What is known of the cluster that the manifests go to: the configured facts, and the snapshot's live objects. */
export class Cluster {
  private readonly byKey = new Map<string, KubeObject[]>();
  readonly facts: ClusterFacts;
  readonly snapshot: LiveCluster | undefined;

  constructor(
    readonly config: Config,
    layout: Layout,
    /** Its key in `clusters`. Nothing for the clusters that have no entry there. */
    readonly name?: string,
  ) {
    this.facts = config.settingsOf(name);
    const inWorkspace = ancestorsOf(config.folder).filter((folder) => layout.rootOf(folder) !== undefined);
    const site: Site = {
      folder: config.folder,
      cluster: name,
      scopes: inWorkspace.length > 0 ? inWorkspace : layout.options.roots,
      isLive: true,
    };
    this.snapshot = config.snapshots.get(config.snapshotPathOf(name) ?? "");
    for (const object of this.snapshot?.objectsAt(site) ?? []) {
      for (const key of keysOf(object)) addTo(this.byKey, key, object);
    }
  }

  /** Whether the snapshot is said to be of this cluster, and not just of some cluster that the manifests go to. */
  get hasOwnSnapshot(): boolean {
    return this.name !== undefined && this.config.data.clusters?.[this.name]?.snapshot !== undefined;
  }

  get hasSnapshot(): boolean {
    return this.byKey.size > 0;
  }

  /** Where one of `facts` is written. */
  written(...keys: [keyof ClusterFacts, ...string[]]): Value | undefined {
    const under = (name: string | undefined) => this.config.written?.get(...sectionOf(name), ...keys);
    return under(this.name) ?? under(undefined);
  }

  backendOf(className: string): BackendKind | undefined {
    const { storageClasses = {} } = this.facts;
    return Object.hasOwn(storageClasses, className) ? storageClasses[className] : undefined;
  }

  /** The same cluster, if these were stated too. */
  supposing(further: ClusterFacts): Cluster {
    const storageClasses = { ...this.facts.storageClasses, ...further.storageClasses };
    return Object.assign(Object.create(this) as Cluster, { facts: { ...this.facts, ...further, storageClasses } });
  }

  live(key: string): readonly KubeObject[] {
    return this.byKey.get(key) ?? [];
  }
}

/** The clusters that one configuration describes. */
export class Clusters {
  private readonly unnamed: Cluster;
  private readonly named: ReadonlyMap<string | undefined, Cluster>;

  constructor(config: Config, layout: Layout) {
    this.unnamed = new Cluster(config, layout);
    this.named = new Map(config.clusterNames.map((name) => [name, new Cluster(config, layout, name)]));
  }

  get(name: string | undefined): Cluster {
    return this.named.get(name) ?? this.unnamed;
  }

  get all(): Cluster[] {
    return [this.unnamed, ...this.named.values()];
  }
}
