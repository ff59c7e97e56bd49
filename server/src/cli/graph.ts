import { Command, Option } from "commander";
import { fileOf } from "../source/origin";
import { rangeOf, type Span } from "../source/text";
import type { KubeObject } from "../kubernetes/object";
import { plannedActions } from "../editor/map/actions";
import { groupByApp } from "../editor/map/apps";
import { drawMap } from "../editor/map/draw";
import type { GroupedMap } from "../editor/map/model";
import { blindSpotOf, storageObjectsOf } from "../editor/map/select";
import { spanToShow } from "../editor/relocate";
import { compareFindings } from "../findings/finding";
import { analyse, type AnalysisOptions } from "./analyse";
import { mermaid } from "./formats/mermaid";
import { configOption } from "./options";
import { complain, printableJson, shown } from "./terminal";

const GRAPH_FORMATS = { mermaid, json };

interface GraphOptions extends AnalysisOptions {
  readonly format: keyof typeof GRAPH_FORMATS;
}

export const graphCommand = new Command("graph")
  .description("print the storage map: workload, claim, volume and class")
  .argument("[paths...]", "files or folders, or - for standard input (default: the current folder)")
  .addOption(new Option("--format <format>", "how to print it").choices(Object.keys(GRAPH_FORMATS)).default("mermaid"))
  .option("--since <ref>", "show the plan's actions since this git revision; REF... is its merge base with HEAD")
  .addOption(configOption())
  .action(graph);

async function graph(paths: readonly string[], options: GraphOptions): Promise<void> {
  const { service, covers } = await analyse(paths, options);
  const isAskedFor = ({ site, value }: KubeObject) =>
    covers(fileOf(value.origin)) || (site.build !== undefined && covers(site.folder));
  const objects = storageObjectsOf(service.revision, isAskedFor);
  const findings = service.findings().sort(compareFindings);
  const map = groupByApp(drawMap(service.graph(), objects, findings, plannedActions(service.change, isAskedFor)));
  if (map.nodes.length === 0) complain("found no claim, volume or class, and no workload that uses one");
  const blindSpot = blindSpotOf(service.revision, covers);
  if (blindSpot) complain(`${blindSpot}: \`claimcheck check\` says why`);
  const nodes = map.nodes.map((node) => ({ ...node, place: spanToShow(service.revision, node.place) }));
  console.log(GRAPH_FORMATS[options.format]({ ...map, nodes }));
}

function json({ nodes, edges, apps }: GroupedMap<Span>): string {
  const located = nodes.map(({ place, ...node }) => ({
    ...node,
    file: shown(place.source.path),
    line: rangeOf(place).start.line + 1,
  }));
  return printableJson({ nodes: located, edges, apps });
}
