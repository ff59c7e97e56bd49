import { containersOf, isInside } from "../kubernetes/container";
import { lookalikeOf } from "../kubernetes/lookalikes";
import type { ServerImage } from "../kubernetes/server-image";
import type { Workload } from "../kubernetes/workload";
import type { Graph } from "../graph/graph";
import { claimMountsOf, imageOf, serversOf, type ClaimedData, type Server } from "./servers";

/** A server that bears no second one, with a data directory that all the workload's pods share. */
export interface SingleWriter {
  readonly server: Server;
  readonly data: ClaimedData;
  readonly secondServer: NonNullable<ServerImage["secondServer"]>;
}

export function secondServerOf({ image, container }: Server): ServerImage["secondServer"] {
  return image.unlockedBy !== undefined && container.flag(image.unlockedBy) ? "unsafe" : image.secondServer;
}

/** `data.doubt` is set where something that cannot be read could move its directory off the claim. */
export function likelySingleWriterOf(graph: Graph, workload: Workload): SingleWriter | undefined {
  const writers = serversOf(graph, workload).flatMap((server) => {
    const { likelyData: data } = server;
    const secondServer = secondServerOf(server);
    return secondServer && data?.on === "claim" && data.isShared && data.place ? { server, data, secondServer } : [];
  });
  return writers.find(({ data }) => !data.doubt) ?? writers[0];
}

export function singleWriterOf(graph: Graph, workload: Workload): SingleWriter | undefined {
  const writer = likelySingleWriterOf(graph, workload);
  return writer?.data.doubt ? undefined : writer;
}

/**
 * The name of a single-writer server whose data may be on a claim that all the pods share. A warning needs certainty,
 * but a doubt is enough to withhold a fix, so this counts a server that a script starts too, and an image
 * that only looks like one.
 */
export function possibleSingleWriterOf(graph: Graph, workload: Workload): string | undefined {
  for (const container of containersOf(workload)) {
    const image = imageOf(graph, container);
    const name = image ? image.secondServer && image.server : lookalikeOf(container);
    if (name === undefined) continue;
    const server = serversOf(graph, workload).find((one) => one.container.written === container.written);
    if (!server && workload.isBatch) continue;
    const data = server?.likelyData;
    if (data?.on === "claim" && !data.isShared) continue;
    const mayHoldData = ({ path = "/" }) => !data || data.doubt !== undefined || isInside(path, data.path);
    const shared = claimMountsOf(graph, container).filter(({ isShared }) => isShared);
    if (shared.some(({ mount }) => mayHoldData(mount))) return name;
  }
  return undefined;
}
