import { firstWriterOf, headSpan } from "../../source/origin";
import type { Span } from "../../source/text";
import type { Value } from "../../source/value";
import { countOf } from "../../source/wording";
import { isClusterScoped } from "../../kubernetes/kinds";
import type { KubeObject } from "../../kubernetes/object";
import { Operated, OperatorClaim } from "../../kubernetes/operated";
import { Claim, StorageClass } from "../../kubernetes/storage";
import { Workload } from "../../kubernetes/workload";
import type { Graph } from "../../graph/graph";
import { podCountOf } from "../../graph/pods";
import { dotted, shortModes, summaryOf } from "../summary";
import type { Explorer } from "../../graph/explorer";
import { exposureOf, hasNoBackup } from "../../inventory/facts";
import { NO_BACKUP, type Belonging, type Column, type MapNode } from "./model";
import { isUnnamedChart } from "../../kubernetes/build-role";

type Description = Omit<MapNode<Span>, "id" | "findings" | "actions">;

const NOUNS = { workload: "Workload", claim: "Claim", volume: "Volume", class: "Class" };

const INSTANCE = "app.kubernetes.io/instance";
const APP_LABELS = [INSTANCE, "app.kubernetes.io/name", "app"];

const spanOf = ({ origin }: Value) => headSpan(firstWriterOf(origin));

export function appOf(object: KubeObject): string {
  if (object instanceof Claim && object.owner) return appOf(object.owner);
  // The release's name is made up for a chart that nothing installs.
  const keys = APP_LABELS.filter((key) => key !== INSTANCE || !isUnnamedChart(object.site.build));
  const labels = [object.labels, object instanceof Workload ? object.podLabels : undefined];
  return keys.flatMap((key) => labels.map((one) => one?.get(key)?.string)).find(Boolean) ?? object.displayName;
}

function belongingOf(graph: Graph, object: KubeObject): Belonging {
  const { build, folder, cluster, isLive } = object.site;
  return {
    app: isClusterScoped(object.kind) ? undefined : appOf(object),
    namespace: object.namespace,
    build: build?.label,
    folder: isLive ? undefined : build ? graph.rootNameOf(folder) : graph.fullLabel(folder),
    cluster,
  };
}

/** For a reference that leads to no object. */
export function describeMissing(column: Column, name: string, at: Value): Description {
  const detail = at.isUnknown ? "templated" : "not in these manifests";
  return { column, kind: NOUNS[column], name, detail, place: spanOf(at), isResolved: false };
}

export function describe(graph: Graph, object: KubeObject): Description {
  const { site, namespace, displayName: name, heading } = object;
  const context = site.isLive ? "cluster snapshot" : (site.build?.label ?? namespace);
  const common = { name, context, ...belongingOf(graph, object), isResolved: true, place: spanOf(heading) };
  if (object instanceof Workload) {
    const { min, max = Infinity } = podCountOf(graph, object) ?? {};
    const detail = max === Infinity ? "" : `${min === max ? "" : `${min ?? 0} to `}${countOf(max, "pod")}`;
    return { ...common, column: "workload", kind: object.kind, detail };
  }
  if (object instanceof Operated)
    return { ...common, column: "workload", kind: object.kind, detail: `run by ${object.operator.name}` };
  if (object instanceof OperatorClaim) {
    const count = object.isNumbered && object.count !== undefined ? countOf(object.count, "claim") : undefined;
    return {
      ...common,
      column: "claim",
      kind: "Operator's claim",
      detail: dotted(shortModes(object), object.size?.text, count),
    };
  }
  if (object instanceof Claim) {
    const detail = dotted(shortModes(object), object.size?.text, object.owner && "one per pod");
    return { ...common, column: "claim", kind: object.owner ? "Claim template" : NOUNS.claim, detail };
  }
  const column = object instanceof StorageClass ? "class" : "volume";
  return { ...common, column, kind: NOUNS[column], detail: summaryOf(graph, object) };
}

export function describeExposure(graph: Explorer, claim: Claim): MapNode<Span>["exposure"] {
  const exposure = exposureOf(graph, claim);
  const { backups, survives, goesWithNamespace } = exposure;
  const tools = [...new Set(backups.map(({ tool }) => tool.name))].join(", ");
  const noun = backups.some(({ is }) => is === "copy") ? "backup" : "snapshots";
  return {
    backups: tools ? `${noun}: ${tools}` : hasNoBackup(exposure) ? NO_BACKUP : "backup unknown",
    removal: `${survives === undefined ? "may be destroyed" : survives ? "kept" : "destroyed"} if removed${goesWithNamespace ? " alone" : ""}`,
  };
}
