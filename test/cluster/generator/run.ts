import { outcomeOf, scenario, type Outcome } from "../harness";
import type { GeneratedScenario } from "./generate";

/** All nodes share one zone, since the configuration has no way to tell Claimcheck of others. */
export function runScenario({ files, nodes }: GeneratedScenario): Promise<Outcome> {
  const manifests = Object.entries(files).flatMap(([path, text]) => (path === ".claimcheck.yaml" ? [] : text));
  return scenario({ nodes, zones: 1, defaultClass: false }, (cluster) => outcomeOf(cluster, manifests.join("---\n")));
}
