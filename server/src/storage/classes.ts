import type { Value } from "../source/value";
import type { KubeObject } from "../kubernetes/object";
import { driverNamed, usualProvisioner, type Driver } from "../kubernetes/provisioners";
import { StorageClass, type Claim } from "../kubernetes/storage";
import { newestOf } from "../live/survey";
import { buildOf } from "../builds/build";
import { KEY } from "../index/keys";
import { agreed, isNeighbour, query, type Graph } from "../graph/graph";
import { follow } from "../graph/references";

/** The class that a claim gets. */
export interface ClassLink {
  /** Empty for no class at all. Nothing where the cluster's default applies and is not known, or `isUnknown`. */
  readonly name: string | undefined;
  readonly isDefault: boolean;
  /** It is marked as the default, but nothing shows that the claim's cluster has it. */
  readonly isAssumed?: boolean;
  /** The name is templated, or cannot be resolved for another reason. */
  readonly isUnknown: boolean;
  /** Its nearest definitions. */
  readonly definitions: readonly StorageClass[];
}

const isStorageClass = (object: unknown): object is StorageClass => object instanceof StorageClass;

export const classOf = query((graph, claim: Claim): ClassLink => {
  const named = (name: Value | string, isDefault: boolean) => {
    const text = typeof name === "string" ? name : name.string;
    if (text === "") return { name: text, isDefault, isUnknown: false, definitions: [] };
    const { matches, isUnknown } = follow(graph, claim, "StorageClass", StorageClass, name);
    return { name: text, isDefault, isUnknown, definitions: matches };
  };
  if (claim.className) return named(claim.className, false);
  const configured = graph.cluster(claim).facts.defaultStorageClass;
  if (configured !== undefined) return named(configured, true);
  const definitions = defaultClasses(graph, claim);
  const isAssumed = definitions.length > 0 && !definitions.some((one) => isDeployedFor(claim, one));
  return { name: agreed(definitions, ({ name }) => name), isDefault: true, isAssumed, isUnknown: false, definitions };
});

function isDeployedFor(claim: Claim, storageClass: StorageClass): boolean {
  const { isLive, cluster } = storageClass.site;
  return !!isLive || cluster !== undefined || !!buildOf(storageClass)?.owner || isNeighbour(claim, storageClass);
}

function defaultClasses(graph: Graph, claim: Claim): readonly StorageClass[] {
  const live = graph.cluster(claim).live(KEY.defaultClass).filter(isStorageClass);
  if (live.length > 0) return newestOf(live);
  const own = claim.site.cluster;
  const isInCluster = (object: KubeObject): object is StorageClass => {
    const theirs = object.site.cluster;
    return isStorageClass(object) && (own === undefined || theirs === undefined || own === theirs);
  };
  const { matches } = graph.nearest(claim.site.scopes, [KEY.defaultClass], isInCluster);
  // A default that the claim's cluster deploys outranks one that only lies in the repository.
  const deployed = own === undefined ? [] : matches.filter((one) => one.site.cluster === own);
  return deployed.length > 0 ? deployed : matches;
}

export interface Provisioner {
  readonly name: string;
  /** What it does with the parameters of this class. */
  readonly driver: Driver;
  /** The class that names it; nothing where only the class's name suggests it. */
  readonly definition?: StorageClass;
}

/** One for each definition of the claim's class. Empty where any is unknown, or nothing points to one. */
export function provisionersOf(graph: Graph, claim: Claim): Provisioner[] {
  const { name, definitions, isUnknown } = classOf(graph, claim);
  if (definitions.length === 0) {
    const usual = isUnknown || name === undefined ? undefined : usualProvisioner(name);
    return usual === undefined ? [] : [{ name: usual, driver: driverNamed(usual) }];
  }
  const named = definitions.map((definition) => {
    const provisioner = definition.provisioner?.string ?? "";
    const parameters = definition.value.get("parameters");
    const parameter = (key: string) => (parameters?.isUnknown ? parameters : definition.parameter(key));
    return { name: provisioner, driver: driverNamed(provisioner, parameter), definition };
  });
  return named.some((provisioner) => provisioner.name === "") ? [] : named;
}
