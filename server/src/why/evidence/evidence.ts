import type { NodeLimit } from "../../kubernetes/nodes";
import type { Labels } from "../../kubernetes/selector";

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
}

export interface LiveVolume extends Named {
  readonly claim?: Reference;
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

/** What the user's text says of the cluster. The readers fill it in. */
export class Evidence {
  constructor(
    /** Without colours, quoting and the like. */
    readonly text: string,
  ) {}

  /** Oldest first, for any one object. */
  readonly messages: Message[] = [];
  /** Those of the messages that still hold. */
  current: readonly Message[] = [];
  readonly pods = new Listing<LivePod>();
  readonly claims = new Listing<LiveClaim>();
  readonly volumes = new Listing<LiveVolume>();
  readonly nodes = new Listing<LiveNode>();
  readonly attachments = new Listing<Attachment>();

  /** Whether a node that is not listed has left the cluster, as opposed to having been left out. */
  get listsEveryNode(): boolean {
    const { nodes, pods } = this;
    const isElsewhere = ({ node, stage, isTerminating }: LivePod) =>
      node !== undefined && stage === "started" && !isTerminating && !nodes.find(node);
    return nodes.all.some(({ labels }) => labels) && !pods.all.some(isElsewhere);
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
