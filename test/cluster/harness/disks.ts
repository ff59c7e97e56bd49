/** For each attachable source that the harness simulates, the field that identifies the disk. */
export const DISK_FIELDS = {
  csi: "volumeHandle",
  gcePersistentDisk: "pdName",
  awsElasticBlockStore: "volumeID",
  iscsi: "iqn",
};

export const UNSIMULATED_DISKS = ["azureDisk", "cinder", "fc", "portworxVolume", "vsphereVolume"];

/** The id of the disk in a pod's volume or a PersistentVolume's spec. */
export function diskOf(source): string | undefined {
  const [type, field] = Object.entries(DISK_FIELDS).find(([type]) => source[type]) ?? [];
  return source[type]?.[field]?.split("/").at(-1);
}

export function isAttached(disk: string, node): boolean {
  return (node.status.volumesAttached ?? []).some(
    ({ name }) => name.endsWith(disk) || name.includes(`:${disk}:`), // The second is iSCSI's portal:iqn:lun.
  );
}
