import pLimit from "p-limit";
import { countOf } from "../source/wording";
import { reasonOf } from "../files/host";
import { addressOf } from "../features/fetch/address";
import { wantedCharts, type WantedChart } from "../features/fetch/wanted";
import type { Service } from "../service/service";
import { keepChart } from "./chart-cache";
import { HelmMissing, HelmPull } from "./helm-pull";

const AT_ONCE = 4;

export type Fetched = { readonly chart: WantedChart } & (
  { readonly version: string; readonly failure?: undefined } | { readonly failure: string }
);

interface FetchOptions {
  readonly helm: string;
  readonly isAskedFor?: (path: string) => boolean;
  /** Has both revisions read these files of the cache again. */
  readonly takeIn: (paths: readonly string[]) => void;
  /** Resolves once the service has caught up, helm's renderings included. */
  readonly catchUp: () => Promise<void>;
  /** `total` rises when a chart reveals others. */
  readonly onProgress: (done: number, total: number, last?: Fetched) => void;
  readonly signal?: AbortSignal;
}

/** The charts of the working tree, and of the git revision that it is compared with. */
export function chartsOf(service: Service, isAskedFor: (path: string) => boolean = () => true): WantedChart[] {
  const { revision, comparing } = service;
  const { cache } = revision.layout.options;
  const plans = [revision.plan, ...(comparing ? [comparing.past.plan] : [])];
  return cache === undefined ? [] : wantedCharts(plans, cache, isAskedFor);
}

/** Fills the cache, round by round, until no chart reveals another. Throws `HelmMissing`, and no other failure. */
export async function fetchCharts(service: Service, options: FetchOptions): Promise<Fetched[]> {
  const { helm, isAskedFor, takeIn, catchUp, onProgress, signal } = options;
  const [results, tried] = [[] as Fetched[], new Set<string>()];
  const puller = new HelmPull(helm);
  const close = () => puller.close();
  signal?.addEventListener("abort", close);
  try {
    for (;;) {
      await catchUp();
      const round = chartsOf(service, isAskedFor).filter(({ path, state }) => state !== "cached" && !tried.has(path));
      if (round.length === 0 || signal?.aborted) return results;
      for (const { path } of round) tried.add(path);
      onProgress(results.length, tried.size);
      await pLimit(AT_ONCE).map(round, async (chart) => {
        const result = await fetchChart(chart, puller);
        if (result.failure === undefined || !signal?.aborted) onProgress(results.push(result), tried.size, result);
      });
      takeIn(round.map(({ path }) => path));
    }
  } finally {
    signal?.removeEventListener("abort", close);
    close();
  }
}

async function fetchChart(chart: WantedChart, puller: HelmPull): Promise<Fetched> {
  try {
    return { chart, version: keepChart(chart, await puller.pull(addressOf(chart.request))) };
  } catch (error) {
    if (error instanceof HelmMissing) throw error;
    const kept = chart.state === "moving" ? ". The copy in the cache stays" : "";
    return { chart, failure: reasonOf(error) + kept };
  }
}

export function describeFetched(result: Fetched): string {
  const { title, request } = result.chart;
  if (result.failure !== undefined) return `${title}: ${result.failure}`;
  return result.version === request.version ? title : `${title}, which is ${result.version}`;
}

export function summaryOfFetch(results: readonly Fetched[]): string {
  const failed = results.filter(({ failure }) => failure !== undefined).length;
  if (results.length === 0) return "No chart needs fetching.";
  return `Fetched ${failed > 0 ? `${results.length - failed} of ` : ""}${countOf(results.length, "chart")}.`;
}
