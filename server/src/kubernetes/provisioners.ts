import type { Value } from "../source/value";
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
  /** The class parameter for want of which it refuses to mount a filesystem for a second pod, even on one node. */
  readonly onePodWithout?: string;
}

const NEVER = { Filesystem: false, Block: false };
const NOT_AS_FILESYSTEM = { Filesystem: false };
const DISK: Driver = { backend: "attached", manyWriters: NEVER };
const ZONAL_DISK: Driver = { ...DISK, isZonal: true };
const ZONAL_RAW_SHARING: Driver = { ...ZONAL_DISK, manyWriters: NOT_AS_FILESYSTEM };
const FILESYSTEM: Driver = { backend: "shared", manyWriters: { Filesystem: true } };
const LOCAL: Driver = { backend: "node-local", manyWriters: NEVER };
const ONE_WRITER_LOCAL: Driver = { ...LOCAL, manyReaders: NEVER };
const PINNED: Driver = { backend: "node-local" };

/** A parameter of the class. Nothing where the class does not have it, or is not defined. */
export type ClassParameters = (key: string) => Pick<Value, "string"> | undefined;

function longhorn(parameter: ClassParameters | undefined): Driver {
  const locality = parameter?.("dataLocality");
  const migratable = parameter?.("migratable");
  // A migratable volume that is ReadWriteMany is a device for moving a virtual machine, and gets no NFS share.
  const mayMigrate = migratable !== undefined && !/^(false|f|0)$/i.test(migratable.string ?? "");
  // Longhorn gives a strict-local volume node affinity once it is attached.
  if (locality?.string === "strict-local") return mayMigrate ? PINNED : LOCAL;
  const mayBeLocal = locality !== undefined && locality.string === undefined;
  return { backend: "attached", manyWriters: mayMigrate || mayBeLocal ? undefined : { Filesystem: true } };
}

const unlessShared = (driver: Driver) => (parameter: ClassParameters | undefined) => {
  const shared = parameter?.("shared");
  const mayBeShared = !parameter || (shared !== undefined && (shared.string ?? "yes") === "yes");
  return mayBeShared ? driver : { ...driver, onePodWithout: 'shared: "yes"' };
};

type Row = readonly [
  name: RegExp,
  facts: Driver | ((parameter: ClassParameters | undefined) => Driver),
  source: string,
];

/** The first match wins. A source is the driver's own repository, and the place in it. */
// prettier-ignore
export const DRIVERS: readonly Row[] = [
  [/^(ebs\.csi\.aws\.com|kubernetes\.io\/aws-ebs)$/, { ...ZONAL_RAW_SHARING, manyReaders: NEVER }, "aws-ebs-csi-driver: isValidCapability"],
  [/^ebs\.csi\.eks\.amazonaws\.com$/, { backend: "attached", isZonal: true }, "EKS user guide: Auto Mode"],
  [/^pd\.csi\.storage\.gke\.io$/, ZONAL_RAW_SHARING, "gcp-compute-persistent-disk-csi-driver: validateVolumeCapability"],
  // Migration to CSI quietly reduces ReadWriteMany to ReadWriteOnce instead of refusing it.
  [/^kubernetes\.io\/gce-pd$/, { backend: "attached", isZonal: true }, "csi-translation-lib: backwardCompatibleAccessModes"],
  [/^(disk\.csi\.azure\.com|kubernetes\.io\/azure-disk)$/, { ...ZONAL_RAW_SHARING, manyReaders: NOT_AS_FILESYSTEM }, "azuredisk-csi-driver: IsValidVolumeCapabilities"],
  [/^disk-csi-driver\.mks\.ycloud\.io$/, ZONAL_DISK, "Yandex Cloud manual: Managing storage classes"],
  [/^yandex\.csi\.flant\.com$/, ZONAL_DISK, "yandex-csi-driver: driver/controller.go"],
  [/^csi\.scaleway\.com$/, ZONAL_DISK, "scaleway-csi: pkg/driver/controller.go"],
  [/^dobs\.csi\.digitalocean\.com$/, DISK, "csi-digitalocean: driver/controller.go"],
  [/^csi\.hetzner\.cloud$/, DISK, "hetznercloud/csi-driver: isCapabilitySupported"],
  [/^linodebs\.csi\.linode\.com$/, DISK, "linode-blockstorage-csi-driver: capabilities.go"],
  [/^blockvolume\.csi\.oraclecloud\.com$/, ZONAL_RAW_SHARING, "oci-cloud-controller-manager: bv_controller.go"],
  [/^(cinder\.csi\.openstack\.org|kubernetes\.io\/cinder)$/, { backend: "attached", isZonal: true }, "cloud-provider-openstack: docs/cinder-csi-plugin/features.md"],
  [/^(csi\.vsphere\.vmware\.com|kubernetes\.io\/vsphere-volume)$/, { backend: "attached" }, "vsphere-csi-driver: common/util.go"],
  [/^driver\.longhorn\.io$/, longhorn, "longhorn-manager: csi/util.go, ValidateDataLocalityAndAccessMode, pull request 1933"],
  [/(^|\.)rbd\.csi\.ceph\.com$/, { backend: "attached", manyWriters: { Filesystem: false, Block: true } }, "ceph-csi: internal/rbd/controllerserver.go"],
  // Rook puts its namespace in front, and has the volumes attach, which makes Kubernetes enforce ReadWriteOnce.
  [/\.cephfs\.csi\.ceph\.com$/, { ...FILESYSTEM, backend: "attached" }, "rook: operator.yaml; ceph-csi-operator: driver_controller.go"],
  [/^cephfs\.csi\.ceph\.com$/, FILESYSTEM, "ceph-csi: its CSIDriver manifest"],
  [/^io\.openebs\.csi-mayastor$/, { backend: "attached", manyWriters: NOT_AS_FILESYSTEM }, "mayastor-control-plane: controller.rs"],
  [/^linstor\.csi\.linbit\.com$/, { backend: "attached" }, "linstor-csi: driver.go"],
  [/^cstor\.csi\.openebs\.io$/, { manyWriters: NEVER }, "kubernetes-csi/docs: drivers.md"],
  [/^(pxd\.portworx\.com|kubernetes\.io\/portworx-volume)$/, { backend: "shared" }, "libopenstorage/operator: component/csi.go"],
  [/^efs\.csi\.aws\.com$/, FILESYSTEM, "aws-efs-csi-driver: csidriver.yaml, node.go"],
  [/^filestore\.csi\.storage\.gke\.io$/, FILESYSTEM, "gcp-filestore-csi-driver: csi_driver.yaml, gcfs_driver.go"],
  [/^fss\.csi\.oraclecloud\.com$/, FILESYSTEM, "oci-cloud-controller-manager: fss_controller.go"],
  [/^(file\.csi\.azure\.com|kubernetes\.io\/azure-file)$/, FILESYSTEM, "azurefile-csi-driver: controllerserver.go"],
  [/^blob\.csi\.azure\.com$/, FILESYSTEM, "blob-csi-driver: controllerserver.go"],
  [/^(nfs|smb)\.csi\.k8s\.io$/, FILESYSTEM, "csi-driver-nfs, csi-driver-smb: controllerserver.go"],
  [/nfs-subdir-external-provisioner/, FILESYSTEM, "nfs-subdir-external-provisioner: it makes plain nfs volumes"],
  [/^(nfs|cephfs)\.manila\.csi\.openstack\.org$/, FILESYSTEM, "cloud-provider-openstack: pkg/csi/manila"],
  [/^nasplugin\.csi\.alibabacloud\.com$/, FILESYSTEM, "alibaba-cloud-csi-driver: pkg/nas/controllerserver.go"],
  [/^openebs\.io\/local$/, LOCAL, "dynamic-localpv-provisioner: provisioner.go"],
  [/^local\.csi\.openebs\.io$/, unlessShared(LOCAL), "lvm-localpv: verifyMountRequest, controller.go"],
  // It accepts ReadWriteMany, and the volume is on one node all the same.
  [/^zfs\.csi\.openebs\.io$/, unlessShared(PINNED), "zfs-localpv: verifyMountRequest, validateVolumeCreateReq"],
  [/^rawfile\.csi\.openebs\.io$/, ONE_WRITER_LOCAL, "rawfile-localpv: rawfile_servicer.py"],
  [/^directpv-min-io$/, ONE_WRITER_LOCAL, "minio/directpv: csi/controller/server.go"],
  [/^kubevirt\.io[./]hostpath-provisioner$/, PINNED, "kubevirt/hostpath-provisioner: pkg/hostpath/controllerserver.go"],
  [/^topolvm\.(io|cybozu\.com)$/, LOCAL, "topolvm: internal/driver/controller.go"],
  [/^rancher\.io\/local-path$/, { ...PINNED, sharesOnlyWith: "sharedFileSystemPath" }, "local-path-provisioner: provisioner.go"],
  [/^(microk8s|docker)\.io\/hostpath$/, PINNED, "the name alone, from microk8s-core-addons and Docker Desktop"],
  [/^k8s\.io\/minikube-hostpath$/, { backend: "host-path" }, "minikube: storage_provisioner.go"],
  // These are named by whoever installs them, so the name is all there is to go by.
  [/local-(path|hostpath)/, PINNED, "the name alone"],
  [/^org\.democratic-csi\./, {}, "democratic-csi/charts: values.yaml, where even NFS attaches by default"],
  [/(^|[^a-z])(nfs|smb|cifs|efs|fsx|s3|lustre|glusterfs|juicefs|gcsfuse|parallelstore)([^a-z]|$)/, { backend: "shared" }, "the name alone"],
];

/** `parameter` reads the class that names the driver, where that is defined. */
export function driverNamed(provisioner: string, parameter?: ClassParameters): Driver {
  const facts = DRIVERS.find(([pattern]) => pattern.test(provisioner))?.[1] ?? {};
  return typeof facts === "function" ? facts(parameter) : facts;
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
  "rook-ceph.cephfs.csi.ceph.com": "rook-cephfs ceph-filesystem",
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

/** These do not tell the provisioner, but nobody gives them to a disk that attaches. */
const TELLING_CLASSES: ReadonlyMap<string, BackendKind> = new Map([
  ...sources("nfs", "shared"),
  ...sources("local-storage hostpath", "node-local"),
]);

/** What a class's name gives away, as `managed-nfs-storage` does. */
export function backendNamedBy(className: string): BackendKind | undefined {
  if (TELLING_CLASSES.has(className)) return TELLING_CLASSES.get(className);
  const backend = isWellKnownClass(className) ? undefined : driverNamed(className).backend;
  return backend === "shared" ? backend : undefined;
}
