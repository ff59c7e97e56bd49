import { mkdirSync, watch } from "node:fs";
import { join } from "node:path/posix";
import { ProgressType, type CancellationToken } from "vscode-languageserver";
import { reasonOf } from "../files/host";
import { fetchedFolder } from "../files/other-checkouts";
import { describeFetched, fetchAll, summaryOfFetch, type Fetched } from "../host/fetch";
import { HelmMissing } from "../host/helm-pull";
import { toNative } from "../host/paths";
import { remotesFolderIn } from "../host/remote-cache";
import type { FetchParams, FetchProgress, FetchResult } from "./protocol";
import type { Session } from "./session";

/** `helm` is left out where the workspace is not trusted. */
export async function fetchForEditor(
  session: Session,
  helm: string | undefined,
  { progressToken }: FetchParams,
  token: CancellationToken,
): Promise<FetchResult> {
  if (helm === undefined)
    return { refusal: "untrusted", summary: "Charts are fetched only in a trusted workspace.", failures: [] };
  const { connection } = session;
  const controller = new AbortController();
  token.onCancellationRequested(() => controller.abort());
  const onProgress = (done: number, total: number, last?: Fetched) => {
    if (last) session.notices.noteFetched(last);
    if (last?.failure !== undefined) connection.console.warn(`Cannot fetch ${describeFetched(last)}`);
    else if (last) connection.console.info(`Fetched ${describeFetched(last)}`);
    if (progressToken !== undefined)
      void connection.sendProgress(new ProgressType<FetchProgress>(), progressToken, { done, total });
  };
  try {
    const results = await fetchAll(session.service, {
      checkouts: session.checkouts,
      helm,
      takeIn: (paths) => session.takeInCharts(paths),
      catchUp: () => session.idle(),
      onProgress,
      signal: controller.signal,
    });
    const failures = results.filter(({ failure }) => failure !== undefined).map(describeFetched);
    return { summary: summaryOfFetch(results), failures };
  } catch (error) {
    if (!(error instanceof HelmMissing)) throw error;
    return { refusal: "no-helm", summary: `No chart was fetched: ${error.message}.`, failures: [] };
  }
}

/** Downloads come in bursts, and the git revision is read again for each. */
const SETTLE_MS = 500;

/** Takes in what `claimcheck fetch` downloads in a terminal. Editors watch only their own folders. */
export function watchCache(session: Session, cache: string): void {
  const charts = join(cache, "charts");
  watchFolder(session, charts, (names) => {
    const paths = names.map((name) => join(charts, name)).filter((path) => session.hasRead(path));
    if (paths.length > 0) session.takeInCharts(paths);
  });
  watchFolder(session, remotesFolderIn(cache), (names) => {
    if (session.checkouts.forgetRemotes(names.map(fetchedFolder))) session.rereadCheckouts();
  });
}

function watchFolder(session: Session, folder: string, onChanged: (names: readonly string[]) => void): void {
  const changed = new Set<string>();
  let timer: NodeJS.Timeout | undefined;
  const takeIn = () => {
    onChanged([...changed]);
    changed.clear();
  };
  const complain = (error: unknown) => session.connection.console.warn(`Cannot watch ${folder}: ${reasonOf(error)}`);
  try {
    mkdirSync(toNative(folder), { recursive: true });
    watch(toNative(folder), { persistent: false }, (_, name) => {
      if (!name) return;
      changed.add(name);
      clearTimeout(timer);
      timer = setTimeout(takeIn, SETTLE_MS).unref();
    }).on("error", complain);
  } catch (error) {
    complain(error);
  }
}
