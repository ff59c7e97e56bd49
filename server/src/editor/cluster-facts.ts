import type { Unreadable } from "../source/parse";
import type { SourceText } from "../source/text";
import type { KubeObject, Site } from "../kubernetes/object";
import { driverNamed, type BackendKind, type ClassParameters } from "../kubernetes/provisioners";
import { StorageClass } from "../kubernetes/storage";
import { ManifestFile } from "../files/manifest-file";
import type { ClusterFacts } from "../config/schema";
import { objectsOf } from "../builds/build";

/** What the output of `kubectl get` says of a cluster. */
export interface Survey {
  readonly facts: ClusterFacts;
  /** The classes whose provisioner does not show their backend. */
  readonly undecided: readonly Pick<Class, "name" | "provisioner">[];
  /** The classes that are marked as default, where the output does not show which of them is the newest. */
  readonly rivalDefaults: readonly string[];
  readonly unreadable: readonly Unreadable[];
}

interface Class {
  readonly name: string;
  readonly provisioner: string;
  readonly isDefault: boolean;
  readonly created?: string;
  readonly parameters?: ClassParameters;
}

interface Inventory {
  readonly classes: readonly Class[];
  /** By driver, whether its volumes attach. */
  readonly attaches: ReadonlyMap<string, boolean>;
  readonly nodes: number;
}

/** From YAML, JSON or kubectl's tables. */
export function survey(source: SourceText): Survey {
  const { resources, unreadable } = new ManifestFile(source);
  const site: Site = { folder: "/", scopes: [], isLive: true };
  const { classes, attaches, nodes } =
    resources.length > 0 ? fromObjects(objectsOf(resources, site)) : fromTables(source.text);
  const backends = classes.map((one) => ({ ...one, backend: backendOf(one, attaches) }));
  const decided = backends.flatMap(({ name, backend }) => (backend ? [[name, backend] as const] : []));
  const defaultStorageClass = defaultOf(classes);
  const facts = {
    ...(nodes > 0 && { nodes }),
    ...(defaultStorageClass !== undefined && { defaultStorageClass }),
    ...(decided.length > 0 && { storageClasses: Object.fromEntries(decided) }),
  };
  const rivalDefaults =
    defaultStorageClass === undefined ? classes.flatMap((one) => (one.isDefault ? one.name : [])) : [];
  return { facts, undecided: backends.filter(({ backend }) => !backend), rivalDefaults, unreadable };
}

/** A CSIDriver says whether volumes attach, but not whether they are pinned. */
function backendOf({ provisioner, parameters }: Class, attaches: Inventory["attaches"]): BackendKind | undefined {
  const { backend } = driverNamed(provisioner, parameters);
  if (backend === "node-local" || !attaches.has(provisioner)) return backend;
  return attaches.get(provisioner) ? "attached" : "shared";
}

/** Of several, the newest wins. Nothing where that cannot be told. */
function defaultOf(classes: readonly Class[]): string | undefined {
  const defaults = classes.filter(({ isDefault }) => isDefault);
  return defaults.find((one) => defaults.every((other) => other === one || (other.created ?? "") < (one.created ?? "")))
    ?.name;
}

function fromObjects(objects: readonly KubeObject[]): Inventory {
  const ofKind = (wanted: string) => objects.filter(({ kind }) => kind === wanted);
  const classes = objects
    .filter((object) => object instanceof StorageClass)
    .map((one) => ({
      name: one.displayName,
      provisioner: one.provisioner?.string ?? "",
      isDefault: one.isDefault,
      created: one.value.get("metadata", "creationTimestamp")?.text,
      parameters: (key: string) => one.parameter(key),
    }));
  const drivers = ofKind("CSIDriver").map(
    (one) => [one.displayName, one.spec("attachRequired")?.text !== "false"] as const,
  );
  // A node with any other taint is there for the workloads that tolerate it.
  const isReserved = (node: KubeObject) =>
    node
      .spec("taints")
      ?.items.some(
        (taint) =>
          /^node-role\.kubernetes\.io\/(control-plane|master)$/.test(taint.get("key")?.text ?? "") &&
          taint.get("effect")?.text !== "PreferNoSchedule",
      );
  return { classes, attaches: new Map(drivers), nodes: ofKind("Node").filter((node) => !isReserved(node)).length };
}

/** A table shows no taints, so every node counts. */
function fromTables(text: string): Inventory {
  const rows: Record<string, string | undefined>[] = [];
  let columns: string[] = [];
  for (const line of text.split(/\r?\n/)) {
    const cells = line.trimEnd().split(/ {2,}|\t+/);
    if (cells.includes("NAME") || line.trim() === "") columns = cells;
    else if (cells.length > 1) rows.push(Object.fromEntries(columns.map((column, at) => [column, cells[at]])));
  }
  const nameOf = ({ NAME = "" }: (typeof rows)[number]) => NAME.replace(/^[^/]*\/| \(default\)$/g, "");
  const classes = rows.flatMap((row) =>
    row.PROVISIONER
      ? { name: nameOf(row), provisioner: row.PROVISIONER, isDefault: row.NAME?.endsWith(" (default)") === true }
      : [],
  );
  const drivers = rows.flatMap((row) =>
    row.ATTACHREQUIRED ? [[nameOf(row), row.ATTACHREQUIRED === "true"] as const] : [],
  );
  return { classes, attaches: new Map(drivers), nodes: new Set(rows.filter((row) => row.ROLES).map(nameOf)).size };
}
