import type { Value } from "../source/value";
import { WORKLOAD_KINDS, type Kind } from "../kubernetes/kinds";
import type { KubeObject } from "../kubernetes/object";
import { Operated, OperatorClaim } from "../kubernetes/operated";
import type { PodTerm } from "../kubernetes/pod-terms";
import { Autoscaler } from "../kubernetes/scaling";
import { Claim, StorageClass, StorageObject, Volume } from "../kubernetes/storage";
import { Budget } from "../kubernetes/views";
import { Workload } from "../kubernetes/workload";
import { coveredBy } from "../graph/budgets";
import type { Explorer } from "../graph/explorer";
import type { Holder } from "../graph/graph";
import { templatesBehind } from "../storage/mounts";
import { operatorClaimsNamed } from "../storage/operators";
import { podsSelected } from "../graph/pods";
import { resolve } from "../graph/references";
import { servicesBeside } from "../graph/services";

export type Sort = "claim" | "volume" | "class" | "pod volume" | "service" | "workload" | "pods";

/** Something that can be referred to: the name that declares it or, for pods, their labels. */
export interface Declaration {
  readonly sort: Sort;
  readonly object: KubeObject;
  readonly at: Value;
}

/** A field that refers to something by its name or its labels. */
export interface Reference {
  readonly sort: Sort;
  readonly at: Value;
  readonly follow: (graph: Explorer) => readonly Declaration[];
}

/** A reference in an object of an analysed kind. */
export interface Link extends Reference {
  readonly holder: KubeObject;
}

function sortOf(object: KubeObject): Sort | undefined {
  if (object instanceof OperatorClaim) return "claim";
  if (object instanceof Claim) return object.owner ? "pod volume" : "claim";
  if (object instanceof Volume) return "volume";
  if (object instanceof StorageClass) return "class";
  if (object instanceof Workload) return "workload";
  return object.kind === "Service" ? "service" : undefined;
}

function named(object: KubeObject): Declaration[] {
  const sort = sortOf(object);
  const at = object.nameValue;
  const owner = object instanceof Claim ? object.owner : undefined;
  return sort && at ? [{ sort, at, object: owner ?? object }] : [];
}

const podsOf = (object: Workload): Declaration => ({ sort: "pods", object, at: object.podLabels ?? object.heading });

export function podVolumesOf(workload: Workload): Declaration[] {
  const names = workload.volumes.flatMap(({ written }) => written.get("name") ?? []);
  return [
    ...names.map((at): Declaration => ({ sort: "pod volume", object: workload, at })),
    ...workload.claimTemplates.flatMap(named),
  ];
}

/** No text spells out their names, so they can be reached by a reference but not be under the cursor. */
export const claimsMadeFor = (object: KubeObject): Declaration[] =>
  object instanceof Operated ? object.claims.flatMap(named) : [];

export function declarationsOf(object: KubeObject): Declaration[] {
  return [...named(object), ...(object instanceof Workload ? [...podVolumesOf(object), podsOf(object)] : [])];
}

export function workloadsMatching(graph: Explorer, workload: Workload, term: PodTerm): readonly Workload[] {
  return podsSelected(graph, workload, term.selector, (other) => workload.termSelects(term, other));
}

/** The claims of a name, or else the templates and the custom resources that make one. */
export function claimsNamed(graph: Explorer, holder: Holder, name: Value): readonly Claim[] {
  const claims = resolve(graph, holder, "PersistentVolumeClaim", name.string).matches.filter((c) => c instanceof Claim);
  if (claims.length > 0 || name.string === undefined) return claims;
  return [...templatesBehind(graph, holder, name.string), ...operatorClaimsNamed(graph, holder, name.string)];
}

/** A volume's `claimRef` carries a namespace of its own. */
export const reserverOf = ({ site, claimRef }: Volume): Holder => ({
  site,
  namespace: claimRef?.get("namespace")?.string,
});

export function linksOf(holder: KubeObject): Link[] {
  const link = (sort: Sort, at: Value | undefined, follow: (graph: Explorer, at: Value) => Declaration[]): Link[] =>
    at && at.text !== "" ? [{ sort, holder, at, follow: (graph) => follow(graph, at) }] : [];
  const toObject = (sort: Sort, kind: Kind, name: Value | undefined) =>
    link(sort, name, (graph, at) => resolve(graph, holder, kind, at.string).matches.flatMap(named));
  const toClaim = (name: Value | undefined, from: Holder = holder) =>
    link("claim", name, (graph, at) => claimsNamed(graph, from, at).flatMap(named));
  const ofStorage = (object: StorageObject) => [
    ...toObject("class", "StorageClass", object.className),
    ...toObject("volume", "PersistentVolume", object.spec("volumeName")),
    ...[object.spec("dataSource"), object.spec("dataSourceRef")].flatMap((source) =>
      source?.get("kind")?.text === "PersistentVolumeClaim" ? toClaim(source.get("name")) : [],
    ),
  ];

  if (holder instanceof Volume)
    return [...ofStorage(holder), ...toClaim(holder.claimRef?.get("name"), reserverOf(holder))];
  if (holder instanceof Claim) return ofStorage(holder);
  if (holder instanceof Operated)
    return [...holder.claimNames.flatMap((name) => toClaim(name)), ...holder.claims.flatMap(ofStorage)];
  if (holder instanceof Budget) return link("pods", holder.spec("selector"), (g) => coveredBy(g, holder).map(podsOf));
  if (holder instanceof Workload) {
    const volumeNamed = (_: Explorer, { text }: Value) => podVolumesOf(holder).filter(({ at }) => at.text === text);
    return [
      ...holder.volumes.flatMap(({ claimName }) => toClaim(claimName)),
      ...holder.ownClaims.flatMap(ofStorage),
      ...holder.mounts.flatMap((mount) => link("pod volume", mount.get("name"), volumeNamed)),
      ...link("service", holder.spec("serviceName"), (graph, at) => servicesNamed(graph, holder, at).flatMap(named)),
      ...holder.terms.flatMap((term) =>
        link("pods", term.selector?.written, (graph) => workloadsMatching(graph, holder, term).map(podsOf)),
      ),
    ];
  }
  const target = holder instanceof Autoscaler ? holder.target : holder.spec("targetRef");
  const written = holder instanceof Autoscaler ? holder.targetKind : target?.get("kind")?.string;
  const kind = WORKLOAD_KINDS.find((known) => known === written);
  return kind ? toObject("workload", kind, target?.get("name")) : [];
}

/** Only headless Services are indexed, so any other is looked for beside the holder. */
function servicesNamed(graph: Explorer, holder: Workload, name: Value): readonly KubeObject[] {
  const { matches } = resolve(graph, holder, "Service", name.string);
  return matches.length > 0 ? matches : servicesBeside(graph, holder).filter((service) => service.name === name.text);
}
