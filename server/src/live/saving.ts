import { withoutCredentials } from "../source/credentials";
import { renderDocument } from "../source/edit/render";
import type { Json, Value } from "../source/value";
import { BETA_CLASS_ANNOTATION, DEFAULT_CLASS_ANNOTATIONS } from "../kubernetes/storage";
import { compareText } from "../files/paths";
import { AS_OF } from "./dump";
import type { LiveCluster } from "./live-cluster";

// Only what is named here is saved. Annotations, parameters and mount options hold passwords often enough.

/** `true` keeps all that lies below. A list's shape is that of each item. */
type Shape = true | { readonly [key: string]: Shape };

const only = (...keys: string[]): Record<string, Shape> => Object.fromEntries(keys.map((key) => [key, true]));

const metadata = (rest: Record<string, Shape> = {}) => ({ metadata: { ...only("name", "namespace"), ...rest } });

/** What tells one disk from another, in any source of a volume. */
const SOURCE = {
  ...only(
    "driver",
    "volumeHandle",
    "server",
    "path",
    "volumeID",
    "pdName",
    "diskName",
    "volumePath",
    "shareName",
    "image",
    "iqn",
    "lun",
  ),
  volumeAttributes: only("server", "share"),
};

const CLAIM = { ...metadata({ labels: true, annotations: only(BETA_CLASS_ANNOTATION) }), spec: true } as const;

/** `*` stands for any other key. */
const SHAPES: Readonly<Record<string, Shape>> = {
  Node: { ...metadata({ labels: true }), spec: only("taints", "unschedulable") },
  StorageClass: {
    ...metadata({ creationTimestamp: true, annotations: only(...DEFAULT_CLASS_ANNOTATIONS, "defaultVolumeType") }),
    ...only("provisioner", "reclaimPolicy", "volumeBindingMode", "allowVolumeExpansion", "allowedTopologies"),
    parameters: only(
      "fsType",
      "fstype",
      "csi.storage.k8s.io/fstype",
      "dataLocality",
      "migratable",
      "shared",
      "recurringJobSelector",
    ),
  },
  CSIDriver: { ...metadata(), spec: only("attachRequired") },
  PersistentVolume: {
    ...metadata({ labels: true }),
    spec: {
      ...only(
        "accessModes",
        "capacity",
        "nodeAffinity",
        "persistentVolumeReclaimPolicy",
        "storageClassName",
        "volumeMode",
      ),
      ...only("volumeAttributesClassName"),
      claimRef: only("name", "namespace"),
      mountOptions: {},
      "*": SOURCE,
    },
    status: only("phase"),
  },
  PersistentVolumeClaim: { ...CLAIM, status: only("phase", "capacity", "currentVolumeAttributesClassName") },
  StatefulSet: {
    ...metadata(),
    spec: { ...only("selector", "serviceName", "podManagementPolicy"), volumeClaimTemplates: CLAIM },
  },
};

function reduced(value: Value | undefined, shape: Shape | undefined): Json | undefined {
  if (!value || !shape) return undefined;
  if (shape === true) return value.toJSON();
  const items = value.items.flatMap((item) => reduced(item, shape) ?? []);
  const entries = [...value.entries].flatMap(([key, child]) => {
    const kept = reduced(child, Object.hasOwn(shape, key) ? shape[key] : shape["*"]);
    return kept === undefined ? [] : [[key, kept] as const];
  });
  return items.length > 0 ? items : entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export const SNAPSHOT_HEADING = "# A snapshot of a cluster, written by `claimcheck init --snapshot`.";

/** A snapshot that is fit to commit, in an order that keeps its diffs small. */
export function savedSnapshotOf({ resources, takenAt }: LiveCluster): string {
  const keyOf = ({ kind, value }: (typeof resources)[number]) =>
    [kind, value.get("metadata", "namespace")?.text, value.get("metadata", "name")?.text].join(" ");
  const documents = resources
    .filter(({ kind }) => Object.hasOwn(SHAPES, kind))
    .sort((a, b) => compareText(keyOf(a), keyOf(b)))
    .map(({ apiVersion, kind, value }) =>
      renderDocument({ apiVersion, kind, ...(reduced(value, SHAPES[kind]) as object) }),
    );
  const heading = [SNAPSHOT_HEADING, ...(takenAt ? [AS_OF + takenAt.toISOString()] : [])];
  return `${heading.join("\n")}\n${withoutCredentials(documents.join("---\n"))}`;
}
