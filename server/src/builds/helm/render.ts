import { basename, join, resolve } from "node:path/posix";
import { difference } from "../../source/collections";
import { parseEmbedded } from "../../source/documents";
import { fileOf, writersOf, type ValuesLocation } from "../../source/origin";
import { hasContent } from "../../source/parse";
import { SourceText } from "../../source/text";
import { Mapping, Scalar, type Value } from "../../source/value";
import { listed } from "../../source/wording";
import type { Assumption } from "../../kubernetes/object";
import { ManifestFile } from "../../files/manifest-file";
import { skippedAt, type SkipCause, type Skipped } from "../../files/skipped";
import { unreadOutput, type BuildOutput } from "../build";
import { withClasses } from "../chart-classes";
import { canonicalDigestOf } from "../inputs";
import type { Reader } from "../reader";
import type { HelmRenderer } from "../recipe";
import { canBeFetched, obstacleTo } from "./address";
import { familyOf, layOut, type Chart } from "./chart";
import { doubtsInValues, skippedFor } from "./doubts";
import { cachePathOf, describeRequest, findChart, type ChartUse } from "./find-chart";
import { apisAskedIn } from "./guards";
import { chartFilesOf, jobOf, RELEASE_NAME, RELEASE_NAMESPACE, withRelease, type HelmJob } from "./helm";
import { Marks } from "./marks";
import { guardedClaimsAmong, traced } from "./output";
import { postRender } from "./post-render";
import { withoutSecrets } from "./secrets";
import { discountStandIns } from "./stand-ins";
import { mergeValues, readValues, Values } from "./values";
import { BadValues, readSources, unknownSwitchIn, type ValuesSource } from "./values-sources";
import { mayVary } from "./variations/next-upgrade";
import { vary } from "./variations/variations";

/** What `helm template` gives for a release, with the origin of each value. */
export function renderRelease(label: string, renderer: HelmRenderer, reader: Reader): BuildOutput {
  const { chart, parts, uses: found, missingFolder } = findChart(renderer.chart, reader);
  const uses = withClasses(found, renderer, reader);
  const unread = (cause: SkipCause, why: string, awaits?: readonly string[]): BuildOutput => {
    const kind = renderer.definition?.get("kind")?.text;
    const reason = `${kind ? `${kind} "${label}"` : `Helm chart ${label}`} is not rendered: ${why}`;
    return {
      ...unreadOutput({
        ...skippedRelease(renderer, cause, reason),
        name: label,
        awaits,
        inputs: inputsOf(renderer, parts, uses, reader),
      }),
      charts: uses,
    };
  };
  const refusal = refusalOf(chart, missingFolder, renderer, reader);
  if (refusal !== undefined) return unread("outside-repository", refusal);
  if (missingFolder !== undefined) {
    return unread("missing-file", `there is no Chart.yaml in ${reader.layout.label(missingFolder)}`);
  }
  if (!chart) {
    const missing = uses.flatMap(({ from, request }) => (from === "nowhere" ? request : []));
    const hopeless = missing.find((request) => !canBeFetched(request));
    if (hopeless)
      return unread(
        "chart-not-fetched",
        `${describeRequest(hopeless)} cannot be fetched: ${obstacleTo(hopeless) ?? ""}`,
        [],
      );
    return unread(
      "chart-not-fetched",
      `${listed(missing.map(describeRequest))} ${missing.length > 1 ? "have" : "has"} not been fetched`,
      missing.map((request) => cachePathOf(reader.layout.options.cache ?? "", request)),
    );
  }
  try {
    const output = renderChart(label, chart, uses, renderer, reader, unread);
    return { ...output, charts: uses, assumptions: assumptionsOf(renderer, uses) };
  } catch (error) {
    if (error instanceof BadValues) return unread("unknown-values", error.message);
    throw error;
  }
}

/** Names the first of a release's files that leads beyond the repository's boundary. */
function refusalOf(
  chart: Chart | undefined,
  missingFolder: string | undefined,
  { values }: HelmRenderer,
  reader: Reader,
): string | undefined {
  const paths = [
    ...(missingFolder === undefined ? [] : [missingFolder, join(missingFolder, "Chart.yaml")]),
    ...(chart ? familyOf(chart).flatMap(({ refused }) => refused) : []),
    ...values.flatMap((source) => (chart && source.type === "file" ? resolve(chart.folder, source.path) : [])),
  ];
  const path = paths.find((one) => reader.refusal(one) !== undefined);
  return path && `${reader.layout.label(path)}: ${reader.refusal(path) ?? ""}`;
}

function renderChart(
  label: string,
  whole: Chart,
  uses: readonly ChartUse[],
  renderer: HelmRenderer,
  reader: Reader,
  unread: (cause: SkipCause, why: string) => BuildOutput,
): BuildOutput {
  const { release, values: sources, apiVersions = [] } = renderer;
  const hasDefaults = !sources.some((source) => source.type === "file" && source.replacesDefaults);
  const chart = hasDefaults ? whole : { ...whole, values: undefined, defaults: undefined };
  const documentsAt = (path: string) => {
    const source = whole.packedValues.find((one) => one.path === resolve(whole.folder, path));
    return (source ? new ManifestFile(source) : reader.file(resolve(whole.folder, path)))?.documents;
  };
  const { layers, merged } = readSources(sources, reader, documentsAt);
  const unknown = unknownSwitchIn(merged);
  if (unknown !== undefined) throw new BadValues(`${unknown} is left to a placeholder`);

  const namespace = release?.namespace?.string;
  // Values may count on a `tpl` that another version of the chart does not have yet.
  const isOtherVersion = release !== undefined && uses.some(({ otherVersion }) => otherVersion !== undefined);
  const written = JSON.stringify(merged ?? {});
  const values = isOtherVersion ? withRelease(written, release.name, namespace ?? RELEASE_NAMESPACE) : written;
  const jobFor = (marking: Marking) => {
    const { files, ...staged } = reader.remember(`staged ${chart.folder}`, [whole, hasDefaults, marking], () =>
      stage(chart, marking),
    );
    const name = release?.name ?? RELEASE_NAME;
    const job = jobOf({ chart: files, name, namespace: namespace ?? RELEASE_NAMESPACE, values, apiVersions });
    return { job, ...staged, result: reader.helm(job) };
  };
  const real = jobFor("none");
  if (real.result && "cause" in real.result) {
    return unread(real.result.cause, withoutSecrets(real.result.reason, mergeValues(defaultsOf(chart), merged)));
  }
  // A template may parse what a helper prints, and trip over the marks. Objects are then placed less exactly.
  const fullyMarked = chart.isOwn ? jobFor("all") : undefined;
  const marked = fullyMarked?.result && "cause" in fullyMarked.result ? jobFor("manifests") : fullyMarked;
  const pending: HelmJob[] = [real, marked ?? []].flat().flatMap(({ job, result }) => (result ? [] : job));
  const asked = difference(real.asksAbout, apiVersions);
  const withApis = asked.length > 0 ? jobOf({ ...real.job, apiVersions: [...asked, ...apiVersions] }) : undefined;
  const shaping = {
    ...filesOf(chart, renderer, merged, layers),
    hiddenValues: real.mayMakeClaims || MAKES_CLAIMS.test(values) ? hiddenValuesOf(sources, reader) : [],
    renderings: [{ label, job: real.job, withApis, kinds: [...real.kinds, ...kindsIn([values])] }],
  };
  const awaiting = (jobs: readonly HelmJob[]) => ({
    resources: [],
    skipped: [],
    partial: true,
    pending: jobs,
    ...shaping,
  });
  if (!real.result || pending.length > 0) return awaiting(pending);

  const output = new ManifestFile(new SourceText(chart.manifest.path, real.result.output));
  const tracedResources = traced(output.resources, {
    job: real.job,
    chart,
    namedAt: renderer.at?.origin,
    values: new Values(mergeValues(defaultsOf(chart), merged), homeOf(chart, renderer, layers)),
    marks: marked?.marks ?? real.marks,
    marked: marked?.result && "output" in marked.result ? marked.result.output : "",
  });
  const { resources, ...varied } = vary(
    {
      chart,
      job: real.job,
      isOffline: renderer.isOffline === true,
      templatesVary: real.templatesVary,
      values: merged,
      output: real.result.output,
      printed: output.resources,
      traced: tracedResources,
    },
    reader,
  );
  if (varied.pending.length > 0) return awaiting(varied.pending);
  const finished = postRender(namespace === undefined ? discountStandIns(resources) : resources, renderer, reader);
  const broken = output.unreadable.map(({ reason }) =>
    skippedRelease(renderer, "chart-failed", `in its output, ${reason}`),
  );
  const doubts = real.mayMakeClaims && renderer.doubts ? [...doubtsInValues(merged), ...renderer.doubts] : [];
  return {
    resources: finished.resources,
    skipped: [...broken, ...finished.skipped, ...doubts.map((doubt) => skippedFor(doubt, `release "${label}"`))],
    partial: broken.length > 0,
    ignoredValues: varied.ignoredValues,
    guardedClaims: guardedClaimsAmong(output.resources, chart),
    ...shaping,
  };
}

/** All that an unread release would be rendered from, wherever that lies and however it is laid out. */
function inputsOf(
  { release, values, postRenderers, apiVersions, doubts }: HelmRenderer,
  charts: readonly Chart[],
  uses: readonly ChartUse[],
  reader: Reader,
): string {
  const files = charts.map((chart) =>
    reader.remember(`digest ${chart.folder}`, chart, () =>
      canonicalDigestOf(
        Array.from(layOut({ ...chart, subcharts: [] }), ([path, text]) => [
          path,
          new ManifestFile(new SourceText(path, text)),
        ]),
      ),
    ),
  );
  const layers = values.map((source) => {
    if (source.type === "text")
      return parseEmbedded(source.value)
        .filter(hasContent)
        .map(({ value }) => value ?? source.value);
    return source.type !== "set" && "path" in source && source.path?.startsWith("/")
      ? reader.file(source.path)
      : source;
  });
  const requests = uses.map(({ request }) => request);
  return canonicalDigestOf([files, requests, release, layers, postRenderers, apiVersions, doubts]);
}

function hiddenValuesOf(sources: readonly ValuesSource[], reader: Reader): BuildOutput["hiddenValues"] {
  return sources
    .filter((source) => source.type === "secret")
    .map(({ name, written, path }) => ({
      name,
      written: path === undefined ? written : readValues(reader.file(path)?.source),
    }));
}

const MAKES_CLAIMS = /PersistentVolumeClaim|volumeClaimTemplate|storageClass|\bstorage:/i;

type Marking = "none" | "all" | "manifests";

function stage(chart: Chart, marking: Marking) {
  const templates = familyOf(chart).flatMap((member) => member.templates);
  const marks = new Marks(
    templates.filter(({ path }) => marking === "all" || (marking === "manifests" && !basename(path).startsWith("_"))),
  );
  return {
    marks,
    files: chartFilesOf(layOut(chart, marks.texts)),
    kinds: kindsIn(
      familyOf(chart)
        .flatMap(({ templates, values, otherFiles }) => [...templates, values ?? [], ...otherFiles].flat())
        .map(({ text }) => text),
    ),
    asksAbout: apisAskedIn(templates),
    templatesVary: [...templates, ...familyOf(chart).flatMap(({ values }) => values ?? [])].some(({ text }) =>
      mayVary(text),
    ),
    mayMakeClaims: templates.some(({ text }) => MAKES_CLAIMS.test(text)),
  };
}

const kindsIn = (texts: readonly string[]) => [
  ...new Set(
    texts.flatMap((text) => Array.from(text.matchAll(/\bkind\\?["']?: *\\?["']?([A-Z]\w+)/g), ([, kind = ""]) => kind)),
  ),
];

/** A library's templates run with the values of the chart that uses them, and commonly merge its defaults in. */
function defaultsOf({ defaults, subcharts }: Chart): Value | undefined {
  const libraries = subcharts.filter(({ metadata }) => metadata?.get("type")?.text === "library");
  return [...libraries.map((library) => library.defaults), defaults].reduce(mergeValues, undefined);
}

function homeOf(
  { isOwn, defaults }: Chart,
  { home }: HelmRenderer,
  layers: readonly Value[],
): ValuesLocation | undefined {
  const last = layers.findLast(({ origin }) => !origin.indirect) ?? (isOwn && !home ? defaults : undefined);
  return last ? { target: last.origin, path: [] } : home;
}

/** The later a layer of values, the farther out it is, as an overlay is. Templates are the base. */
function filesOf(chart: Chart, { at, values }: HelmRenderer, merged: Value | undefined, layers: readonly Value[]) {
  const own = familyOf(chart).filter(({ isOwn }) => isOwn);
  const writers = (value: Value): string[] =>
    value instanceof Scalar
      ? writersOf(value.origin).map(fileOf)
      : [...value.items, ...value.entries.values()].flatMap(writers);
  const outer = new Set([
    ...layers.toReversed().flatMap(({ origin }) => writersOf(origin).map(fileOf)),
    ...values.flatMap((source) => (source.type === "file" && !source.replacesDefaults ? source.path : [])),
    ...(merged instanceof Mapping ? writers(merged) : []),
    ...(at ? [fileOf(at.origin)] : []),
    ...own.flatMap((member) => member.values?.path ?? []),
  ]);
  const templates = new Set(own.flatMap(({ manifest, templates }) => [manifest, ...templates].map(({ path }) => path)));
  const depths = [
    ...[...templates].map((path) => [path, outer.size] as const),
    ...[...outer].map((path, depth) => [path, depth] as const),
  ];
  return { files: new Map(depths), templates };
}

/** Listed on the object that defines the release, or else under the file that tells it from the chart's others. */
function skippedRelease({ definition, at, chart, values }: HelmRenderer, cause: SkipCause, reason: string): Skipped {
  const place = definition ?? at;
  if (place) return skippedAt(writersOf(place.origin).at(-1) ?? place.origin, cause, reason);
  const [file] = values.flatMap((source) => (source.type === "file" ? source.path : [])).reverse();
  return { cause, file: file ?? join("folder" in chart ? chart.folder : chart.from, "Chart.yaml"), reason };
}

function assumptionsOf({ values, purpose }: HelmRenderer, uses: readonly ChartUse[]): Assumption[] {
  const versions = uses.flatMap(({ request, otherVersion }): Assumption | [] =>
    otherVersion === undefined
      ? []
      : {
          doubts: "none",
          sentence: `This is with ${request.name} ${otherVersion}, where ${request.version ?? ""} is asked for.`,
        },
  );
  const layers = values.flatMap((source): Assumption | [] => {
    if (source.type === "secret") {
      return { doubts: "defaults", sentence: `The values in ${source.name} cannot be read, and may change this.` };
    }
    const isSwitch = source.type === "set" && purpose === "persistence";
    return isSwitch ? { doubts: "all", sentence: `This is with ${source.path} set to true.` } : [];
  });
  return [...versions, ...layers];
}
