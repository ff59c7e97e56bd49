import type { Value } from "../source/value";
import { onlyNode } from "../kubernetes/nodes";
import { KubeObject } from "../kubernetes/object";
import { backendNamedBy, driverNamed, SOURCE_BACKENDS, type BackendKind } from "../kubernetes/provisioners";
import type { Claim, Volume } from "../kubernetes/storage";
import { classOf, provisionersOf, type Provisioner } from "./classes";
import { agreed, query, type Graph } from "../graph/graph";
import { follow } from "../graph/references";
import { volumesOf } from "./volumes";

/** What stands behind a claim, and how that is known. */
export interface Backend {
  readonly kind: BackendKind;
  /** Nothing shows the backend, so it is taken to be an attached disk. */
  readonly isAssumed?: boolean;
  /** A clause such as `class "fast" uses ebs.csi.aws.com`. */
  readonly evidence: string;
  readonly at?: Value;
}

const kindOf = (backend: Backend | undefined) => backend?.kind;

/** Nothing where a value is templated or rivals disagree. */
export const backendOf = query((graph, claim: Claim): Backend | undefined => {
  const { volumes, isUnknown } = volumesOf(graph, claim);
  const ofVolumes = agreed(volumes, (volume) => backendOfVolume(graph, claim, volume), kindOf);
  if (isUnknown) return ofVolumes?.kind === "attached" ? ofVolumes : undefined;
  return volumes.length > 0 ? ofVolumes : backendOfClass(graph, claim);
});

function backendOfVolume(graph: Graph, claim: Claim, volume: Volume): Backend | undefined {
  const { source, nodeLimit, title } = volume;
  if (!source || source.value.isUnknown) return undefined;
  if (nodeLimit && (source.type === "hostPath" || onlyNode([nodeLimit]))) {
    return { kind: "node-local", evidence: `${title} is pinned to a node`, at: nodeLimit.written };
  }
  const kind = SOURCE_BACKENDS.get(source.type);
  if (kind) return { kind, evidence: `${title} is of type ${source.type}`, at: source.value };
  const driver = source.value.get("driver");
  if (driver?.string === undefined) return undefined;
  const evidence = `${title} uses ${driver.string}`;
  const known = driverNamed(driver.string).backend;
  return (
    backendOfDriver(graph, claim, driver.string, known) ??
    (known && { kind: known, evidence, at: driver }) ??
    configuredBackend(graph, claim) ??
    assumed(`${evidence}, which is not a driver that Claimcheck knows`, driver)
  );
}

function backendOfClass(graph: Graph, claim: Claim): Backend | undefined {
  const { name, definitions, isUnknown, isDefault } = classOf(graph, claim);
  if (isUnknown) return configuredBackend(graph, claim);
  const provisioners = provisionersOf(graph, claim);
  if (provisioners.length > 0) return agreed(provisioners, (one) => backendOfProvisioner(graph, claim, one), kindOf);
  const configured = configuredBackend(graph, claim);
  if (configured || definitions.length > 0) return configured;
  if (name === undefined) return assumed("the cluster's default class is not known");
  if (name === "") return assumed("its volume is not in these manifests");
  const hinted = backendNamedBy(name);
  // A name may excuse a ReadWriteOnce claim, but it is too little to tie any other to a node.
  if (hinted === "shared" || (hinted && claim.isOneNode))
    return { kind: hinted, evidence: `the name of class "${name}" suggests it`, at: claim.className };
  return assumed(
    `${isDefault ? "the default " : ""}class "${name}" is not defined in these manifests`,
    claim.className,
  );
}

function backendOfProvisioner(graph: Graph, claim: Claim, { name, driver, definition }: Provisioner): Backend {
  const at = definition?.provisioner ?? claim.className;
  const evidence = definition
    ? `${definition.title} uses ${name}`
    : `a class named "${classOf(graph, claim).name ?? ""}" usually uses ${name}`;
  const kind = driver.backend;
  return (
    (definition && backendOfDriver(graph, claim, name, kind)) ??
    configuredBackend(graph, claim) ??
    (kind ? { kind, evidence, at } : assumed(`${evidence}, which does not show what its volumes are`, at))
  );
}

/** A CSIDriver says whether volumes attach. It does not say whether they are pinned, so a local driver stays local. */
function backendOfDriver(
  graph: Graph,
  claim: Claim,
  name: string,
  known: BackendKind | undefined,
): Backend | undefined {
  const { matches } = follow(graph, claim, "CSIDriver", KubeObject, name);
  const attaches = agreed(matches, (driver) => driver.spec("attachRequired")?.text ?? "true");
  const [driver] = matches;
  if (!driver || known === "node-local") return undefined;
  const at = driver.spec("attachRequired") ?? driver.heading;
  if (attaches === "true") return { kind: "attached", evidence: `${driver.title} attaches its volumes`, at };
  return { kind: "shared", evidence: `${driver.title} does not attach its volumes`, at };
}

function configuredBackend(graph: Graph, claim: Claim): Backend | undefined {
  const { name = "" } = classOf(graph, claim);
  const cluster = graph.cluster(claim);
  const kind = cluster.backendOf(name);
  const at = cluster.written("storageClasses", name);
  return kind && { kind, evidence: `the configuration says that class "${name}" is ${kind}`, at };
}

const assumed = (evidence: string, at?: Value): Backend => ({ kind: "attached", isAssumed: true, evidence, at });

/** Whether Kubernetes will refuse to attach the claim's volume to a second node. It reads the volume's modes for that. */
export function attachesToOneNode(graph: Graph, claim: Claim): boolean {
  if (!claim.isOneNode || backendOf(graph, claim)?.kind !== "attached") return false;
  return !volumesOf(graph, claim).volumes.some((volume) => volume.allowsManyNodes);
}

/** Why only one pod at a time can mount a claim. */
export type OnePodLimit =
  | { readonly by: "access-mode" }
  /** The class lacks the parameter, so the driver refuses the second mount. */
  | { readonly by: "driver"; readonly provisioner: string; readonly parameter: string };

export function onePodLimitOf(graph: Graph, claim: Claim): OnePodLimit | undefined {
  if (claim.isOnePod) return { by: "access-mode" };
  if (claim.volumeMode !== "Filesystem" || backendOf(graph, claim)?.kind !== "node-local") return undefined;
  // A volume that was made by hand does not have the parameters of its class.
  const { pairing } = volumesOf(graph, claim);
  const provisioners = pairing === "none" || pairing === "live" ? provisionersOf(graph, claim) : [];
  const [first] = provisioners;
  const parameter = agreed(provisioners, ({ driver }) => driver.onePodWithout);
  return first && parameter !== undefined ? { by: "driver", provisioner: first.name, parameter } : undefined;
}

/** Whether all the pods that mount the claim at one time have to be on one node. */
export function tiesToOneNode(graph: Graph, claim: Claim): boolean {
  return claim.isOnePod || attachesToOneNode(graph, claim) || backendOf(graph, claim)?.kind === "node-local";
}
