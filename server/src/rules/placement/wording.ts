import { counts, type Constraint } from "../../scheduling/constraints";
import { Workload } from "../../kubernetes/workload";
import { blamedAmong } from "../../scheduling/conflicts";
import { lacksLabel, wideKeysIn, type Nodes } from "../../scheduling/nodes";
import type { Conflict } from "../../scheduling/pending";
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
        return `needs ${claim.owner ? "a local volume for each pod" : "a local volume"}, and ${pool.length} fit ${claim.title}`;
      return `mounts ${claim.title}, which stays ${isHostKey(key) ? "on one node" : "in one zone"}`;
    }
    case "affinity": {
      const { terms, leaders, mayStartAlone, contradiction } = constraint;
      const noun = domainNoun(terms.find(({ isPerHost }) => isPerHost)?.topologyKey ?? terms[0]?.topologyKey ?? "");
      const selectors = terms.flatMap(({ selector }) => (selector ? describeSelector(selector) : []));
      if (contradiction && terms.some(({ selector }) => selector?.written === contradiction))
        return `must run beside a pod that has both ${selectors.join(" and ")}, which no pod can have`;
      if (contradiction) return `must share a ${noun} with pods that its podAntiAffinity forbids it to`;
      if (leaders.length === 0) return `keeps its pods in one ${noun} with podAffinity`;
      return mayStartAlone
        ? `must share a ${noun} with ${titles(leaders)}`
        : `needs a ${noun} where ${titles(leaders)} runs already`;
    }
    case "anti-affinity": {
      const noun = domainNoun(constraint.key);
      const rivals = others.filter((other) => other !== workload && counts(constraint, other));
      const isOfAll = rivals.length > 2 && rivals.length === others.length - 1;
      return rivals.length > 0
        ? `must not share a ${noun} with ${isOfAll ? "any of the others" : titles(rivals)}`
        : `allows one pod in each ${noun}`;
    }
    case "spread": {
      const least = constraint.term.written.get("minDomains")?.text;
      return `spreads its pods over ${least ? `at least ${least} ` : ""}${domainNoun(constraint.key)}s with maxSkew ${constraint.maxSkew}`;
    }
  }
}

export const taintOf = (workload: Workload, nodes: Nodes | undefined): Value | undefined =>
  nodes?.all.flatMap(({ traits: { object } }) => (object && repellingTaintOf(object, workload)) ?? [])[0];

/** The ways out of a conflict, the likeliest first. */
export function remediesFor(conflict: Conflict): string[] {
  const { members, constraints, surge, nodes, holdsAnywhere } = conflict;
  if (surge) return ["set maxSurge: 0 and maxUnavailable: 1"];
  const blamed = blamedAmong(conflict);
  const has = (kind: Constraint["kind"]) => constraints.some((one) => one.kind === kind);
  // A tainted node counts as an empty place, which the spread then waits for.
  if (has("spread") && has("taints")) return ["set nodeTaintsPolicy: Honor on the spread", "add a toleration"];
  // Pods that may spread would only meet the claim's one node in another way.
  if (has("spread") && members.length === 1 && constraints.some((one) => one.kind === "disk" && !one.claim.owner))
    return ["give each pod its own claim"];
  if (holdsAnywhere || !nodes || members.some(({ workload }) => workload.kind === "DaemonSet"))
    return [blamed, constraints.findLast((one) => one !== blamed)].flatMap((one) => (one ? remedyOf(one) : []));
  const [key] = wideKeysIn(conflict);
  const more = !key
    ? "add nodes"
    : nodes.all.some((node) => lacksLabel(node, key))
      ? "label the nodes"
      : `add nodes in another ${domainNoun(key)}`;
  return [...(blamed ? [remedyOf(blamed)] : []), more];
}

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
      return "make the spread a preference with ScheduleAnyway";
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
