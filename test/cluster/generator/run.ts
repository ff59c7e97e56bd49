import { outcomeOf, scenario, type Outcome } from "../harness";
import type { GeneratedScenario } from "./generate";

/**
 * A pod that is pinned to a node gets a zone for each node, which forces the bad placement of a zonal disk. For other
 * pods all nodes share one zone, since the configuration tells Claimcheck only how many nodes there are.
 */
export function runScenario({ files, nodes, traits }: GeneratedScenario): Promise<Outcome> {
  const manifests = Object.entries(files).flatMap(([path, text]) => (path === ".claimcheck.yaml" ? [] : text));
  const zones = traits.affinity === "node-name" || traits.affinity === "node-selector" ? nodes : 1;
  return scenario({ nodes, zones, defaultClass: false }, (cluster) =>
    outcomeOf(cluster, manifests.join("---\n"), "post"),
  );
}
