import { Workload } from "../kubernetes/workload";
import { isHostKey, narrowRequirementIn } from "../kubernetes/nodes";
import { repellingTaintOf } from "../kubernetes/taints";
import { memoized, addTo, distinctBy } from "../source/collections";
import { counts, limitsOwnPods, type Constraint } from "./constraints";
import { disksFor, filterOf, type Filter, type Pod, type State } from "./filters";
import { anyNodesFor, limitsIn, wideKeysIn, type Node, type Nodes, type Traits } from "./nodes";
import type { Member, Problem } from "./problem";

/** Where the nodes are not known, no more of one workload's pods are placed. */
export const MOST_PODS = 8;

/** One problem on one set of nodes: where a pod can go from a state, and what that leads to. */
export class Scheduler {
  /** With only as many pods as can make a difference. */
  readonly problem: Problem;
  readonly nodes: Nodes;
  /** How many times it has judged a node, which is what a search pays for. */
  work = 0;
  private readonly filters: readonly (readonly [Constraint, Filter])[];
  private readonly keys: readonly string[];

  /** Without `known`, it is put on any cluster. */
  constructor(whole: Problem, known: Nodes | undefined) {
    const podsOf = (member: Member) => Math.min(member.most, podsThatMatter(member, whole, known));
    this.nodes =
      known ??
      anyNodesFor(
        whole,
        whole.members.reduce((sum, member) => sum + podsOf(member), 1),
      );
    const members = whole.members.map((member) => {
      const most = member.workload.kind === "DaemonSet" ? this.daemonsOf(member.workload) : podsOf(member);
      return { ...member, asked: member.most, most, least: Math.min(member.least, most) };
    });
    this.problem = { ...whole, members };
    this.filters = whole.constraints.map((one) => [one, filterOf(one, this.problem, this.nodes)]);
    this.keys = wideKeysIn(whole);
  }

  /** One for each node that it selects. On any cluster, two show all there is to see. */
  private daemonsOf(workload: Workload): number {
    const { source, all } = this.nodes;
    const selected = all.filter(({ traits }) => this.isSelected(workload, traits)).length;
    if (source === "snapshot") return selected;
    return Math.min(selected, narrowRequirementIn(workload.nodeLimits) ? 1 : source === "any" ? 2 : Infinity);
  }

  private isSelected(workload: Workload, traits: Traits): boolean {
    return (
      workload.nodeLimits.every((limit) => traits.admits(limit)) &&
      !(traits.object && repellingTaintOf(traits.object, workload))
    );
  }

  /** Empty nodes come first. Of those that nothing tells apart, only one is given. */
  nodesFor(pod: Pod, state: State): Node[] {
    return this.candidatesFor(pod, state).filter(
      (node) => !this.filters.some(([, refuses]) => refuses(pod, node, state)),
    );
  }

  /** For each node that is worth trying, the constraints that keep the pod off it. */
  refusalsOf(pod: Pod, state: State): Constraint[][] {
    return this.candidatesFor(pod, state).map((node) =>
      this.filters.flatMap(([constraint, refuses]) => (refuses(pod, node, state) ? constraint : [])),
    );
  }

  private candidatesFor({ workload }: Pod, state: State): Node[] {
    const nodes = this.distinctNodesIn(state);
    this.work += nodes.length;
    if (workload.kind !== "DaemonSet") return nodes;
    const hasOne = (node: Node) => state.pods.some((pod) => pod.workload === workload && pod.node === node);
    return nodes.filter((node) => this.isSelected(workload, node.traits) && !hasOne(node));
  }

  private last: { readonly state: State; readonly nodes: Node[] } | undefined;

  distinctNodesIn(state: State): Node[] {
    if (this.last?.state === state) return this.last.nodes;
    const used = new Set([...state.pods, ...state.disks].map(({ node }) => node));
    const usedZones = new Set(Array.from(used, (node) => this.domainsOf(node)));
    const likenessOf = (node: Node) =>
      node.traits.isInAnyZone && !usedZones.has(this.domainsOf(node)) ? "" : this.likenessOf(node);
    const empty = distinctBy(
      this.nodes.all.filter((node) => !used.has(node)),
      likenessOf,
    );
    this.last = { state, nodes: [...empty, ...used] };
    return this.last.nodes;
  }

  with(state: State, { workload }: Pod, node: Node): State {
    const disks = [...disksFor({ workload }, node, state, this.problem).values()];
    return { pods: [...state.pods, { workload, node, disks }], disks: [...new Set([...state.disks, ...disks])] };
  }

  /** Equal for states that differ only by nodes that are alike. */
  keyOf({ pods, disks }: State): string {
    const { members, constraints } = this.problem;
    const contents = new Map<Node, string[]>();
    for (const { workload, node } of pods)
      addTo(contents, node, `p${members.findIndex((one) => one.workload === workload)}`);
    const zonal: string[] = [];
    for (const { claim, key, node } of disks) {
      const name = `d${constraints.findIndex((one) => one.kind === "disk" && one.claim === claim && one.key === key)}`;
      if (isHostKey(key)) addTo(contents, node, name);
      else zonal.push(`${name} ${this.domainsOf(node)}`);
    }
    return [...Array.from(contents, ([node, names]) => `${this.likenessOf(node)} ${names.sort().join()}`), ...zonal]
      .sort()
      .join("\n");
  }

  private readonly domainsOf = memoized((node: Node) => this.keys.map((key) => node.domainOf(key)).join());

  /** Equal for nodes that no constraint tells apart. */
  private readonly likenessOf = memoized((node: Node) => `${this.kindOf(node.traits)} ${this.domainsOf(node)}`);

  private readonly kindOf = memoized((traits: Traits) =>
    [
      ...limitsIn(this.problem).map((limit) => traits.admits(limit)),
      ...this.problem.members.map(({ workload }) => this.isSelected(workload, traits)),
    ]
      .map(Number)
      .join(""),
  );
}

/** Where nothing counts a workload's pods, it matters only which nodes have any. */
function podsThatMatter({ workload }: Member, { constraints }: Problem, known: Nodes | undefined): number {
  const skews = constraints.flatMap((one) => {
    if (one.kind === "spread") return counts(one, workload) ? one.maxSkew : [];
    if (one.kind === "affinity") return one.leaders.includes(workload) ? 1 : [];
    const isPooled = one.kind === "disk" && one.pool && one.claim.owner === workload;
    return isPooled ? MOST_PODS : one.workload === workload && limitsOwnPods(one) ? 1 : [];
  });
  if (!known) return skews.length > 0 ? MOST_PODS : 2;
  return skews.length > 0 ? known.all.length * Math.max(...skews) + 1 : Math.max(2, known.all.length);
}
