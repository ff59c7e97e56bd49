import { addTo } from "../../source/collections";
import { splitDocuments } from "../../source/documents";
import type { Origin } from "../../source/origin";
import { parseDocument } from "../../source/parse";
import { SourceText, type Span } from "../../source/text";
import type { Value } from "../../source/value";
import { analysedKind } from "../../kubernetes/kinds";
import { lazyResource, type Resource } from "../../files/manifest-file";
import type { Chart } from "./chart";
import { guardOfClaimsIn } from "./guards";
import { withRelease, type HelmJob } from "./helm";
import { provenanceOf, templateAt } from "./locate";
import type { Marks } from "./marks";
import { Tracer } from "./trace";
import type { Values } from "./values";

/** The template that printed a document, as helm names it: `web/charts/db/templates/claim.yaml`. */
export function templateNameOf({ source, start }: Span): string | undefined {
  const heading = /\s*# Source: (.+)/y;
  heading.lastIndex = start;
  return heading.exec(source.text)?.[1]?.trimEnd();
}

/** One run of helm, with all that tells where its output came from. */
export interface Rendering {
  readonly job: HelmJob;
  readonly chart: Chart;
  readonly namedAt: Origin | undefined;
  readonly values: Values;
  readonly marks: Marks;
  /** What the marked copy of the chart printed. */
  readonly marked: string;
}

/** The objects that helm printed, each value with the origin that it has in the chart or the values. */
export function traced(resources: readonly Resource[], rendering: Rendering): Resource[] {
  const { job, chart, namedAt, values, marks } = rendering;
  const twins = twinsIn(rendering.marked, marks);
  const expand = (text: string) => withRelease(text, job.name, job.namespace);
  const trace = ({ kind, value }: Resource): Value => {
    const [template = "", name] = [templateNameOf(value.origin.document), value.get("metadata", "name")];
    const printed = { steps: template.split("/").slice(1), kind, name: name?.text ?? "" };
    const twin = twins.get(identify(template, kind, name))?.shift();
    return new Tracer(marks, provenanceOf(chart, namedAt, values, printed), expand).traceObject(value, twin);
  };
  return resources.map((resource) => {
    const { apiVersion, kind } = resource;
    if (analysedKind(apiVersion, kind)) return { apiVersion, kind, value: trace(resource) };
    return lazyResource(apiVersion, kind, () => trace(resource));
  });
}

/** The printed claims that an upgrade may not print. */
export function guardedClaimsAmong(printed: readonly Resource[], chart: Chart): Map<string, string> {
  const claims = printed.filter(({ kind }) => kind === "PersistentVolumeClaim");
  return new Map(
    claims.flatMap(({ value }) => {
      const template = templateAt(chart, templateNameOf(value.origin.document)?.split("/").slice(1) ?? []);
      const name = value.get("metadata", "name")?.text;
      const guard = template && guardOfClaimsIn(template);
      return name && guard ? [[name, guard] as const] : [];
    }),
  );
}

const identify = (template: string | undefined, kind: string | undefined, name: Value | undefined) =>
  JSON.stringify([template, kind, name?.text]);

/** The objects of the marked output, by what they have in common with the real ones. */
function twinsIn(marked: string, marks: Marks): Map<string, Value[]> {
  const twins = new Map<string, Value[]>();
  const at = (value: Value | undefined, name: string) => marks.entryOf(value, name)?.value;
  for (const document of splitDocuments(new SourceText("", marked))) {
    const { value } = parseDocument(document);
    for (const object of at(value, "items")?.items ?? (value ? [value] : [])) {
      const name = at(at(object, "metadata"), "name");
      addTo(twins, identify(templateNameOf(document), at(object, "kind")?.text, name), object);
    }
  }
  return twins;
}
