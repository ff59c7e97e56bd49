import { countOf } from "../../source/wording";
import type { PodTerm } from "../../kubernetes/pod-terms";
import { needsExtraPod, rolloutOf } from "../../kubernetes/rollout";
import type { Claim } from "../../kubernetes/storage";
import type { Workload } from "../../kubernetes/workload";
import { attachesToOneNode, backendOf, onePodLimitOf } from "../../storage/backend";
import type { Graph } from "../../graph/graph";
import { claimsMountedBy, mountsOf, type Mount } from "../../storage/mounts";
import { podCountOf } from "../../graph/pods";
import { selfAntiAffinitiesOf } from "../../scheduling/constraints";
import { isHostKey, domainNoun } from "../../kubernetes/nodes";
import { pendingPodsOf } from "../../scheduling/pending";
import { colocationInRollout, colocationOfReplicas } from "../../scheduling/colocation";
import type { Card } from "./card";
import { manyNodesOf } from "./sharing";

export function scalingCard(graph: Graph, workload: Workload): Card {
  const count = podCountOf(graph, workload);
  const [apart] = selfAntiAffinitiesOf(graph, workload);
  return {
    title: workload.title,
    summary: count?.autoscaler
      ? `${count.min} to ${countOf(count.max, "pod")}, set by ${count.autoscaler.title}`
      : count && Number.isFinite(count.max)
        ? countOf(count.max, "pod")
        : undefined,
    facts: {
      "Can it scale?": scalability(graph, workload),
      Placement: apart && `Its podAntiAffinity allows one pod in each ${domainNoun(apart.key)}.`,
      Rollout: rolloutSentence(graph, workload, count?.max),
      ...roomFact(graph, workload),
    },
  };
}

/** What required anti-affinity asks of the cluster during a rollout. With `term`, only if that is the one. */
export function roomFact(graph: Graph, workload: Workload, term?: PodTerm): Card["facts"] {
  const pods = podCountOf(graph, workload)?.max ?? 0;
  const apart = selfAntiAffinitiesOf(graph, workload).find(
    (one) => !workload.isPerRevision(one.term) && (!term || one.term === term),
  );
  if (!apart || !needsExtraPod(workload, pods)) return {};
  const { conflicts, rollout, nodes } = pendingPodsOf(graph, workload);
  const isKnown = nodes?.source === "snapshot" || (nodes !== undefined && isHostKey(apart.key));
  if (conflicts.length > 0 || (isKnown && !rollout)) return {};
  const outcome = rollout ? `Only ${pods} can take its pods, so` : "With fewer,";
  return {
    "Room for a rollout": `It needs ${pods + 1} ${domainNoun(apart.key)}s, since an extra pod starts before any stops. ${outcome} that pod stays Pending.`,
  };
}

/** From the worst to the best. */
const VERDICTS = ["No", "Not safely", "On one node only", "Not known", "Yes"] as const;

type Answer = readonly [verdict: (typeof VERDICTS)[number], reason: string];

function scalability(graph: Graph, workload: Workload): string {
  const attached = (what: string): Answer => {
    const colocation = colocationOfReplicas(graph, workload);
    if (colocation === "apart") return ["No", `${what} attaches to one node, and nothing keeps the pods there`];
    if (colocation === "unknown")
      return ["Not known", `${what} attaches to one node, and the pods' placement is unclear`];
    return ["On one node only", `${what} attaches to one node, and the pods are kept together`];
  };
  const refusal = ({ title }: Claim, mode: string): Answer => ["No", `the provisioner of ${title} cannot give ${mode}`];
  const ofTemplate = (template: Claim): Answer[] => {
    const { outcome, mode = "" } = manyNodesOf(graph, template) ?? {};
    return outcome === "refused" ? [refusal(template, mode)] : [];
  };
  const ofMount = ({ claim, claimName }: Mount): Answer => {
    if (!claim) return ["Not known", `claim "${claimName.text ?? ""}" is not known`];
    if (claim.isOnePod) return ["No", `${claim.title} is ReadWriteOncePod`];
    if (onePodLimitOf(graph, claim)) return ["No", `the driver of ${claim.title} mounts it for one pod at a time`];
    const backend = backendOf(graph, claim);
    if (!backend || !claim.accessModes) return ["Not known", `the backend of ${claim.title} is not known`];
    const { outcome, mode = "" } = manyNodesOf(graph, claim) ?? {};
    if (outcome === "refused") return refusal(claim, mode);
    if (outcome === "open")
      return ["Not known", `many nodes can mount ${claim.title} only if its backend supports ${mode}`];
    if (attachesToOneNode(graph, claim)) return attached(claim.title + (backend.isAssumed ? " presumably" : ""));
    if (backend.kind === "node-local") return ["On one node only", `${claim.title} is on one node`];
    if (backend.kind !== "host-path") return ["Yes", `many nodes can mount ${claim.title}`];
    const verdict = colocationOfReplicas(graph, workload) === "apart" ? "Not safely" : "On one node only";
    return [verdict, `${claim.title} is a different directory on each node`];
  };
  const answers: Answer[] = [
    ...mountsOf(graph, workload).map(ofMount),
    ...workload.ownClaims.flatMap(ofTemplate),
    ...workload.inlineDisks.map(({ type, isOnePod }): Answer =>
      isOnePod ? ["No", `its ${type} disk serves one pod`] : attached(`its ${type} disk`),
    ),
    ["Yes", workload.ownClaims.length > 0 ? "each pod gets claims of its own" : "it mounts no claim"],
  ];
  const [[verdict, reason] = []] = answers.sort(([a], [b]) => VERDICTS.indexOf(a) - VERDICTS.indexOf(b));
  return `${verdict ?? ""}: ${reason ?? ""}.`;
}

const STOPS_FIRST = "An old pod stops before its successor starts.";

/** For the kinds that have an `updateStrategy`. */
function updateSentence(workload: Workload): string | undefined {
  const strategy = workload.spec("updateStrategy");
  if (strategy?.hasUnknown) return undefined;
  if (strategy?.get("type")?.text === "OnDelete") return "A pod is updated only when you delete it.";
  const [surge, partition] = ["maxSurge", "partition"].map((key) => strategy?.get("rollingUpdate", key)?.text);
  const isSet = (setting = "0") => Number.parseInt(setting) > 0;
  if (isSet(surge)) return "A new pod starts beside the old one, on the same node.";
  return isSet(partition)
    ? `${STOPS_FIRST} The partition keeps the first ${partition ?? ""} as they are.`
    : STOPS_FIRST;
}

function rolloutSentence(graph: Graph, workload: Workload, replicas: number | undefined): string | undefined {
  if (workload.kind === "StatefulSet" || workload.kind === "DaemonSet") return updateSentence(workload);
  if (!replicas) return undefined;
  const rollout = workload.kind.startsWith("Replica") ? undefined : rolloutOf(workload, replicas);
  if (rollout?.type !== "rolling") return rollout && STOPS_FIRST;
  const { surge, unavailable } = rollout;
  const numbers =
    `maxSurge resolves to ${surge} and maxUnavailable to ${unavailable}, so at most ` +
    `${countOf(replicas + surge, "pod")} exist and at least ${replicas - unavailable} must stay available.`;
  const held = claimsMountedBy(graph, workload).find(
    ({ claim }) =>
      claim.isOnePod || (attachesToOneNode(graph, claim) && colocationInRollout(graph, workload) === "apart"),
  );
  const canStall = held && unavailable < replicas;
  return canStall ? `${numbers} It can stall, since an old pod still holds ${held.claim.title}.` : numbers;
}
