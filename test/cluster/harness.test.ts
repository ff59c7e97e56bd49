import { describe, expect, test } from "vitest";
import { outcomeOf, PROVISIONERS, scenario, type ScenarioOptions } from "./harness";
import { claim, pod, podSpec, storageClass, volume, workload, yaml } from "./manifests";

const data = claim("data");
const web = (spec = {}, pod = {}) => workload("Deployment", "web", podSpec(["data"], pod), spec);
const selfTerm = { topologyKey: "kubernetes.io/hostname", labelSelector: { matchLabels: { app: "web" } } };
const required = (type, term = {}) => ({
  affinity: { [type]: { requiredDuringSchedulingIgnoredDuringExecution: [{ ...selfTerm, ...term }] } },
});
const preferred = {
  affinity: {
    podAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm: selfTerm }] },
  },
};
const autoscaler = {
  apiVersion: "autoscaling/v2",
  kind: "HorizontalPodAutoscaler",
  metadata: { name: "web" },
  spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" }, maxReplicas: 2 },
};
const backup = {
  apiVersion: "batch/v1",
  kind: "CronJob",
  metadata: { name: "backup" },
  spec: {
    schedule: "0 3 * * *",
    jobTemplate: { spec: { template: { spec: podSpec(["data"], { restartPolicy: "Never" }) } } },
  },
};
const budget = (name) => ({
  apiVersion: "policy/v1",
  kind: "PodDisruptionBudget",
  metadata: { name },
  spec: { minAvailable: 1, selector: selfTerm.labelSelector },
});
const recreate = { strategy: { type: "Recreate" } };
const nfs = { nfs: { server: "nfs.example.com", path: "/" } };
const inline = (source) => workload("Deployment", "web", podSpec([], { volumes: [{ name: "d", ...source }] }));
const csi = (driver) => [
  volume("disk", { csi: { driver, volumeHandle: "a/b" } }),
  claim("data", { storageClassName: "" }),
];

const RUNS: Record<string, [ScenarioOptions, ...object[]]> = {
  "replicas held together by affinity": [{}, data, web({ replicas: 3 }, required("podAffinity"))],
  "replicas held together by a local volume": [{ defaultClass: "node-local" }, data, web({ replicas: 3 })],
  "replicas on a one-node cluster": [{ nodes: 1 }, data, web({ replicas: 3 })],
  "replicas on a shared filesystem": [{ defaultClass: "shared" }, data, web({ replicas: 3 })],
  "replicas on a static volume that needs no attaching": [{}, ...csi("efs.csi.aws.com"), web({ replicas: 2 })],
  "a rollout that stops the old pod first": [{}, data, web({ strategy: { rollingUpdate: { maxSurge: 0 } } })],
  "a classless claim, with no default class": [{ defaultClass: false }, volume("disk", nfs), data, web()],
  "two zonal disks that wait for their pod": [
    { defaultClass: "zonal" },
    data,
    claim("log"),
    pod("db", podSpec(["data", "log"])),
  ],
  "an inline iSCSI disk, which the controller attaches to any number of nodes": [
    {},
    inline({ iscsi: { targetPortal: "iscsi.example.com:3260", iqn: "iqn.2001-04.com.example:disk", lun: 0 } }),
  ],
  "a budget with a pod to spare": [{ nodes: 1 }, data, web({ replicas: 2 }), budget("one")],
  "a DaemonSet": [{}, workload("DaemonSet", "agent", podSpec([]))],
};

const STICKS: Record<string, [string, RegExp, ScenarioOptions, ...object[]]> = {
  "two replicas on a disk": ["stuck at start", /Multi-Attach/, {}, data, web({ replicas: 2 })],
  "two replicas on a zonal disk": [
    "stuck at start",
    /Multi-Attach/,
    { defaultClass: "zonal" },
    data,
    web({ replicas: 2 }),
  ],
  "two replicas on a static disk": [
    "stuck at start",
    /Multi-Attach/,
    {},
    ...csi("ebs.csi.aws.com"),
    web({ replicas: 2 }),
  ],
  "a preference for one node": ["stuck at start", /Multi-Attach/, {}, data, web({ replicas: 2 }, preferred)],
  "an autoscaler": ["stuck at start", /Multi-Attach/, {}, data, web(recreate), autoscaler],
  "a backup job, though the other node is busier": [
    "stuck at start",
    /Multi-Attach/,
    { nodes: 2 },
    data,
    web(recreate, { nodeName: "node-1" }),
    workload("Deployment", "other", podSpec([], { nodeName: "node-2" }), { replicas: 3 }),
    backup,
  ],
  "the default rollout": ["stuck in rollout", /Multi-Attach/, {}, data, web()],
  "an inline GCE disk": ["stuck in rollout", /Multi-Attach/, {}, inline({ gcePersistentDisk: { pdName: "disk" } })],
  "an inline EBS disk": [
    "stuck in rollout",
    /Multi-Attach/,
    {},
    inline({ awsElasticBlockStore: { volumeID: "vol-1" } }),
  ],
  "affinity within a revision": [
    "stuck in rollout",
    /Multi-Attach/,
    {},
    data,
    web({ replicas: 2 }, required("podAffinity", { matchLabelKeys: ["pod-template-hash"] })),
  ],
  "one pod on each node": [
    "stuck in rollout",
    /^Unschedulable: 0\/3 nodes are available: 3 node\(s\) didn't match pod anti-affinity rules\.$/,
    { nodes: 3, defaultClass: "shared" },
    data,
    web({ replicas: 3 }, required("podAntiAffinity")),
  ],
  "two zonal disks that bind at once": [
    "stuck at start",
    /PersistentVolume's node affinity/,
    { nodes: 2, zones: 2 },
    storageClass("zonal", PROVISIONERS.zonal),
    ...["data", "log"].map((name) => claim(name, { storageClassName: "zonal" })),
    pod("db", podSpec(["data", "log"])),
  ],
  "ReadWriteMany on a disk": [
    "stuck at start",
    /does not support ReadWriteMany/,
    { defaultClass: "zonal" },
    claim("data", { accessModes: ["ReadWriteMany"] }),
    web(),
  ],
  "nodeName with late binding": [
    "stuck at start",
    /WaitForFirstConsumer/,
    { defaultClass: "node-local" },
    data,
    pod("db", podSpec(["data"], { nodeName: "node-1" })),
  ],
  "the default class against a classless volume": [
    "stuck at start",
    /storageClassName does not match/,
    {},
    volume("disk", nfs),
    claim("data", { volumeName: "disk" }),
    web(),
  ],
  "a budget with no pod to spare": ["eviction refused", /would violate/, {}, data, web(recreate), budget("one")],
  "two budgets": [
    "eviction refused",
    /more than one/,
    { nodes: 1 },
    data,
    web({ replicas: 2 }),
    budget("one"),
    budget("two"),
  ],
  "a missing volume": ["stuck at start", /there is no volume disk/, {}, claim("data", { volumeName: "disk" }), web()],
  "ReadWriteOncePod past the scheduler": [
    "stuck at start",
    /in use by another pod/,
    {},
    claim("data", { accessModes: ["ReadWriteOncePod"] }),
    web({ replicas: 2 }, { nodeName: "node-1" }),
  ],
  "a missing claim": ["stuck at start", /persistentvolumeclaim "data" not found/, {}, web()],
  "a pod that its controller cannot create": [
    "stuck at start",
    /forbidden: no PriorityClass/,
    {},
    data,
    web({}, { priorityClassName: "missing" }),
  ],
  "a size in GB": [
    "rejected",
    /quantities must match/,
    {},
    claim("data", { resources: { requests: { storage: "6GB" } } }),
  ],
};

describe.concurrent("known outcomes", () => {
  test.for(Object.entries(RUNS))("runs: %s", async ([, [options, ...objects]]) => {
    const outcome = await scenario(options, (cluster) => outcomeOf(cluster, yaml(...objects)));
    expect(outcome).toEqual({ result: "ran", reasons: [] });
  });

  test.for(Object.entries(STICKS))("fails: %s", async ([, [result, reason, options, ...objects]]) => {
    const outcome = await scenario(options, (cluster) => outcomeOf(cluster, yaml(...objects)));
    expect(outcome).toEqual({ result, reasons: expect.arrayContaining([expect.stringMatching(reason)]) });
  });
});

test.concurrent("reports pods, claims and volumes under their written names", () =>
  scenario({}, async (cluster) => {
    const db = workload("StatefulSet", "db", podSpec([], { nodeSelector: { "kubernetes.io/hostname": "node-2" } }));
    const small = volume("small", { ...nfs, capacity: { storage: "10G" } });
    await cluster.apply(yaml(db, small, claim("data", { storageClassName: "", volumeName: "small" })));
    expect(await cluster.settle()).toEqual({
      complete: true,
      running: [{ name: "db-0", node: "node-2" }],
      stuckPods: [],
      unboundClaims: [{ name: "data", reason: expect.stringMatching(/"small": requested PV is too small/) }],
      volumes: { small: "Available" },
      failedCreate: [],
    });
  }),
);

test.concurrent("applies a change to a live object, and gives one message for each rejection", () =>
  scenario({}, async (cluster) => {
    const objects = (path, mode) =>
      yaml(volume("disk", { hostPath: { path } }), claim("data", { accessModes: [mode] }));
    expect(await cluster.apply(objects("/a", "ReadWriteOnce"))).toEqual([]);
    await cluster.settle();
    expect(await cluster.apply(objects("/a", "ReadWriteOnce"))).toEqual([]);
    expect(await cluster.apply(objects("/b", "ReadWriteMany"))).toEqual([
      expect.stringMatching(/PersistentVolume "disk" is invalid.*immutable/),
      expect.stringMatching(/PersistentVolumeClaim "data" is invalid.*immutable/),
    ]);
  }),
);

test.concurrent("keeps a classless volume from the claims of another scenario", () =>
  scenario({ defaultClass: false }, async (cluster) => {
    await cluster.apply(yaml(volume("disk", nfs)));
    const other = await scenario({ defaultClass: false }, async (other) => {
      await other.apply(yaml(data));
      return other.settle();
    });
    expect(other.unboundClaims).toEqual([{ name: "data", reason: expect.stringMatching(/^FailedBinding/) }]);
    expect((await cluster.settle()).volumes).toEqual({ disk: "Available" });
  }),
);

test.concurrent("destroys the volume of a deleted claim whose policy is Delete", () =>
  scenario({}, async (cluster) => {
    await cluster.apply(yaml(data));
    const { volumes } = await cluster.settle();
    await cluster.kubectl("delete", "pvc", "data");
    expect((await cluster.settle()).volumes).toEqual({});
    expect(cluster.reclaimed).toEqual([Object.keys(volumes)[0]]);
  }),
);

test.concurrent.for([
  ["ReadWriteOnce", "Bound"],
  ["ReadOnlyMany", "Pending"],
])("once the scheduler has picked a reserved %s volume, a ReadWriteOnce claim is %s", ([mode, phase]) =>
  scenario({ nodes: 1 }, async (cluster) => {
    const late = storageClass("late", "kubernetes.io/no-provisioner", { volumeBindingMode: "WaitForFirstConsumer" });
    const claimRef = { namespace: "default", name: "data" };
    const disk = volume("disk", { accessModes: [mode], storageClassName: "late", claimRef, hostPath: { path: "/a" } });
    await cluster.post(yaml(late, disk, claim("data", { storageClassName: "late" }), web()));
    // The second gives the real controller another period in which to bind it.
    await cluster.settle();
    await cluster.settle();
    const { metadata, status } = await cluster.get("persistentvolumeclaims", "data");
    expect((await cluster.get("persistentvolumes", "disk")).spec.claimRef.uid).toBe(metadata.uid);
    expect(status.phase).toBe(phase);
  }),
);
