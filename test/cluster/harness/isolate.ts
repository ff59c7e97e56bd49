import { parseAllDocuments } from "yaml";
import { DISK_FIELDS } from "./disks";
import { DEFAULT_CLASS, POOL } from "./names";

export const CLUSTER_WIDE = ["Namespace", "CSIDriver", "StorageClass", "PersistentVolume"];
/** What is referred to comes first, so that the outcome does not hang on a race between controllers. */
const APPLY_ORDER = [...CLUSTER_WIDE, "PersistentVolumeClaim"];
const NAME_FIELDS = [
  ...["namespace", "nodeName", "volumeName", "storageClassName"],
  ...["volume.beta.kubernetes.io/storage-class", "volume.kubernetes.io/selected-node"],
];
const FREE_FORM_FIELDS = ["labels", "matchLabels", "nodeSelector", "data", "parameters", "volumeAttributes"];

/** Reads manifests as kubectl does: YAML 1.1, the last of two equal keys, and lists flattened. */
export function readObjects(yaml: string) {
  const flatten = (object) => (object.items ? object.items.flatMap(flatten) : [object]);
  return parseAllDocuments(yaml, { version: "1.1", uniqueKeys: false }).flatMap((document) => {
    if (document.errors.length > 0) throw document.errors[0];
    const object = document.toJSON();
    // The round trip parts the values that an alias shares, so that each is renamed once.
    return object ? flatten(JSON.parse(JSON.stringify(object))) : [];
  });
}

export function inApplyOrder(objects) {
  const rank = ({ kind }) => (APPLY_ORDER.includes(kind) ? APPLY_ORDER.indexOf(kind) : APPLY_ORDER.length);
  return objects.toSorted((a, b) => rank(a) - rank(b));
}

/**
 * Confines an object to one scenario, by putting its id before each cluster-wide name.
 * Label values stay as written: pods see only their own nodes, so every scenario can have a hostname `node-1`.
 */
export function isolate(object, id: string) {
  const own = (name) => (typeof name === "string" && name !== "" ? `${id}-${name}` : name);
  const pool = { [POOL]: id };
  const metadata = (object.metadata ??= {});

  visit(object, (key, value, parent) => {
    if (NAME_FIELDS.includes(key)) parent[key] = own(value);
    else if (key === "namespaces") parent[key] = value.map(own);
    else if (key === "namespaceSelector") value.matchLabels = { ...value.matchLabels, ...pool };
    else if (key === "matchFields") for (const rule of value) rule.values = rule.values?.map(own);
    else if (key === "nodeAffinityPolicy" && value === "Ignore") {
      throw new Error("nodeAffinityPolicy: Ignore would count the nodes of other scenarios.");
    } else if (key === "hostPath") {
      // The real controller manager deletes a reclaimed hostPath under /tmp, on this very machine.
      value.path = value.path?.replace(/^\/?/, `/${id}-`);
    } else if (Object.hasOwn(DISK_FIELDS, key)) {
      // After any part that has a fixed form, as in aws://zone/vol-1 and iqn.2001-04.com.example:disk.
      value[DISK_FIELDS[key]] &&= value[DISK_FIELDS[key]].replace(/^(.*(vol-|[:/]))?/, `$&${id}-`);
      if (key === "csi") value.driver = own(value.driver);
    }
  });

  if (CLUSTER_WIDE.includes(object.kind)) {
    metadata.name = own(metadata.name);
    metadata.labels = { ...metadata.labels, ...pool };
  }
  if (object.kind === "Namespace") {
    metadata.annotations = { ...metadata.annotations, "scheduler.alpha.kubernetes.io/node-selector": `${POOL}=${id}` };
  }
  if (object.kind === "StorageClass") {
    for (const key of Object.keys(metadata.annotations ?? {}).filter((key) => key.endsWith("/is-default-class"))) {
      const value = metadata.annotations[key];
      delete metadata.annotations[key];
      metadata.annotations[DEFAULT_CLASS] = value;
    }
  }
  // Its controller chooses nodes before admission can.
  const daemon = object.kind === "DaemonSet" && object.spec?.template?.spec;
  if (daemon) daemon.nodeSelector = { ...daemon.nodeSelector, ...pool };
  return object;
}

function visit(parent, visitor) {
  for (const [key, value] of Object.entries(parent)) {
    if (value === null || FREE_FORM_FIELDS.includes(key)) continue;
    visitor(key, value, parent);
    if (typeof value === "object") visit(value, visitor);
  }
}
