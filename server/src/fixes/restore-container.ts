import type { Edit } from "../source/edit/edit";
import { valueSpan } from "../source/origin";
import { parseDocument } from "../source/parse";
import type { Value } from "../source/value";
import { listed } from "../source/wording";
import { containersOf } from "../kubernetes/container";
import { parseImage } from "../kubernetes/image-reference";
import { isWorkload, type Workload } from "../kubernetes/workload";
import type { Graph } from "../graph/graph";
import { claimMountsOf, serversOf } from "../databases/servers";
import type { Change } from "../changes/change";
import type { Restart } from "../changes/mounts/restarts";
import { addVariable } from "./container-edits";
import { commentedAs, remove, replace } from "./editing";
import { defineFix } from "./fix";
import { copiesOf, editedVersionOf } from "./invariants";
import { restoreValue } from "./restore-value";
import { undo } from "./undo";

/** `restore-value`, for all that decides which data a container finds. These only work together. */
export const restoreContainer = defineFix({
  id: restoreValue.id,
  description: restoreValue.description,
  propose(change: Change, restart: Restart) {
    const { workload, name } = restart.containers.after;
    const pair = change.pairOf(workload);
    // What looks like a move may be a new environment, which has no data yet.
    if (pair && pair.before.unit.id !== pair.after.unit.id) return undefined;
    const parts = Object.entries(editsOf(restart)).filter(([, edits]) => edits.length > 0);
    const stateOf = (graph: Graph, one: unknown, container = name) =>
      isWorkload(one) ? dataStateOf(graph, one, container, restart) : undefined;
    const committed = stateOf(change.before, restart.containers.before.workload, restart.containers.before.name);
    return {
      title: `Restore the committed ${listed(parts.map(([field]) => field))}`,
      edits: parts.flatMap(([, edits]) => edits),
      changes: [workload],
      holds: (after: Graph) =>
        copiesOf(change.after, workload).every((copy) => {
          const edited = stateOf(after, editedVersionOf(after, copy));
          if (copy === workload) return edited === committed;
          return (
            edited === stateOf(change.after, copy) || edited === stateOf(change.before, change.predecessorOf(copy))
          );
        }),
    };
  },
});

/** Equal for two versions of a container that find the same data in the same way. */
function dataStateOf(graph: Graph, workload: Workload, name: string | undefined, restart: Restart): string | undefined {
  const container = containersOf(workload).find((one) => one.name === name);
  if (!container) return undefined;
  if (restart.finds === "other-subpath") {
    const { path } = restart.mounts.after.mount;
    return claimMountsOf(graph, container).find(({ mount }) => mount.path === path)?.mount.directory;
  }
  const data = serversOf(graph, workload).find((server) => server.container.name === name)?.likelyData;
  return [restoresImage(restart) && container.image?.text, data?.on === "claim" && data.place].join();
}

const restoresImage = (restart: Restart) =>
  restart.finds === "other-version" ||
  (restart.finds === "other-directory" &&
    restart.servers.before.image.directory !== restart.servers.after.image.directory);

/** By the name of what they restore. */
function editsOf(restart: Restart): Record<string, Edit[]> {
  const { containers, mounts } = restart;
  const ofMount = (key: string) => {
    const committed = mounts.before.mount.written;
    const present = mounts.after.mount.written;
    const before = committed.get(key);
    const after = present.get(key);
    return before?.text === after?.text ? [] : undo(present, committed, { path: [key], before, after });
  };
  return {
    image: restoresImage(restart) ? restoreImage(containers.before.image, containers.after.image) : [],
    mountPath: ofMount("mountPath"),
    subPath: ofMount("subPath"),
    ...(restart.finds !== "other-subpath" && restoreSetting(restart)),
  };
}

function restoreSetting({ data, containers }: Exclude<Restart, { finds: "other-subpath" }>): Record<string, Edit[]> {
  const old = data.before.setting;
  const present = data.after.setting;
  if (old?.text === present?.text) return {};
  if (old && present) return { [present.name]: [replace(present.at, old.at.toJSON())] };
  if (present) return { [present.name]: remove(present.entry) };
  if (!old?.entry || !old.text) return {};
  const index = containers.before.written.get("env")?.items.indexOf(old.entry);
  return { [old.name]: [commentedAs(old.entry, addVariable(containers.after, old.name, old.text, index))] };
}

/** A chart's `tag` or a kustomization's `newTag` writes only the end of the image, so only that end goes back. */
function restoreImage(old: Value | undefined, present: Value | undefined): Edit[] {
  if (old?.text === undefined || present?.text === undefined) return [];
  const { origin } = present;
  if (!origin.indirect && !origin.overrideAt) return [replace(present, old.text)];
  const [was = "", is = ""] = [old.text, present.text].map((text) => text.slice(parseImage(text).name.length + 1));
  const written = origin.overrideAt ? is : parseDocument(valueSpan(origin)).value?.text;
  if (!was || !is || !written?.endsWith(is)) return [];
  return [{ op: "set", target: { ...origin, indirect: false }, path: [], value: written.slice(0, -is.length) + was }];
}
