import { firstWriterOf, headSpan } from "../../source/origin";
import { countOf, listed } from "../../source/wording";
import { generatedPrefix } from "../../kubernetes/binding";
import type { BackendKind } from "../../kubernetes/provisioners";
import { NO_PROVISIONER, type Claim, type StorageClass, type Volume } from "../../kubernetes/storage";
import { isWorkload, type Workload } from "../../kubernetes/workload";
import { distinctBy } from "../../source/collections";
import { adoptersOf } from "../../storage/adoption";
import { attachesToOneNode, backendOf } from "../../storage/backend";
import { claimsOfClass } from "../../storage/claims";
import { classOf } from "../../storage/classes";
import { mentionsOf } from "../../storage/custom-resources";
import type { Graph } from "../../graph/graph";
import { usersOf } from "../../storage/mounts";
import { podCountOf } from "../../graph/pods";
import { reclaimOf } from "../../storage/reclaim";
import type { Explorer } from "../../graph/explorer";
import { describeProtection } from "../../storage/backups/protection";
import { exposureOf } from "../../inventory/facts";
import { sourceOf } from "../locate";
import { dotted } from "../summary";
import type { Card } from "./card";
import { manyNodesOf } from "./sharing";

const BACKENDS: Record<BackendKind, string> = {
  attached: "A disk that attaches to one node at a time",
  shared: "A network filesystem that many nodes can mount",
  "node-local": "Storage on one node, which its pods must follow",
  "host-path": "A different directory on each node",
};

const FATES = new Map([
  ["Delete", "The volume and its data are destroyed"],
  ["Retain", "The data is kept, and the volume is left Released"],
  ["Recycle", "The volume's files are erased"],
]);

/** `reader` is the workload whose reference is being looked at. */
export function claimCard(graph: Explorer, claim: Claim, reader?: Workload): Card {
  const heading = claimHeading(graph, claim);
  if (isWorkload(claim.owner))
    return { ...heading, facts: { ...templateFacts(graph, claim, claim.owner), ...exposureFacts(graph, claim) } };
  const users = [...usersOf(graph, claim), ...adoptersOf(graph, claim)].flatMap(({ workload }) =>
    workload === reader ? [] : workload.title,
  );
  const others = mentionsOf(graph, claim).map(({ title }) => title);
  return {
    ...heading,
    facts: {
      Backend: backendSentence(graph, claim),
      [reader ? "Also mounted by" : "Mounted by"]: `${listed(users) || "No workload that Claimcheck can see"}.`,
      "Named by": others.length > 0 ? `${listed(others)}.` : undefined,
      "If it is deleted": fateOf(graph, claim),
      ...exposureFacts(graph, claim),
    },
  };
}

function exposureFacts(graph: Explorer, claim: Claim): Card["facts"] {
  const exposure = exposureOf(graph, claim);
  const { survives, why, goesWithNamespace } = exposure;
  const proviso = goesWithNamespace ? " It is destroyed if its Namespace goes too." : "";
  const outcome = survives === undefined ? "may be destroyed" : survives ? "is kept" : "is destroyed";
  return {
    "If it leaves the manifests": claim.site.isLive ? undefined : `The disk ${outcome}, since ${why}.${proviso}`,
    Backup: describeProtection(exposure),
  };
}

/** The class is a link where it is defined in one place. No field leads to a default class. */
function claimHeading(graph: Graph, claim: Claim): Card {
  const { name, isDefault, isAssumed, definitions } = classOf(graph, claim);
  const remark = isAssumed ? " (taken to be the default)" : " (the default)";
  const text = name ? `class ${name}${isDefault ? remark : ""}` : undefined;
  const [only, rival] = distinctBy(definitions, ({ heading }) => sourceOf(heading));
  const link = text && only && !rival ? { text, to: headSpan(firstWriterOf(only.heading.origin)) } : undefined;
  const summary = dotted(claim.accessModes?.join(", "), claim.size?.text, link ? undefined : text);
  return { title: claim.title, summary, link };
}

function backendSentence(graph: Graph, claim: Claim): string {
  const backend = backendOf(graph, claim);
  if (!backend) return "Not known: a value is templated, or rival definitions disagree.";
  const { kind, isAssumed, evidence } = backend;
  const { outcome, mode = "" } = manyNodesOf(graph, claim) ?? {};
  if (outcome === "refused") return `None. The claim stays Pending, since ${evidence}, which cannot give ${mode}.`;
  if (outcome === "granted") return `A volume that many nodes can mount, since ${evidence}, which gives ${mode}.`;
  if (isAssumed) {
    const isTakenForDisk = attachesToOneNode(graph, claim);
    return `${isTakenForDisk ? "Taken to be a disk that attaches to one node" : "Not known"}, since ${evidence}.`;
  }
  if (outcome === "open") return `A disk, since ${evidence}. Many nodes can attach it only if it supports ${mode}.`;
  return `${BACKENDS[kind]}, since ${evidence}.`;
}

function fateOf(graph: Graph, claim: Claim): string {
  const { policy, deciders } = reclaimOf(graph, claim);
  const claimChange = FATES.get(policy ?? "");
  if (!claimChange)
    return "The data is destroyed unless the volume's reclaim policy is Retain, which is not known here.";
  return `${claimChange} (${policy ?? ""}, from ${listed(deciders.map(({ title }) => title))}).`;
}

const AFTER_NODE_LOSS: Record<BackendKind, string> = {
  attached: "Its disk then follows the new pod.",
  shared: "The new pod then mounts the same files.",
  "node-local": "The new pod then stays Pending, since the data is on that node.",
  "host-path": "The new pod then starts without the data.",
};

function templateFacts(graph: Graph, template: Claim, set: Workload): Card["facts"] {
  const count = podCountOf(graph, set)?.max;
  const first = set.spec("ordinals", "start")?.integer ?? 0;
  const nameAt = (index: number | string) => `${generatedPrefix(template) ?? "TEMPLATE-SET"}-${index}`;
  const names = !count ? nameAt("N") : count === 1 ? nameAt(first) : `${nameAt(first)} … ${nameAt(first + count - 1)}`;
  const backend = backendOf(graph, template);
  const whenScaled = set.spec("persistentVolumeClaimRetentionPolicy", "whenScaled");
  const kept = "The extra claims are kept, and are used again on scaling up.";
  const deleted = "The extra claims are deleted, since whenScaled is Delete.";
  return {
    Makes: `${names}, one for each pod.`,
    Backend: backendSentence(graph, template),
    "Replacing a pod":
      "The new pod gets the same claim, on any node that its volume can reach. The number of claims does not grow.",
    "Scaling down": whenScaled?.isUnknown ? undefined : whenScaled?.text === "Delete" ? deleted : kept,
    "Losing a node":
      "The pod is replaced only once the node is deleted or marked out of service. " +
      (backend && !backend.isAssumed && !manyNodesOf(graph, template) ? AFTER_NODE_LOSS[backend.kind] : ""),
    "If a claim is deleted": fateOf(graph, template),
  };
}

function fateUnder(policy: string | undefined): string | undefined {
  const claimChange = FATES.get(policy ?? "");
  return claimChange && `${claimChange} (${policy ?? ""}).`;
}

export function volumeCard(volume: Volume): Card {
  return {
    title: volume.title,
    summary: dotted(volume.accessModes?.join(", "), volume.size?.text, volume.source?.type),
    facts: { "If its claim is deleted": fateUnder(volume.reclaimPolicy) },
  };
}

const BINDING = new Map([
  ["Immediate", "At once, before the scheduler has picked a node for the pod."],
  ["WaitForFirstConsumer", "Once the scheduler has picked a node for its first pod."],
]);

export function classCard(graph: Graph, storageClass: StorageClass): Card {
  const claims = distinctBy(claimsOfClass(graph, storageClass), ({ value }) => sourceOf(value));
  const provisions = storageClass.provisioner?.text !== NO_PROVISIONER;
  return {
    title: storageClass.title,
    summary: dotted(storageClass.provisioner?.text, storageClass.isDefault ? "the default" : undefined),
    facts: {
      "A claim binds": BINDING.get(storageClass.bindingMode ?? ""),
      "If a claim is deleted": provisions ? fateUnder(storageClass.reclaimPolicy) : "Its volume's own policy decides.",
      "Used by": claims.length > 0 ? `${countOf(claims.length, "claim")}.` : undefined,
    },
  };
}
