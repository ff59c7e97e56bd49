import { fileOf, firstWriterOf, placeOf } from "../../source/origin";
import { parseDocument } from "../../source/parse";
import type { Value } from "../../source/value";
import type { KubeObject } from "../../kubernetes/object";
import { RenderedBuild } from "../../builds/build";
import type { Revision } from "../../index/revision";
import { buildsFrom, sourceOf } from "../locate";
import { descendantsOf, documentsWith, spellingsOf } from "../written";
import { CannotRename } from "./refusal";

/** The names by which patches and replacements pick an object. `copies` is that object in each build that has it. */
export function selectorsOf(revision: Revision, copies: readonly KubeObject[], name: string): Value[] {
  const [first] = copies;
  if (!first) return [];
  const builds = buildsFrom(revision, fileOf(firstWriterOf(first.value.origin))).filter(
    ({ role }) => role === "manifests",
  );
  const unnoted = builds.flatMap((build) => {
    const copy = copies.find(({ site }) => site.build === build);
    return copy ? kindlessSelectorsOf(revision, build, copy, name) : selectorsOfDeleted(revision, build, first, name);
  });
  return [...copies.flatMap(notedSelectorsOf), ...unnoted];
}

/** Each stands beside a `kind` that the build noted. */
function notedSelectorsOf(object: KubeObject): Value[] {
  const { build } = object.site;
  const kinds = (build instanceof RenderedBuild ? build.resourceOf(object)?.selectedBy : undefined) ?? [];
  const spellings = [object.name, ...spellingsOf(object.heading)];
  return kinds.flatMap(({ origin }) => {
    const isSelector = (value: Value) => value.entries.get("kind")?.origin.start === origin.start;
    const { value: document } = parseDocument(origin.document);
    const selector = document && [...descendantsOf(document)].find(isSelector);
    const name = selector && nameIn(selector);
    return name && spellings.includes(name.text) ? [name] : [];
  });
}

function kindlessSelectorsOf(revision: Revision, build: RenderedBuild, object: KubeObject, name: string): Value[] {
  const targets = documentsOf(revision, build, name).flatMap(targetsIn);
  const names = namesIn(
    targets.filter((target) => !target.get("kind")),
    name,
  );
  const [first] = names;
  const namesake =
    first &&
    build.output.resources.find(({ value }) => {
      const own = value.get("metadata", "name");
      return value !== object.value && own && spellingsOf(own).includes(name);
    });
  if (!namesake) return names;
  const file = revision.layout.label(fileOf(first.origin));
  throw new CannotRename(
    `A target in ${file} has no kind, so it may pick ${namesake.kind} "${name}" too. Give it one.`,
  );
}

/** A build keeps no notes on an object that it deletes. */
function selectorsOfDeleted(revision: Revision, build: RenderedBuild, { kind }: KubeObject, name: string): Value[] {
  const documents = documentsOf(revision, build, name);
  const survivors = new Set(build.objects.map(({ value }) => sourceOf(value)));
  const patches = documents.filter((one) => one.get("kind")?.text === kind && !survivors.has(placeOf(one.origin)));
  const targets = documents.flatMap(targetsIn).filter((target) => (target.get("kind")?.text ?? kind) === kind);
  return namesIn([...patches, ...targets], name);
}

const documentsOf = (revision: Revision, { files }: RenderedBuild, text: string) =>
  [...files.keys()].flatMap((path) => documentsWith(revision, path, text));

const nameIn = (selector: Value) => selector.get("name") ?? selector.get("metadata", "name");

const namesIn = (selectors: readonly Value[], name: string) =>
  selectors.flatMap((selector) => nameIn(selector) ?? []).filter(({ text }) => text === name);

/** Other resources use these keys too, so each counts only beside one of its usual neighbours. */
const TARGET_KEYS = { target: ["patch", "path"], source: ["targets"], select: ["fieldPaths"] };

function targetsIn(document: Value): Value[] {
  return [...descendantsOf(document)].flatMap(({ entries }) =>
    Object.entries(TARGET_KEYS).flatMap(([key, neighbours]) =>
      neighbours.some((neighbour) => entries.has(neighbour)) ? (entries.get(key) ?? []) : [],
    ),
  );
}
