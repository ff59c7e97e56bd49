import { firstWriterOf, placeOf } from "../source/origin";
import type { Value } from "../source/value";
import { generatedPrefix, withoutOrdinal } from "../kubernetes/binding";
import type { Kind } from "../kubernetes/kinds";
import type { KubeObject } from "../kubernetes/object";
import { Operated } from "../kubernetes/operated";
import { Autoscaler } from "../kubernetes/scaling";
import type { Selector } from "../kubernetes/selector";
import { Claim, StorageClass, Volume } from "../kubernetes/storage";
import { Budget } from "../kubernetes/views";
import { Workload } from "../kubernetes/workload";

/** Stands in a key for a templated name or label value. */
const ANY = "*";

/** What objects are looked up by. A check depends on the keys that it asked for, whether or not it found anything. */
export const KEY = {
  all: (kind: Kind) => kind,
  named: (kind: string, name: string | undefined) => `${kind}/${name ?? ANY}`,
  workloads: "workloads",
  /** The custom resources for which an operator makes claims. */
  operated: "operated",
  /** Equal for all the claims that differ only in their numbers. */
  operatorMakes: (claim: string) => `operator-makes/${claim.replace(/\d+/g, "0")}`,
  operatorNames: (claim: string | undefined) => `operator-names/${claim ?? ANY}`,
  podLabel: (key: string, value: string | undefined) => `label/${key}=${value ?? ANY}`,
  unknownPodLabels: "label/*",
  /** The workloads whose required anti-affinity asks for this label. */
  repels: (key: string, value: string | undefined) => `repels/${key}=${value ?? ANY}`,
  broadRepulsions: "repels/*",
  mounts: (claim: string) => `mounts/${claim}`,
  generates: (claimPrefix: string) => `generates/${claimPrefix}`,
  scales: (kind: string, name: string) => `scales/${kind}/${name}`,
  namesVolume: (volume: string) => `names-volume/${volume}`,
  reservedFor: (claimOrPrefix: string) => `reserved/${claimOrPrefix}`,
  volumeOfClass: (className: string | undefined) => `of-class/${className ?? ANY}`,
  /** Any resource of a file or a build, of whatever kind. */
  anyResource: "resources",
  incompleteBuilds: "incomplete-builds",
  defaultClass: "default-class",
  budgetFor: (key: string, value: string | undefined) => `budget/${key}=${value ?? ANY}`,
  broadBudgets: "budget/*",
  /** Every build's copy of one written object. */
  copies: ({ value }: KubeObject) => `copies/${placeOf(firstWriterOf(value.origin))}`,
} as const;

export function keysOf(object: KubeObject): string[] {
  const copies = object.site.build ? [KEY.copies(object)] : [];
  const everyOne = object instanceof Workload ? KEY.workloads : KEY.all(object.kind);
  return [...new Set([everyOne, KEY.named(object.kind, object.name), ...copies, ...referenceKeys(object)])];
}

function referenceKeys(object: KubeObject): string[] {
  const keyed = (text: string | undefined, key: (text: string) => string) => (text === undefined ? [] : [key(text)]);
  const scales = (kind: string | undefined, target: Value | undefined) =>
    keyed(target?.get("name")?.string, (name) => KEY.scales(kind ?? ANY, name));

  if (object instanceof Workload) {
    return [
      ...Array.from(object.podLabels?.entries ?? [], ([key, value]) => KEY.podLabel(key, value.string)),
      ...(object.podLabels?.isUnknown ? [KEY.unknownPodLabels] : []),
      ...object
        .hardTerms("podAntiAffinity")
        .flatMap(({ selector }) => keysFor(selector, KEY.repels) ?? [KEY.broadRepulsions]),
      ...object.volumes.flatMap((volume) => keyed(volume.claimName?.string, KEY.mounts)),
      ...object.claimTemplates.flatMap((template) => keyed(generatedPrefix(template), KEY.generates)),
      ...scales(object.spec("workloadRef", "kind")?.string, object.spec("workloadRef")),
    ];
  }
  if (object instanceof Operated) {
    return [
      KEY.operated,
      ...object.claims.map((claim) => KEY.operatorMakes(claim.nameAt(0))),
      ...object.claims.flatMap((claim) => keyed(generatedPrefix(claim), KEY.generates)),
      ...object.claimNames.map((name) => KEY.operatorNames(name.string)),
    ];
  }
  if (object instanceof Volume) {
    const claim = object.claimRef?.get("name")?.string;
    return [
      KEY.volumeOfClass(object.className ? object.className.string : ""),
      ...[claim, claim && withoutOrdinal(claim)].flatMap((name) => keyed(name, KEY.reservedFor)),
    ];
  }
  if (object instanceof Budget) return keysFor(object.selector, KEY.budgetFor) ?? [KEY.broadBudgets];
  if (object instanceof Claim) return keyed(object.volumeName?.string, KEY.namesVolume);
  if (object instanceof StorageClass) return object.isDefault ? [KEY.defaultClass] : [];
  if (object instanceof Autoscaler) return scales(object.targetKind, object.target);
  if (object.kind === "HTTPScaledObject")
    return scales(object.spec("scaleTargetRef", "kind")?.string ?? "Deployment", object.spec("scaleTargetRef"));
  return scales(object.spec("targetRef", "kind")?.string, object.spec("targetRef"));
}

/** A key for each value of one label that the selector demands. Nothing where it demands none. */
function keysFor(selector: Selector | undefined, keyOf: (key: string, value: string | undefined) => string) {
  const demand = selector?.requirements.find(({ operator }) => operator === "In");
  return demand?.values.map((value) => keyOf(demand.key, value.string));
}
