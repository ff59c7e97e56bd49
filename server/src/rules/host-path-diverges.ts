import type { Workload } from "../kubernetes/workload";
import { attachesToOneNode, backendOf } from "../storage/backend";
import type { Graph } from "../graph/graph";
import { claimsMountedBy, mountsOf } from "../storage/mounts";
import { podCountOf } from "../graph/pods";
import { isHostPath, separationOf } from "../scheduling/sharing";
import { colocate } from "../fixes/colocate";
import { colocationOfReplicas } from "../scheduling/colocation";
import { sharersOf } from "../storage/sharers";
import { assumedNodes } from "./assumptions";
import { app, claim, deployment, near, volume } from "./examples";
import { chainOf, removedPlacement, runs, scaling } from "./notes";
import type { Report, Rule } from "./rule";
import { RUN_ONE, singleWriterAdvice } from "./second-server";
import { reportSeparation } from "./separation";

const FAULT = "a hostPath directory that is not pinned to a node";

const onHostPath = (pod = {}) => [
  deployment("web", { replicas: 2, claims: ["uploads"], pod }),
  claim("uploads", { storageClassName: "manual" }),
  volume("uploads", { storageClassName: "manual", hostPath: { path: "/srv/uploads" } }),
];

export const hostPathDiverges: Rule = {
  id: "host-path-diverges",
  severity: "warning",
  faults: ["diverged"],
  summary: "Pods on several nodes share a claim that is a different directory on each.",
  symptom: "Every pod runs and nothing reports an error. Files that one pod writes are missing in the next.",
  cause:
    "A hostPath volume is a directory on whichever node the pod lands on. Without `nodeAffinity` on the volume, nothing " +
    "keeps its pods together, whatever its access modes say.",
  limits:
    "Quiet where the pods are held on one node or share an attached disk too, and for a DaemonSet, which means to use " +
    "each node's own directory. Only info where a third workload ties two together through such a disk, or where they share an unknown claim. It " +
    "cannot see a network filesystem that is mounted at that path on every node: suppress the finding there.",
  restsOnDocumentation:
    "A simulated kubelet has no directories. The suite shows only that the pods land on different nodes.",
  example: { bad: onHostPath(), good: onHostPath(near(app("web"))) },
  fixes: [colocate],
  check: {
    *workload(graph, workload) {
      const mount = claimsMountedBy(graph, workload).find(({ claim }) => isHostPath(graph, claim));
      const count = mount && workload.kind !== "DaemonSet" ? podCountOf(graph, workload) : undefined;
      if (!mount || !count || count.max <= 1 || colocationOfReplicas(graph, workload) !== "apart") return;
      // With such a disk too, no pod runs on a second node, which `rwo-multi-replica` says.
      if (claimsMountedBy(graph, workload).some(({ claim }) => attachesToOneNode(graph, claim))) return;
      yield doubting(graph, workload, workload, {
        at: count.cause,
        message:
          `Pods of ${workload.title} will each see different data when they land on different nodes. It ${runs(workload, count)}, but ` +
          `${mount.claim.title} is ${FAULT}. ${singleWriterAdvice(graph, workload, RUN_ONE) ?? "Keep them on one node."}`,
        notes: [scaling(count), ...removedPlacement(workload), ...chainOf(graph, mount), assumedNodes(graph, workload)],
        fixes: () => [colocate(graph, workload)],
      });
    },

    *mountable(graph, claim) {
      if (!isHostPath(graph, claim)) return;
      const sharers = sharersOf(graph, claim).filter(({ workload }) => workload.kind !== "DaemonSet");
      const separation = separationOf(graph, sharers, true);
      if (!separation) return;
      const report = reportSeparation(graph, separation, "each will see different data", `${claim.title}, ${FAULT}`);
      yield doubting(graph, separation.first.workload, separation.second.workload, report);
    },
  },
};

/** A claim of both whose storage is unknown may well be a disk, and then only the pods on its node run. */
function doubting(graph: Graph, one: Workload, other: Workload, report: Report): Report {
  const names = mountsOf(graph, other).map(({ claimName }) => claimName.text);
  const name = mountsOf(graph, one).find(
    ({ claim, claimName }) => !(claim && backendOf(graph, claim)) && names.includes(claimName.text),
  )?.claimName.text;
  if (name === undefined) return report;
  const condition = `That happens only if claim "${name}", whose storage is not known, can be used on several nodes.`;
  return { ...report, severity: "info", message: `${report.message} ${condition}` };
}
