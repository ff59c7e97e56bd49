import { groupBy } from "../../../source/collections";
import { SourceText } from "../../../source/text";
import { isSameValue, Mapping, Scalar, Sequence, type Value } from "../../../source/value";
import { isParsedAtOnce, lazyResource, ManifestFile, type Resource } from "../../../files/manifest-file";
import { templateNameOf } from "../output";

export const resourcesOfOutput = (output: string): readonly Resource[] =>
  new ManifestFile(new SourceText("", output)).resources;

const sourceOf = ({ kind, value }: Resource) => `${kind} ${templateNameOf(value.origin.document) ?? ""}`;

/** For each object, what another rendering prints in its place. Names may differ, so it goes by the template and the order. */
export function counterpartsOf(printed: readonly Resource[], others: readonly Resource[]): (Value | undefined)[] {
  const isRead = ({ kind }: Resource) => kind !== "CustomResourceDefinition";
  const ours = groupBy(printed.filter(isRead), sourceOf);
  const theirs = groupBy(others.filter(isRead), sourceOf);
  const nameOf = ({ value }: Resource) => value.get("metadata", "name")?.text;
  return printed.map((resource) => {
    if (!isRead(resource)) return undefined;
    const siblings: readonly Resource[] = ours.get(sourceOf(resource)) ?? [];
    const candidates = theirs.get(sourceOf(resource)) ?? [];
    const byOrder = candidates.length === siblings.length ? candidates[siblings.indexOf(resource)] : undefined;
    return (candidates.find((one) => nameOf(one) === nameOf(resource)) ?? byOrder)?.value;
  });
}

/** The paths at which another rendering differs. */
export function differingPaths(printed: readonly Resource[], others: readonly Resource[]): string[] {
  const walk = (a: Value | undefined, b: Value | undefined, path: string): string[] => {
    if (isSameValue(a, b)) return [];
    const steps = new Set([a, b].flatMap((one) => [...(one?.entries.keys() ?? []), ...(one?.items.keys() ?? [])]));
    if (!a || !b || steps.size === 0) return [path];
    return [...steps].flatMap((step) => walk(a.child(step), b.child(step), `${path}/${step}`));
  };
  const counterparts = counterpartsOf(printed, others);
  return [
    ...(printed.length === others.length ? [] : ["count"]),
    ...printed.flatMap(({ kind, value }, index) =>
      kind === "CustomResourceDefinition" ? [] : walk(value, counterparts[index], String(index)),
    ),
  ];
}

const RUNS_ONCE = ["Job", "CronJob", "Pod"];

/**
 * Marks each value that the next upgrade prints otherwise. One that names or shapes a claim is also replaced, by one that is the same
 * on every run. Where a workload keeps its data there, `stamp` is added, so that two revisions of the release never agree on it.
 */
export function withUnstableValues(
  resources: readonly Resource[],
  nexts: readonly (Value | undefined)[],
  stamp: string,
): Resource[] {
  const claimNamesIn = (value: Value): (string | undefined)[] => [
    value.entries.get("claimName")?.text,
    ...[...value.entries.values(), ...value.items].flatMap(claimNamesIn),
  ];
  const lasting = resources.filter((one) => isParsedAtOnce(one) && !RUNS_ONCE.includes(one.kind));
  const mounted = new Set(lasting.flatMap(({ value }) => claimNamesIn(value)));

  const marked = (kind: string, value: Value, next: Value | undefined, path: string): Value => {
    if (!next || isSameValue(value, next)) return value;
    if (value instanceof Mapping) {
      const entries = [...value.entries].map(
        ([key, child]) => [key, marked(kind, child, next.child(key), `${path}.${key}`)] as const,
      );
      return new Mapping(value.origin, new Map(entries));
    }
    if (value instanceof Sequence) {
      if (value.items.length !== next.items.length) return value;
      return value.withItems(value.items.map((item, index) => marked(kind, item, next.items[index], path)));
    }
    const origin = { ...value.origin, isUnstable: true };
    const isOwnName = path === ".metadata.name" && ["PersistentVolumeClaim", "StatefulSet"].includes(kind);
    const isInTemplate = path.startsWith(".spec.volumeClaimTemplates.");
    if (!isOwnName && !isInTemplate && !path.endsWith(".claimName")) return value.withOrigin(origin);
    const holdsData = mounted.has(value.text) || (kind === "StatefulSet" && !path.endsWith(".claimName"));
    return new Scalar({ ...origin, isMadeUp: true }, `${next.text ?? ""}${holdsData ? `-${stamp}` : ""}`);
  };
  return resources.map((resource, index) => {
    const { apiVersion, kind } = resource;
    const mark = () => marked(kind, resource.value, nexts[index], "");
    return isParsedAtOnce(resource) ? { apiVersion, kind, value: mark() } : lazyResource(apiVersion, kind, mark);
  });
}
