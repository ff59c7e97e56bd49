import { fileOf, firstWriterOf, placeOf } from "../../source/origin";
import { parseDocument } from "../../source/parse";
import type { Value } from "../../source/value";
import type { KubeObject } from "../../kubernetes/object";
import { EvaluatedBuild } from "../../workspace/plan";
import type { Workspace } from "../../workspace/workspace";
import { buildsFrom, sourceOf } from "../locate";
import { descendantsOf, documentsWith, spellingsOf } from "../written";
import { CannotRename } from "./refusal";

/** The names by which patches and replacements pick an object. `copies` is that object in each build that has it. */
export function selectorsOf(workspace: Workspace, copies: readonly KubeObject[], name: string): Value[] {
  const [first] = copies;
  if (!first) return [];
  const builds = buildsFrom(workspace, fileOf(firstWriterOf(first.value.origin))).filter((build) => !build.isRelease);
  const unnoted = builds.flatMap((build) => {
    const copy = copies.find(({ site }) => site.build === build);
    return copy ? kindlessSelectorsOf(workspace, build, copy, name) : selectorsOfDeleted(workspace, build, first, name);
  });
  return [...copies.flatMap(notedSelectorsOf), ...unnoted];
}

/** Each stands beside a `kind` that the build noted. */
function notedSelectorsOf(object: KubeObject): Value[] {
  const { build } = object.site;
  const kinds = (build instanceof EvaluatedBuild ? build.resourceOf(object)?.selectedBy : undefined) ?? [];
  const spellings = [object.name, ...spellingsOf(object.heading)];
  return kinds.flatMap(({ origin }) => {
    const isSelector = (value: Value) => value.entries.get("kind")?.origin.start === origin.start;
    const { value: document } = parseDocument(origin.document);
    const selector = document && [...descendantsOf(document)].find(isSelector);
    const name = selector && nameIn(selector);
    return name && spellings.includes(name.text) ? [name] : [];
  });
}

function kindlessSelectorsOf(workspace: Workspace, build: EvaluatedBuild, object: KubeObject, name: string): Value[] {
  const targets = documentsOf(workspace, build, name).flatMap(targetsIn);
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
  const file = workspace.layout.label(fileOf(first.origin));
  throw new CannotRename(
    `A target in ${file} has no kind, so it may pick ${namesake.kind} "${name}" too. Give it one.`,
  );
}

/** A build keeps no notes on an object that it deletes. */
function selectorsOfDeleted(workspace: Workspace, build: EvaluatedBuild, { kind }: KubeObject, name: string): Value[] {
  const documents = documentsOf(workspace, build, name);
  const survivors = new Set(build.objects.map(({ value }) => sourceOf(value)));
  const patches = documents.filter((one) => one.get("kind")?.text === kind && !survivors.has(placeOf(one.origin)));
  const targets = documents.flatMap(targetsIn).filter((target) => (target.get("kind")?.text ?? kind) === kind);
  return namesIn([...patches, ...targets], name);
}

const documentsOf = (workspace: Workspace, { files }: EvaluatedBuild, text: string) =>
  [...files.keys()].flatMap((path) => documentsWith(workspace, path, text));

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
