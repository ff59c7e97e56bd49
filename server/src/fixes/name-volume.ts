import type { Graph } from "../graph/graph";
import type { Intended } from "../storage/ambiguity";
import { volumesOf } from "../storage/volumes";
import { asWritten } from "../source/value";
import { set } from "./editing";
import { defineFix } from "./fix";
import { besideIn, inEveryBuild } from "./postconditions";

export const nameVolume = defineFix({
  id: "name-volume",
  description:
    "Sets the claim's `volumeName`. A live claim that is bound to that volume takes the edit. One that is bound to another refuses " +
    "it, and loses nothing.",
  propose(graph: Graph, { claim, volume }: Intended) {
    const name = volume.nameValue && asWritten(volume.nameValue);
    if (name === undefined || volume.nameValue?.origin.isMadeUp) return undefined;
    return {
      title: `Bind it to ${volume.title} (check with kubectl get pvc that a live claim has that one)`,
      edits: [set(claim.value, ["spec", "volumeName"], name)],
      changes: [claim],
      holds: inEveryBuild(graph, [claim], ({ original, edited, after }) =>
        volumesOf(after, edited).volumes.some((one) => one.name === besideIn(graph, volume, original).name),
      ),
    };
  },
});
