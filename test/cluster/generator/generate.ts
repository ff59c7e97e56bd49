import fc from "fast-check";
import { stringify } from "yaml";
import { manifestsFor } from "./manifests";
import { traits, type Traits } from "./traits";

export interface GeneratedScenario {
  readonly seed: number;
  /** By path: the manifests, and a `.claimcheck.yaml` that gives the node count. */
  readonly files: Readonly<Record<string, string>>;
  readonly nodes: number;
  readonly traits: Traits;
  readonly description: string;
}

export function generateScenario(seed: number): GeneratedScenario {
  // Neighbouring seeds begin with related draws, so the first sample is passed over.
  const [, chosen] = fc.sample(traits, { seed, numRuns: 2, unbiased: true });
  const { storage, workload } = manifestsFor(chosen);
  const yaml = (objects: object[]) => objects.map((o) => stringify(o, { aliasDuplicateObjects: false })).join("---\n");
  return {
    seed,
    files: {
      ".claimcheck.yaml": stringify({ cluster: { nodes: chosen.nodes } }),
      "storage.yaml": yaml(storage),
      "workload.yaml": yaml(workload),
    },
    nodes: chosen.nodes,
    traits: chosen,
    description: Object.entries(chosen)
      .filter(([, value]) => value !== "none")
      .map(([trait, value]) => `${trait}=${value}`)
      .join(" "),
  };
}
