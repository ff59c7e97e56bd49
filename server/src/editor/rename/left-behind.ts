import { basename } from "node:path/posix";
import { distinctBy } from "../../source/collections";
import type { FileEdit } from "../../source/edit/file-edits";
import { fileOf, placeOf, valueSpan } from "../../source/origin";
import { rangeOf } from "../../source/text";
import type { Value } from "../../source/value";
import { groupOf } from "../../kubernetes/kinds";
import type { Resource } from "../../files/manifest-file";
import { compareText } from "../../files/paths";
import type { Explorer } from "../../graph/explorer";
import { RELEASE_NAME_ACTION } from "../../storage/custom-resources";
import type { Declaration } from "../links";
import { fieldsOf, meaningOf, resourcesWith, type Field } from "../foreign";

interface Mention extends Field {
  /** The resource that holds it, if one does. */
  readonly title?: string;
  /** What it stands for, where that is not what is written. */
  readonly text?: string;
}

const ABOUT_STORAGE = /claim|pvc|volume|storage/i;

/** The references of Kubernetes' own kinds are known, so a name can hide only in their free text. */
const FREE_TEXT = ["annotations", "data", "stringData", "command", "args", "value", "resourceNames"];

/** An application's name is often its claim's too, and these hold the application's. */
const NEVER_A_REFERENCE =
  /^metadata\.(name|namespace)$|(^|\.)(labels|matchLabels|selector|description|chart|chartRef|sourceRef)(\.|$)/;

/** Each place that still has the name after `edits`, as `file:line (what it is)`. The likeliest references come first. */
export function placesLeftBehind(
  graph: Explorer,
  renamed: readonly Declaration[],
  name: string,
  edits: readonly FileEdit[],
): string[] {
  const names = [name, ...renamed.flatMap(({ at }) => at.text ?? [])];
  const isEdited = ({ origin }: Value) =>
    edits.some(
      ({ source, edits: own }) =>
        source.path === fileOf(origin) && own.some(({ start, end }) => start < origin.end && origin.start < end),
    );
  const mentions = [...inResources(graph, renamed, name), ...inOtherYaml(graph, name)].filter(
    ({ at, text = at.text ?? "" }) => !isEdited(at) && names.some((one) => speaksOf(text, one)),
  );
  const rank = ({ keys }: Mention) => (ABOUT_STORAGE.test(keys.join()) ? 0 : 1);
  return distinctBy(mentions, ({ at }) => placeOf(at.origin))
    .sort((a, b) => rank(a) - rank(b) || compareText(fileOf(a.at.origin), fileOf(b.at.origin)))
    .map(({ at: { origin }, keys, title }) => {
      const place = `${graph.label(fileOf(origin))}:${rangeOf(valueSpan(origin)).start.line + 1}`;
      return `${place} (${[keys.slice(-2).join("."), title].filter(Boolean).join(" in ")})`;
    });
}

/** It is the name, or has it as a word in a line about storage. `/data` is a path, but `pvc/data` is not. */
function speaksOf(text: string, name: string): boolean {
  if (text === name || !text.includes(name)) return text === name;
  const wordsOf = (line: string): string[] =>
    line.replace(/\b(pvc?|sc|persistentvolume\w*|storageclass)\//gi, " ").match(/[\w./-]+/g) ?? [];
  return text.split("\n").some((line) => ABOUT_STORAGE.test(line) && wordsOf(line).includes(name));
}

/** Not those in which the name means another object. */
function inResources(graph: Explorer, copies: readonly Declaration[], name: string): Mention[] {
  const objects = copies.map(({ object }) => object);
  return resourcesWith(graph, name).flatMap((located) => {
    const { resource } = located;
    const meant = objects[0] ? meaningOf(graph, located, objects[0].kind, name) : [];
    if (meant.length > 0 && !meant.some((one) => objects.includes(one))) return [];
    const own = resource.value.get("metadata", "name")?.text ?? "";
    const textOf = ({ at, keys }: Field) =>
      ABOUT_STORAGE.test(keys.at(-1) ?? "") ? at.text?.replace(RELEASE_NAME_ACTION, () => own) : undefined;
    return [...fieldsOf(resource.value)]
      .filter((field) => mayRefer(resource, field))
      .map((field) => ({ ...field, title: `${resource.kind} "${own}"`, text: textOf(field) }));
  });
}

function mayRefer({ apiVersion, kind }: Resource, { keys }: Field): boolean {
  if (kind === "CustomResourceDefinition" || NEVER_A_REFERENCE.test(keys.join("."))) return false;
  const group = groupOf(apiVersion);
  const isBuiltIn = !group.includes(".") || /^[^.]+(\.authorization)?\.k8s\.io$/.test(group);
  return !isBuiltIn || keys.some((key) => FREE_TEXT.includes(key));
}

/** Values files, pipelines and our own configuration. What a build consumes shows in its resources. */
function inOtherYaml({ revision: { members, files, buildSet } }: Explorer, name: string): Mention[] {
  const built = new Set(
    buildSet.builds.flatMap((build) => (build.role === "manifests" ? [...build.files.keys()] : [])),
  );
  return [...members].flatMap(([path]) => {
    const file =
      /\.ya?ml$/.test(path) && basename(path) !== "Chart.yaml" && !built.has(path) ? files.file(path) : undefined;
    if (!file?.source.text.includes(name) || file.resources.length > 0) return [];
    return file.documents.flatMap(({ value }) => (value ? [...fieldsOf(value)] : []));
  });
}
