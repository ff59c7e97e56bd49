import type { KubeObject } from "../kubernetes/object";
import { Operated } from "../kubernetes/operated";
import { BACKENDS } from "../kubernetes/provisioners";
import { Claim } from "../kubernetes/storage";
import { compareText } from "../files/paths";
import type { ClusterFacts } from "../config/schema";
import type { Cluster } from "../index/cluster";
import { KEY } from "../index/keys";
import type { Revision } from "../index/revision";
import { backendOf } from "../storage/backend";
import { classOf } from "../storage/classes";
import { Graph, type Holder } from "../graph/graph";
import { claimsOf } from "../storage/mounts";
import { isWorkload } from "../kubernetes/workload";
import { reportsOf, type Occurrence } from "./occurrences";

/** Something about the cluster that nothing shows. */
export type OpenFact =
  | { readonly about: "backend"; readonly className: string }
  | { readonly about: "default-class" }
  | { readonly about: "nodes" };

/** Stands for whichever class is the default. No real one can have this name. */
const SOME_CLASS = "?";

/** The workspace as it would be judged if its configuration stated some further facts. */
class Supposition extends Graph {
  constructor(
    revision: Revision,
    private readonly facts: ClusterFacts,
  ) {
    super(revision);
  }

  override cluster(holder: Pick<Holder, "site">): Cluster {
    return super.cluster(holder).supposing(this.facts);
  }
}

/** Those that a finding rests on in one build: for each, there is an answer under which its rule would not report it. */
export function assumptionsBehind(revision: Revision, occurrence: Occurrence): OpenFact[] {
  const { subject, rule, at } = occurrence;
  const graph = new Graph(revision);
  const isReported = (facts: ClusterFacts) =>
    reportsOf(new Supposition(revision, facts), subject, rule.check).some((one) => one.at.origin === at.origin);
  // A finding on a change is not one object's to report.
  if (!isReported({})) return [];
  const backendMatters = (name: string, facts: ClusterFacts = {}) =>
    BACKENDS.some((kind) => !isReported({ ...facts, storageClasses: { [name]: kind } }));

  const guessed = claimsAround(graph, subject).filter((claim) => isGuessed(graph, claim));
  const names = new Set(guessed.map((claim) => classOf(graph, claim).name));
  const assumed = [...names].flatMap((className): OpenFact | [] => {
    if (className !== undefined) return backendMatters(className) ? { about: "backend", className } : [];
    return backendMatters(SOME_CLASS, { defaultStorageClass: SOME_CLASS }) ? { about: "default-class" } : [];
  });
  const citesAssumedClass = occurrence.assumptions.some(({ about }) => about === "default-class");
  if (citesAssumedClass && !names.has(undefined)) assumed.push({ about: "default-class" });
  const areNodesKnown =
    graph.cluster(subject).facts.nodes !== undefined || graph.cluster(subject).live(KEY.all("Node")).length > 0;
  return areNodesKnown || isReported({ nodes: 1 }) ? assumed : [...assumed, { about: "nodes" }];
}

function claimsAround(graph: Graph, subject: KubeObject): readonly Claim[] {
  if (isWorkload(subject)) return claimsOf(graph, subject);
  if (subject instanceof Operated) return subject.claims;
  return subject instanceof Claim ? [subject] : [];
}

/** Whether its backend is assumed, or taken from the name of its class. */
function isGuessed(graph: Graph, claim: Claim): boolean {
  const { name, definitions, isUnknown } = classOf(graph, claim);
  if (isUnknown || name === "" || (name !== undefined && graph.cluster(claim).backendOf(name))) return false;
  return definitions.length === 0 || backendOf(graph, claim)?.isAssumed === true;
}

/** The classes that the manifests define or name. */
export function classNamesIn({ index }: Revision): string[] {
  const defined = index.everywhere(KEY.all("StorageClass")).map(({ name }) => name);
  const named = index.everywhere(KEY.all("PersistentVolumeClaim")).map((one) => one.spec("storageClassName")?.string);
  return [defined, named]
    .flatMap((names) => names.flatMap((name) => name ?? []).sort(compareText))
    .filter((name, at, all) => name !== "" && all.indexOf(name) === at);
}
