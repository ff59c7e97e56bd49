import { dirname } from "node:path/posix";
import { fileOf, firstWriterOf, placeOf, writersOf } from "../source/origin";
import { asWritten, Scalar, type Value } from "../source/value";
import type { Kind } from "../kubernetes/kinds";
import type { KubeObject } from "../kubernetes/object";
import { distinctBy, groupBy } from "../source/collections";
import { objectsOf, type RenderedBuild } from "../builds/build";
import type { Explorer } from "../graph/explorer";
import { query } from "../graph/graph";
import { resolve } from "../graph/references";
import { declarationsOf, linksOf, type Declaration, type Link, type Sort } from "./links";
import { buildsFrom } from "./locate";
import { documentsWith, spellingAt, spellingsOf } from "./written";

const KINDS: Partial<Record<Sort, Kind>> = {
  claim: "PersistentVolumeClaim",
  volume: "PersistentVolume",
  class: "StorageClass",
};

/**
 * The references of a file that every build replaces or removes. No built object has them, yet they still mean what
 * they say, and count again once the patch goes. Only those that hold `text` are looked for.
 */
export function overriddenLinksIn(graph: Explorer, path: string, text = ""): Link[] {
  const builds = buildsFrom(graph.revision, path);
  const uses = builds.map((build) => usesByFile(graph, build).get(path) ?? []);
  const kept = uses.flat().filter(({ link, spelling }) => spelling === asWritten(link.at));
  const inForce = new Set(kept.map(({ writer }) => placeOf(writer)));
  return builds.flatMap((build, index) => {
    const ofWriters = (uses[index] ?? []).map(({ link, writer, spelling }) => ({
      ...link,
      at: new Scalar({ ...writer, overrides: undefined }, spelling),
    }));
    const ofText = writtenObjects(graph, build, path, text).flatMap(linksByName);
    return distinctBy([...ofWriters, ...ofText], ({ at }) => placeOf(at.origin))
      .filter(({ at }) => !inForce.has(placeOf(at.origin)) && at.string?.includes(text))
      .map((link): Link => ({ ...link, follow: (present) => followAsWritten(present, build, link) }));
  });
}

const linksByName = (holder: KubeObject) => linksOf(holder).filter(({ sort }) => sort !== "pods");

/** Every place that wrote one of a build's references, with the name that it gave. */
const usesByFile = query((_, { objects }: RenderedBuild) => {
  const uses = objects.flatMap(linksByName).flatMap((link) =>
    writersOf(link.at.origin).flatMap((writer) => {
      const spelling = spellingAt(link.at, writer);
      return spelling === undefined ? [] : { link, writer, spelling };
    }),
  );
  return groupBy(uses, ({ writer }) => fileOf(writer));
});

function writtenObjects({ revision }: Explorer, build: RenderedBuild, path: string, text: string): KubeObject[] {
  const site = build.role === "manifests" ? build.site : undefined;
  const toResource = (value: Value) => ({
    apiVersion: value.get("apiVersion")?.text ?? "",
    kind: value.get("kind")?.text ?? "",
    value,
  });
  return site ? objectsOf(documentsWith(revision, path, text).map(toResource), site) : [];
}

/** Goes by the names that the build's objects had before it changed them. */
function followAsWritten(graph: Explorer, build: RenderedBuild, { sort, holder, at }: Link): Declaration[] {
  const name = at.text ?? "";
  const isHolder = ({ value }: KubeObject) =>
    writersOf(holder.value.origin).some((own) => writersOf(value.origin).some((one) => placeOf(one) === placeOf(own)));
  const declaredBy = (objects: readonly KubeObject[]) =>
    objects.flatMap(declarationsOf).filter((one) => one.sort === sort && spellingsOf(one.at).includes(name));
  if (sort === "pod volume") return declaredBy(build.objects.filter(isHolder));

  const built = declaredBy(build.objects);
  if (built.length > 0) return nearestTo(graph, at, built);
  const kind = KINDS[sort];
  // The build may delete the target too, which does not make the name mean a farther one.
  const wasInBuild = [...build.files.keys()].some(
    (path) => declaredBy(writtenObjects(graph, build, path, name)).length > 0,
  );
  return kind && !wasInBuild ? declaredBy(resolve(graph, holder, kind, name).matches) : [];
}

/** Two bases of one build may each have the name. */
function nearestTo({ revision }: Explorer, reference: Value, declarations: Declaration[]): Declaration[] {
  const foldersOf = ({ origin }: Value) => revision.layout.scopesOf(dirname(fileOf(firstWriterOf(origin))));
  const within = (folder: string) => declarations.filter(({ at }) => foldersOf(at).includes(folder));
  return (
    foldersOf(reference)
      .map(within)
      .find(({ length }) => length > 0) ?? declarations
  );
}
