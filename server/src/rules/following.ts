import { Graph } from "../graph/graph";
import { Workload } from "../kubernetes/workload";
import { Value } from "../source/value";
import { leadersOf } from "../graph/pods";
import { claimsOf, claimsMountedBy } from "../storage/mounts";
import { attachesToOneNode } from "../storage/backend";
import { capitalised } from "../source/wording";
import { assumedBackend } from "./assumptions";
import { chainOf, note } from "./notes";
import type { Report } from "./rule";

/** For pods that share a disk, and stay together only while another pod stays where it is. `who` is the one that can be stuck. */
export function reportIfLeaderMoves(graph: Graph, workload: Workload, at: Value | undefined, who: string): Report[] {
  const [leader] = workload.isBatch ? [] : leadersOf(graph, workload);
  // Where a leader mounts the claim too, `rwo-shared-claim` speaks.
  const mount = claimsMountedBy(graph, workload).find(
    ({ claim }) => attachesToOneNode(graph, claim) && !(leader && claimsOf(graph, leader).includes(claim)),
  );
  if (!mount || workload.isBatch) return [];
  return [
    {
      at: at ?? mount.claimName,
      about: "leader",
      severity: "info",
      message:
        `${who} will stay in ContainerCreating with a Multi-Attach error if ${leader ? `${leader.title}, which it follows,` : "a workload that it avoids"} ` +
        `is on another node by then. ${capitalised(mount.claim.title)} attaches to one node. Pin both to their nodes.`,
      notes: [
        leader && note(leader.heading, `It follows ${leader.title}`),
        ...chainOf(graph, mount),
        assumedBackend(graph, mount.claim),
      ],
    },
  ];
}
