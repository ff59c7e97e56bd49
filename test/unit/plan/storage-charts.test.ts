import { expect, test } from "vitest";
import { STORAGE_CHARTS } from "../../../server/src/kubernetes/storage-charts";
import { defaultClass, object, storageClass } from "../../support/objects";
import { cluster, data, folder, kustomization, planBetween } from "./support";

const RETAIN = { reclaimPolicy: "Retain" };
const DISKS = { name: "disks", ...RETAIN };

const release = (chart, values, rest = {}) =>
  object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "storage", {
    spec: { chart: { spec: { chart, sourceRef: { kind: "HelmRepository", name: "charts" } } }, values, ...rest },
  });

/** What deleting a claim of this class does, beside these objects and files. */
function deleting(storageClassName, objects, files = {}) {
  const revision = (claims) => ({ ...cluster([kustomization("shop"), ...objects]), ...folder(claims), ...files });
  const [{ action, reason }] = planBetween(revision([data(undefined, { storageClassName })]), revision([])).claims;
  return { action, reason, isKnown: !reason.includes("not known") };
}

const RETAINING = {
  "aws-ebs-csi-driver": ["disks", { storageClasses: [DISKS] }],
  "aws-efs-csi-driver": ["disks", { storageClasses: [DISKS] }],
  "csi-driver-nfs": ["disks", { storageClass: { create: true, ...DISKS } }],
  "csi-driver-smb": ["disks", { storageClasses: [DISKS] }],
  "democratic-csi": ["disks", { storageClasses: [DISKS] }],
  "hcloud-csi": ["disks", { storageClasses: [DISKS] }],
  "local-path-provisioner": [
    "disks",
    { storageClassConfigs: { disks: { storageClass: { create: true, ...RETAIN } } } },
  ],
  "localpv-provisioner": ["openebs-hostpath", { hostpathClass: RETAIN }],
  longhorn: ["longhorn", { persistence: RETAIN }],
  "nfs-subdir-external-provisioner": ["nfs-client", { storageClass: RETAIN }],
  openebs: ["disks", { "localpv-provisioner": { hostpathClass: DISKS } }],
  "proxmox-csi-plugin": ["disks", { storageClass: [DISKS] }],
  "rook-ceph-cluster": ["disks", { cephBlockPools: [{ name: "pool", storageClass: { enabled: true, ...DISKS } }] }],
  "synology-csi": ["storage-synology-csi-disks", { storageClasses: { disks: RETAIN } }],
  topolvm: ["disks", { storageClasses: [{ name: "disks", storageClass: RETAIN }] }],
};

test.each([...STORAGE_CHARTS.keys()])("%s retains a volume only if its values say so", (chart) => {
  const [className, values] = RETAINING[chart];
  expect(deleting(className, [release(chart, values)])).toMatchObject({
    action: "release",
    reason: expect.stringContaining("An older volume may differ"),
  });
  expect(deleting(className, [release(chart, {})]).action).toBe("destroy");
  expect(deleting("other", [release(chart, values)])).toMatchObject({ action: "destroy", isKnown: false });
});

const longhorn = (persistence = RETAIN, rest = {}) => release("longhorn", { persistence }, rest);
const SECRET = { valuesFrom: [{ kind: "Secret", name: "values" }] };

test.each([
  ["a chart's own default", "ceph-block", [release("rook-ceph-cluster", {})], "destroy", true],
  ["the default class", undefined, [longhorn()], "release", true],
  ["a class that is not the default", undefined, [longhorn({ ...RETAIN, defaultClass: false })], "destroy", false],
  [
    "two default classes",
    undefined,
    [longhorn(), defaultClass(storageClass("disks", "disk.example.com"))],
    "destroy",
    false,
  ],
  [
    "a manifest of the class",
    "longhorn",
    [longhorn(), storageClass("longhorn", "driver.longhorn.io")],
    "destroy",
    true,
  ],
  ["a templated policy", "longhorn", [longhorn({ reclaimPolicy: "${POLICY}" })], "destroy", false],
  ["values over a Secret's", "longhorn", [longhorn(RETAIN, SECRET)], "release", true],
  ["only a Secret's values", "longhorn", [release("longhorn", undefined, SECRET)], "destroy", false],
  [
    "a class that is turned off",
    "disks",
    [release("nfs-subdir-external-provisioner", { storageClass: { create: false, ...DISKS } })],
    "destroy",
    false,
  ],
])("with %s", (_, className, objects, action, isKnown) => {
  expect(deleting(className, objects)).toMatchObject({ action, isKnown });
});

test.each([
  ["another cluster", cluster([longhorn()], "test"), "destroy"],
  [
    "a kustomization",
    {
      "storage/kustomization.yaml":
        "helmCharts: [{ name: longhorn, repo: https://charts.example.com, valuesFile: values.yaml }]\n",
      "storage/values.yaml": "persistence: { reclaimPolicy: Retain }\n",
    },
    "release",
  ],
  [
    "a wrapper",
    {
      "charts/disks/Chart.yaml":
        "apiVersion: v2\nname: disks\nversion: 1.0.0\ndependencies: [{ name: longhorn, alias: lh, repository: https://charts.example.com }]\n",
      "charts/disks/values.yaml": "lh: { persistence: { reclaimPolicy: Retain } }\n",
    },
    "release",
  ],
])("the chart is installed by %s", (_, files, action) => {
  expect(deleting("longhorn", [], files).action).toBe(action);
});
