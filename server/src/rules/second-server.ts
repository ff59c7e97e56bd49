import type { Workload } from "../kubernetes/workload";
import type { Graph } from "../graph/graph";
import { possibleSingleWriterOf, singleWriterOf, type SingleWriter } from "../databases/writers";

/** What comes of two servers on one directory, as a sentence. */
export function outcomeOf({ server: { image }, secondServer }: SingleWriter): string {
  return {
    corrupts: `${image.server}'s lock does not reach across containers, so both will write, which corrupts the data.`,
    "locked-out": `The second ${image.server} cannot take the lock, so it will wait or restart for as long as the first runs.`,
    unsafe: `Nothing stops both from writing to it, and ${image.server} must have one writer.`,
  }[secondServer];
}

/** The way out for a workload that may run a single-writer server, to stand in place of the usual advice. */
export function singleWriterAdvice(graph: Graph, workload: Workload, wayOut: string): string | undefined {
  const writer = singleWriterOf(graph, workload);
  if (writer) return `On one node, two servers would open one data directory. ${outcomeOf(writer)} ${wayOut}`;
  const server = possibleSingleWriterOf(graph, workload);
  return server && `Two ${server} servers must not share a data directory. ${wayOut}`;
}

export const USE_RECREATE = "Use the Recreate strategy.";
export const RUN_ONE = "Run one pod, or give each its own claim.";
