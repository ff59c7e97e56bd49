import { asWritten, type Value } from "../source/value";
import type { KubeObject } from "../kubernetes/object";
import { Claim } from "../kubernetes/storage";
import type { Graph } from "../graph/graph";
import { volumesOf } from "../storage/volumes";
import { isClaimCommitted } from "./committed";
import { replace } from "./editing";
import { defineFix } from "./fix";
import { allOf, besideIn, editedValue, inEveryBuild } from "./postconditions";

export const useSimilarName = defineFix({
  id: "use-similar-name",
  description:
    "Changes the reference to the name that it most likely means. The named object is left as it is. A claim that " +
    "has been renamed since the git revision is a new claim, and does not hold the old one's data.",
  propose(graph: Graph, holder: KubeObject, references: readonly Value[], meant: KubeObject | undefined) {
    const text = meant?.nameValue && asWritten(meant.nameValue);
    if (!meant || text === undefined || references.length === 0) return undefined;
    const { cost, caution } =
      meant instanceof Claim && !meant.owner ? dataOf(graph, holder, references[0]?.text, meant) : NO_COST;
    return {
      title: `Change to "${text}"${cost ? ` (${cost})` : ""}`,
      caution,
      edits: references.map((reference) => replace(reference, text)),
      changes: [holder],
      holds: allOf(
        inEveryBuild(graph, [holder], (outcome) => {
          const { displayName } = besideIn(graph, meant, outcome.original);
          return references.every((reference) => editedValue(outcome, reference)?.text === displayName);
        }),
        // One value of a chart can spell both names, and an object is found again by its name.
        meant.site.isLive
          ? () => true
          : inEveryBuild(graph, [meant], ({ original, edited }) => edited.name === original.name),
      ),
    };
  },
});

interface Cost {
  readonly cost?: string;
  readonly caution?: string;
}

const NO_COST: Cost = {};

/** What the pods find in the claim that they mount from now on. */
function dataOf(graph: Graph, holder: KubeObject, oldName: string | undefined, claim: Claim): Cost {
  if (isClaimCommitted(graph, holder, claim.name) !== false) return { cost: "the pods get whatever that claim holds" };
  const { volumes, pairing } = volumesOf(graph, claim);
  if (pairing === "live") return { cost: "the pods get whatever that claim holds" };
  const isFilled = volumes.length > 0 || (claim.volumeName ?? claim.spec("dataSource") ?? claim.spec("dataSourceRef"));
  const cost = isFilled ? "that claim is new" : "that claim is new, and starts empty";
  if (!isClaimCommitted(graph, holder, oldName)) return { cost };
  return {
    cost,
    caution:
      `The pods' data is in claim "${oldName ?? ""}", and a new name does not take it along. To keep using it, give ` +
      `${claim.title} its old name back instead.`,
  };
}
