import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { collectionPath, type Api } from "./api";
import { diskOf } from "./disks";
import { DEFAULT_CLASS, GATHERS, GENERATED, POOL, scenarioOf } from "./names";
import { enqueue } from "./turnstile";

/** Serves and registers a webhook for new pods and claims, whether a test, a script or a controller makes them. */
export async function serveAdmission(api: Api, key: string) {
  const { certificate } = api.connection;
  const server = createServer({ key, cert: certificate, keepAliveTimeout: 0 }, (request, reply) => {
    json(request)
      .then((body) => review(api, body))
      .then((answer) => reply.setHeader("content-type", "application/json").end(JSON.stringify(answer)))
      .catch((error) => reply.writeHead(500).end(String(error)));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const webhook = (name: string, group: string, resources: string[], label: string) => ({
    name: `${name}.claimcheck.test`,
    clientConfig: { url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`, caBundle: btoa(certificate) },
    [label === POOL ? "namespaceSelector" : "objectSelector"]: {
      matchExpressions: [{ key: label, operator: "Exists" }],
    },
    rules: [{ operations: ["CREATE"], apiGroups: [group], apiVersions: ["v1"], resources }],
    admissionReviewVersions: ["v1"],
    sideEffects: "None",
    timeoutSeconds: 30,
  });
  await api.create("/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations", {
    metadata: { name: "scenarios" },
    webhooks: [
      webhook("scenarios", "", ["pods", "persistentvolumeclaims"], POOL),
      webhook("generated", "apps", ["deployments", "replicasets", "statefulsets", "daemonsets"], GENERATED),
    ],
  });
  return () => server.close().closeAllConnections();
}

async function review(api: Api, { apiVersion, kind, request: { uid, namespace, object } }) {
  if (object.kind === "Pod") {
    if (object.metadata.annotations?.[GATHERS]) gather(object);
    else repel(object);
    enqueue(object);
  } else if (object.kind === "PersistentVolumeClaim") {
    await classify(api, scenarioOf(namespace), object);
  }
  const patch = [
    { op: "add", path: "/spec", value: object.spec },
    { op: "add", path: "/metadata/labels", value: object.metadata.labels ?? {} },
    // The API server then stops tracking who wrote each field, which is much of the cost of a write.
    ...(object.metadata.labels?.[GENERATED] ? [{ op: "add", path: "/metadata/managedFields", value: [] }] : []),
  ];
  const encoded = Buffer.from(JSON.stringify(patch)).toString("base64");
  return { apiVersion, kind, response: { uid, allowed: true, patchType: "JSONPatch", patch: encoded } };
}

/**
 * Forces the bad placement: a pod avoids those that share a volume with it, and then all others.
 * These are only preferences, so whatever really holds pods on one node still does.
 */
function repel({ metadata, spec }) {
  const shared = (spec.volumes ?? []).map((volume) => volume.persistentVolumeClaim?.claimName ?? diskOf(volume));
  const labels = shared.filter(Boolean).map((name) => ({
    [`claimcheck.test/${createHash("sha1").update(name).digest("hex")}`]: "mounted",
  }));
  metadata.labels = Object.assign({ ...metadata.labels }, ...labels);

  const avoid = (weight, matchLabels) => ({
    weight,
    podAffinityTerm: { topologyKey: "kubernetes.io/hostname", labelSelector: { matchLabels } },
  });
  const terms = [avoid(1, {}), ...labels.map((label) => avoid(100, label))];
  const affinity = (spec.affinity ??= {});
  const attractions = affinity.podAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [];
  const repulsions = ((affinity.podAntiAffinity ??= {}).preferredDuringSchedulingIgnoredDuringExecution ??= []);
  // One more copy for each preference of the pod's own, to outweigh it.
  for (let copy = 0; copy <= attractions.length; copy++) repulsions.push(...terms);
}

/** A pod prefers the node of its fellows, as if the cluster had little room elsewhere. */
function gather({ metadata, spec }) {
  const labelSelector = { matchLabels: { app: metadata.labels.app } };
  const term = { weight: 100, podAffinityTerm: { topologyKey: "kubernetes.io/hostname", labelSelector } };
  (((spec.affinity ??= {}).podAffinity ??= {}).preferredDuringSchedulingIgnoredDuringExecution ??= []).push(term, term);
}

/** Does for one scenario what the DefaultStorageClass plugin does for a cluster. */
async function classify(api: Api, id: string, { metadata, spec }) {
  const own = async (resource) => (await api.get(`${collectionPath(resource)}?labelSelector=${POOL}=${id}`)).items;
  // A claim that overtook the volume written for it would be given a new one instead.
  const isPending = ({ status }) => status.phase === "Pending";
  while (!metadata.labels?.[GENERATED] && (await own("persistentvolumes")).some(isPending)) await sleep(50);

  if (metadata.annotations?.["volume.beta.kubernetes.io/storage-class"] !== undefined) return;
  if (spec.storageClassName === undefined) {
    const defaults = (await own("storageclasses")).filter((c) => c.metadata.annotations?.[DEFAULT_CLASS] === "true");
    const newestFirst = defaults.sort(
      (a, b) => Number(b.metadata.resourceVersion) - Number(a.metadata.resourceVersion),
    );
    spec.storageClassName = newestFirst[0]?.metadata.name;
  }
  // Classless volumes have no class name to keep them apart.
  if (!spec.storageClassName && !spec.volumeName) {
    spec.selector = { ...spec.selector, matchLabels: { ...spec.selector?.matchLabels, [POOL]: id } };
  }
}
