import { isSample, isUnnamedChart } from "../kubernetes/build-role";
import type { KubeObject } from "../kubernetes/object";
import { Claim } from "../kubernetes/storage";
import { KEY } from "../index/keys";
import type { Graph } from "./graph";

/** False for a sample, and for what a chart prints by itself where some release installs that chart. */
export function mayBeDeployed(graph: Graph, object: KubeObject): boolean {
  const { build } = object.site;
  const holder = (object instanceof Claim && object.owner) || object;
  const isInstalled = () => graph.everywhere(KEY.copies(holder)).some(({ site }) => site.build?.role === "release");
  return !isSample(build) && !(isUnnamedChart(build) && isInstalled());
}
