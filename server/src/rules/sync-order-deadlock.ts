import type { Json } from "../source/value";
import { capitalised } from "../source/wording";
import type { KubeObject } from "../kubernetes/object";
import type { Claim } from "../kubernetes/storage";
import { isBefore, turnOf, type Turn } from "../builds/sync-order";
import { classOf } from "../storage/classes";
import { agreed, isNeighbour, type Graph } from "../graph/graph";
import { usersOf } from "../storage/mounts";
import { volumesOf } from "../storage/volumes";
import { correctValue } from "../fixes/correct-value";
import { assumedClass } from "./assumptions";
import { claim, deployment, EBS, RECREATE, storageClass } from "./examples";
import { note } from "./notes";
import type { Report, Rule } from "./rule";

const inWave = (wave: string): Json[] => [
  {
    ...(claim("data", { storageClassName: "disk" }) as object),
    metadata: { name: "data", annotations: { "argocd.argoproj.io/sync-wave": wave } },
  },
  deployment("db", { ...RECREATE, claims: ["data"] }),
  { ...(storageClass("disk", EBS) as object), volumeBindingMode: "WaitForFirstConsumer" },
];

export const syncOrderDeadlock: Rule = {
  id: "sync-order-deadlock",
  severity: "warning",
  faults: ["claim-not-yet-applied"],
  summary: "A claim and its pod are in different waves or hooks, and the earlier one waits for the later.",
  symptom:
    "The first sync or install never ends. The claim stays Pending, `waiting for first consumer to be created before " +
    "binding`, or the pod does, with `persistentvolumeclaim not found`.",
  cause:
    "Argo CD starts a wave only when the one before it is healthy, and a claim of a WaitForFirstConsumer class is not " +
    "healthy until a pod uses it. The other way round, Argo CD and Helm wait for a hook's pod before they apply what comes after it.",
  limits:
    "It judges a first install: once the claim exists and is bound, the order does no harm. Quiet where the class is not " +
    "defined, where the claim names its volume, and where the repository gives Argo CD a health check of its own for claims.",
  restsOnDocumentation:
    "Argo CD's controller is not run: the suite applies the earlier wave alone, and sees that it does not become ready.",
  example: { bad: inWave("-1"), good: inWave("0") },
  fixes: [correctValue],
  check: {
    *claim(graph, claim) {
      const own = claim.owner ? undefined : turnOf(claim);
      const users = own
        ? usersOf(graph, claim).map(({ workload }) => ({
            workload,
            turn: isNeighbour(claim, workload) ? turnOf(workload) : undefined,
          }))
        : [];
      const [first] = users;
      if (!own || !first?.turn) return;
      const early = users.find(({ workload, turn }) => turn && isBefore(turn, own) && isAwaited(workload, turn));
      if (early?.turn) {
        const message = `A first install will hang, since ${early.workload.title} is applied before ${claim.title}, which it mounts. Its pod stays Pending while ${own.tool} waits for it.`;
        yield* reportOf(graph, message, [early.workload, early.turn], [claim, own]);
      } else if (
        own.awaitsBinding &&
        users.every(({ turn }) => turn && isBefore(own, turn)) &&
        bindsLate(graph, claim)
      ) {
        const message = `A first sync will hang, since ${claim.title} is applied before ${first.workload.title}. It binds only once a pod uses it, so it stays Pending while Argo CD waits for it.`;
        for (const report of reportOf(graph, message, [claim, own], [first.workload, first.turn]))
          yield { ...report, notes: [...(report.notes ?? []), assumedClass(graph, claim)] };
      }
    },
  },
};

/** Helm waits only for the pods of a hook that is a Job or a Pod. */
const isAwaited = ({ kind }: KubeObject, { tool, hook }: Turn) =>
  tool === "Helm" ? hook !== undefined && (kind === "Job" || kind === "Pod") : kind !== "CronJob";

function bindsLate(graph: Graph, claim: Claim): boolean {
  const isLate = agreed(classOf(graph, claim).definitions, ({ bindingMode }) => bindingMode) === "WaitForFirstConsumer";
  if (!isLate || claim.volumeName || volumesOf(graph, claim).pairing === "volume-names-claim") return false;
  const configures = ({ kind }: { kind: string }) =>
    ["ConfigMap", "HelmRelease", "Application", "ArgoCD"].includes(kind);
  return !graph
    .resourcesEverywhere(configures)
    .some(({ resource }) => OWN_HEALTH_CHECK.test(JSON.stringify(resource.value)));
}

const OWN_HEALTH_CHECK =
  /health\._?PersistentVolumeClaim|PersistentVolumeClaim:\\n\s*health\.lua|"kind":"PersistentVolumeClaim"[^}]*"check"|"check"[^}]*"kind":"PersistentVolumeClaim"/;

/** It sits on the annotation that parts the two, the earlier one's if it has one. */
function* reportOf(
  graph: Graph,
  message: string,
  ...[first, second]: [[KubeObject, Turn], [KubeObject, Turn]]
): Generator<Report> {
  const key = first[1].phase === second[1].phase ? "weight" : "hook";
  const [[holder, turn], [other, otherTurn]] = first[1][key] ? [first, second] : [second, first];
  const at = turn[key];
  if (!at) return;
  yield {
    at,
    within: holder,
    prediction: { others: [first[0], second[0]] },
    message: `${message} Put both in one ${key === "weight" ? "wave" : "phase"}.`,
    notes: [note(otherTurn[key] ?? other.heading, `${capitalised(other.title)} has its turn here`)],
    fixes: () => [
      key === "weight" ? correctValue(graph, holder, { of: at, value: String(otherTurn.wave) }) : undefined,
    ],
  };
}
