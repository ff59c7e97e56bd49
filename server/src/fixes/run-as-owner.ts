import { containersOf } from "../kubernetes/container";
import type { Graph } from "../graph/graph";
import type { OwnerChange } from "../changes/mounts/owners";
import { replace, set } from "./editing";
import { defineFix } from "./fix";
import { inEveryBuild } from "./postconditions";

export const runAsOwner = defineFix({
  id: "run-as-owner",
  description: "Sets `runAsUser` to the user who owns the files. Not offered where that is root, or is not known.",
  propose(graph: Graph, { containers: { after: container }, owner }: OwnerChange) {
    if (!owner) return undefined;
    const { workload, name } = container;
    const written = container.security("runAsUser");
    return {
      title: `Run as user ${owner}, who owns the files`,
      edits: [written ? replace(written, owner) : set(container.written, ["securityContext", "runAsUser"], owner)],
      changes: [workload],
      holds: inEveryBuild(graph, [workload], ({ edited }) =>
        containersOf(edited).some((one) => one.name === name && one.security("runAsUser")?.integer === owner),
      ),
    };
  },
});
