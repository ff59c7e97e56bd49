import { distinctBy } from "../source/collections";
import type { KubeObject } from "../kubernetes/object";
import { driverNamed, type BackendKind } from "../kubernetes/provisioners";
import { StorageClass } from "../kubernetes/storage";
import { LIVE, type LiveCluster } from "./live-cluster";

/** What a configuration can record of a cluster, with no snapshot. */
export interface Survey {
  readonly facts: { nodes?: number; defaultStorageClass?: string; storageClasses?: Record<string, BackendKind> };
  /** The classes whose provisioner does not show their backend. */
  readonly undecided: readonly StorageClass[];
  /** The classes that are marked as default, where the output does not show which of them is the newest. */
  readonly rivalDefaults: readonly string[];
}

export function survey(cluster: LiveCluster): Survey {
  const objects = distinctBy(cluster.objectsAt(LIVE), ({ title }) => title);
  const classes = objects.filter((object) => object instanceof StorageClass);
  const backends = new Map(classes.map((one) => [one, backendOf(one, objects)]));
  const decided = [...backends].flatMap(([{ displayName }, backend]) =>
    backend ? [[displayName, backend] as const] : [],
  );
  const nodes = objects.filter((one) => one.kind === "Node" && !isReserved(one)).length;
  const [newest, ...rivals] = newestOf(classes.filter(({ isDefault }) => isDefault)).map(
    ({ displayName }) => displayName,
  );
  return {
    facts: {
      ...(nodes > 0 && { nodes }),
      ...(newest !== undefined && rivals.length === 0 && { defaultStorageClass: newest }),
      ...(decided.length > 0 && { storageClasses: Object.fromEntries(decided) }),
    },
    undecided: classes.filter((one) => !backends.get(one)),
    rivalDefaults: newest !== undefined && rivals.length > 0 ? [newest, ...rivals] : [],
  };
}

/** Of several default classes, the newest wins. */
export function newestOf(classes: readonly StorageClass[]): StorageClass[] {
  const created = ({ value }: StorageClass) => value.get("metadata", "creationTimestamp")?.text ?? "";
  return classes.filter((one) => classes.every((other) => created(other) <= created(one)));
}

/** A CSIDriver says whether volumes attach, but not whether they are pinned. */
function backendOf(storageClass: StorageClass, objects: readonly KubeObject[]): BackendKind | undefined {
  const provisioner = storageClass.provisioner?.string ?? "";
  // The row of a table has no place of its own, and shows no parameters.
  const parameters = storageClass.value.origin.indirect ? undefined : (key: string) => storageClass.parameter(key);
  const { backend } = driverNamed(provisioner, parameters);
  const driver = objects.find(({ kind, name }) => kind === "CSIDriver" && name === provisioner);
  if (backend === "node-local" || !driver) return backend;
  return driver.spec("attachRequired")?.text === "false" ? "shared" : "attached";
}

/** A node with any other taint is there for the workloads that tolerate it. */
const isReserved = (node: KubeObject) =>
  node
    .spec("taints")
    ?.items.some(
      (taint) =>
        /^node-role\.kubernetes\.io\/(control-plane|master)$/.test(taint.get("key")?.text ?? "") &&
        taint.get("effect")?.text !== "PreferNoSchedule",
    );
