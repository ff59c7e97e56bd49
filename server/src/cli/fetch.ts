import { mkdirSync } from "node:fs";
import { Command } from "commander";
import { countOf, listed } from "../source/wording";
import { addressOf, CannotFetch } from "../features/fetch/address";
import type { WantedChart } from "../features/fetch/wanted";
import { cacheFolder } from "../host/cache";
import { systemReason } from "../host/disk";
import { chartsOf, describeFetched, fetchCharts, summaryOfFetch, type Fetched } from "../host/fetch";
import { HelmMissing } from "../host/helm-pull";
import { analyse, helmCommand, type Analysis, type AnalysisOptions } from "./analyse";
import { configOption } from "./options";
import { complain, EXIT, printable, shown, UsageError } from "./terminal";

interface FetchOptions extends AnalysisOptions {
  readonly dryRun?: boolean;
}

export const fetchCommand = new Command("fetch")
  .description("download the charts that releases name, with your helm; no other command uses the network")
  .argument("[paths...]", "files or folders (default: the current folder)")
  .option("--since <ref>", "also fetch the charts of this git revision; REF... is its merge base with HEAD")
  .option("--dry-run", "list the charts and their sources, and download nothing")
  .addOption(configOption())
  .action(async (paths: readonly string[], options: FetchOptions) => {
    if (!options.dryRun) makeCache();
    const analysis = await analyse(paths, { ...options, rules: [], followsFiles: true });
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

const placesOf = ({ namedIn }: WantedChart) => `(named in ${listed(namedIn.map(shown), 1)})`;

function list({ service, covers }: Analysis): boolean {
  const charts = chartsOf(service, covers).filter(({ state }) => state !== "cached");
  let count = 0;
  for (const chart of charts) {
    try {
      addressOf(chart.request);
      say(`would ${chart.state === "moving" ? "refresh" : "fetch"} ${chart.title}`);
      count++;
    } catch (error) {
      if (!(error instanceof CannotFetch)) throw error;
      complain(`cannot fetch ${chart.title}: ${error.message} ${placesOf(chart)}`);
    }
  }
  const share = `${count < charts.length ? `${count} of ` : ""}${countOf(charts.length, "chart")}`;
  say(charts.length > 0 ? `Would fetch ${share}, and any that they name in turn.` : summaryOfFetch([]));
  return count === charts.length;
}

async function download({ service, covers }: Analysis): Promise<boolean> {
  const onProgress = (done: number, total: number, last?: Fetched) => {
    if (!last) say(`Fetching ${countOf(total - done, done > 0 ? "more chart" : "chart")} into ${cacheFolder()}`);
    else if (last.failure === undefined) say(`[${done}/${total}] ${describeFetched(last)}`);
    else complain(`cannot fetch ${describeFetched(last)} ${placesOf(last.chart)}`);
  };
  const takeIn = (paths: readonly string[]) => {
    service.touch(paths);
    service.rereadPast();
  };
  const catchUp = () => service.finishWithCharts();
  try {
    const results = await fetchCharts(service, {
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
