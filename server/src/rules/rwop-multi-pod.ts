import { isUnreadable, onlyNode } from "../kubernetes/nodes";
import { mayPart } from "../graph/graph";
import { claimsMountedBy } from "../storage/mounts";
import { podCountOf } from "../graph/pods";
import { convertToStatefulSet } from "../fixes/convert-to-statefulset";
import { singleReplica } from "../fixes/single-replica";
import { sharersOf, remoteness, canCoexist } from "../storage/sharers";
import { claim, claimSpec, deployment, RECREATE, statefulSet } from "./examples";
import { cause, chainOf, ONE_NAMESPACE, runs, scaling, unlessInTurn } from "./notes";
import { onePodMounts, onePodOf } from "./one-pod";
import type { Rule } from "./rule";

const ONE_POD = { mode: "ReadWriteOncePod" };
const TEMPLATES = [{ metadata: { name: "data" }, spec: claimSpec(ONE_POD) }];

export const rwopMultiPod: Rule = {
  id: "rwop-multi-pod",
  severity: "error",
  faults: ["one-pod"],
  summary: "More than one long-running pod needs a claim that serves one pod, such as a ReadWriteOncePod one.",
  symptom:
    "One pod runs. The others stay Pending: `PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod`.",
  cause:
    "The scheduler admits one pod for such a claim in the whole cluster, so keeping the pods on one node does not help. " +
    "OpenEBS LVM and ZFS volumes serve one pod too, whatever their access mode, unless their class has the parameter " +
    '`shared: "yes"`. The second pod then stays in ContainerCreating with `FailedMount`, and the finding is a warning.',
  limits:
    "Jobs take turns, so several of them are fine, and `parallelism` above 1 is only info. So is a Job or CronJob beside a " +
    "long-running pod: it runs once that pod is stopped. Pods with `nodeName` are refused by the kubelet instead, which " +
    "rests on upstream documentation, as does what OpenEBS refuses, since the suite's kubelets and drivers are simulated.",
  example: {
    bad: [deployment("db", { replicas: 2, ...RECREATE, claims: ["data"] }), claim("data", ONE_POD)],
    good: [statefulSet("db", { replicas: 2, serviceName: "db", mounts: ["data"], volumeClaimTemplates: TEMPLATES })],
  },
  fixes: [convertToStatefulSet, singleReplica],
  check: {
    *workload(graph, workload) {
      const mounts = onePodMounts(graph, claimsMountedBy(graph, workload));
      const [mount] = mounts;
      const count = mount && podCountOf(graph, workload);
      if (!mount || !count || count.max <= 1) return;
      // A DaemonSet makes a pod for each node that it selects, whatever else draws them to one.
      if (workload.kind === "DaemonSet" && (onlyNode(workload.nodeLimits) || workload.nodeLimits.some(isUnreadable)))
        return;
      yield unlessInTurn(workload, {
        at: count.cause,
        severity: mount.severity,
        message:
          `All but one pod of ${workload.title} will stay ${mount.state}, on any node. It ${runs(workload, count)}, but ` +
          `${mount.claim.title} ${mount.fault}. Give each its own claim, or run one.`,
        notes: [scaling(count), ...mounts.flatMap((one) => chainOf(graph, one))],
        fixes: () => [convertToStatefulSet(graph, workload), singleReplica(graph, workload)],
      });
    },

    *mountable(graph, claim) {
      const onePod = onePodOf(graph, claim);
      if (!onePod) return;
      const sharers = sharersOf(graph, claim);
      const [first, ...others] = sharers.toSorted(
        (a, b) => Number(a.workload.isBatch) - Number(b.workload.isBatch) || remoteness(a) - remoteness(b),
      );
      const second = first && others.find((other) => canCoexist(first, other));
      if (!first || !second || first.workload.isBatch) return;
      const { workload } = second;
      // The scheduler does not see a pod with `nodeName` coming, so it is a kubelet that then holds one of them back.
      const isUnseen = [workload, first.workload].some(({ nodeName }) => nodeName);
      const condition = mayPart(workload, first.workload) ? ONE_NAMESPACE : "";
      yield {
        at: second.claimName,
        within: workload,
        severity: workload.isBatch || condition ? "info" : onePod.severity,
        message:
          `Either ${workload.title} or ${first.workload.title} will ${isUnseen ? "not start" : `stay ${onePod.state}`} for as long as the other runs. Both ` +
          `mount ${claim.title}, which ${onePod.fault}.${condition} Give each its own claim.`,
        prediction: {
          others: [workload, first.workload],
          faults: isUnseen ? ["one-pod", "multi-attach"] : ["one-pod"],
        },
        notes: [cause(first.claimName, `${first.workload.title} mounts it here`), ...chainOf(graph, second)],
      };
    },
  },
};
