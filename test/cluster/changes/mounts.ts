import type { Cluster } from "../harness";
import { fullName, type Repository } from "./repository";

// What each pod finds at its mounts, from the live objects alone.

/** Where one path of a container leads. */
export interface Sight {
  readonly path: string;
  /** As `namespace/name`. */
  readonly claim: string;
  /** The uid of the PersistentVolume. Nothing where the claim is missing, or names no volume. */
  readonly volume: string | undefined;
  readonly subPath: string;
  readonly isBound: boolean;
}

/** By app, the mounts of claims in each of its pods. */
export type Sights = ReadonlyMap<string, readonly (readonly Sight[])[]>;

export interface ObservedMount {
  /** The claims that its pods had there. For a lost one, those that they no longer have. */
  readonly claims: readonly string[];
  /**
   * `waits`: its claim names the old volume, which is not free yet. `app removed`: the manifests no longer have the app.
   * `no pod`: they do, but it is scaled to zero, or went with its Namespace.
   */
  readonly outcome: "same data" | "waits" | "lost" | "app removed" | "no pod";
}

export function sightsIn(cluster: Cluster, repository: Repository): Sights {
  const find = (resource, name, namespace = undefined) =>
    cluster.all(resource).find(({ metadata }) => metadata.name === name && metadata.namespace === namespace);
  const sightsOf = ({ containers, volumes }, namespace) =>
    containers
      .flatMap(({ volumeMounts = [] }) => volumeMounts)
      .flatMap(({ name, mountPath, subPath = "" }): Sight | [] => {
        const claimName = volumes.find((one) => one.name === name).persistentVolumeClaim?.claimName;
        if (!claimName) return [];
        const claim = find("persistentvolumeclaims", claimName, namespace);
        const volume = find("persistentvolumes", claim?.spec.volumeName)?.metadata.uid;
        const isBound = claim?.status.phase === "Bound";
        return { path: mountPath, claim: `${namespace}/${claimName}`, volume, subPath, isBound };
      });
  return new Map(
    repository.flatMap((unit) =>
      unit.apps.map(({ id, kind, name, namespace }) => {
        const workload = find(`${kind.toLowerCase()}s`, fullName(unit, name), namespace);
        return [id, workload ? podSpecsOf(cluster, workload).map((spec) => sightsOf(spec, namespace)) : []];
      }),
    ),
  );
}

/** A StatefulSet's pods in order. Of a Deployment those of its present revision, or its live template if it has none. */
function podSpecsOf(cluster: Cluster, workload) {
  const ownedBy = (resource, { metadata: { uid } }) =>
    cluster.all(resource).filter(({ metadata }) => metadata.ownerReferences?.some((one) => one.uid === uid));
  const specsOf = (pods) =>
    pods.toSorted((a, b) => a.metadata.name.localeCompare(b.metadata.name)).map(({ spec }) => spec);
  if (!workload.spec.strategy) return specsOf(ownedBy("pods", workload));
  const revisionOf = ({ metadata }) => metadata.annotations?.["deployment.kubernetes.io/revision"];
  const sets = ownedBy("replicasets", workload).filter((set) => revisionOf(set) === revisionOf(workload));
  const pods = sets.flatMap((set) => ownedBy("pods", set));
  return pods.length > 0 ? specsOf(pods) : [workload.spec.template.spec];
}

/** One for each path at which an app had a claim. A pod that a scale-down takes away needs no data. */
export function mountsAfter(before: Sights, after: Sights): ObservedMount[] {
  return [...before].flatMap(([app, oldPods]) =>
    (oldPods[0] ?? []).map(({ path }): ObservedMount => {
      const olds = oldPods.map((sights) => sights.find((one) => one.path === path));
      const claims = olds.map(({ claim }) => claim);
      const pods = after.get(app);
      if (!pods?.length) return { claims, outcome: pods ? "no pod" : "app removed" };
      const sameAs = ({ volume, subPath }: Sight) =>
        pods.flat().find((one) => one.path === path && one.volume === volume && one.subPath === subPath);
      const found = olds.flatMap((old) => sameAs(old) ?? []);
      if (found.length < Math.min(olds.length, pods.length))
        return { claims: olds.filter((old) => !sameAs(old)).map(({ claim }) => claim), outcome: "lost" };
      return { claims, outcome: found.every(({ isBound }) => isBound) ? "same data" : "waits" };
    }),
  );
}
