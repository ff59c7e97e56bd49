import { mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { basename } from "node:path/posix";
import valid from "semver/functions/valid";
import { FileStore } from "../files/file-store";
import { reasonOf } from "../files/host";
import { memoryHost } from "../files/memory-host";
import { readChart, type Chart } from "../builds/helm/chart";
import { CannotFetch, exactVersionOf } from "../builds/helm/address";
import type { WantedChart } from "../procedures/fetch/wanted";
import { systemReason } from "./disk";
import { toNative } from "./paths";
import { checkSize, decodeFile } from "./text";
import { writeWhole } from "./whole-files";

/** Puts a download in the cache, whole, if it is the chart that was asked for. Gives its version. */
export function keepChart({ request, path }: WantedChart, download: string): string {
  const { content, chart } = readDownload(download, path);
  const exact = exactVersionOf(request);
  // A registry's tag need not be the chart's version.
  const isOtherVersion =
    exact !== undefined && !request.repository?.startsWith("oci://") && exact !== valid(chart.version, { loose: true });
  if (chart.name !== basename(request.name) || isOtherVersion) {
    throw new CannotFetch(`the download is another chart: ${chart.name} ${chart.version}`);
  }
  const file = toNative(path);
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeWhole([{ file, content }]);
  } catch (error) {
    throw new CannotFetch(`cannot write to ${dirname(file)}: ${systemReason(error)}`);
  }
  return chart.version;
}

/** Just as the analysis will read it at `path`. */
function readDownload(download: string, path: string): { content: Buffer; chart: Chart } {
  try {
    checkSize(statSync(download).size);
    const content = readFileSync(download);
    const text = decodeFile(path, content);
    const chart = readChart(new FileStore(memoryHost(new Map([[path, () => text]]))), path, false);
    if (!chart?.metadata) throw new Error("it has no valid Chart.yaml");
    return { content, chart };
  } catch (error) {
    throw new CannotFetch(`the download cannot be read as a chart: ${reasonOf(error)}`);
  }
}
