import { Mapping, Sequence, type Step, type Value } from "../source/value";
import { parseQuantity } from "./quantity";

/** A place where two versions of an object differ. */
export interface Difference {
  readonly path: readonly Step[];
  readonly before: Value | undefined;
  readonly after: Value | undefined;
}

/** What the API server fills in, by the end of the path. */
const DEFAULTS: readonly (readonly [RegExp, string])[] = [
  [/spec\.volumeMode$/, "Filesystem"],
  [/^reclaimPolicy$/, "Delete"],
  [/^volumeBindingMode$/, "Immediate"],
  [/^spec\.podManagementPolicy$/, "OrderedReady"],
  [/^spec\.iscsi\.iscsiInterface$/, "default"],
  [/^spec\.azureDisk\.cachingMode$/, "ReadWrite"],
  [/^spec\.azureDisk\.fsType$/, "ext4"],
  [/^spec\.azureDisk\.kind$/, "Shared"],
  [/^spec\.rbd\.pool$/, "rbd"],
  [/^spec\.rbd\.user$/, "admin"],
  [/^spec\.rbd\.keyring$/, "/etc/ceph/keyring"],
  [/^spec\.serviceName$|spec\.volumeName$/, ""],
];

/** In a field of a volume's source, the API server cannot tell these from no value. */
const SOURCE_FIELD = /^spec\.\w+\.\w+$/;
const ZERO_VALUES = ["", "false", "0"];

/** What an export adds to a claim template, and the API server ignores. */
const IGNORED = /^spec\.volumeClaimTemplates\.\d+\.(apiVersion|kind|status|metadata\.creationTimestamp)$/;

/** Labels that a volume's node affinity may rename. */
const STABLE_LABELS = new Map([
  ["failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone"],
  ["failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"],
  ["beta.kubernetes.io/instance-type", "node.kubernetes.io/instance-type"],
  ["beta.kubernetes.io/arch", "kubernetes.io/arch"],
  ["beta.kubernetes.io/os", "kubernetes.io/os"],
]);

/** The differences that the API server would see below a path. Equal values may be spelled differently. */
export function differencesAt(
  path: readonly Step[],
  before: Value | undefined,
  after: Value | undefined,
): Difference[] {
  const name = path.join(".");
  if (before?.isUnknown || after?.isUnknown || IGNORED.test(name)) return [];
  // What was spelled out may be just what the stand-in stands for.
  if (before && after && before.origin.isMadeUp !== after.origin.isMadeUp) return [];
  const steps = stepsInto(before, after);
  if (!steps) return isSameScalar(name, before?.text, after?.text) ? [] : [{ path, before, after }];
  const inner = steps.flatMap((step) => differencesAt([...path, step], before?.get(step), after?.get(step)));
  const isReshaped = !before || !after || before.items.length !== after.items.length;
  return inner.length > 0 && isReshaped ? [{ path, before, after }] : inner;
}

function stepsInto(before: Value | undefined, after: Value | undefined): Step[] | undefined {
  const sides = [before, after].filter((side) => side !== undefined);
  if (sides.every((side) => side instanceof Mapping))
    return [...new Set(sides.flatMap((side) => [...side.entries.keys()]))];
  if (!sides.every((side) => side instanceof Sequence)) return undefined;
  return Array.from({ length: Math.max(...sides.map(({ items }) => items.length)) }, (_, index) => index);
}

function isSameScalar(name: string, before: string | undefined, after: string | undefined): boolean {
  const fallback = DEFAULTS.find(([pattern]) => pattern.test(name))?.[1];
  const was = before ?? fallback;
  const is = after ?? fallback;
  if (was === undefined || is === undefined) {
    return was === is || (SOURCE_FIELD.test(name) && ZERO_VALUES.includes(was ?? is ?? ""));
  }
  if (/resources\.\w+\.storage$/.test(name)) return (parseQuantity(was) ?? was) === (parseQuantity(is) ?? is);
  const isTopologyKey = name.startsWith("spec.nodeAffinity.") && name.endsWith(".key");
  return was === is || (isTopologyKey && STABLE_LABELS.get(was) === is);
}
