import type { Value } from "../source/value";
import { rolloutOf } from "../kubernetes/rollout";
import type { Workload } from "../kubernetes/workload";
import type { Graph } from "../graph/graph";
import { awaitedDisksOf, claimsMountedBy } from "../storage/mounts";
import { podCountOf } from "../graph/pods";
import { possibleSingleWriterOf } from "../databases/writers";
import { colocate } from "../fixes/colocate";
import { stopBeforeStart } from "../fixes/stop-before-start";
import { useRecreate } from "../fixes/use-recreate";
import { DISK_ELSEWHERE, type Fault } from "../kubernetes/faults";
import { colocationOfReplicas, colocationInRollout } from "../scheduling/colocation";
import { assumedBackend, assumedNodes } from "./assumptions";
import { claim, deployment, RECREATE } from "./examples";
import { reportIfLeaderMoves } from "./following";
import { cause, chainOf, removedPlacement, removedStrategy } from "./notes";
import { onePodMounts } from "./one-pod";
import type { Report, Rule } from "./rule";
import { singleWriterAdvice, USE_RECREATE } from "./second-server";

export const rwoRollingUpdate: Rule = {
  id: "rwo-rolling-update",
  severity: "warning",
  faults: DISK_ELSEWHERE,
  summary: "A rollout starts a new pod while the old one still holds its disk.",
  symptom:
    "The first apply works. After a change to the pod template, the new pod stays in ContainerCreating with a " +
    "`Multi-Attach error`, or Pending with ReadWriteOncePod, and the old pod keeps running.",
  cause:
    "By default a Deployment of up to three replicas may have no pod unavailable, since 25% rounds down to 0. The old " +
    "pod is stopped only once the new one is ready, and the new one needs the old one's disk. With ReadWriteOncePod this " +
    "is an error, on any backend and even on one node. An OpenEBS LVM or ZFS volume refuses the new pod on its own node " +
    'too, unless its class has `shared: "yes"`.',
  limits:
    "Quiet with the Recreate strategy, where old and new pods are held on one node or a rival's anti-affinity leaves them no other, and where `rwo-multi-replica` or " +
    "`rwop-multi-pod` already fires. `matchLabelKeys: [pod-template-hash]` holds each revision by itself, so it does " +
    "not count. The rollout succeeds whenever the new pod happens to land on the old one's node. Only info where " +
    "the pod follows another workload, which can restart elsewhere.",
  example: {
    bad: [deployment("web", { claims: ["uploads"] }), claim("uploads")],
    good: [deployment("web", { ...RECREATE, claims: ["uploads"] }), claim("uploads")],
  },
  fixes: [stopBeforeStart, useRecreate, colocate],
  check: {
    *workload(graph, workload) {
      const replicas = podCountOf(graph, workload)?.max ?? 0;
      const rollout = rolloutOf(workload, replicas);
      if (rollout?.type !== "rolling" || rollout.unavailable >= replicas) return;
      const obstacle = obstacleTo(graph, workload, replicas);
      const isExposed = () => awaitedDisksOf(graph, workload).length > 0;
      if (!obstacle && replicas === 1 && isExposed() && colocationInRollout(graph, workload) === "mostly-together") {
        const reports = reportIfLeaderMoves(
          graph,
          workload,
          rollout.cause,
          `The new pod of a rollout of ${workload.title}`,
        );
        yield* reports.map((report) => ({ ...report, prediction: { isInRollout: true } }));
      }
      if (!obstacle) return;
      const { what, state, advice, holder, faults, ...report } = obstacle;
      yield {
        ...report,
        at: revisionKeysOf(workload) ?? rollout.cause ?? holder,
        message:
          `A rollout of ${workload.title} will stall, with its new pod ${state}. It starts that pod before it stops the old one, ` +
          `but ${what}. ${advice}`,
        prediction: { faults, isInRollout: true },
        notes: [...removedStrategy(workload), ...removedPlacement(workload), ...(report.notes ?? [])],
        fixes: () => [stopBeforeStart(graph, workload), useRecreate(graph, workload), colocate(graph, workload)],
      };
    },
  },
};

interface Obstacle extends Pick<Report, "severity" | "notes"> {
  readonly what: string;
  /** That of the new pod. */
  readonly state: string;
  readonly advice: string;
  readonly faults: readonly Fault[];
  readonly holder: Value;
}

/** What the old pod holds that the new one needs. */
function obstacleTo(graph: Graph, workload: Workload, replicas: number): Obstacle | undefined {
  const mounts = claimsMountedBy(graph, workload);
  const attached = awaitedDisksOf(graph, workload);
  const [first] = attached;
  const [onePod] = onePodMounts(graph, mounts);
  const disk = workload.inlineDisks.find(({ isOnePod }) => isOnePod) ?? workload.inlineDisks[0];
  if (!onePod && !disk && !first) return undefined;
  // These leave the further replicas stuck with no rollout at all, which other rules report.
  if (replicas > 1 && (onePod || disk?.isOnePod || colocationOfReplicas(graph, workload) === "apart")) return undefined;

  const ofOnePod = {
    advice: possibleSingleWriterOf(graph, workload) ? USE_RECREATE : "Stop the old pod first.",
    faults: ["one-pod" as const],
  };
  if (onePod) {
    const { claim, claimName, fault, state, severity } = onePod;
    const notes = chainOf(graph, onePod);
    return {
      ...ofOnePod,
      what: `${claim.title} ${fault}`,
      state: `${state} on any node`,
      holder: claimName,
      severity,
      notes,
    };
  }
  const ofDisk = disk && {
    what: `its ${disk.type} disk "${disk.id.text ?? ""}" serves one ${disk.isOnePod ? "pod" : "node"}`,
    holder: disk.id,
  };
  const named = cause(disk?.id, "The disk is named here");
  if (ofDisk && disk.isOnePod) return { ...ofOnePod, ...ofDisk, state: "never started", notes: [named] };
  if (colocationInRollout(graph, workload) !== "apart") return undefined;

  const elsewhere = {
    state: "in ContainerCreating with a Multi-Attach error, when that pod lands on another node",
    advice: singleWriterAdvice(graph, workload, USE_RECREATE) ?? "Stop the old pod first, or keep both on one node.",
    faults: DISK_ELSEWHERE,
  };
  if (ofDisk) return { ...elsewhere, ...ofDisk, notes: [named, assumedNodes(graph, workload)] };
  return (
    first && {
      ...elsewhere,
      what: `${first.claim.title} is ReadWriteOnce and attaches to one node`,
      holder: first.claimName,
      notes: [
        ...attached.flatMap((mount) => chainOf(graph, mount)),
        assumedBackend(graph, first.claim),
        assumedNodes(graph, workload),
      ],
    }
  );
}

/** The `matchLabelKeys` that lets each revision gather on a node of its own. */
function revisionKeysOf(workload: Workload): Value | undefined {
  const term = workload.hardTerms("podAffinity").find((one) => one.isPerHost && workload.isPerRevision(one));
  return workload.isDrawnTo(workload) ? term?.written.get("matchLabelKeys") : undefined;
}
