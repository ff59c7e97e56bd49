import type { Value } from "../source/value";
import { KubeObject } from "./object";
import type { Workload } from "./workload";

/** A HorizontalPodAutoscaler or a KEDA ScaledObject. */
export class Autoscaler extends KubeObject {
  private readonly isKeda = this.kind === "ScaledObject";
  readonly target = this.spec("scaleTargetRef");
  readonly minKey = this.isKeda ? "minReplicaCount" : "minReplicas";
  readonly maxKey = this.isKeda ? "maxReplicaCount" : "maxReplicas";

  get targetKind(): string | undefined {
    const kind = this.target?.get("kind");
    return kind ? kind.string : "Deployment";
  }

  get min(): number | undefined {
    return integerOr(this.spec(this.minKey), this.isKeda ? 0 : 1);
  }

  get max(): number | undefined {
    return integerOr(this.spec(this.maxKey), this.isKeda ? 100 : undefined);
  }
}

/** How many of a workload's pods exist at once. */
export interface PodCount {
  readonly min: number;
  /** Infinite for a DaemonSet on an unknown number of nodes. */
  readonly max: number;
  /** The count that it is created with. */
  readonly initial: number;
  /** The value that raises the count. */
  readonly cause: Value;
  readonly autoscaler?: Autoscaler;
}

/** The default where the value is absent, and nothing where it is there but is not a known integer. */
function integerOr(value: Value | undefined, absent: number | undefined): number | undefined {
  return value ? value.integer : absent;
}

export function jobSpecOf(workload: Workload): Value | undefined {
  return workload.kind === "CronJob" ? workload.spec("jobTemplate", "spec") : workload.spec();
}

/** Nothing where the manifests do not say. */
export function countPods(
  workload: Workload,
  autoscalers: readonly Autoscaler[],
  nodes: number | undefined,
): PodCount | undefined {
  const fixed = (count: number | undefined, cause: Value | undefined) =>
    count === undefined ? undefined : { min: count, max: count, initial: count, cause: cause ?? workload.heading };
  switch (workload.kind) {
    case "Pod":
      return fixed(1, undefined);
    case "DaemonSet":
      return fixed(nodes ?? Infinity, workload.value.get("kind"));
    case "Job":
    case "CronJob": {
      const parallelism = jobSpecOf(workload)?.get("parallelism");
      const atOnce = integerOr(parallelism, 1);
      const inAll = integerOr(jobSpecOf(workload)?.get("completions"), Infinity);
      return atOnce === undefined || inAll === undefined ? undefined : fixed(Math.min(atOnce, inAll), parallelism);
    }
    default: {
      const replicas = workload.spec("replicas");
      const written = fixed(integerOr(replicas, 1), replicas);
      const [autoscaler, ...rivals] = autoscalers;
      if (!autoscaler) return written;
      const { min, max } = autoscaler;
      if (min === undefined || max === undefined || rivals.some((rival) => rival.max !== max)) return undefined;
      // An autoscaler leaves a workload at zero alone, unless it can scale from zero.
      if (written?.max === 0 && min > 0 && autoscaler.kind !== "ScaledObject") return written;
      const initial = Math.min(max, Math.max(min, written?.max ?? min));
      const cause = replicas && (written?.max ?? 0) > 1 ? replicas : autoscaler.spec(autoscaler.maxKey);
      return { min, max, initial, autoscaler, cause: cause ?? autoscaler.target?.get("name") ?? autoscaler.heading };
    }
  }
}

/** An integer, or a percentage of `total`. */
export function resolveShare(text: string, total: number, round: (share: number) => number): number | undefined {
  const [, digits, percent] = /^(\d+)(%?)$/.exec(text) ?? [];
  if (digits === undefined) return undefined;
  return percent ? round((Number(digits) * total) / 100) : Number(digits);
}
