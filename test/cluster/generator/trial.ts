import { compare, type Comparison } from "./compare";
import { generateScenario } from "./generate";
import { predictionsFor } from "./predictions";
import { keep, recordingOf } from "./recording";
import { Relations } from "./relations";
import { run } from "./run";

/** A warning says what can go wrong, and where pods and disks land is partly chance. */
const MOST_RUNS = 12;

/** Compares the findings for a seed with what the control plane does. `shelf` is a folder that keeps the runs. */
export async function trialOf(seed: number, shelf?: string): Promise<Comparison & { areNodesGiven: boolean }> {
  const scenario = generateScenario(seed);
  const [recording, predictions] = await Promise.all([recordingOf(scenario, shelf), predictionsFor(scenario)]);
  const { runs, objects, changes } = recording;
  for (;;) {
    const comparison = runs.length > 0 ? compare(predictions, runs, new Relations(objects, changes)) : undefined;
    const isOpen = comparison?.predictions.some(
      ({ severity, verdict }) => severity === "warning" && verdict === "false",
    );
    if (comparison && (!isOpen || runs.length >= MOST_RUNS))
      return { ...comparison, areNodesGiven: scenario.platform.areNodesGiven };
    runs.push(await run({ ...recording, platform: scenario.platform }, runs.length));
    if (shelf) keep(scenario, shelf, recording);
  }
}
