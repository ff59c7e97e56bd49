import { awaitedDisksOf } from "../storage/mounts";
import { podCountOf } from "../graph/pods";
import { colocate } from "../fixes/colocate";
import { convertToStatefulSet } from "../fixes/convert-to-statefulset";
import { singleReplica } from "../fixes/single-replica";
import { useRwx } from "../fixes/use-rwx";
import { DISK_ELSEWHERE } from "../kubernetes/faults";
import { colocationOfReplicas } from "../scheduling/colocation";
import { assumedBackend, assumedNodes } from "./assumptions";
import { app, claim, deployment, near } from "./examples";
import { reportIfLeaderMoves } from "./following";
import { cause, chainOf, removedPlacement, runs, scaling } from "./notes";
import type { Rule } from "./rule";
import { RUN_ONE, singleWriterAdvice } from "./second-server";

export const rwoMultiReplica: Rule = {
  id: "rwo-multi-replica",
  severity: "warning",
  faults: DISK_ELSEWHERE,
  summary: "Several pods of one workload mount a disk that attaches to one node.",
  symptom:
    "One pod runs. The others stay in ContainerCreating, with a `Multi-Attach error` event. Those that must keep " +
    "apart stay Pending instead, once the zone of a zonal disk is full.",
  cause:
    "ReadWriteOnce limits a volume to one node, not to one pod. The scheduler does not know that, so it spreads the " +
    "pods, and the disk cannot follow. The count comes from `replicas`, an autoscaler's maximum or `parallelism`. A disk " +
    "that is written into the pod itself, such as `awsElasticBlockStore`, fails in the same way.",
  limits:
    "Quiet where the pods are held on one node, where no container mounts the volume, where the backend is not an attached disk, and where the bound volume " +
    "allows many nodes. Preferred affinity, a zone and a pool label do not hold pods on one node, unless the snapshot " +
    "shows that only one matches, or that the zone of a zonal disk has only one. A claim whose backend " +
    "nothing shows is taken to be an attached disk; `cluster.storageClasses` in the configuration corrects that. Only " +
    "info where the pods follow another workload, which can restart elsewhere.",
  example: {
    bad: [deployment("web", { replicas: 3, claims: ["uploads"] }), claim("uploads")],
    good: [deployment("web", { replicas: 3, claims: ["uploads"], pod: near(app("web")) }), claim("uploads")],
  },
  fixes: [colocate, convertToStatefulSet, useRwx, singleReplica],
  hides: ["host-path-diverges"],
  check: {
    *workload(graph, workload) {
      const count = podCountOf(graph, workload);
      if (!count || count.max <= 1) return;
      const attached = awaitedDisksOf(graph, workload);
      if (attached.length + workload.inlineDisks.length === 0) return;
      const colocation = colocationOfReplicas(graph, workload);
      if (colocation === "mostly-together")
        yield* reportIfLeaderMoves(graph, workload, count.cause, `A new pod of ${workload.title}`);
      const isHeld = colocation !== "apart";
      const mounts = isHeld ? [] : attached;
      const disks = workload.inlineDisks.filter(
        ({ isOnePod }) => !isHeld || (isOnePod && workload.kind !== "DaemonSet"),
      );
      const [mount] = mounts;
      const [disk] = disks;
      const fault = mount
        ? `${mount.claim.title} is ReadWriteOnce and`
        : disk && `its ${disk.type} disk "${disk.id.text ?? ""}"`;
      if (!fault) return;
      const wayOut =
        singleWriterAdvice(graph, workload, RUN_ONE) ??
        (workload.kind === "DaemonSet"
          ? "Use storage that many nodes can mount."
          : disks.some(({ isOnePod }) => isOnePod)
            ? "The scheduler will not put two of them on one node either, so give each its own claim."
            : "Keep them on one node, or give each its own claim.");
      yield {
        at: count.cause,
        message:
          `Pods of ${workload.title} will stay in ContainerCreating with a Multi-Attach error when they land on different nodes. ` +
          `It ${runs(workload, count)}, but ${fault} attaches to one node. ${wayOut}`,
        notes: [
          scaling(count),
          ...removedPlacement(workload),
          ...mounts.flatMap((one) => chainOf(graph, one)),
          ...disks.map(({ id }) => cause(id, "The disk is named here")),
          mount && assumedBackend(graph, mount.claim),
          disks.some(({ isOnePod }) => isOnePod) ? undefined : assumedNodes(graph, workload),
        ],
        fixes: () => [
          colocate(graph, workload),
          convertToStatefulSet(graph, workload),
          useRwx(graph, mounts),
          singleReplica(graph, workload),
        ],
      };
    },
  },
};
