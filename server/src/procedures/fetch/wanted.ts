import { groupBy } from "../../source/collections";
import { compareText } from "../../files/paths";
import type { RenderedBuild } from "../../builds/build";
import { cachePathOf, describeRequest, type ChartRequest, type ChartUse } from "../../builds/helm/find-chart";
import { isMoving } from "../../builds/helm/address";

/** A chart that only its repository can give. */
export interface WantedChart {
  readonly request: ChartRequest;
  /** Its place in the cache. */
  readonly path: string;
  /** Its name, version and repository. */
  readonly title: string;
  /** The files of the builds that name it. */
  readonly namedIn: readonly string[];
  readonly state: "missing" | "moving" | "cached";
}

export function wantedCharts(
  builds: readonly RenderedBuild[],
  cache: string,
  isAskedFor: (path: string) => boolean,
): WantedChart[] {
  const uses = builds
    .filter(({ output, files, site }) => output.charts?.length && [site.folder, ...files.keys()].some(isAskedFor))
    .flatMap(({ output: { charts = [] }, entry, site }) =>
      charts.map((use) => ({ ...use, file: entry ?? site.folder })),
    )
    .filter(({ from }) => isMissing(from) || from === "cache");
  const groups = groupBy(uses, ({ request }) => cachePathOf(cache, request));
  return Array.from(groups, ([path, group]): WantedChart => {
    const [{ request }] = group;
    const source = request.repository ? ` from ${request.repository}` : "";
    return {
      request,
      path,
      title: describeRequest(request) + source,
      namedIn: [...new Set(group.map(({ file }) => file))],
      state: group.some(({ from }) => isMissing(from)) ? "missing" : isMoving(request) ? "moving" : "cached",
    };
  }).sort((a, b) => compareText(a.title, b.title));
}

const isMissing = (from: ChartUse["from"]) => from === "nowhere" || from === "outdated";
