import { createHash } from "node:crypto";
import type { SkipCause } from "../../files/skipped";

/** A chart as helm is to see it: texts by their paths in its folder. */
export interface ChartFiles {
  readonly digest: string;
  readonly texts: ReadonlyMap<string, string>;
}

/** What to give `helm template`. */
export interface HelmJob {
  /** Equal for two jobs exactly when all the rest is. */
  readonly key: string;
  readonly chart: ChartFiles;
  readonly name: string;
  readonly namespace: string;
  /** As JSON. */
  readonly values: string;
  /** What the cluster serves, beyond helm's defaults. */
  readonly apiVersions: readonly string[];
  readonly isUpgrade?: boolean;
}

export type HelmResult = { readonly output: string } | { readonly cause: SkipCause; readonly reason: string };

/** The real helm, as far as the analysis needs it. */
export interface Helm {
  /** Nothing for a job that has yet to be run. */
  resultOf(job: HelmJob): HelmResult | undefined;
  /** Once this resolves, the job has a result, unless it was aborted. It never rejects. */
  run(job: HelmJob, signal?: AbortSignal): Promise<void>;
  /** A failure may pass. Has the jobs that failed count as not yet run, and gives their keys. */
  forgetFailures?(): readonly string[];
}

export const UNTRUSTED_HELM: Helm = {
  resultOf: () => ({ cause: "helm-unavailable", reason: "helm runs only in a trusted workspace" }),
  run: () => Promise.resolve(),
};

export const digestOf = (data: unknown): string => createHash("sha256").update(JSON.stringify(data)).digest("hex");

export const chartFilesOf = (texts: ReadonlyMap<string, string>): ChartFiles => ({
  texts,
  digest: digestOf([...texts]),
});

export function jobOf(job: Omit<HelmJob, "key">): HelmJob {
  const { chart, name, namespace, values, apiVersions, isUpgrade } = job;
  return { ...job, key: digestOf([chart.digest, name, namespace, values, apiVersions, isUpgrade]) };
}

/** These stand in for a release's name and namespace where nothing gives them. */
export const RELEASE_NAME = "release-name";
export const RELEASE_NAMESPACE = "release-namespace";

/** What `tpl` makes of the release's name and namespace in a text. */
export function withRelease(text: string, name: string, namespace: string): string {
  return text.replace(/\{\{-? *\$?\.Release\.Name(space)? *-?\}\}/g, (_, isSpace) => (isSpace ? namespace : name));
}
