import { isDeepStrictEqual } from "node:util";
import type { Edit } from "../source/edit/edit";
import { isSameValue, asWritten } from "../source/value";
import type { KubeObject } from "../kubernetes/object";
import { isWorkload, type Workload } from "../kubernetes/workload";
import type { Graph } from "../graph/graph";
import { type ResolvedMount } from "../storage/mounts";
import { podCountOf } from "../graph/pods";
import { possibleSingleWriterOf } from "../databases/writers";
import { distinctBy, groupBy } from "../source/collections";
import { KEY } from "../index/keys";
import { editedFormOf } from "../graph/edited";
import { mayBeDeployed } from "../graph/deployed";
import { privateMountsOf, templateCaveats, templateFor } from "./claim-templates";
import { append, insteadOf, remove, set } from "./editing";
import { defineFix } from "./fix";
import { headlessServiceFor } from "./headless-service";
import { copiesOf, editedVersionOf } from "./invariants";
import { changeKind } from "./retarget";

const DEPLOYMENT_ONLY = ["strategy", "paused", "progressDeadlineSeconds"];

/** A revision label holds the name, a dash and up to 10 characters, within 63. */
const SAFE_NAME = /^[a-z\d]([-a-z\d]{0,50}[a-z\d])?$/;

export const convertToStatefulSet = defineFix({
  id: "convert-to-statefulset",
  description:
    "Makes the workload a StatefulSet, and turns each one-node claim that only it uses into a claim template. It names " +
    "or adds a headless Service, and retargets autoscalers, Kustomize patches and vars, and Flux health checks. **Each pod starts with an empty " +
    "volume,** unless you [carry the data over](../move.md#from-a-deployment-to-a-statefulset) to the first. The old claim stays and keeps the data, and the old Deployment keeps running until you delete it. Not " +
    "offered for a claim that is bound to a static volume or mounted read-only, where overlays give the claim " +
    "different classes, or for a name over 52 characters.",
  propose(graph: Graph, workload: Workload) {
    const copies = copiesOf(graph, workload);
    const name = workload.nameValue && asWritten(workload.nameValue);
    if (name === undefined || !copies.every((copy) => isConvertible(graph, copy))) return undefined;
    const mounts = copies.flatMap((copy) => privateMountsOf(graph, copy));
    const byVolume = groupBy(mounts, ({ volume }) => volume.name);
    const templates = [...byVolume.values()].flatMap((same) => {
      const template = same.length === copies.length ? templateFor(graph, same) : undefined;
      if (!template) return [];
      return [insteadOf(same[0].volume.written, append(workload.value, ["spec", "volumeClaimTemplates"], template))];
    });
    const isSet = workload.kind === "StatefulSet";
    if (templates.length < byVolume.size || (isSet && templates.length === 0)) return undefined;

    const claims = mounts.filter((mount) => mount.workload === workload).map(({ claim }) => claim.title);
    const server = claims.length > 0 ? possibleSingleWriterOf(graph, workload) : undefined;
    const apart = server
      ? [`Several replicas are several separate ${server} databases: nothing copies data between them.`]
      : [];
    return {
      title: titleOf(workload, claims.length > 0),
      caution: [cautionOf(workload, claims), ...apart, ...[...byVolume.values()].flatMap(templateCaveats)].join(" "),
      edits: [
        ...(isSet ? [] : becomeStatefulSet(graph, workload, copies, name)),
        ...templates,
        ...mounts.flatMap(({ volume }) => remove(volume.written)),
      ],
      changes: [workload],
      // A workload's other claims go along with its first.
      moves: distinctBy(
        mounts.filter(({ claim }) => mayBeDeployed(graph, claim)),
        (mount) => mount.workload,
      ).map(({ workload: { displayName }, volume, claim }) => ({
        name: claim.displayName,
        claim,
        target: { name: `${volume.name ?? ""}-${displayName}-${workload.spec("ordinals", "start")?.integer ?? 0}` },
      })),
      holds: (after: Graph) =>
        copies.every((copy) => runsAsBefore(graph, after, copy, new Set(byVolume.keys()))) &&
        mounts.every((mount) => keepsOldClaim(graph, after, mount) && hasTemplateFor(after, mount)),
    };
  },
});

function isConvertible(graph: Graph, workload: Workload): boolean {
  if (workload.kind === "StatefulSet") return true;
  if (workload.kind !== "Deployment" && workload.kind !== "ReplicaSet") return false;
  const isTaken = editedVersionOf(graph, workload, "StatefulSet") !== undefined;
  return !isTaken && workload.selector !== undefined && SAFE_NAME.test(workload.name ?? "");
}

function becomeStatefulSet(graph: Graph, workload: Workload, copies: readonly Workload[], name: string): Edit[] {
  const service = headlessServiceFor(graph, workload, name);
  return [
    ...copies.flatMap((copy) => changeKind(graph, copy, "StatefulSet")),
    ...copies.flatMap((copy) => DEPLOYMENT_ONLY.flatMap((key) => remove(copy.spec(key)))),
    set(workload.value, ["spec", "serviceName"], service.name, { before: ["replicas", "selector", "template"] }),
    ...service.edits,
  ];
}

function titleOf({ kind }: Workload, hasClaims: boolean): string {
  if (kind === "StatefulSet") {
    return "Give each pod its own claim (the data must be carried over; a live StatefulSet must be re-created)";
  }
  return hasClaims
    ? `Convert to StatefulSet with a claim for each pod (the data must be carried over; delete the old ${kind})`
    : `Convert to StatefulSet (delete the old ${kind})`;
}

function cautionOf({ kind, title }: Workload, claims: readonly string[]): string {
  const data = `Each pod starts with an empty volume, unless you carry the data over to the first. Until then it stays in ${claims.join(" and ")}, which is kept. `;
  const step =
    kind === "StatefulSet"
      ? `Claim templates are immutable, so delete ${title} with --cascade=orphan before you apply this.`
      : `Applying this leaves ${title} running: delete it.`;
  return claims.length > 0 ? data + step : step;
}

function keepsOldClaim(graph: Graph, after: Graph, { claim }: ResolvedMount): boolean {
  return claim.site.isLive === true || isSameValue(claim.value, editedFormOf(graph, after, claim)?.value);
}

function hasTemplateFor(after: Graph, { workload, volume, claim }: ResolvedMount): boolean {
  const converted = editedVersionOf(after, workload, "StatefulSet");
  const template = isWorkload(converted) && converted.claimTemplates.find(({ name }) => name === volume.name);
  return !!template && isDeepStrictEqual(template.accessModes, claim.accessModes);
}

/** A patch that lost its target, or found a new one, would change what runs without raising any finding. */
function runsAsBefore(
  before: Graph,
  after: Graph,
  workload: Workload,
  moved: ReadonlySet<string | undefined>,
): boolean {
  const converted = editedVersionOf(after, workload, "StatefulSet");
  if (!isWorkload(converted)) return false;
  const keys = new Set([workload, converted].flatMap(({ podSpec }) => [...(podSpec?.entries.keys() ?? [])]));
  keys.delete("volumes");
  const essenceOf = (one: Workload) => [
    one.value.get("metadata"),
    one.spec("template", "metadata"),
    ...Array.from(keys, (key) => one.podSpec?.child(key)),
    ...one.volumes.filter(({ name }) => !moved.has(name)).map(({ written }) => written),
  ];
  const was = essenceOf(workload);
  const is = essenceOf(converted);
  const { build } = workload.site;
  const others = build ? before.within(KEY.workloads, build.id).filter((other) => other !== workload) : [];
  // One trial may convert several workloads, and then each answers for itself.
  const isConvertedToo = (other: KubeObject) =>
    other.kind !== "StatefulSet" &&
    KEY.copies(other) !== KEY.copies(workload) &&
    !editedVersionOf(after, other) &&
    editedVersionOf(after, other, "StatefulSet") !== undefined;
  return (
    was.length === is.length &&
    was.every((value, index) => isSameValue(value, is[index])) &&
    podCountOf(before, workload)?.max === podCountOf(after, converted)?.max &&
    others.every((other) => isConvertedToo(other) || isSameValue(other.value, editedVersionOf(after, other)?.value))
  );
}
