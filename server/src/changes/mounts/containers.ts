import { isSameValue } from "../../source/value";
import { containersOf, type Container } from "../../kubernetes/container";
import type { Workload } from "../../kubernetes/workload";
import type { Comparison } from "../matching/comparison";
import { programOf } from "../matching/heirs";

export interface BeforeAndAfter<Before, After = Before> {
  readonly before: Before;
  readonly after: After;
}

/** What a container of the past is in a workload of the present: the one of its name, of its program, or the only one. */
export function counterpartOf(comparison: Comparison, container: Container, workload: Workload): Container | undefined {
  const olds = containersOf(container.workload);
  const nexts = containersOf(workload);
  const newcomers = nexts.filter(({ name }) => !olds.some((old) => old.name === name));
  const program = programOf(comparison.before, container);
  return (
    nexts.find(({ name }) => name === container.name) ??
    newcomers.find((next) => programOf(comparison.after, next) === program) ??
    (olds.length === 1 && nexts.length === 1 ? nexts[0] : undefined)
  );
}

/** Whether an init container may move or upgrade the data on a volume: one that mounts it has changed, or is made for that. */
export function mayBeMigrated({ before, after }: BeforeAndAfter<Container>, volumeName: string | undefined): boolean {
  const olds = containersOf(before.workload, "initContainers");
  return containersOf(after.workload, "initContainers").some(
    (init) =>
      (init.hasUnknownMounts || init.mounts.some((mount) => mount.volumeName === volumeName)) &&
      (init.image?.text?.includes("pgautoupgrade") === true ||
        !olds.some((old) => isSameValue(old.written, init.written))),
  );
}
