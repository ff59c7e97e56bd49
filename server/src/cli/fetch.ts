import { mkdirSync } from "node:fs";
import { Command } from "commander";
import { listed } from "../source/wording";
import { compareText } from "../files/paths";
import { CannotFetch } from "../builds/helm/address";
import { cacheFolder } from "../host/cache";
import { systemReason } from "../host/disk";
import {
  countsOf,
  describeFetched,
  fetchAll,
  hostOf,
  summaryOfFetch,
  wantedBy,
  type Fetched,
  type Wanted,
} from "../host/fetch";
import { HelmMissing } from "../host/helm-pull";
import { analyse, helmCommand, type Analysis, type AnalysisOptions } from "./analyse";
import { configOption } from "./options";
import { complain, EXIT, printable, shown, UsageError } from "./terminal";

interface FetchOptions extends AnalysisOptions {
  readonly dryRun?: boolean;
}

export const fetchCommand = new Command("fetch")
  .description("download the charts, repositories and files that builds name; no other command uses the network")
  .argument("[paths...]", "files or folders (default: the current folder)")
  .option("--since <ref>", "fetch what a plan against this git revision needs; REF... is its merge base with HEAD")
  .option("--dry-run", "list the hosts and what would come from them, and download nothing")
  .addOption(configOption())
  .action(async (paths: readonly string[], options: FetchOptions) => {
    if (!options.dryRun) makeCache();
    const analysis = await analyse(paths, {
      ...options,
      rules: [],
      followsFiles: true,
      ...(options.since !== undefined && { readsRepository: true, rendersOnlyChange: true }),
    });
    const isComplete = options.dryRun ? list(analysis) : await download(analysis);
    process.exitCode = isComplete ? EXIT.clean : EXIT.couldNotRun;
  });

/** Before git is asked what it ignores, since a cache in the repository belongs to both revisions. */
function makeCache(): void {
  try {
    mkdirSync(cacheFolder(), { recursive: true });
  } catch (error) {
    throw new UsageError(`cannot make the cache ${cacheFolder()}: ${systemReason(error)}`);
  }
}

const say = (line: string) => console.log(printable(line));

const placesOf = ({ namedIn }: Wanted) => `(named in ${listed(namedIn.map(shown), 1)})`;

/** The hosts of those that can be fetched, and why each of the others cannot. */
function checked(all: readonly Wanted[]): { hosts: string; refusals: Map<Wanted, string> } {
  const hosts = new Set<string>();
  const refusals = new Map<Wanted, string>();
  for (const wanted of all) {
    try {
      hosts.add(hostOf(wanted));
    } catch (error) {
      if (!(error instanceof CannotFetch)) throw error;
      refusals.set(wanted, error.message);
    }
  }
  return { hosts: listed([...hosts].sort(compareText), Infinity), refusals };
}

function list({ service, checkouts, covers }: Analysis): boolean {
  const all = wantedBy(service, checkouts, covers);
  const { hosts, refusals } = checked(all);
  if (refusals.size < all.length) say(`Would contact ${hosts}.`);
  for (const wanted of all) {
    const refusal = refusals.get(wanted);
    if (refusal === undefined) say(`would ${wanted.state === "moving" ? "refresh" : "fetch"} ${wanted.title}`);
    else complain(`cannot fetch ${wanted.title}: ${refusal} ${placesOf(wanted)}`);
  }
  const share = countsOf(all, (one) => !refusals.has(one));
  say(all.length > 0 ? `Would fetch ${share}, and any that they name in turn.` : summaryOfFetch([]));
  return refusals.size === 0;
}

async function download({ service, checkouts, covers }: Analysis): Promise<boolean> {
  const onRound = (round: readonly Wanted[], isFirst: boolean) =>
    say(`Fetching ${countsOf(round)}${isFirst ? "" : " more"} into ${cacheFolder()}`);
  const onProgress = (done: number, total: number, last?: Fetched) => {
    if (last?.failure !== undefined) complain(`cannot fetch ${describeFetched(last)} ${placesOf(last.wanted)}`);
    else if (last) say(`[${done}/${total}] ${describeFetched(last)}`);
  };
  const takeIn = (paths: readonly string[]) => {
    service.touch(paths);
    service.rereadPast();
  };
  const catchUp = () => service.finishWithCharts();
  try {
    const results = await fetchAll(service, {
      checkouts,
      onRound,
      helm: helmCommand(),
      isAskedFor: covers,
      takeIn,
      catchUp,
      onProgress,
    });
    say(summaryOfFetch(results));
    return results.every(({ failure }) => failure === undefined);
  } catch (error) {
    if (error instanceof HelmMissing)
      throw new UsageError(`${error.message}: install helm, or point CLAIMCHECK_HELM at it`);
    throw error;
  }
}
