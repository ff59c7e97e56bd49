import { rolloutOf } from "../../kubernetes/rollout";
import type { Workload } from "../../kubernetes/workload";
import { attachesToOneNode, backendOf } from "../../graph/backend";
import { countOf, selfRepulsionsOf } from "../../graph/confinement";
import type { Graph } from "../../graph/graph";
import { claimsMountedBy, mountsOf, type Mount } from "../../graph/mounts";
import { holdOf, isHeldAcrossRollouts } from "../../graph/placement";
import { podCountOf } from "../../graph/pods";
import type { Card } from "./card";

export function scalingCard(graph: Graph, workload: Workload): Card {
  const count = podCountOf(graph, workload);
  const [repulsion] = selfRepulsionsOf(graph, workload);
  return {
    title: workload.title,
    summary: count?.autoscaler
      ? `${count.min} to ${countOf(count.max, "pod")}, set by ${count.autoscaler.title}`
      : count && Number.isFinite(count.max)
        ? countOf(count.max, "pod")
        : undefined,
    facts: {
      "Can it scale?": scalability(graph, workload),
      Placement: repulsion && `Its podAntiAffinity allows one pod in each ${repulsion.noun}.`,
      Rollout: count?.max ? rolloutSentence(graph, workload, count.max) : undefined,
    },
  };
}

/** From the worst to the best. */
const VERDICTS = ["No", "Not safely", "On one node only", "Not known", "Yes"] as const;

type Answer = readonly [verdict: (typeof VERDICTS)[number], reason: string];

function scalability(graph: Graph, workload: Workload): string {
  const attached = (what: string): Answer => {
    const hold = holdOf(graph, workload);
    if (!hold) return ["No", `${what} attaches to one node, and nothing keeps the pods there`];
    if (hold.by === "unknown") return ["Not known", `${what} attaches to one node, and the pods' placement is unclear`];
    return ["On one node only", `${what} attaches to one node, and the pods are kept together`];
  };
  const ofMount = ({ claim, claimName }: Mount): Answer => {
    if (!claim) return ["Not known", `claim "${claimName.text ?? ""}" is not known`];
    if (claim.isOnePod) return ["No", `${claim.title} is ReadWriteOncePod`];
    const backend = backendOf(graph, claim);
    if (!backend || !claim.accessModes) return ["Not known", `the backend of ${claim.title} is not known`];
    if (attachesToOneNode(graph, claim)) return attached(claim.title + (backend.isAssumed ? " presumably" : ""));
    if (backend.kind === "node-local") return ["On one node only", `${claim.title} is on one node`];
    if (backend.kind !== "host-path") return ["Yes", `many nodes can mount ${claim.title}`];
    const verdict = holdOf(graph, workload) ? "On one node only" : "Not safely";
    return [verdict, `${claim.title} is a different directory on each node`];
  };
  const answers: Answer[] = [
    ...mountsOf(graph, workload).map(ofMount),
    ...workload.inlineDisks.map(({ type, isOnePod }): Answer =>
      isOnePod ? ["No", `its ${type} disk serves one pod`] : attached(`its ${type} disk`),
    ),
    ["Yes", workload.ownClaims.length > 0 ? "each pod gets claims of its own" : "it mounts no claim"],
  ];
  const [[verdict, reason] = []] = answers.sort(([a], [b]) => VERDICTS.indexOf(a) - VERDICTS.indexOf(b));
  return `${verdict ?? ""}: ${reason ?? ""}.`;
}

function rolloutSentence(graph: Graph, workload: Workload, replicas: number): string | undefined {
  const rollout = workload.kind.startsWith("Replica") ? undefined : rolloutOf(workload, replicas);
  if (rollout?.type !== "rolling") return rollout && "An old pod stops before its successor starts.";
  const { surge, unavailable } = rollout;
  const numbers =
    `maxSurge resolves to ${surge} and maxUnavailable to ${unavailable}, so at most ` +
    `${countOf(replicas + surge, "pod")} exist and at least ${replicas - unavailable} must stay available.`;
  const held = claimsMountedBy(graph, workload).find(
    ({ claim }) => claim.isOnePod || (attachesToOneNode(graph, claim) && !isHeldAcrossRollouts(graph, workload)),
  );
  const canStall = held && unavailable < replicas;
  return canStall ? `${numbers} It can stall, since an old pod still holds ${held.claim.title}.` : numbers;
}
