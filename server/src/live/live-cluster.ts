import type { KubeObject, Site } from "../kubernetes/object";
import type { NodeLimit } from "../kubernetes/nodes";
import type { Labels } from "../kubernetes/selector";
import type { Resource } from "../files/manifest-file";
import { analysedKind } from "../kubernetes/kinds";
import { viewOf } from "../kubernetes/views";

/** An object of the cluster, as far as the evidence names it. */
export interface Reference {
  readonly kind: string;
  readonly name?: string;
  readonly namespace?: string;
}

/** One event, condition, error or line of a log. */
export interface Message {
  readonly text: string;
  readonly about?: Reference;
  /** An event's reason, such as `FailedScheduling`. */
  readonly reason?: string;
  /** How often the event was repeated. */
  readonly count?: number | undefined;
}

interface Named {
  readonly name: string;
  readonly namespace?: string;
}

export interface LivePod extends Named {
  readonly node?: string;
  readonly owner?: Reference;
  readonly claims: readonly string[];
  /** `waiting` lasts until its volumes are mounted. */
  readonly stage: "waiting" | "started" | "finished";
  readonly isTerminating: boolean;
}

export interface LiveClaim extends Named {
  readonly phase?: string;
  readonly volume?: string;
  readonly allowsManyNodes: boolean;
  readonly isTerminating: boolean;
  /** What it has, or until it is bound, what it asks for. */
  readonly size?: string | undefined;
}

export interface LiveVolume extends Named {
  readonly claim?: Reference;
  readonly phase?: string | undefined;
  readonly reclaimPolicy?: string;
  /** Nothing where its source does not show it. */
  readonly attachesToOneNode?: boolean;
  readonly nodeLimit?: NodeLimit;
}

export interface LiveNode extends Named {
  readonly isReady: boolean;
  /** Only a dump gives them. */
  readonly labels?: Labels;
}

export interface Attachment extends Named {
  readonly volume?: string;
  readonly node?: string;
}

export const LIVE: Site = { folder: "/", scopes: [], isLive: true };

/** An absence counts for so long. A claim that is made in that time, and deleted at once, is what it can cost. */
const FRESH_MS = 60 * 60 * 1000;
const CLOCK_SKEW_MS = 5 * 60 * 1000;

/** What kubectl's output says of a cluster, for the snapshot, `init` and `why` alike. The readers fill it in. */
export class LiveCluster {
  /** The objects that were given whole, or as the row of a table. */
  readonly resources: Resource[] = [];
  /** Oldest first, for any one object. */
  readonly messages: Message[] = [];
  readonly pods = new Listing<LivePod>();
  readonly claims = new Listing<LiveClaim>();
  readonly volumes = new Listing<LiveVolume>();
  readonly nodes = new Listing<LiveNode>();
  readonly attachments = new Listing<Attachment>();
  /** The latest time that the output shows. It was taken no earlier. */
  takenAt: Date | undefined;

  objectsAt(site: Site): KubeObject[] {
    return this.resources.flatMap(({ apiVersion, kind, value }) => {
      const known = analysedKind(apiVersion, kind);
      return known ? viewOf(known, value, site) : [];
    });
  }

  noteTime(text: string | undefined): void {
    const time = new Date(text ?? NaN);
    if (time.getTime() > (this.takenAt?.getTime() ?? 0)) this.takenAt = time;
  }

  /** Whether a node that is not listed has left the cluster, as opposed to having been left out. */
  get listsEveryNode(): boolean {
    const { nodes, pods } = this;
    const isElsewhere = ({ node, stage, isTerminating }: LivePod) =>
      node !== undefined && stage === "started" && !isTerminating && !nodes.find(node);
    return nodes.all.some(({ labels }) => labels) && !pods.all.some(isElsewhere);
  }

  /**
   * Whether a claim that is not listed does not exist. The output must be recent, and must not be of some namespaces only, which
   * shows as a bound volume without its claim.
   */
  get listsEveryClaim(): boolean {
    const { takenAt, volumes, claims, nodes } = this;
    const age = Date.now() - (takenAt?.getTime() ?? NaN);
    const isFresh = -CLOCK_SKEW_MS < age && age < FRESH_MS;
    const hasItsClaim = ({ phase, claim }: LiveVolume) =>
      phase !== "Bound" || claims.find(claim?.name, claim?.namespace);
    return isFresh && [nodes, volumes, claims].every(({ all }) => all.length > 0) && volumes.all.every(hasItsClaim);
  }

  claimsOf({ claims, namespace }: LivePod): LiveClaim[] {
    return claims.flatMap((name) => this.claims.find(name, namespace) ?? []);
  }

  usersOf(claim: string, namespace: string | undefined): LivePod[] {
    return this.pods.all.filter((pod) => pod.claims.includes(claim) && (!namespace || pod.namespace === namespace));
  }
}

class Listing<T extends Named> {
  readonly all: T[] = [];
  private readonly byName = new Map<string, T[]>();

  add(item: T): void {
    this.all.push(item);
    this.byName.set(item.name, [...(this.byName.get(item.name) ?? []), item]);
  }

  find(name: string | undefined, namespace?: string): T | undefined {
    const namesakes = name === undefined ? undefined : this.byName.get(name);
    return namesakes?.find((item) => !namespace || !item.namespace || item.namespace === namespace);
  }
}

/** The reasons that a container gives while the pod's volumes may still be missing. */
export const BEFORE_MOUNTING = ["ContainerCreating", "PodInitializing"];

export function stageOf(phase: string | undefined, hasTriedContainer: boolean): LivePod["stage"] {
  if (phase === "Succeeded" || phase === "Failed") return "finished";
  return phase === "Pending" && !hasTriedContainer ? "waiting" : "started";
}
