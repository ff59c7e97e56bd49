import { counts, type Constraint } from "../../scheduling/constraints";
import { Workload } from "../../kubernetes/workload";
import type { Nodes } from "../../scheduling/nodes";
import { domainNoun, isHostKey, onlyNode } from "../../kubernetes/nodes";
import { describeSelector } from "../../kubernetes/selector";
import { Value } from "../../source/value";
import { repellingTaintOf } from "../../kubernetes/taints";
import type { Fault } from "../../kubernetes/faults";

/** What a constraint does, after its workload's name. `others` are the workloads that it may be about. */
export function phraseOf(constraint: Constraint, others: readonly Workload[], nodes: Nodes | undefined): string {
  const { workload } = constraint;
  const titles = (workloads: readonly Workload[]) => workloads.map(({ title }) => title).join(" or ");
  switch (constraint.kind) {
    case "taints": {
      const key = taintOf(workload, nodes)?.get("key")?.text;
      return `does not tolerate the taint "${key ?? ""}"`;
    }
    case "limit": {
      const { limit, claim } = constraint;
      const node = onlyNode([limit])?.text;
      const terms = limit.terms.slice(0, 3).map(describeSelector).join(" or ");
      if (claim) return `mounts ${claim.title}, which ${node ? `is on node "${node}"` : `needs a node with ${terms}`}`;
      return node ? `is pinned to node "${node}"` : `needs a node with ${terms}`;
    }
    case "disk": {
      const { claim, key, pool } = constraint;
      if (pool)
        return `needs ${claim.owner ? "for each pod " : ""}one of ${pool.length} local volumes for ${claim.title}`;
      return `mounts ${claim.title}, which stays ${isHostKey(key) ? "on one node" : "in one zone"}`;
    }
    case "affinity": {
      const { terms, leaders, mayStartAlone, contradiction } = constraint;
      const noun = domainNoun(terms.find(({ isPerHost }) => isPerHost)?.topologyKey ?? terms[0]?.topologyKey ?? "");
      const selectors = terms.flatMap(({ selector }) => (selector ? describeSelector(selector) : []));
      if (contradiction && terms.some(({ selector }) => selector?.written === contradiction))
        return `needs one pod that has ${selectors.join(" and ")}, and none can`;
      if (contradiction) return `must share a ${noun} with pods that its podAntiAffinity forbids it to`;
      if (leaders.length === 0) return `keeps its pods in one ${noun} with podAffinity`;
      return mayStartAlone
        ? `must share a ${noun} with ${titles(leaders)}`
        : `needs a ${noun} where ${titles(leaders)} runs already`;
    }
    case "anti-affinity": {
      const noun = domainNoun(constraint.key);
      const rivals = others.filter((other) => other !== workload && counts(constraint, other));
      return rivals.length > 0 ? `must not share a ${noun} with ${titles(rivals)}` : `allows one pod in each ${noun}`;
    }
    case "spread": {
      const least = constraint.term.written.get("minDomains")?.text;
      return `spreads its pods over ${least ? `at least ${least} ` : ""}${domainNoun(constraint.key)}s with maxSkew ${constraint.maxSkew}`;
    }
  }
}

export const taintOf = (workload: Workload, nodes: Nodes | undefined): Value | undefined =>
  nodes?.all.flatMap(({ traits: { object } }) => (object && repellingTaintOf(object, workload)) ?? [])[0];

/** How to loosen it, as a command with no capital and no full stop. */
export function remedyOf(constraint: Constraint): string {
  switch (constraint.kind) {
    case "taints":
      return "add a toleration";
    case "limit":
    case "disk":
      if (!constraint.claim) return "select other nodes";
      if (constraint.kind === "disk" && constraint.bindsEarly) return "use a class with WaitForFirstConsumer";
      if (constraint.workload.kind === "DaemonSet") return "use storage that many nodes can mount";
      return constraint.claim.owner ? "put the volumes where the pods can go" : "give each pod its own claim";
    case "affinity":
      return "loosen the podAffinity";
    case "anti-affinity":
      return "make the podAntiAffinity a preference";
    case "spread":
      return "use ScheduleAnyway";
  }
}

/** As the scheduler reports it. A volume that waits for its first pod is said not to be found. */
export function faultsOf(constraint: Constraint): Fault[] {
  switch (constraint.kind) {
    case "taints":
      return ["taint"];
    case "limit":
      return constraint.claim ? ["volume-elsewhere", "no-volume"] : ["node-selection"];
    case "disk":
      return constraint.pool ? ["volume-elsewhere", "no-volume"] : ["volume-elsewhere"];
    default:
      return [constraint.kind];
  }
}
