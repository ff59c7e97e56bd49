import { asWritten } from "../source/value";
import { listed } from "../source/wording";
import type { Graph } from "../graph/graph";
import type { Intended } from "../storage/ambiguity";
import { set } from "./editing";
import { defineFix } from "./fix";
import { allOf, besideIn, inEveryBuild } from "./postconditions";

export const nameVolume = defineFix({
  id: "name-volume",
  description:
    "Sets `volumeName` on each of the claims, since one that is left without could still take another's volume. A live claim that is " +
    "bound to that volume takes the edit. One that is bound to another refuses it, and loses nothing.",
  propose(graph: Graph, pairs: readonly Intended[]) {
    if (pairs.some(({ volume }) => volume.name === undefined || volume.nameValue?.origin.isMadeUp)) return undefined;
    const bindings = pairs.map(({ claim, volume }) => `${claim.displayName} to ${volume.displayName}`);
    return {
      title: `Bind ${listed(bindings)} (check with kubectl get pvc that live claims are bound so)`,
      edits: pairs.map(({ claim, volume }) =>
        set(claim.value, ["spec", "volumeName"], asWritten(volume.heading) ?? volume.displayName),
      ),
      changes: pairs.map(({ claim }) => claim),
      holds: allOf(
        ...pairs.map(({ claim, volume }) =>
          inEveryBuild(
            graph,
            [claim],
            ({ original, edited }) => edited.volumeName?.text === besideIn(graph, volume, original).name,
          ),
        ),
      ),
    };
  },
});
