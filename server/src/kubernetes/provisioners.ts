import type { Maybe } from "./maybe";

/**
 * `attached`: a disk that one node holds. `shared`: Kubernetes lets any number of nodes use it, as with a network
 * filesystem. `node-local`: pinned to a node. `host-path`: a different directory on each node.
 */
export const BACKENDS = ["attached", "shared", "node-local", "host-path"] as const;
export type BackendKind = (typeof BACKENDS)[number];

/** What a storage driver is known to do. A field is left out wherever that depends on its version or its settings. */
export interface Driver {
  readonly backend?: BackendKind;
  readonly isZonal?: boolean;
  readonly manyWriters?: { readonly Filesystem?: boolean; readonly Block?: boolean };
  readonly manyReaders?: { readonly Filesystem?: boolean; readonly Block?: boolean };
  /** The setting of its own without which it refuses ReadWriteMany and ReadOnlyMany. */
  readonly sharesOnlyWith?: string;
}

const NEVER = { Filesystem: false, Block: false };
const NOT_AS_FILESYSTEM = { Filesystem: false };
const DISK: Driver = { backend: "attached", manyWriters: NEVER };
const ZONAL_DISK: Driver = { ...DISK, isZonal: true };
const ZONAL_RAW_SHARING: Driver = { ...ZONAL_DISK, manyWriters: NOT_AS_FILESYSTEM };
const FILESYSTEM: Driver = { backend: "shared", manyWriters: { Filesystem: true } };
const LOCAL: Driver = { backend: "node-local", manyWriters: NEVER };

// The first match wins. The facts come from each driver's own repository and manual.
const DRIVERS: readonly (readonly [RegExp, Driver])[] = [
  [/^(ebs\.csi\.aws\.com|kubernetes\.io\/aws-ebs)$/, { ...ZONAL_RAW_SHARING, manyReaders: NEVER }],
  [/^ebs\.csi\.eks\.amazonaws\.com$/, { backend: "attached", isZonal: true }],
  [/^pd\.csi\.storage\.gke\.io$/, ZONAL_RAW_SHARING],
  // Migration to CSI quietly reduces ReadWriteMany to ReadWriteOnce instead of refusing it.
  [/^kubernetes\.io\/gce-pd$/, { backend: "attached", isZonal: true }],
  [/^(disk\.csi\.azure\.com|kubernetes\.io\/azure-disk)$/, { ...ZONAL_RAW_SHARING, manyReaders: NOT_AS_FILESYSTEM }],
  [/^(disk-csi-driver\.mks\.ycloud\.io|yandex\.csi\.flant\.com|csi\.scaleway\.com)$/, ZONAL_DISK],
  [/^(dobs\.csi\.digitalocean\.com|csi\.hetzner\.cloud|linodebs\.csi\.linode\.com)$/, DISK],
  [/^blockvolume\.csi\.oraclecloud\.com$/, ZONAL_RAW_SHARING],
  [/^(cinder\.csi\.openstack\.org|kubernetes\.io\/cinder)$/, { backend: "attached", isZonal: true }],
  [/^(csi\.vsphere\.vmware\.com|kubernetes\.io\/vsphere-volume)$/, { backend: "attached" }],
  [/^driver\.longhorn\.io$/, { backend: "attached", manyWriters: { Filesystem: true } }],
  [/(^|\.)rbd\.csi\.ceph\.com$/, { backend: "attached", manyWriters: { Filesystem: false, Block: true } }],
  [/^(io\.openebs\.csi-mayastor|linstor\.csi\.linbit\.com)$/, { backend: "attached" }],
  [/^cstor\.csi\.openebs\.io$/, { manyWriters: NEVER }],
  [/^(pxd\.portworx\.com|kubernetes\.io\/portworx-volume)$/, { backend: "shared" }],
  [/^(efs\.csi\.aws\.com|filestore\.csi\.storage\.gke\.io|fss\.csi\.oraclecloud\.com)$/, FILESYSTEM],
  [/^((file|blob)\.csi\.azure\.com|kubernetes\.io\/azure-file|(nfs|smb)\.csi\.k8s\.io)$/, FILESYSTEM],
  [/(^|\.)cephfs\.csi\.ceph\.com$|nfs-subdir-external-provisioner/, FILESYSTEM],
  [/^(openebs\.io\/local|(local|zfs)\.csi\.openebs\.io|topolvm\.io|topolvm\.cybozu\.com)$/, LOCAL],
  [/^rancher\.io\/local-path$/, { backend: "node-local", sharesOnlyWith: "sharedFileSystemPath" }],
  [/^(microk8s\.io\/hostpath|docker\.io\/hostpath)$/, { backend: "node-local" }],
  [/^k8s\.io\/minikube-hostpath$/, { backend: "host-path" }],
  // These are named by whoever installs them, so the name is all there is to go by. It only ever quiets a rule.
  [/local-(path|hostpath)/, { backend: "node-local" }],
  [/^org\.democratic-csi\./, {}],
  [
    /(^|[^a-z])(nfs|smb|cifs|efs|fsx|s3|lustre|glusterfs|juicefs|gcsfuse|parallelstore)([^a-z]|$)/,
    { backend: "shared" },
  ],
];

export function driverNamed(provisioner: string): Driver {
  return DRIVERS.find(([pattern]) => pattern.test(provisioner))?.[1] ?? {};
}

/** Whether the driver can give an access mode in a volume mode. */
export function supportsMode(driver: Driver, accessMode: string, volumeMode: string | undefined): Maybe {
  const support = { ReadWriteMany: driver.manyWriters, ReadOnlyMany: driver.manyReaders }[accessMode];
  return volumeMode === "Filesystem" || volumeMode === "Block" ? support?.[volumeMode] : undefined;
}

const CLASS_NAMES: Record<string, string> = {
  "ebs.csi.aws.com": "gp2 gp3 ebs-sc auto-ebs-sc",
  "efs.csi.aws.com": "efs-sc",
  "pd.csi.storage.gke.io": "standard-rwo premium-rwo",
  "filestore.csi.storage.gke.io": "standard-rwx premium-rwx",
  "disk.csi.azure.com": "managed-csi managed-premium managed-csi-premium",
  "file.csi.azure.com": "azurefile azurefile-csi azurefile-premium azurefile-csi-premium",
  "blob.csi.azure.com": "azureblob-nfs-premium azureblob-fuse-premium",
  "disk-csi-driver.mks.ycloud.io":
    "yc-network-hdd yc-network-ssd yc-network-ssd-nonreplicated yc-network-ssd-io-m3 yc-network-nvme",
  "dobs.csi.digitalocean.com":
    "do-block-storage do-block-storage-retain do-block-storage-xfs do-block-storage-xfs-retain",
  "csi.hetzner.cloud": "hcloud-volumes",
  "linodebs.csi.linode.com": "linode-block-storage linode-block-storage-retain",
  "csi.scaleway.com":
    "sbs-default sbs-5k sbs-15k scw-bssd sbs-default-retain sbs-5k-retain sbs-15k-retain scw-bssd-retain",
  "blockvolume.csi.oraclecloud.com": "oci-bv",
  "cinder.csi.openstack.org": "csi-cinder-sc-delete csi-cinder-sc-retain",
  "driver.longhorn.io": "longhorn longhorn-static",
  "rbd.csi.ceph.com": "rook-ceph-block ceph-block",
  "cephfs.csi.ceph.com": "rook-cephfs ceph-filesystem",
  "rancher.io/local-path": "local-path",
  "openebs.io/local": "openebs-hostpath",
  "topolvm.io": "topolvm-provisioner",
  "microk8s.io/hostpath": "microk8s-hostpath",
  "k8s-sigs.io/nfs-subdir-external-provisioner": "nfs-client",
  "nfs.csi.k8s.io": "nfs-csi",
  "pxd.portworx.com": "px-csi-db px-csi-replicated",
};

const PROVISIONER_BY_CLASS = new Map(
  Object.entries(CLASS_NAMES).flatMap(([provisioner, names]) =>
    names.split(" ").map((name) => [name, provisioner] as const),
  ),
);

/** Common names that mean different things on different clusters. */
const AMBIGUOUS_CLASSES = "standard default hostpath managed manual local-storage fast slow ssd nfs".split(" ");

/** The provisioner that a class of this name usually has. Anyone can use any name, so it is only a hint. */
export const usualProvisioner = (className: string): string | undefined => PROVISIONER_BY_CLASS.get(className);

export function isWellKnownClass(name: string): boolean {
  return PROVISIONER_BY_CLASS.has(name) || AMBIGUOUS_CLASSES.includes(name);
}

const sources = (names: string, backend: BackendKind) => names.split(" ").map((name) => [name, backend] as const);

/** By the key of a volume's source. `csi` is missing, since its driver decides. */
export const SOURCE_BACKENDS: ReadonlyMap<string, BackendKind> = new Map([
  ...sources("awsElasticBlockStore gcePersistentDisk azureDisk cinder vsphereVolume iscsi fc rbd", "attached"),
  ...sources("nfs cephfs glusterfs azureFile portworxVolume", "shared"),
  ...sources("local", "node-local"),
  ...sources("hostPath", "host-path"),
]);

/** What a class's name gives away, as `managed-nfs-storage` does. It only ever quiets a rule. */
export function backendNamedBy(className: string): BackendKind | undefined {
  const backend = isWellKnownClass(className) ? undefined : driverNamed(className).backend;
  return backend === "shared" ? backend : undefined;
}
