import type { Value } from "../source/value";
import { capitalised } from "../source/wording";
import { allowedDomains, isZoneKey, onlyNode } from "../kubernetes/nodes";
import type { PodTerm } from "../kubernetes/pod-terms";
import type { StorageClass } from "../kubernetes/storage";
import type { Workload } from "../kubernetes/workload";
import { classOf } from "../storage/classes";
import type { Graph } from "../graph/graph";
import { claimsOf, mountsOf } from "../storage/mounts";
import { podCountOf } from "../graph/pods";
import { landsInAnyZone, zonesOf } from "../storage/zones";
import { waitForConsumer } from "../fixes/wait-for-consumer";
import { nodesWithin, labelsOfNode, zoneCountOf } from "../graph/nodes";
import { KEY } from "../index/keys";
import { nodeLimitsOf } from "../scheduling/limits";
import { assumedClass } from "./assumptions";
import { claim, deployment, EBS, RECREATE, storageClass } from "./examples";
import { cause, note } from "./notes";
import type { Rule } from "./rule";

const binding = (mode: string) => [
  deployment("db", { ...RECREATE, claims: ["data", "logs"] }),
  ...["data", "logs"].map((name) => claim(name, { storageClassName: "disks" })),
  storageClass("disks", EBS, mode),
];

export const zonalImmediateBinding: Rule = {
  id: "zonal-immediate-binding",
  severity: "warning",
  faults: ["volume-elsewhere"],
  summary: "A zonal disk is made before anyone knows where its pod can run.",
  symptom:
    "The claims are Bound, and the pod stays Pending: `didn't match PersistentVolume's node affinity`, or " +
    "on older clusters `volume node affinity conflict`.",
  cause:
    "With `volumeBindingMode: Immediate`, the default, each disk is made at once, in any zone. Two disks of one pod can " +
    "land in two zones, and one disk can land outside the zone that its pod is limited to, or away from the pods that it must stay with.",
  limits:
    "Quiet where the class allows one zone or makes regional disks, and where the snapshot shows one zone. Quiet too for the " +
    "claim templates of one StatefulSet, since provisioners put one pod's claims in one zone.",
  restsOnDocumentation:
    "Which drivers make zonal disks, and that they choose any zone, comes from their manuals. The " +
    "suite's simulated driver picks the zones; the real scheduler then refuses the pod.",
  example: { bad: binding("Immediate"), good: binding("WaitForFirstConsumer") },
  fixes: [waitForConsumer],
  check: {
    *workload(graph, workload) {
      const claims = claimsOf(graph, workload).filter((one) => landsInAnyZone(graph, one));
      const first = claims[0];
      const last = claims.at(-1);
      if (!first || !last) return;
      const zoneCount = zonesInAll(graph, workload);
      if (zoneCount === 1) return;
      const classes = [...new Set(claims.flatMap((one) => classOf(graph, one).definitions))];
      const limits = nodeLimitsOf(graph, workload);
      const zones = allowedDomains(limits, isZoneKey);
      const reaches = (zone: string) => zones?.some(({ text, isUnknown }) => isUnknown || text === zone);
      // Listing several zones is often a way to name them all.
      const isNarrow = classes.some((one) => {
        const offered = zonesOf(one);
        return offered ? !offered.every(reaches) : (zones?.length ?? 0) < (zoneCount ?? 2);
      });
      const limit = onlyNode(limits) ?? (isNarrow ? zones?.[0] : undefined) ?? narrowingOf(graph, workload, classes);
      const canPart = first !== last && !claims.every((one) => workload.claimTemplates.includes(one));
      const gathering = claims.some((one) => one.owner) ? gatheringOf(graph, workload) : undefined;
      if (!limit && !canPart && !gathering) return;
      const fault = limit
        ? `is limited to "${limit.text ?? ""}", but ${first.title} gets its disk at once, in any zone`
        : canPart
          ? `mounts ${first.title} and ${last.title}, which get their disks at once, each in any zone`
          : `keeps its pods together, but ${first.title} gives each its disk at once, in any zone`;
      yield {
        at:
          limit ??
          (canPart ? undefined : gathering) ??
          mountsOf(graph, workload).find((mount) => mount.claim === last)?.claimName ??
          last.heading,
        message: `A pod of ${workload.title} can stay Pending with a volume node affinity conflict. It ${fault}. Use WaitForFirstConsumer.`,
        notes: [
          ...classes.map((one) =>
            cause(one.value.get("volumeBindingMode") ?? one.heading, `${capitalised(one.title)} binds at once`),
          ),
          ...claims.map((one) => note(one.className ?? one.heading, `${capitalised(one.title)} is zonal`)),
          ...claims.map((one) => assumedClass(graph, one)),
        ],
        fixes: () => [waitForConsumer(graph, classes)],
      };
    },
  },
};

const zonesInAll = (graph: Graph, workload: Workload) =>
  graph.cluster(workload).facts.nodes === 1
    ? 1
    : zoneCountOf(graph.cluster(workload).live(KEY.all("Node")).map(labelsOfNode));

/** A selector, such as for a node pool, that the snapshot shows to leave out some zone. */
function narrowingOf(graph: Graph, workload: Workload, classes: readonly StorageClass[]): Value | undefined {
  const limits = nodeLimitsOf(graph, workload);
  const reached = zoneCountOf(nodesWithin(graph, workload, limits));
  if (reached === undefined || reached === zonesInAll(graph, workload) || classes.some(zonesOf)) return undefined;
  return limits[0]?.terms[0]?.requirements[0]?.values[0];
}

/** The affinity that keeps several pods in one zone. */
function gatheringOf(graph: Graph, workload: Workload): Value | undefined {
  if ((podCountOf(graph, workload)?.max ?? 0) <= 1 || workload.isDrawnTo(workload) !== true) return undefined;
  const isGathering = ({ isPerHost, topologyKey = "" }: PodTerm) => isPerHost || isZoneKey(topologyKey);
  return workload.hardTerms("podAffinity").find(isGathering)?.heading;
}
