import { countOf } from "../source/wording";
import type { Service } from "../service/service";

/** Does all the work, helm's too. A run that takes more than a moment shows its progress on a terminal. */
export async function finishWithProgress(service: Service): Promise<void> {
  const { stderr } = process;
  if (!stderr.isTTY) return service.finishWithCharts();
  let due = performance.now() + 500;
  const show = (words: () => string) => {
    if (performance.now() < due) return;
    due = performance.now() + 100;
    stderr.write(`\r${words()}…`);
    stderr.clearLine(1);
  };
  const { renders } = service;
  do {
    while (renders.isBusy) {
      await renders.idle("any");
      show(() => `Rendering charts: ${countOf(renders.count, "run")} of helm to go`);
    }
    for (let progress = service.step(); progress; progress = service.step()) {
      const { done, total } = progress;
      show(() => (total ? `Reading file ${done} of ${total}` : service.isIndexing ? "Finding files" : "Checking"));
    }
  } while (renders.count > 0);
  stderr.write("\r");
  stderr.clearLine(0);
}
