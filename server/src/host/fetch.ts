import pLimit from "p-limit";
import { countOf, listed } from "../source/wording";
import { reasonOf } from "../files/host";
import { hostOfRemote, refusalOfRemote } from "../builds/remote";
import { addressOf, CannotFetch } from "../builds/helm/address";
import { wantedRemotes, type WantedRemote } from "../procedures/fetch/remotes";
import { wantedCharts, type WantedChart } from "../procedures/fetch/wanted";
import type { Service } from "../service/service";
import { keepChart } from "./chart-cache";
import type { Checkouts } from "./checkouts";
import { downloadFile } from "./file-download";
import { downloadRepository } from "./git-download";
import { HelmMissing, HelmPull } from "./helm-pull";
import { keepRemote } from "./remote-cache";

const AT_ONCE = 4;

export type Wanted = WantedChart | WantedRemote;

export type Fetched = { readonly wanted: Wanted } & (
  { readonly version: string | undefined; readonly failure?: undefined } | { readonly failure: string }
);

interface FetchOptions {
  readonly helm: string;
  readonly checkouts: Checkouts;
  readonly isAskedFor?: (path: string) => boolean;
  /** Has both revisions read these charts of the cache again. */
  readonly takeIn: (paths: readonly string[]) => void;
  /** Resolves once the service has caught up, helm's renderings included. */
  readonly catchUp: () => Promise<void>;
  /** Comes before each round of downloads. What a round brings may name more. */
  readonly onRound?: (round: readonly Wanted[], isFirst: boolean) => void;
  readonly onProgress: (done: number, total: number, last?: Fetched) => void;
  readonly signal?: AbortSignal;
}

/** What the working tree, and the git revision that it is compared with, need from the network. */
export function wantedBy(
  { revision, comparing, rendersOnlyChange }: Service,
  checkouts: Checkouts,
  isAskedFor: (path: string) => boolean = () => true,
): Wanted[] {
  const plans = [revision.buildSet, ...(comparing ? [comparing.past.buildSet] : [])];
  const builds = comparing && rendersOnlyChange ? comparing.change.reachedBuilds : plans.flatMap((plan) => plan.builds);
  return [
    ...wantedCharts(builds, checkouts.cache, isAskedFor),
    ...wantedRemotes(plans, isAskedFor, (root) => checkouts.remoteAt(root)?.isFixed ?? false),
  ].filter(({ state }) => state !== "cached");
}

/** The host that it comes from, or `@name` for one of helm's repositories. Throws `CannotFetch` for what no program may be given. */
export function hostOf(wanted: Wanted): string {
  if ("remote" in wanted) {
    const refusal = refusalOfRemote(wanted.remote);
    if (refusal !== undefined) throw new CannotFetch(refusal);
    return hostOfRemote(wanted.remote);
  }
  const address = addressOf(wanted.request);
  const url = address.type === "index" ? address.repository : address.reference;
  return URL.canParse(url) ? new URL(url).host : url;
}

/** Fills the cache, round by round, until nothing in it reveals more. Throws `HelmMissing`, and no other failure. */
export async function fetchAll(service: Service, options: FetchOptions): Promise<Fetched[]> {
  const { helm, checkouts, isAskedFor, takeIn, catchUp, onRound, onProgress, signal } = options;
  const results: Fetched[] = [];
  const tried = new Set<string>();
  const puller = new HelmPull(helm);
  const close = () => puller.close();
  signal?.addEventListener("abort", close);
  const download = async (wanted: Wanted) =>
    "remote" in wanted
      ? fetchRemote(wanted, checkouts.cache, signal)
      : keepChart(wanted, await puller.pull(addressOf(wanted.request)));
  try {
    for (;;) {
      await catchUp();
      const round = wantedBy(service, checkouts, isAskedFor).filter(({ path }) => !tried.has(path));
      if (round.length === 0 || signal?.aborted) return results;
      for (const { path } of round) tried.add(path);
      onRound?.(round, results.length === 0);
      onProgress(results.length, tried.size);
      let helmMissing: HelmMissing | undefined;
      await pLimit(AT_ONCE).map(round, async (wanted) => {
        const result = await download(wanted).then(
          (version): Fetched => ({ wanted, version }),
          (error: unknown) => (error instanceof HelmMissing ? void (helmMissing = error) : failed(wanted, error)),
        );
        if (result && (result.failure === undefined || !signal?.aborted))
          onProgress(results.push(result), tried.size, result);
      });
      if (checkouts.forgetRemotes(round.map(({ path }) => path))) service.rereadCheckouts();
      takeIn(round.flatMap((wanted) => ("remote" in wanted ? [] : wanted.path)));
      if (helmMissing) throw helmMissing;
    }
  } finally {
    signal?.removeEventListener("abort", close);
    close();
  }
}

/** Gives the tag or the commit that a repository's ref stood for. */
async function fetchRemote(wanted: WantedRemote, cache: string, signal?: AbortSignal): Promise<string | undefined> {
  const { remote, path } = wanted;
  hostOf(wanted);
  const download =
    remote.type === "file"
      ? { ...(await downloadFile(remote.url, signal)), version: undefined }
      : await downloadRepository(remote.url, remote.ref, signal);
  keepRemote(cache, path, download);
  return download.version;
}

const failed = (wanted: Wanted, error: unknown): Fetched => ({
  wanted,
  failure: reasonOf(error) + (wanted.state === "moving" ? ". The copy in the cache stays" : ""),
});

export function describeFetched(result: Fetched): string {
  const { wanted } = result;
  if (result.failure !== undefined) return `${wanted.title}: ${result.failure}`;
  const asked =
    "remote" in wanted ? (wanted.remote.type === "file" ? undefined : wanted.remote.ref.name) : wanted.request.version;
  return result.version === asked ? wanted.title : `${wanted.title}, which is ${result.version ?? ""}`;
}

/** `2 charts and 1 file`. With `isDone`, `1 of 2 charts` where some are not. */
export function countsOf<T extends Wanted>(all: readonly T[], isDone: (one: T) => boolean = () => true): string {
  const nounOf = (one: Wanted) => ("remote" in one ? one.remote.type : "chart");
  return listed(
    (["chart", "repository", "file"] as const).flatMap((noun) => {
      const own = all.filter((one) => nounOf(one) === noun);
      const { length: done } = own.filter(isDone);
      const count = noun === "repository" && own.length > 1 ? `${own.length} repositories` : countOf(own.length, noun);
      return own.length === 0 ? [] : `${done < own.length ? `${done} of ` : ""}${count}`;
    }),
  );
}

export function summaryOfFetch(results: readonly Fetched[]): string {
  const failures = new Set(results.flatMap(({ wanted, failure }) => (failure === undefined ? [] : wanted)));
  const all = results.map(({ wanted }) => wanted);
  return all.length === 0 ? "Nothing needs fetching." : `Fetched ${countsOf(all, (one) => !failures.has(one))}.`;
}
