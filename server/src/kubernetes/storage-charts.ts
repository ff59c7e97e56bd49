import type { Value } from "../source/value";

// The classes that storage charts make of their values. Each chart's default policy is Delete, so Retain is always written.

/** A class that a release makes, as far as its values tell. */
export interface ChartClass {
  readonly name: string;
  /** Nothing where it is templated. */
  readonly reclaimPolicy: string | undefined;
  readonly isDefault: boolean;
}

interface StorageChart {
  /** The repository and the folder whose templates and values the row was read in. */
  readonly source: string;
  classes(values: Value | undefined, release: string): ChartClass[];
}

const isOn = (setting: Value | undefined, absent = false) => setting?.isTrue ?? absent;

/** `settings` has the class's `name` and `reclaimPolicy`, and may mark it as the default by `defaultKey` or by an annotation. */
function classFrom(settings: Value | undefined, { name = "", defaultKey = "", isDefault = false } = {}): ChartClass[] {
  const text = settings?.get("name") ? settings.get("name")?.string : name;
  const policy = settings?.get("reclaimPolicy");
  const marker =
    settings?.get("annotations", "storageclass.kubernetes.io/is-default-class") ?? settings?.get(defaultKey);
  const reclaimPolicy = policy && policy.text !== "" ? policy.string : "Delete";
  return text ? [{ name: text, reclaimPolicy, isDefault: isOn(marker, isDefault) }] : [];
}

const classesFrom = (list: Value | undefined, defaultKey?: string) =>
  (list?.items ?? []).flatMap((settings) => classFrom(settings, { defaultKey }));

/** One class, under a switch that is on by default. */
function switched(settings: Value | undefined, switchKey: string, name: string, defaultKey: string): ChartClass[] {
  return isOn(settings?.get(switchKey), true) ? classFrom(settings, { name, defaultKey }) : [];
}

const hostPathClass = (values: Value | undefined) =>
  switched(values?.get("hostpathClass"), "enabled", "openebs-hostpath", "isDefaultClass");

function rookClasses(list: Value | undefined, whenAbsent: readonly ChartClass[]): readonly ChartClass[] {
  const classes = list?.items.map((pool) => pool.get("storageClass")).filter((one) => isOn(one?.get("enabled")));
  return classes?.flatMap((settings) => classFrom(settings, { defaultKey: "isDefault" })) ?? whenAbsent;
}

/** By the chart's name. */
export const STORAGE_CHARTS: ReadonlyMap<string, StorageChart> = new Map(
  Object.entries<StorageChart>({
    "aws-ebs-csi-driver": {
      source: "kubernetes-sigs/aws-ebs-csi-driver: charts/aws-ebs-csi-driver",
      classes: (values) => [
        ...classesFrom(values?.get("storageClasses")),
        ...(isOn(values?.get("defaultStorageClass", "enabled"))
          ? classFrom(undefined, { name: "ebs-csi-default-sc", isDefault: true })
          : []),
      ],
    },
    "aws-efs-csi-driver": {
      source: "kubernetes-sigs/aws-efs-csi-driver: charts/aws-efs-csi-driver",
      classes: (values) => classesFrom(values?.get("storageClasses")),
    },
    "csi-driver-nfs": {
      source: "kubernetes-csi/csi-driver-nfs: charts/latest/csi-driver-nfs",
      classes: (values) => [
        ...(isOn(values?.get("storageClass", "create")) ? classFrom(values?.get("storageClass")) : []),
        ...classesFrom(values?.get("storageClasses")),
      ],
    },
    "csi-driver-smb": {
      source: "kubernetes-csi/csi-driver-smb: charts/latest/csi-driver-smb",
      classes: (values) => classesFrom(values?.get("storageClasses")),
    },
    "democratic-csi": {
      source: "democratic-csi/charts: stable/democratic-csi",
      classes: (values) => classesFrom(values?.get("storageClasses"), "defaultClass"),
    },
    "hcloud-csi": {
      source: "hetznercloud/csi-driver: chart",
      classes: (values) =>
        values?.get("storageClasses")
          ? classesFrom(values.get("storageClasses"), "defaultStorageClass")
          : classFrom(undefined, { name: "hcloud-volumes", isDefault: true }),
    },
    "local-path-provisioner": {
      source: "rancher/local-path-provisioner: deploy/chart/local-path-provisioner",
      classes(values) {
        const configs = [...(values?.get("storageClassConfigs")?.entries ?? [])];
        if (configs.length === 0) return switched(values?.get("storageClass"), "create", "local-path", "defaultClass");
        return configs
          .filter(([, config]) => isOn(config.get("storageClass", "create")))
          .flatMap(([name, config]) =>
            classFrom(config.get("storageClass"), { name, defaultKey: "defaultClass" }).map((one) => ({
              ...one,
              name,
            })),
          );
      },
    },
    "localpv-provisioner": {
      source: "openebs/dynamic-localpv-provisioner: deploy/helm/charts",
      classes: hostPathClass,
    },
    longhorn: {
      source: "longhorn/charts: charts/longhorn",
      classes: (values) =>
        classFrom(values?.get("persistence"), { name: "longhorn", defaultKey: "defaultClass", isDefault: true }),
    },
    "nfs-subdir-external-provisioner": {
      source: "kubernetes-sigs/nfs-subdir-external-provisioner: charts/nfs-subdir-external-provisioner",
      classes: (values) => switched(values?.get("storageClass"), "create", "nfs-client", "defaultClass"),
    },
    openebs: {
      source: "openebs/openebs: charts",
      classes: (values) => hostPathClass(values?.get("localpv-provisioner")),
    },
    "proxmox-csi-plugin": {
      source: "sergelogvinov/proxmox-csi-plugin: charts/proxmox-csi-plugin",
      classes: (values) => classesFrom(values?.get("storageClass")),
    },
    "rook-ceph-cluster": {
      source: "rook/rook: deploy/charts/rook-ceph-cluster",
      classes: (values) => [
        ...rookClasses(values?.get("cephBlockPools"), classFrom(undefined, { name: "ceph-block", isDefault: true })),
        ...rookClasses(values?.get("cephFileSystems"), classFrom(undefined, { name: "ceph-filesystem" })),
        ...rookClasses(values?.get("cephECBlockPools"), []),
      ],
    },
    "synology-csi": {
      source: "christian-schlichtherle/synology-csi-chart",
      classes(values, release) {
        const [override = "", chart = ""] = ["fullnameOverride", "nameOverride"].map((key) => values?.get(key)?.text);
        const own = chart || "synology-csi";
        const prefix = override || (release.includes(own) ? release : `${release}-${own}`);
        // The chart's own classes differ in their policies, so one that is not written here is not known.
        return [...(values?.get("storageClasses")?.entries ?? [])]
          .filter(([, settings]) => settings.get("reclaimPolicy") && !isOn(settings.get("disabled")))
          .flatMap(([key, settings]) => classFrom(settings, { name: `${prefix}-${key}`, defaultKey: "isDefault" }));
      },
    },
    topolvm: {
      source: "topolvm/topolvm: charts/topolvm",
      classes: (values) =>
        values
          ?.get("storageClasses")
          ?.items.flatMap((one) =>
            classFrom(one.get("storageClass"), { name: one.get("name")?.string, defaultKey: "isDefaultClass" }),
          ) ?? classFrom(undefined, { name: "topolvm-provisioner" }),
    },
  }),
);

/** The values of a backup tool's chart that decide what it covers. They count even where the chart has not been fetched. */
export const BACKUP_SETTINGS = {
  velero: ["deployNodeAgent", "snapshotsEnabled", "configuration.features", "configuration.defaultVolumesToFsBackup"],
  k8up: ["k8up.skipWithoutAnnotation"],
  longhorn: ["persistence.recurringJobSelector.enable", "persistence.recurringJobSelector.jobList"],
} as const;

export type BackupChart = keyof typeof BACKUP_SETTINGS;
