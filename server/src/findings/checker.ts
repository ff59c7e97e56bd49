import type { KubeObject } from "../kubernetes/object";
import { groupByEach } from "../source/collections";
import { KEY, keysOf } from "../index/keys";
import type { Delta } from "../index/revision";
import { EVERYWHERE, type Dependency, type Graph } from "../graph/graph";
import type { Rule } from "../rules/rule";
import { judge, type Verdict } from "./occurrences";

/** Keeps each object's verdict for as long as nothing that it looked up delta. */
export class Checker {
  /** The objects that have yet to be checked. */
  readonly stale = new Set<KubeObject>();
  /** Only those that have something to report. */
  readonly verdicts = new Map<KubeObject, Verdict>();
  private readonly dependencies = new Map<KubeObject, readonly Dependency[]>();
  /** Made when first needed, since a run that edits nothing never asks. */
  private dependents: Map<string, Set<KubeObject>> | undefined;

  constructor(readonly rules: readonly Rule[]) {}

  check(graph: Graph, subject: KubeObject): void {
    this.forget(subject);
    const verdict = judge(graph, subject, this.rules);
    if (verdict.occurrences.length + verdict.failures.length > 0) this.verdicts.set(subject, verdict);
    this.dependencies.set(subject, graph.dependencies);
    if (this.dependents) note(this.dependents, subject, graph.dependencies);
  }

  invalidate(delta: Delta): void {
    for (const object of delta.removed) this.forget(object);
    for (const object of [...this.affectedBy(delta), ...delta.added]) this.stale.add(object);
  }

  /** The checked objects that looked for one of these, in a scope where it is or was. */
  affectedBy({ removed, added, sites, builds }: Delta): Set<KubeObject> {
    const affected = new Set<KubeObject>();
    if (this.dependencies.size === 0) return affected;
    if (!this.dependents) {
      this.dependents = new Map();
      for (const [subject, dependencies] of this.dependencies) note(this.dependents, subject, dependencies);
    }
    const changed = new Map<string, readonly Pick<KubeObject, "site">[]>(groupByEach([...removed, ...added], keysOf));
    if (sites.length > 0)
      changed.set(
        KEY.anyResource,
        sites.map((site) => ({ site })),
      );
    if (builds.some(({ partial }) => partial)) changed.set(KEY.incompleteBuilds, []);
    for (const [key, objects] of changed) {
      if (!this.dependents.has(key)) continue;
      const scopes = new Set([EVERYWHERE, ...objects.flatMap(({ site }) => site.scopes)]);
      const isHit = (dependency: Dependency) => scopes.has(dependency.scope) && dependency.key === key;
      for (const subject of this.dependents.get(key) ?? []) {
        if (this.dependencies.get(subject)?.some(isHit)) affected.add(subject);
      }
    }
    return affected;
  }

  private forget(subject: KubeObject): void {
    for (const { key } of this.dependencies.get(subject) ?? []) {
      const dependents = this.dependents?.get(key);
      if (dependents?.delete(subject) && dependents.size === 0) this.dependents?.delete(key);
    }
    this.dependencies.delete(subject);
    this.verdicts.delete(subject);
    this.stale.delete(subject);
  }
}

function note(
  dependents: Map<string, Set<KubeObject>>,
  subject: KubeObject,
  dependencies: readonly Dependency[],
): void {
  for (const { key } of dependencies) dependents.set(key, (dependents.get(key) ?? new Set<KubeObject>()).add(subject));
}
