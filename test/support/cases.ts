import { expect, test } from "vitest";
import { analyse } from "./analysis";

const OF_PLACEMENT = ["placement-conflict", "not-enough-nodes", "anti-affinity-rollout"];

function verdictOf({ severity, rule, occurrences: [{ prediction }] }) {
  const faults = [...new Set(prediction.faults)].sort();
  const cause = [...faults, ...(prediction.isInRollout ? ["rollout"] : [])].join(" ");
  return `${severity} ${rule}${OF_PLACEMENT.includes(rule) ? `: ${cause}` : ""}`;
}

/** Defines a test that these files give exactly these findings, each as `severity rule`. One of placement has its cause too. */
export function gives(verdicts, name, files, context = {}) {
  test(name, () => {
    const { findings, skipped } = analyse(files, context);
    expect({ verdicts: findings.map(verdictOf), skipped }).toEqual({ verdicts: [verdicts].flat(), skipped: [] });
  });
}

export const quiet = (name, files, context = {}) => gives([], `quiet: ${name}`, files, context);

/** Defines a test that the one finding in these files offers exactly these fixes. */
export function offers(ids, name, files, context = {}) {
  test(name, async () => {
    const analysis = analyse(files, context);
    expect(analysis.findings).toHaveLength(1);
    expect((await analysis.fixes()).map(({ id }) => id)).toEqual(ids.split(" ").filter(Boolean));
  });
}

export const nodes = (count) => ({ config: { cluster: { nodes: count } } });

/** A context whose snapshot holds these objects. Its file goes among the others. */
export const SNAPSHOT = { config: { cluster: { snapshot: "cluster.yaml" } } };
