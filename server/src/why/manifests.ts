import type { SourceText } from "../source/text";
import type { Value } from "../source/value";
import { generatedPrefix, withoutOrdinal } from "../kubernetes/binding";
import type { KubeObject } from "../kubernetes/object";
import { Claim } from "../kubernetes/storage";
import { Budget } from "../kubernetes/views";
import { isWorkload, type Workload } from "../kubernetes/workload";
import { isSpelled } from "../builds/helm/stand-ins";
import { KEY } from "../index/keys";
import { compareObjects } from "../index/object-index";
import { coveredBy } from "../graph/budgets";
import { claimsAround } from "../storage/claims";
import type { Explorer } from "../graph/explorer";
import { usersOf } from "../storage/mounts";
import { volumesOf } from "../storage/volumes";
import type { Reference } from "../live/live-cluster";
import type { Evidence } from "./evidence/evidence";
import { isCutFrom, makersOf } from "./generated-names";
import type { Names } from "./names";

/** Finds the manifests behind the names of a cluster. */
export class Manifests {
  private readonly isPasted = new Map<SourceText, boolean>();

  constructor(
    readonly graph: Explorer,
    private readonly evidence: Evidence,
    private readonly pasted: string,
  ) {}

  /** False for an object of the dump itself, which is often saved or opened in the workspace. */
  readonly isManifest = ({ value }: KubeObject): boolean => {
    const { source } = value.origin.document;
    const { pods, claims, volumes } = this.evidence;
    const isDump = [pods, claims, volumes].some(({ all }) => all.length > 0);
    if (!this.isPasted.has(source)) this.isPasted.set(source, isDump && source.text.includes(this.pasted.trim()));
    return !this.isPasted.get(source) && !value.get("metadata", "ownerReferences");
  };

  /** What the names lead to. There are several where folders or builds use one name. */
  behind({ object, namespace, claim, volume, holders = [] }: Names): KubeObject[] {
    const references = object?.name
      ? [object]
      : [
          { kind: "PersistentVolumeClaim", name: claim },
          { kind: "PersistentVolume", name: volume },
          ...holders.map((name) => ({ kind: "Pod", name })),
        ];
    const found = references.map((reference) => this.find({ ...reference, namespace }));
    // An operator's pod has no manifest, but its claim may.
    const ofClaim = () => this.find({ kind: "PersistentVolumeClaim", name: claim, namespace });
    return found.find(({ length }) => length > 0) ?? ofClaim();
  }

  /** The objects whose faults can show on `object`. Where the evidence names a claim, its other claims are left out. */
  around(object: KubeObject, { claim: claimName }: Names): KubeObject[] {
    const { graph } = this;
    const all = claimsAround(graph, object);
    const named = all.filter((claim) => claimName !== undefined && this.makes(claim, claimName));
    const claims = named.length > 0 ? named : all;
    const users = (claim: Claim) => (claim.owner ? [claim.owner] : usersOf(graph, claim).map((use) => use.workload));
    return [
      object,
      ...claims.flatMap((claim) => [claim, ...volumesOf(graph, claim).volumes]),
      ...(isWorkload(object) ? this.budgetsOn(object) : claims.flatMap(users)),
    ];
  }

  private budgetsOn(workload: Workload): KubeObject[] {
    const covers = (budget: KubeObject) => budget instanceof Budget && coveredBy(this.graph, budget).includes(workload);
    return this.graph.everywhere(KEY.all("PodDisruptionBudget")).filter(covers);
  }

  private find(reference: Reference): KubeObject[] {
    const { kind, name, namespace } = reference;
    if (name === undefined) return [];
    const all = (key: string) => this.graph.everywhere(key);
    const workloads = all(KEY.workloads).filter(isWorkload);
    let found: readonly KubeObject[];
    if (kind === "PersistentVolumeClaim") {
      const claims = [...all(KEY.all(kind)), ...workloads.flatMap(({ ownClaims }) => ownClaims)];
      found = claims.filter((claim) => claim instanceof Claim && this.makes(claim, name));
    } else if (kind === "PersistentVolume" || kind === "StorageClass") {
      found = all(KEY.all(kind)).filter(({ nameValue }) => canRead(nameValue, name));
    } else {
      found = workloads.filter(this.makerOf(reference));
    }
    const candidates = found.filter((object) => this.isManifest(object) && mayBeIn(object, namespace));
    const real = preferring(candidates, (object) => !hasMadeUpName(object));
    return preferring(real, (object) => namespace !== undefined && object.namespace === namespace).sort(compareObjects);
  }

  private makerOf(reference: Reference): (workload: KubeObject) => boolean {
    const makers = makersOf(reference, this.evidence);
    return ({ kind, name, nameValue }) =>
      makers.some((maker) => maker.kind === kind && canRead(nameValue, maker.name)) ||
      (reference.kind === "Pod" && name !== undefined && isCutFrom(reference.name ?? "", name));
  }

  private makes(claim: Claim, name: string): boolean {
    const { owner } = claim;
    if (!isWorkload(owner)) return canRead(claim.nameValue, name);
    if (owner.claimTemplates.includes(claim)) {
      return isSpelled(generatedPrefix(claim), withoutOrdinal(name), hasMadeUpName(owner));
    }
    // An ephemeral volume's claim is named `<pod>-<volume>`.
    const volume = owner.volumes.find(({ written }) => written.get("ephemeral", "volumeClaimTemplate") === claim.value);
    const ending = `-${volume?.name ?? ""}`;
    return name.endsWith(ending) && this.makerOf({ kind: "Pod", name: name.slice(0, -ending.length) })(owner);
  }
}

/** Whether the cluster could show this value as `live`. */
export const canRead = (value: Value | undefined, live: string): boolean =>
  isSpelled(value?.string, live, value?.origin.isMadeUp === true);

/** Its chart has no known release, so a match by name is a guess. */
export function hasMadeUpName(object: KubeObject): boolean {
  return ((object instanceof Claim && object.owner) || object).nameValue?.origin.isMadeUp === true;
}

function mayBeIn(object: KubeObject, namespace: string | undefined): boolean {
  const { value } = (object instanceof Claim && object.owner) || object;
  const isOpen = object.namespace === undefined || value.get("metadata", "namespace")?.origin.isMadeUp === true;
  return namespace === undefined || isOpen || object.namespace === namespace;
}

function preferring<T>(items: readonly T[], isBetter: (item: T) => boolean): T[] {
  return items.some(isBetter) ? items.filter(isBetter) : [...items];
}
