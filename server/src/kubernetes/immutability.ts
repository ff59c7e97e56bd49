import { differencesAt, type Difference } from "./differences";
import type { KubeObject } from "./object";
import { BETA_CLASS_ANNOTATION, Claim, Volume } from "./storage";

/** A field that the API server will not let an update change. */
export interface ImmutableField {
  readonly path: readonly string[];
  /** It may be given a value while it has none. */
  readonly canBeAdded?: boolean;
}

const inSpec = (...keys: string[]): ImmutableField[] => keys.map((key) => ({ path: ["spec", key] }));
const addable = (...keys: string[]) => inSpec(...keys).map((field) => ({ ...field, canBeAdded: true }));

const FIELDS: Partial<Record<string, readonly ImmutableField[]>> = {
  PersistentVolume: [...inSpec("volumeMode"), ...addable("nodeAffinity")],
  PersistentVolumeClaim: [
    ...inSpec("accessModes", "selector", "volumeMode"),
    // The API server fills in each of the two data sources from the other.
    ...addable("storageClassName", "volumeName", "dataSource", "dataSourceRef"),
    { path: ["spec", "resources", "limits"] },
    { path: ["metadata", "annotations", BETA_CLASS_ANNOTATION] },
  ],
  StorageClass: ["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"].map((key) => ({ path: [key] })),
  StatefulSet: inSpec("selector", "serviceName", "podManagementPolicy", "volumeClaimTemplates"),
  Deployment: inSpec("selector"),
  DaemonSet: inSpec("selector"),
  ReplicaSet: inSpec("selector"),
};

export function immutableFieldsOf(object: KubeObject): readonly ImmutableField[] {
  if (object instanceof Claim && object.owner) return [];
  const source = object instanceof Volume ? object.source?.type : undefined;
  return [...(source === undefined ? [] : inSpec(source)), ...(FIELDS[object.kind] ?? [])];
}

export interface RefusedChange {
  readonly field: string;
  readonly differences: readonly [Difference, ...Difference[]];
}

export function refusedChanges(before: KubeObject, after: KubeObject): RefusedChange[] {
  const hasSource = (claim: KubeObject) => (claim.spec("dataSource") ?? claim.spec("dataSourceRef")) !== undefined;
  return immutableFieldsOf(before).flatMap(({ path, canBeAdded }) => {
    const [was, is, field = ""] = [before.value.get(...path), after.value.get(...path), path.at(-1)];
    const isFirstSource = field.startsWith("dataSource") && !hasSource(before);
    if (canBeAdded && !was && !isFirstSource) return [];
    const [first, ...others] = [
      ...differencesAt(path, was, is),
      ...(was && !is ? successor(before, after, field) : []),
    ].filter((difference) => difference.before !== undefined || difference.path.at(-1) !== "controllerExpandSecretRef");
    return first ? [{ field, differences: [first, ...others] }] : [];
  });
}

/** The source that took the place of a volume's old one. */
function successor(before: KubeObject, after: KubeObject, field: string): Difference[] {
  const source = after instanceof Volume ? after.source : undefined;
  if (!source || !(before instanceof Volume) || before.source?.type !== field) return [];
  return [{ path: ["spec", source.type], before: undefined, after: source.value }];
}
