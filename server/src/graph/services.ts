import { fileOf } from "../source/origin";
import type { KubeObject } from "../kubernetes/object";
import { equalitySelector, selects } from "../kubernetes/selector";
import type { Workload } from "../kubernetes/workload";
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

export function sendsTrafficTo(service: KubeObject, workload: Workload): boolean {
  const selector = service.spec("selector");
  return !!selector?.entries.size && selects(equalitySelector(selector, selector), workload.podLabel) === true;
}
