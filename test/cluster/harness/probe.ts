import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { collectionPath, objectPath, type Api } from "./api";

/**
 * Sends an unschedulable Deployment through the controllers and the scheduler. Their queues are first in, first out,
 * so when it comes back they have dealt with what came before it, however busy the machine is.
 */
export async function probe(api: Api) {
  const name = `probe-${randomUUID()}`;
  const labels = { probe: name };
  const deployment = await api.create(collectionPath("deployments", "default"), {
    metadata: { name },
    spec: {
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: { nodeSelector: labels, containers: [{ name: "probe", image: "probe" }] },
      },
    },
  });
  const query = `watch=1&resourceVersion=0&timeoutSeconds=30&labelSelector=probe=${name}`;
  const stream = await api.open("GET", `${collectionPath("pods", "default")}?${query}`);
  try {
    for await (const line of createInterface(stream).on("error", () => stream.destroy())) {
      if (JSON.parse(line).object.status.conditions) return;
    }
    throw new Error("The controllers or the scheduler did not answer.");
  } finally {
    stream.destroy();
    await api.delete(objectPath("deployments", deployment));
  }
}

let latest: Promise<void> = Promise.resolve();
let next: Promise<void> | undefined;

/** Waits for a probe that starts after this call. Callers share one, to spare the control plane. */
export function sharedProbe(api: Api) {
  const start = () => {
    next = undefined;
    return probe(api);
  };
  next ??= latest = latest.then(start, start);
  return next;
}
