import { dirname } from "node:path/posix";
import { containersOf, type Container } from "../../kubernetes/container";
import { isWorkload, type Workload } from "../../kubernetes/workload";
import { KEY } from "../../index/keys";
import { serversOf } from "../../databases/servers";
import { couldBeEqual } from "../../kubernetes/object";
import { parseImage } from "../../kubernetes/image-reference";
import type { Comparison } from "../matching/comparison";
import { replacementsOf, programOf } from "../matching/replacements";

export interface BeforeAndAfter<Before, After = Before> {
  readonly before: Before;
  readonly after: After;
}

/** What a container of the past is in a workload of the present: the one of its name, of its program, or the one that takes its place. */
export function counterpartOf(comparison: Comparison, container: Container, workload: Workload): Container | undefined {
  const olds = containersOf(container.workload);
  const nexts = containersOf(workload);
  const newcomers = nexts.filter(({ name }) => !olds.some((old) => old.name === name));
  const program = programOf(comparison.before, container);
  return (
    nexts.find(({ name }) => name === container.name) ??
    newcomers.find((next) => programOf(comparison.after, next) === program) ??
    (newcomers.length === 1 && olds.length === nexts.length ? newcomers[0] : undefined)
  );
}

/** The containers that live on, and that the change may start in another way. */
export function containerPairsOf(comparison: Comparison): BeforeAndAfter<Container>[] {
  return workloadPairsOf(comparison).flatMap((workloads) =>
    containersOf(workloads.before).flatMap((before) => {
      const after = counterpartOf(comparison, before, workloads.after);
      return after ? { before, after } : [];
    }),
  );
}

function workloadPairsOf(comparison: Comparison): BeforeAndAfter<Workload>[] {
  const { pairs, gone, files, after: graph } = comparison;
  // A workload whose file is untouched still changes with a ConfigMap beside it.
  const untouched = [...new Set(files.map((path) => dirname(path)))].flatMap((folder) =>
    graph
      .unordered(KEY.workloads, folder)
      .filter((one) => !one.site.build && one.site.folder === folder && comparison.predecessorOf(one) === one),
  );
  return [
    ...pairs.filter(({ how }) => how !== "new-build").map(({ before, after }) => [before.object, after.object]),
    ...gone.flatMap(({ object }) =>
      isWorkload(object) ? replacementsOf(comparison, object).map((replacement) => [object, replacement]) : [],
    ),
    ...untouched.filter((one) => isWorkload(one) && serversOf(graph, one).length > 0).map((one) => [one, one]),
  ].flatMap(([before, after]) =>
    isWorkload(before) && isWorkload(after) && after.kind !== "Job" && couldBeEqual(before.namespace, after.namespace)
      ? { before, after }
      : [],
  );
}

const initsThatMount = ({ workload }: Container, volumeName: string | undefined) =>
  containersOf(workload, "initContainers").filter(
    (init) => init.hasUnknownMounts || init.mounts.some((mount) => mount.volumeName === volumeName),
  );

/** Whether an init container that is made for it upgrades the data on a volume. */
export const isUpgraded = (container: Container, volumeName: string | undefined): boolean =>
  initsThatMount(container, volumeName).some(({ image }) => image?.text?.includes("pgautoupgrade"));

const ONLY_PREPARES = /^((ba)?sh +-\w*c +)?((chown|chmod|chgrp|mkdir|set|echo)\b[^;&|\n]*[;&|\s]*)+$/;

/** A clause on the init container that may move the data on a volume: one that mounts it, and runs something new. */
export function doubtAboutMigration(
  { before, after }: BeforeAndAfter<Container>,
  volumeName: string | undefined,
): string | undefined {
  const workOf = ({ image, words, written }: Container) =>
    JSON.stringify([parseImage(image?.text ?? "").name, words, written.get("env")]);
  const olds = containersOf(before.workload, "initContainers").map(workOf);
  const init = initsThatMount(after, volumeName).find(
    (one) => !olds.includes(workOf(one)) && !ONLY_PREPARES.test(one.words.map(({ text }) => text).join(" ")),
  );
  return init && `init container "${init.name ?? ""}" moves or upgrades the data`;
}
