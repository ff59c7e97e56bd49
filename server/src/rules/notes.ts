import { Mapping, type Value } from "../source/value";
import { countOf, capitalised } from "../source/wording";
import { REQUIRED } from "../kubernetes/pod-terms";
import type { PodCount } from "../kubernetes/scaling";
import type { Workload } from "../kubernetes/workload";
import { backendOf } from "../storage/backend";
import type { Graph } from "../graph/graph";
import type { ResolvedMount } from "../storage/mounts";
import { versionedName, type Data, type Server } from "../databases/servers";
import { volumesOf } from "../storage/volumes";
import { assumedClass } from "./assumptions";
import type { Note, Report } from "./rule";

export const note = (value: Value | undefined, message: string): Note | undefined =>
  value && { at: value.origin, message };

export const cause = (value: Value | undefined, message: string): Note | undefined =>
  value && { at: value.origin, message, isCause: true };

/** From a mount to the claim, and on to the evidence for its backend. */
export function chainOf(graph: Graph, { workload, claim, claimName }: ResolvedMount): (Note | undefined)[] {
  const backend = backendOf(graph, claim);
  const restsOnClass = !claim.isOnePod && volumesOf(graph, claim).volumes.length === 0;
  return [
    cause(claim.spec("accessModes"), `${capitalised(claim.title)} is ${claim.accessModes?.join(", ") ?? ""}`),
    cause(claimName, `${workload.title} mounts it here`),
    backend?.at === claim.className ? undefined : cause(claim.className, "It names its class here"),
    backend && cause(backend.at, capitalised(backend.evidence)),
    restsOnClass ? assumedClass(graph, claim) : undefined,
  ];
}

/** `runs 3 pods` */
export function runs({ kind, isBatch }: Workload, { max, initial, autoscaler }: PodCount): string {
  if (kind === "DaemonSet") return "runs a pod on every node";
  if (autoscaler && initial < max) return `scales up to ${max} pods`;
  return `runs ${countOf(max, "pod")}${isBatch ? " at once" : ""}`;
}

export const IN_TURN = "A Job's pods get their turn as others end, so that matters only if they must run together.";

/** For pods that wait for their siblings. A Job's pods end, and the manifests do not show whether they need one another. */
export function unlessInTurn({ isBatch }: Workload, report: Report): Report {
  return isBatch ? { ...report, severity: "info", message: `${report.message} ${IN_TURN}` } : report;
}

/** For two workloads of which one is deployed to a namespace that nothing shows. */
export const ONE_NAMESPACE = " That matters only if both go to one namespace.";

export function scaling({ autoscaler, max }: PodCount): Note | undefined {
  return autoscaler && cause(autoscaler.spec(autoscaler.maxKey), `${autoscaler.title} allows ${max} pods`);
}

const PLACEMENT_KEYS = ["affinity", "podAffinity", "nodeAffinity", REQUIRED, "nodeSelector", "nodeName"];

/** Where a patch took away what would have held the pods on one node. */
export function removedPlacement({ podSpec }: Workload): Note[] {
  const affinity = podSpec?.get("affinity");
  return removed([podSpec, affinity, affinity?.get("podAffinity")], PLACEMENT_KEYS);
}

export function removedStrategy(workload: Workload): Note[] {
  const holders = [workload.spec(), workload.spec("strategy"), workload.spec("strategy", "rollingUpdate")];
  return removed(holders, ["strategy", "type", "rollingUpdate", "maxUnavailable"]);
}

function removed(holders: readonly (Value | undefined)[], keys: readonly string[]): Note[] {
  return holders
    .flatMap((holder) =>
      holder instanceof Mapping ? [...(holder.deleted ?? [])].filter(([key]) => !holder.get(key)) : [],
    )
    .filter(([key]) => keys.includes(key))
    .map(([key, at]) => ({ at, message: `A patch removes ${key} here`, isCause: true, isRemoval: true }));
}

/** From a server's image to the mount that holds its data. */
export function dataNotes({ image, imageValue }: Server, data: Data): (Note | undefined)[] {
  return [
    cause(imageValue, `The image runs ${versionedName(image)}`),
    cause(data.setting?.at, `${data.setting?.name ?? ""} sets its data directory`),
    data.on === "claim" ? cause(data.mount.pathValue, `${capitalised(data.title)} is mounted here`) : undefined,
  ];
}
