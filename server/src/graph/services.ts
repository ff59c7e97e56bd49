import { fileOf } from "../source/origin";
import type { KubeObject } from "../kubernetes/object";
import { KEY } from "../workspace/keys";
import { canSee, type Graph } from "./graph";

/** The Services of the holder's build or folder. Those that are not headless are left unparsed until now. */
export function servicesBeside(graph: Graph, holder: KubeObject): KubeObject[] {
  const { workspace } = graph;
  const { site, value } = holder;
  const siblings = site.build ? [] : (workspace.files.list(site.folder) ?? []).map((name) => `${site.folder}/${name}`);
  const deferred = [...new Set([fileOf(value.origin), ...siblings])].flatMap((path) =>
    workspace.deferredIn(path, ({ kind }) => kind === "Service"),
  );
  const indexed = graph.beside(KEY.all("Service"), holder);
  return [...indexed, ...deferred].filter((service) => canSee(holder, service));
}
