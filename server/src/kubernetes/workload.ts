import type { Value } from "../source/value";
import { all, any, not, type Maybe } from "./maybe";
import { limitOfNodeAffinity, limitOfNodeName, limitOfNodeSelector, type NodeLimit } from "./nodes";
import { KubeObject, namespacesMeet } from "./object";
import { readPodTerms, REQUIRED, REVISION_LABELS, type PodTerm, type TermRole } from "./pod-terms";
import { PodVolume, type InlineDisk } from "./pod-volume";
import {
  equalitySelector,
  labelsOf,
  readSelector,
  sameLabel,
  selects,
  UNKNOWN_LABEL,
  type Labels,
  type Selector,
} from "./selector";
import { Claim } from "./storage";

const JOB_NAME_LABELS = ["job-name", "batch.kubernetes.io/job-name"];

/** Labels that each kind's controller adds to its pods. */
const RUNTIME_LABELS: Partial<Record<string, readonly string[]>> = {
  Deployment: ["pod-template-hash"],
  Rollout: ["rollouts-pod-template-hash"],
  DaemonSet: ["controller-revision-hash"],
  StatefulSet: ["controller-revision-hash", "statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index"],
  DeploymentConfig: ["deployment", "deploymentconfig"],
  Job: JOB_NAME_LABELS,
  CronJob: JOB_NAME_LABELS,
};

export function isRuntimeLabel(key: string): boolean {
  return Object.values(RUNTIME_LABELS).some((keys) => keys?.includes(key));
}

/** Anything that makes pods, a bare Pod included. */
export class Workload extends KubeObject {
  readonly templatePath: readonly string[] =
    this.kind === "Pod" ? [] : ["spec", ...(this.kind === "CronJob" ? ["jobTemplate", "spec"] : []), "template"];
  readonly podSpec = this.value.get(...this.templatePath, "spec");
  readonly podLabels = this.value.get(...this.templatePath, "metadata", "labels");
  readonly terms: readonly PodTerm[] = readPodTerms(this.podSpec);

  readonly claimTemplates: readonly Claim[] =
    (this.kind === "StatefulSet" ? this.spec("volumeClaimTemplates") : undefined)?.items.map(
      (template) => new Claim(template, this.site, this),
    ) ?? [];

  /** A claim template silently replaces a volume of the same name, so such a volume is left out. */
  readonly volumes: readonly PodVolume[] = (this.podSpec?.get("volumes")?.items ?? [])
    .map((volume) => new PodVolume(volume))
    .filter((volume) => !this.claimTemplates.some((template) => template.name === volume.name));

  /** The claims that each pod gets for itself. */
  readonly ownClaims: readonly Claim[] = [
    ...this.claimTemplates,
    ...this.volumes.flatMap(({ written }) => {
      const template = written.entries.get("ephemeral")?.get("volumeClaimTemplate");
      return template ? [new Claim(template, this.site, this)] : [];
    }),
  ];

  get inlineDisks(): InlineDisk[] {
    return this.volumes.flatMap(({ inlineDisk }) => inlineDisk ?? []);
  }

  /** Runs to its end, as opposed to being kept up. */
  get isBatch(): boolean {
    const restartPolicy = this.podSpec?.get("restartPolicy")?.text ?? "Always";
    return this.kind === "Job" || this.kind === "CronJob" || (this.kind === "Pod" && restartPolicy !== "Always");
  }

  /** Started by hand and once, so the manifests do not show what it runs alongside. */
  get isOneOff(): boolean {
    return (
      this.kind === "Job" || this.kind === "Pod" || (this.kind === "CronJob" && this.spec("suspend")?.isTrue === true)
    );
  }

  /** Its pod template cannot change on a live object. */
  get mustBeRecreated(): boolean {
    return this.kind === "Job" || this.kind === "Pod";
  }

  get selector(): Selector | undefined {
    const written = this.spec("selector");
    const isPlainMap = this.kind === "ReplicationController" || this.kind === "DeploymentConfig";
    return written && (isPlainMap ? equalitySelector(written, written) : readSelector(written));
  }

  get containers(): Value[] {
    return [...(this.podSpec?.get("initContainers")?.items ?? []), ...(this.podSpec?.get("containers")?.items ?? [])];
  }

  /** Every `volumeMounts` and `volumeDevices` item. */
  get mounts(): Value[] {
    return ([] as Value[]).concat(...this.mountLists.map((list) => list.items));
  }

  get hasUnknownMounts(): boolean {
    const lists = [this.podSpec?.get("initContainers"), this.podSpec?.get("containers"), ...this.mountLists];
    return lists.some((list) => list?.isUnknown) || this.mounts.some((mount) => mount.get("name")?.isUnknown);
  }

  /** Whether it is certain that no container mounts this volume. The kubelet then does not wait for it. */
  leavesUnmounted(name: string | undefined): boolean {
    if (name === undefined || this.mounts.some((mount) => mount.get("name")?.text === name)) return false;
    return this.containers.length > 0 && !this.hasUnknownMounts;
  }

  get unmountedTemplates(): Claim[] {
    return this.claimTemplates.filter(({ name }) => this.leavesUnmounted(name));
  }

  /** The names in mounts that no volume or claim template has. */
  get danglingMounts(): Value[] {
    const lists = [this.podSpec?.get("volumes"), this.spec("volumeClaimTemplates")];
    const names = [
      ...this.volumes.map(({ written }) => written.get("name")),
      ...this.claimTemplates.map((c) => c.nameValue),
    ];
    if ([...lists, ...names].some((value) => value?.isUnknown)) return [];
    const references = this.mounts.flatMap((mount) => mount.get("name") ?? []);
    return references.filter(({ string }) => string !== undefined && !names.some((name) => name?.text === string));
  }

  private get mountLists(): Value[] {
    const lists = this.containers.flatMap((one) => [one.get("volumeMounts"), one.get("volumeDevices")]);
    return lists.filter((list) => list !== undefined);
  }

  get nodeName(): Value | undefined {
    const name = this.podSpec?.get("nodeName");
    return name?.text === "" ? undefined : name;
  }

  get nodeLimits(): NodeLimit[] {
    const { nodeName, podSpec } = this;
    const selector = podSpec?.get("nodeSelector");
    const affinity = podSpec?.get("affinity", "nodeAffinity", REQUIRED);
    return [
      ...(nodeName ? [limitOfNodeName(nodeName)] : []),
      ...(selector ? [limitOfNodeSelector(selector)] : []),
      ...(affinity ? [limitOfNodeAffinity(affinity)] : []),
    ];
  }

  /** The terms that bind the scheduler. `nodeName` skips it, and so all of them. */
  hardTerms(role: TermRole): PodTerm[] {
    return this.nodeName?.string ? [] : this.terms.filter((term) => term.role === role && term.isHard);
  }

  readonly podLabel: Labels = (key) => {
    if (this.kind === "Job" && JOB_NAME_LABELS.includes(key)) return this.nameValue ?? UNKNOWN_LABEL;
    return labelsOf(this.podLabels)(key) ?? (RUNTIME_LABELS[this.kind]?.includes(key) ? UNKNOWN_LABEL : undefined);
  };

  /** Whether one of this workload's terms counts the pods of `other`, which may be this workload itself. */
  termSelects(term: PodTerm, other: Workload): Maybe {
    const sharesLabel = (key: string): Maybe => {
      const own = this.podLabel(key);
      const theirs = other.podLabel(key);
      if (other === this || REVISION_LABELS.includes(key)) return other === this;
      return own && theirs ? sameLabel(own, theirs) : false;
    };
    const isOwnLabel = (key: string) => this.podLabel(key) !== undefined;
    return all([
      selects(term.selector, other.podLabel),
      this.termReaches(term, other),
      ...term.matchLabelKeys.filter(isOwnLabel).map(sharesLabel),
      ...term.mismatchLabelKeys.filter(isOwnLabel).map((key) => not(sharesLabel(key))),
    ]);
  }

  /** An existing pod counts for required affinity only if it matches all the terms. */
  isDrawnTo(other: Workload): Maybe {
    const terms = this.hardTerms("podAffinity");
    return terms.length > 0 && all(terms.map((term) => this.termSelects(term, other)));
  }

  /** Whether the term tells one revision's pods from the next's. */
  isPerRevision(term: PodTerm): boolean {
    return term.matchLabelKeys.some((key) => REVISION_LABELS.includes(key) && this.podLabel(key) !== undefined);
  }

  private termReaches({ written }: PodTerm, other: Workload): Maybe {
    const names = written.get("namespaces");
    const selector = written.get("namespaceSelector");
    const listed = names?.isUnknown ? [names] : (names?.items ?? []);
    if (listed.length === 0 && !selector) return namespacesMeet(this.namespace, other.namespace);
    const namespace = { text: other.namespace, isUnknown: other.namespace === undefined };
    // Of a namespace's labels, only the one with its name is certain.
    const namespaceLabels: Labels = (key) => (key === "kubernetes.io/metadata.name" ? namespace : UNKNOWN_LABEL);
    return any([
      ...listed.map((name) => sameLabel(name, namespace)),
      selects(selector && readSelector(selector), namespaceLabels),
    ]);
  }
}

export const isWorkload = (object: unknown): object is Workload => object instanceof Workload;
