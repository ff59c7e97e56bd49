import { groupByEach } from "../source/collections";
import { Mapping, Scalar, type Value } from "../source/value";
import { couldBeEqual } from "../kubernetes/object";
import type { Resource } from "../files/manifest-file";
import { ancestorsOf, isWithin } from "../files/paths";
import { causedBy } from "./kustomize/values";
import { isWrittenInPin } from "./previews";
import type { Home } from "./recipe";

/** The kinds that a definition of builds can refer to. */
const KINDS = [
  "ConfigMap",
  "Secret",
  "GitRepository",
  "OCIRepository",
  "HelmRepository",
  "HelmChart",
  "Bucket",
  "ExternalArtifact",
  "ResourceSetInputProvider",
] as const;

export type CatalogKind = (typeof KINDS)[number];

export const isCatalogKind = (kind: string | undefined): kind is CatalogKind => KINDS.includes(kind as CatalogKind);

interface Entry {
  readonly home: Home;
  readonly value: Value;
}

/** Finds the objects that definitions of builds refer to, among all the builds and plain files. */
export class Catalog {
  private readonly byKind = new Map<string, Map<string, Entry[]>>();

  constructor(private readonly homes: () => readonly Home[]) {}

  /** Whether these resources could have altered an answer. */
  wasAskedAbout(resources: readonly Resource[]): boolean {
    return this.byKind.size > 0 && resources.some(({ kind }) => this.byKind.has(kind));
  }

  /** The nearest object of that name in the cluster. Nothing if there is none, or the nearest ones differ. */
  find(from: Home, kind: CatalogKind, name: string | undefined, namespace: string | undefined): Value | undefined {
    const candidates = (this.named(kind).get(name ?? "") ?? []).filter(
      ({ home, value }) =>
        (from.isPreview ? !isWrittenInPin(value) : !home.isPreview) &&
        couldBeEqual(home.cluster, from.cluster) &&
        couldBeEqual(value.get("metadata", "namespace")?.string, namespace),
    );
    const rings = [
      (home: Home) => home.resources === from.resources,
      ...ancestorsOf(from.folder).map((folder) => (home: Home) => isWithin(home.folder, folder)),
    ];
    for (const isNear of rings) {
      const [first, ...others] = candidates.filter(({ home }) => isNear(home));
      if (first)
        return others.every(({ value }) => contentOf(value) === contentOf(first.value)) ? first.value : undefined;
    }
    return undefined;
  }

  inCluster(from: Home, kind: CatalogKind): Value[] {
    const entries = [...this.named(kind).values()].flat();
    return entries.filter(({ home }) => couldBeEqual(home.cluster, from.cluster)).map(({ value }) => value);
  }

  all(kind: CatalogKind): Value[] {
    return [...this.named(kind).values()].flat().map(({ value }) => value);
  }

  private named(kind: CatalogKind): Map<string, Entry[]> {
    let named = this.byKind.get(kind);
    if (!named) {
      const entries = this.homes().flatMap((home) =>
        home.resources.filter((resource) => resource.kind === kind).map(({ value }) => ({ home, value })),
      );
      named = groupByEach(entries, ({ value }) => [value.get("metadata", "name")?.text ?? []].flat());
      this.byKind.set(kind, named);
    }
    return named;
  }
}

const contentOf = (object: Value) => JSON.stringify(["spec", "data", "stringData"].map((key) => object.get(key)));

/** The entries of a ConfigMap or a Secret, a Secret's decoded. Nothing where they are encrypted or generated. */
export function dataOf(object: Value | undefined): Value | undefined {
  if (!object || object.get("sops")) return undefined;
  const data = object.get("data");
  if (data?.isUnknown) return undefined;
  const isEncoded = object.get("kind")?.text === "Secret";
  const decoded = (value: Value) =>
    isEncoded && !value.isUnknown
      ? new Scalar(causedBy(value.origin), Buffer.from(value.text ?? "", "base64").toString())
      : value;
  const entries = Array.from(data?.entries ?? [], ([key, value]) => [key, decoded(value)] as const);
  return new Mapping(object.origin, new Map([...entries, ...(object.get("stringData")?.entries ?? [])]));
}

/** The entries as they are written, encrypted or not. */
export const writtenDataOf = (object: Value | undefined): Map<string, Value> =>
  new Map(["data", "stringData"].flatMap((key) => [...(object?.get(key)?.entries ?? [])]));
