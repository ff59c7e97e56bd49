import { scenario, type Cluster } from "../harness";
import { idOf, OWNER, podTemplateOf, type Census } from "../harness/census";
import { ZONE } from "../harness/drivers";
import { GATHERS, GENERATED } from "../harness/names";
import { Dice } from "./dice";
import type { Platform } from "./platform";
import { HOOK, VERSION, VERSION_LABEL } from "./workloads";

export type Stage = "hook" | "start" | "drain" | "peak" | "rollout" | "release" | "commit";

/** What the control plane refused in one stage, and how it left the cluster. */
export interface Observation extends Partial<Census> {
  readonly stage: Stage;
  readonly refused: readonly { readonly object: string; readonly reason: string }[];
}

export interface Deployment {
  readonly platform: Platform;
  readonly objects: readonly object[];
  /** The objects that the next commit adds or changes. */
  readonly changes: readonly object[];
}

/** Takes a scenario through its life. Each attempt deals the disks to other zones, and applies in another order. */
export function run({ platform, objects, changes }: Deployment, attempt: number): Promise<Observation[]> {
  const dice = new Dice(`attempt-${attempt}`);
  // Without a snapshot nothing says that the nodes share a zone, so in every other attempt they do not.
  const isParted = !platform.hasSnapshot && attempt % 2 === 1;
  const parted = (node, index) => ({ ...node, labels: { ...node.labels, [ZONE]: `zone-${index % 2}` } });
  const nodes = isParted ? platform.nodes.map(parted) : platform.nodes;
  const zones = [...new Set(nodes.map(({ labels }) => labels[ZONE]))];
  const [isCareful, sets] = [attempt >= 4, [] as string[]];
  // As real provisioners do, it keeps the claims of a StatefulSet's pod together, and deals the pods in turn.
  const zoneOfDisk = (claim: string) => {
    const [, set = claim, ordinal = 0] = /-([^-]+)-(\d+)$/.exec(claim) ?? [];
    if (!sets.includes(set)) sets.push(set);
    // Chance can miss a zone every time, so the careful attempts try each, and the later ones part the disks.
    const turn = Math.floor(attempt / 2) + (attempt >= 8 ? sets.indexOf(set) : 0);
    return zones[((isCareful ? turn : dice.fork(set).below(zones.length)) + Number(ordinal)) % zones.length];
  };
  const placed = attempt >= 10 ? objects.map(gathering) : objects;
  const ordered = attempt % 2 === 0 ? placed : placed.toReversed();
  return scenario({ nodes, defaultClass: false, zoneOfDisk }, (cluster) =>
    live(
      cluster,
      [...classesFor(platform, [...objects, ...changes]), ...ordered].map(owned),
      changes.map(owned),
      isCareful,
    ),
  );
}

/** The others would make no difference. */
function classesFor({ classes }: Platform, objects: readonly object[]) {
  const text = JSON.stringify(objects);
  return classes.filter(({ metadata }) => metadata.annotations || text.includes(`"${metadata.name}"`));
}

/** Spread out, pods can shut another out of every node but one. So those that share no claim are packed. */
function gathering(original) {
  const object = structuredClone(original);
  const { metadata, spec } = podTemplateOf(object) ?? {};
  if (spec && !spec.volumes?.length) metadata.annotations = { ...metadata.annotations, [GATHERS]: "true" };
  return object;
}

function owned(original) {
  const object = structuredClone(original);
  const metadata = podTemplateOf(object)?.metadata;
  if (metadata) metadata.annotations = { ...metadata.annotations, [OWNER]: idOf(object) };
  for (const { metadata } of [object, podTemplateOf(object) ?? [], object.spec?.volumeClaimTemplates ?? []].flat()) {
    metadata.labels = { ...metadata.labels, [GENERATED]: "true" };
  }
  return object;
}

const withSpec = ({ apiVersion, kind, metadata }, spec: object) => ({ apiVersion, kind, metadata, spec });

/** With `goesInTurn`, each workload settles before the next is applied or rolled out. */
async function live(cluster: Cluster, objects, changes, goesInTurn: boolean): Promise<Observation[]> {
  const observations: Observation[] = [];
  const observe = async (stage: Stage, refused: Observation["refused"]) => {
    await (stage === "commit" ? cluster.finishDeletions() : cluster.settle());
    observations.push({ stage, refused, ...cluster.census() });
  };
  const ofKind = (pattern: RegExp) => accepted.filter(({ kind }) => pattern.test(kind));
  const isHealthy = (workload) => observations.at(-1).complete.includes(idOf(workload));

  // Helm applies a release's pre-install hook before the release's claims, and after all that others have deployed.
  const hooks = objects.filter(({ metadata }) => metadata.annotations?.[HOOK] === "pre-install");
  const isEarly = (one) => !podTemplateOf(one) && !hooks.some(({ folder }) => folder === one.folder);
  const early = hooks.length > 0 ? [...objects.filter(isEarly), ...hooks] : [];
  const send = (method: "create" | "patch", some, options?) =>
    cluster.send(
      method,
      some.map((one) => ({ ...one, folder: undefined })),
      options,
    );
  const refused = await send("create", early);
  if (hooks.length > 0) await observe("hook", [...refused]);

  const rest = objects.filter((one) => !early.includes(one));
  const waiting = goesInTurn ? rest.filter(podTemplateOf) : [];
  const atOnce = rest.filter((one) => !waiting.includes(one));
  refused.push(...(await send("create", atOnce)));
  for (const workload of waiting) {
    refused.push(...(await send("create", [workload])));
    await cluster.settle();
  }
  const accepted = objects.filter((one) => !refused.some(({ object }) => object === idOf(one)));
  const scaledTo = (key: string) =>
    ofKind(/Autoscaler/).flatMap(({ metadata: { namespace }, spec }) => {
      const id = idOf({ kind: spec.scaleTargetRef.kind, metadata: { ...spec.scaleTargetRef, namespace } });
      return accepted.filter((one) => idOf(one) === id).map((one) => withSpec(one, { replicas: spec[key] }));
    });
  await send("patch", scaledTo("minReplicas"));
  await observe("start", refused);

  if (ofKind(/Budget/).length > 0)
    observations.push({ ...observations.at(-1), stage: "drain", refused: await cluster.evictEach() });

  const ticks = ofKind(/CronJob/).map((one) => withSpec({ ...one, kind: "Job" }, one.spec.jobTemplate.spec));
  if (ticks.length + scaledTo("maxReplicas").length > 0) {
    await send("patch", scaledTo("maxReplicas"));
    await observe("peak", await send("create", ticks));
  }

  const template = { metadata: { annotations: { "claimcheck.test/rollout": "1" } } };
  const rolled = ofKind(/Deployment|StatefulSet|DaemonSet/).filter(isHealthy);
  // A leader that is rolled out along with its followers makes room for them by moving.
  for (const batch of goesInTurn ? rolled.map((one) => [one]) : [rolled].filter(({ length }) => length > 0)) {
    const patches = batch.map((one) => withSpec(one, { template }));
    await observe("rollout", await send("patch", patches));
  }

  const versioned = accepted.filter((one) => JSON.stringify(one).includes(VERSION_LABEL));
  const released = versioned.map((one) => JSON.parse(JSON.stringify(one).replaceAll(VERSION, "1.5.0")));
  observations.push({ stage: "release", refused: await send("patch", released, { dryRun: true }) });

  if (changes.length > 0) {
    const isLive = (one) => accepted.some((other) => idOf(other) === idOf(one));
    const added = await send(
      "create",
      changes.filter((one) => !isLive(one)),
    );
    await observe("commit", [...added, ...(await send("patch", changes.filter(isLive)))]);
  }
  return observations;
}
