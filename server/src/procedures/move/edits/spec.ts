import { difference } from "../../../source/collections";
import type { Edit } from "../../../source/edit/edit";
import { placeOf } from "../../../source/origin";
import type { Json, Value } from "../../../source/value";
import { listed } from "../../../source/wording";
import { parseQuantity } from "../../../kubernetes/quantity";
import type { Claim } from "../../../kubernetes/storage";
import { KEY } from "../../../index/keys";
import type { Explorer } from "../../../graph/explorer";
import { remove, replace, set } from "../../../fixes/editing";
import { mayBeDeployed } from "../../../graph/deployed";
import { isPrinted } from "../places";
import { releaseOf } from "../releases";
import type { MoveRequest } from "../request";
import { claimsIn } from "../subject";
import { cautionFor, type ManifestChange } from "./manifest-change";

/** For another size, and with a class for another volume too. */
export function changesForSpec(
  graph: Explorer,
  claims: readonly Claim[],
  target: MoveRequest["target"],
): ManifestChange[] {
  const { className, size, accessModes } = target;
  const others = difference(
    graph.everywhere(KEY.all("PersistentVolumeClaim")).concat(graph.everywhere(KEY.workloads)).flatMap(claimsIn),
    claims,
  );
  /** A claim that shares the line, and has not moved, would have its next apply refused, or be re-created empty. */
  const edit = (
    claim: Claim,
    field: (claim: Claim) => Value | undefined,
    change: string,
    edits: readonly Edit[],
  ): ManifestChange => {
    // A field that the chart does not print has no line in it, and a library chart has none for the claim either.
    const placeIn = (one: Claim) => field(one) ?? releaseOf(one)?.heading ?? one.heading;
    const at = placeIn(claim);
    // The same build in another cluster moves too.
    const isCopy = (other: Claim) =>
      other.site.folder === claim.site.folder &&
      other.site.cluster !== claim.site.cluster &&
      other.title === claim.title;
    const sharers = others.filter(
      (other) => placeOf(placeIn(other).origin) === placeOf(at.origin) && !isCopy(other) && mayBeDeployed(graph, other),
    );
    const names = sharers.map(({ title, site }) => (site.build ? `${title} of ${site.build.label}` : title));
    const caution =
      sharers.length > 0
        ? `. Do so for this claim alone, by a patch or a value of its own: the line also serves ${listed(names)}`
        : cautionFor(claim, at);
    const isInValues = at === releaseOf(claim)?.heading;
    const how = isInValues
      ? ", through this release's values"
      : at.origin.indirect
        ? ", through the values that lead to this line"
        : "";
    return [at, `${change}${how}${caution}`, sharers.length > 0 ? [] : edits];
  };
  const setting = (claim: Claim, path: readonly string[], value: Json, change: string) =>
    edit(claim, (one) => one.spec(...path), change, [set(claim.value, ["spec", ...path], value)]);
  const removal = (claim: Claim, key: string) =>
    // Helm 3 takes a field that has left a chart off the live claim, which the API server refuses.
    key === "volumeName" && isPrinted(claim)
      ? edit(
          claim,
          (one) => one.spec(key),
          `set volumeName of ${claim.title} to the new volume, which the script names`,
          [],
        )
      : edit(claim, (one) => one.spec(key), `remove ${key} from ${claim.title}`, remove(claim.spec(key)));
  return claims.flatMap((claim): ManifestChange[] => {
    const { title, className: written } = claim;
    const isResized = size !== undefined && parseQuantity(size) !== claim.bytes;
    const resizing = isResized
      ? [setting(claim, ["resources", "requests", "storage"], size, `set the size of ${title} to ${size}`)]
      : [];
    if (className === undefined) return resizing;
    const setClass = written
      ? `set the class of ${title} to ${className}`
      : `give ${title} the storageClassName ${className}`;
    const classEdit = written ? replace(written, className) : set(claim.value, ["spec", "storageClassName"], className);
    const hasOtherModes = accessModes !== undefined && accessModes.join() !== claim.accessModes?.join();
    return [
      ...(written?.string === className ? [] : [edit(claim, (one) => one.className, setClass, [classEdit])]),
      ...resizing,
      ...(hasOtherModes
        ? [setting(claim, ["accessModes"], accessModes, `set the modes of ${title} to ${accessModes.join(", ")}`)]
        : []),
      ...["volumeName", "selector", "volumeAttributesClassName"]
        .filter((key) => claim.spec(key))
        .map((key) => removal(claim, key)),
    ];
  });
}
