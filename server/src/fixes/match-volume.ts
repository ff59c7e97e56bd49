import { isSameValue } from "../source/value";
import type { Edit } from "../source/edit/edit";
import { mismatches, type Criterion } from "../kubernetes/binding";
import type { Claim, Volume } from "../kubernetes/storage";
import { classOf } from "../storage/classes";
import type { Graph } from "../graph/graph";
import { editedFormOf } from "../graph/edited";
import { replace, set } from "./editing";
import { defineFix } from "./fix";
import { besideIn, inEveryBuild } from "./postconditions";

export const matchVolume = defineFix({
  id: "match-volume",
  description:
    "Changes the claim's size, modes or class to the volume's. A claim that is already Pending must be re-created. " +
    "Not offered for `volumeMode`: using a raw device as a filesystem would format it.",
  propose(graph: Graph, claim: Claim, volume: Volume, criteria: readonly Criterion[]) {
    const changes = criteria.flatMap((criterion) => changeFor(criterion, claim, volume) ?? []);
    if (changes.length === 0 || changes.length < criteria.length) return undefined;
    const wishes = changes.map(({ wish }) => wish).join(" and ");
    return {
      title: `Ask for ${wishes}, as ${volume.title} has (a live ${claim.owner?.kind ?? "claim"} must be re-created)`,
      edits: changes.map(({ edit }) => edit),
      changes: [claim.owner ?? claim],
      holds: inEveryBuild(graph, [claim], ({ original, edited, after }) => {
        const offered = besideIn(graph, volume, original);
        // One value of a chart can size both, and it is the claim that has to give way.
        const stays =
          offered.site.isLive === true || isSameValue(offered.value, editedFormOf(graph, after, offered)?.value);
        const unmet = mismatches(edited, classOf(after, edited).name ?? "", offered, "unnamed");
        return stays && !criteria.some((criterion) => unmet.includes(criterion));
      }),
    };
  },
});

function changeFor(criterion: Criterion, claim: Claim, volume: Volume): { wish: string; edit: Edit } | undefined {
  const { size, accessModes } = volume;
  switch (criterion) {
    case "size":
      return size && claim.size && { wish: size.text ?? "", edit: replace(claim.size, size.toJSON()) };
    case "accessModes": {
      const common = accessModes?.filter((mode) => claim.accessModes?.includes(mode));
      const modes = common?.length ? common : accessModes?.slice(0, 1);
      const [only, ...others] = claim.spec("accessModes")?.items ?? [];
      if (!modes?.[0] || !only) return undefined;
      const edit = others.length === 0 ? replace(only, modes[0]) : set(claim.value, ["spec", "accessModes"], modes);
      return { wish: modes.join(", "), edit };
    }
    case "class": {
      const name = volume.className?.text ?? "";
      const edit = claim.className
        ? replace(claim.className, name)
        : set(claim.value, ["spec", "storageClassName"], name);
      return { wish: name === "" ? "no class" : `class "${name}"`, edit };
    }
    default:
      return undefined;
  }
}
