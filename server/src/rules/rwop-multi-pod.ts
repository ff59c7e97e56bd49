import { claimsMountedBy } from "../graph/mounts";
import { holdOf } from "../graph/placement";
import { podCountOf } from "../graph/pods";
import { canCoexist, sharersOf } from "../graph/sharing";
import { convertToStatefulSet } from "../fixes/convert-to-statefulset";
import { singleReplica } from "../fixes/single-replica";
import { claim, claimSpec, deployment, RECREATE, statefulSet } from "./examples";
import { cause, chainOf, runs, scaling, unlessInTurn } from "./notes";
import type { Rule } from "./rule";

const ONE_POD = { mode: "ReadWriteOncePod" };
const TEMPLATES = [{ metadata: { name: "data" }, spec: claimSpec(ONE_POD) }];

export const rwopMultiPod: Rule = {
  id: "rwop-multi-pod",
  severity: "error",
  summary: "More than one long-running pod needs a ReadWriteOncePod claim.",
  symptom:
    "One pod runs. The others stay Pending: `PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod`.",
  cause:
    "The scheduler admits one pod for such a claim in the whole cluster, so keeping the pods on one node does not help.",
  limits:
    "Jobs take turns, so several of them are fine, and `parallelism` above 1 is only info. So is a Job or CronJob beside a " +
    "long-running pod: it runs once that pod is stopped. Pods with `nodeName` are refused by the kubelet instead, which " +
    "rests on upstream documentation, since the suite's kubelets are simulated.",
  example: {
    bad: [deployment("db", { replicas: 2, ...RECREATE, claims: ["data"] }), claim("data", ONE_POD)],
    good: [statefulSet("db", { replicas: 2, serviceName: "db", mounts: ["data"], volumeClaimTemplates: TEMPLATES })],
  },
  fixes: [convertToStatefulSet, singleReplica],
  check: {
    *workload(graph, workload) {
      const mounts = claimsMountedBy(graph, workload).filter(({ claim }) => claim.isOnePod);
      const [mount] = mounts;
      const count = mount && podCountOf(graph, workload);
      if (!mount || !count || count.max <= 1 || (workload.kind === "DaemonSet" && holdOf(graph, workload))) return;
      yield unlessInTurn(workload, {
        at: count.cause,
        message:
          `${runs(workload, count)}, but ${mount.claim.title} is ReadWriteOncePod. All but one will stay Pending, on ` +
          "any node. Give each its own claim, or run one.",
        notes: [scaling(count), ...mounts.flatMap((one) => chainOf(graph, one))],
        fixes: () => [convertToStatefulSet(graph, workload), singleReplica(graph, workload)],
      });
    },

    *mountable(graph, claim) {
      const sharers = claim.isOnePod ? sharersOf(graph, claim) : [];
      const [first, ...others] = sharers.toSorted((a, b) => Number(a.workload.isBatch) - Number(b.workload.isBatch));
      const second = first && others.find((other) => canCoexist(first, other));
      if (!first || !second || first.workload.isBatch) return;
      const { workload } = second;
      yield {
        at: second.claimName,
        within: workload,
        severity: workload.isBatch ? "info" : undefined,
        message:
          `${workload.title} and ${first.workload.title} both mount ${claim.title}, which is ReadWriteOncePod. One ` +
          "will stay Pending for as long as the other runs. Give each its own claim.",
        notes: [cause(first.claimName, `${first.workload.title} mounts it here`), ...chainOf(graph, second)],
      };
    },
  },
};
