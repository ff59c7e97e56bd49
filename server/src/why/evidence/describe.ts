import { readEventRows } from "./event-rows";
import { BEFORE_MOUNTING, stageOf, type Reference } from "../../live/live-cluster";
import type { Evidence } from "./evidence";
import { readProse } from "./prose";

/** `describe` does not print a built-in object's kind, but each has a field that those after it lack. */
const TELLING_FIELDS = {
  PersistentVolumeClaim: /^(?:Used By|Mounted By|Volume):/m,
  PersistentVolume: /^Reclaim Policy:/m,
  Node: /^Roles:/m,
  Pod: /^(?:Node|QoS Class|Containers):/m,
  Deployment: /^StrategyType:/m,
  StatefulSet: /^Volume Claims:/m,
  DaemonSet: /^Desired Number of Nodes Scheduled:/m,
  CronJob: /^Schedule:/m,
  Job: /^Parallelism:/m,
  ReplicaSet: /^Pods Status:/m,
};

/** Reads what `kubectl describe` prints for one object. */
export function readDescription(text: string, evidence: Evidence): void {
  const field = (label: string) => new RegExp(`^${label}: +([^\\s<]\\S*)`, "m").exec(text)?.[1];
  const all = (pattern: RegExp) => Array.from(text.matchAll(pattern), ([, value = ""]) => value);
  const kind = field("Kind") ?? Object.entries(TELLING_FIELDS).find(([, telling]) => telling.test(text))?.[0] ?? "Pod";
  const [name = "", namespace, status] = ["Name", "Namespace", "Status"].map(field);
  const isTerminating = status === "Terminating";
  const allowsManyNodes = /RWX|ROX/.test(field("Access Modes") ?? "");

  if (kind === "Pod" && status) {
    const hasTriedContainer = all(/^ +Reason: +(\w+)/gm).some((reason) => !BEFORE_MOUNTING.includes(reason));
    const stage = stageOf(status, hasTriedContainer || /^ +State: +Running/m.test(text));
    const [ownerKind, ownerName] = field("Controlled By")?.split("/") ?? [];
    const owner = ownerKind === undefined ? undefined : { kind: ownerKind, name: ownerName };
    const node = field("Node")?.split("/")[0];
    const claims = all(/^ +ClaimName: +(\S+)/gm);
    evidence.pods.add({ name, namespace, node, owner, claims, stage, isTerminating });
  } else if (kind === "PersistentVolumeClaim") {
    evidence.claims.add({ name, namespace, phase: status, volume: field("Volume"), allowsManyNodes, isTerminating });
  } else if (kind === "PersistentVolume") {
    const [claimNamespace, claimName] = field("Claim")?.split("/") ?? [];
    const claim = { kind: "PersistentVolumeClaim", name: claimName, namespace: claimNamespace };
    evidence.volumes.add({ name, claim, reclaimPolicy: field("Reclaim Policy") });
  } else if (kind === "Node") {
    evidence.nodes.add({ name, isReady: !/^ +Ready +(?:False|Unknown)/m.test(text) });
  }

  const about: Reference = { kind, name, namespace };
  // Of the fields, only these say what happened. An annotation or an argument may quote anything.
  const reports = all(/^ *Message: +(.*)/gm);
  const [, events = ""] = /^Events:(.*)/ms.exec(text) ?? [];
  readProse([...reports, readEventRows(events, evidence, about)].join("\n\n"), evidence, about);
}
