import { HOSTNAME } from "../kubernetes/nodes";
import type { Claim } from "../kubernetes/storage";
import type { Workload } from "../kubernetes/workload";
import { classOf } from "../storage/classes";
import type { Graph } from "../graph/graph";
import { backendOf } from "../storage/backend";
import { openSelectionOf } from "../scheduling/limits";
import type { Note } from "./rule";

/** For a finding that rests on the claim's class. Nothing where that is known. */
export function assumedClass(graph: Graph, claim: Claim): Note | undefined {
  const { definitions, isAssumed } = classOf(graph, claim);
  const [definition] = definitions;
  if (!isAssumed || !definition) return undefined;
  return {
    at: definition.heading.origin,
    message: "This is taken to be the default class",
    assumption: {
      about: "default-class",
      sentence:
        `This assumes that ${definition.title} is the cluster's default, although nothing here deploys it with the claim. ` +
        "Set cluster.defaultStorageClass in .claimcheck.yaml to say which is.",
    },
  };
}

/** For a finding that would not hold if the workload's node selection matched only one node. */
export function assumedNodes(graph: Graph, workload: Workload): Note | undefined {
  const requirement = openSelectionOf(graph, workload);
  return (
    requirement && {
      at: requirement.written.origin,
      message: "This is taken to match several nodes",
      assumption: {
        about: "node-labels",
        sentence:
          `This assumes that the label ${requirement.key} selects several nodes. If it selects one, name that node by ` +
          `${HOSTNAME}, or set cluster.snapshot in .claimcheck.yaml.`,
      },
    }
  );
}

/** For a finding that would not hold unless the claim is an attached disk. Nothing where that is known. */
export function assumedBackend(graph: Graph, claim: Claim): Note | undefined {
  const backend = backendOf(graph, claim);
  if (!backend?.isAssumed) return undefined;
  return {
    at: (backend.at ?? claim.spec("accessModes") ?? claim.heading).origin,
    message: "This is taken to be an attached disk",
    assumption: { about: "backend", sentence: `This assumes an attached disk, since ${backend.evidence}.` },
  };
}
