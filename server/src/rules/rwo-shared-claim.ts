import { attachesToOneNode } from "../storage/backend";
import { separationOf } from "../scheduling/sharing";
import { singleWriterOf } from "../databases/writers";
import { colocate } from "../fixes/colocate";
import { DISK_ELSEWHERE } from "../kubernetes/faults";
import { sharersOf } from "../storage/sharers";
import { assumedBackend } from "./assumptions";
import { appIs, claim, deployment, near, RECREATE } from "./examples";
import type { Rule } from "./rule";
import { outcomeOf } from "./second-server";
import { reportSeparation } from "./separation";

const pair = (pod = {}) => [
  ...["api", "worker"].map((name) => deployment(name, { ...RECREATE, claims: ["uploads"], pod })),
  claim("uploads"),
];

export const rwoSharedClaim: Rule = {
  id: "rwo-shared-claim",
  severity: "warning",
  faults: DISK_ELSEWHERE,
  summary: "Different workloads mount one disk that attaches to one node.",
  symptom:
    "Whichever pod comes second stays in ContainerCreating with a `Multi-Attach error`, unless it shares a node with the first.",
  cause:
    "Nothing tells the scheduler that the pods belong together. `readOnly` does not help, since the disk still has to " +
    "attach. A backup CronJob beside a Deployment is the usual case.",
  limits:
    "Quiet where one affinity term on each matches them all, where all are pinned to one node, and for alternatives that " +
    "have one name. Only info where one is a Job, a suspended CronJob or a bare Pod, which may run in turn, or where one merely follows the " +
    "other, since the leader can restart elsewhere, or where nothing shows that two builds share a namespace.",
  example: { bad: pair(), good: pair(near(appIs("In", "api", "worker"))) },
  fixes: [colocate],
  check: {
    *mountable(graph, claim) {
      const sharers = claim.isOneNode ? sharersOf(graph, claim) : [];
      const separation =
        sharers.length > 1 && attachesToOneNode(graph, claim) ? separationOf(graph, sharers) : undefined;
      if (!separation) return;
      const outcome = "the later pod will stay in ContainerCreating with a Multi-Attach error";
      const report = reportSeparation(
        graph,
        separation,
        outcome,
        `${claim.title}, which is ReadWriteOnce and attaches to one node`,
      );
      const [first, second] = [separation.first, separation.second].map(({ workload }) =>
        singleWriterOf(graph, workload),
      );
      const isOneDirectory =
        first && first.data.claim === second?.data.claim && first.data.place === second?.data.place;
      const caveat = isOneDirectory
        ? ` But first give each server a data directory of its own. ${outcomeOf(first)}`
        : "";
      yield {
        ...report,
        message: report.message + caveat,
        notes: [...(report.notes ?? []), assumedBackend(graph, claim)],
      };
    },
  },
};
