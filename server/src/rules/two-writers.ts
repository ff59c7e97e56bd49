import { rolloutOf } from "../kubernetes/rollout";
import type { Workload } from "../kubernetes/workload";
import { backendOf, onePodLimitOf } from "../storage/backend";
import type { Graph } from "../graph/graph";
import { awaitedDisksOf, claimsMountedBy } from "../storage/mounts";
import { podCountOf } from "../graph/pods";
import { likelySingleWriterOf, type SingleWriter } from "../databases/writers";
import { singleReplica } from "../fixes/single-replica";
import { useRecreate } from "../fixes/use-recreate";
import { colocationInRollout, colocationOfReplicas } from "../scheduling/colocation";
import { claim, database, RECREATE, storageClass } from "./examples";
import { cause, dataNotes, note, removedStrategy, runs, scaling } from "./notes";
import type { Rule } from "./rule";
import { outcomeOf, RUN_ONE, USE_RECREATE } from "./second-server";

const onOneNode = (spec = {}) => [
  database({ spec }),
  claim("data", { storageClassName: "local" }),
  storageClass("local", "rancher.io/local-path"),
];

export const twoWriters: Rule = {
  id: "two-writers",
  severity: "warning",
  faults: ["server-fails"],
  summary: "Two pods of a single-writer server can have one data directory open.",
  symptom:
    "With PostgreSQL both pods run, and later one logs `PANIC: could not locate a valid checkpoint record`. With a server " +
    "that locks its files, the second pod restarts, as with MySQL's `Unable to lock ./ibdata1`.",
  cause:
    "ReadWriteOnce admits any number of pods on one node, and a rolling update starts the new pod while the old one runs. " +
    "Even with `maxSurge: 0` it starts while the old one shuts down. PostgreSQL's `postmaster.pid` does not help, since the " +
    "second server cannot see the first one's process. For several replicas, the fix is `single-replica`.\n\n" +
    "**If two have already run,** take a dump while a server is still up, and copy the volume before any restart: the damage " +
    "often shows only at the next start. Then restore into a new directory, from a backup if the dump fails.",
  limits:
    "Quiet where each pod has its own claim or directory, with ReadWriteOncePod, and where an `rwo-` rule fires, which then " +
    "says this too. It does not compare different workloads. A server that locks its files is reported only where the " +
    "rollout would wait for it; without a readiness probe, that rollout still ends. It needs a [known image](../images.md). " +
    "Only info where something that cannot be read, such as a Secret under `envFrom`, could move the directory.",
  example: { bad: onOneNode(), good: onOneNode(RECREATE) },
  fixes: [useRecreate],
  check: {
    *workload(graph, workload) {
      const writer = workload.isBatch ? undefined : likelySingleWriterOf(graph, workload);
      const count = writer && podCountOf(graph, workload);
      if (!writer || !count || count.max === 0 || !canMeet(graph, workload, writer)) return;
      const { server, data, secondServer } = writer;
      const attaches = workload.inlineDisks.length > 0 || awaitedDisksOf(graph, workload).length > 0;
      const place = `${data.path} on ${data.title}. ${outcomeOf(writer)}`;
      const both = `Two ${server.image.server} servers of ${workload.title} will open one data directory.`;
      const severity = data.doubt && "info";
      const notes = [
        ...dataNotes(server, data),
        note(data.doubt, "This cannot be read, and is taken not to move the data"),
      ];
      if (count.max > 1) {
        if (attaches && colocationOfReplicas(graph, workload) === "apart") return;
        yield {
          at: count.cause,
          severity,
          message: `${both} It ${runs(workload, count)}, and each opens ${place} ${RUN_ONE}`,
          notes: [scaling(count), ...notes],
          fixes: () => [singleReplica(graph, workload)],
        };
        return;
      }
      const rollout = rolloutOf(workload, 1);
      if (rollout?.type !== "rolling") return;
      const waitsForNewPod = rollout.unavailable === 0;
      if (waitsForNewPod ? attaches && colocationInRollout(graph, workload) === "apart" : secondServer === "locked-out")
        return;
      const when = waitsForNewPod ? "before it stops the old one" : "while the old one shuts down";
      yield {
        at: rollout.cause ?? server.imageValue,
        severity,
        message: `${both} It starts a new pod ${when}, and both can open ${place} ${USE_RECREATE}`,
        prediction: { isInRollout: true },
        notes: [...removedStrategy(workload), cause(data.claim?.className, "Its class is named here"), ...notes],
        fixes: () => [useRecreate(graph, workload)],
      };
    },
  },
};

/** Whether anything lets two of the pods run with the same directory. */
function canMeet(graph: Graph, workload: Workload, { data: { claim } }: SingleWriter): boolean {
  if (!claim?.accessModes || workload.inlineDisks.some(({ isOnePod }) => isOnePod)) return false;
  if (claimsMountedBy(graph, workload).some((mount) => onePodLimitOf(graph, mount.claim))) return false;
  const keepsApart =
    workload.kind === "DaemonSet" ||
    workload
      .hardTerms("podAntiAffinity")
      .some((term) => !workload.isPerRevision(term) && workload.termSelects(term, workload) !== false);
  const kind = backendOf(graph, claim)?.kind;
  return !keepsApart || kind === "shared" || (kind === "attached" && claim.allowsManyNodes);
}
