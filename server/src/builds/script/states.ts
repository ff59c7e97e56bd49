import { firstWriterOf } from "../../source/origin";
import { Mapping, type Value } from "../../source/value";
import { isClusterScoped, WORKLOAD_KINDS } from "../../kubernetes/kinds";
import { couldBeEqual } from "../../kubernetes/object";
import type { Resource } from "../../files/manifest-file";
import { skippedAt, type Skipped } from "../../files/skipped";
import { addTo } from "../../source/collections";
import { namesKind } from "./kubectl";
import { narrowed } from "./related";
import type { Destination, Removal, Run, Scale, Target, Write } from "./steps";

/** What a cluster holds at one point of a script. */
export type State = readonly Resource[];

const STORAGE_KINDS = ["PersistentVolumeClaim", "PersistentVolume", "StorageClass"];

/**
 * The states that one run leaves a cluster in: wherever it waits, wherever it is about to change or delete something
 * that has not been judged yet, and at its end. Between those, each command only completes the ones before it.
 */
export function statesOf(run: Run): { states: State[]; skipped: Skipped[] } {
  const cluster = new Cluster();
  for (const step of run) {
    if (step.verb === "wait") cluster.settle();
    else if (step.verb === "scale") cluster.scale(step);
    else if ("resources" in step) cluster.write(step);
    else cluster.remove(step);
  }
  cluster.settle();
  return { states: narrowed(cluster.states), skipped: cluster.skipped };
}

class Cluster {
  readonly states: Resource[][] = [];
  readonly skipped: Skipped[] = [];
  private readonly objects = new Set<Resource>();
  /** Every version that there has been. */
  private readonly namesakes = new Map<string | undefined, Resource[]>();
  /** Whether the script has applied something that it does not write out. */
  private holdsMore = false;
  /** The objects that are in no state yet. */
  private readonly fresh = new Set<Resource>();
  /** The states since the last pause or deletion, whose pods may still get the storage that they wait for. */
  private unfinished: Resource[][] = [];

  settle(): void {
    if (this.fresh.size > 0 || this.objects.size !== (this.states.at(-1)?.length ?? 0)) this.record();
    this.unfinished = [];
  }

  write({ verb, resources, namespace, isPartial }: Write): void {
    this.holdsMore ||= isPartial === true;
    for (const resource of resources.map((one) => inNamespace(one, namespace))) {
      const old = this.namesakes
        .get(metadata(resource, "name")?.text)
        ?.find((other) => this.objects.has(other) && isSameObject(other, resource));
      if (old && verb === "create") continue;
      if (!old && STORAGE_KINDS.includes(resource.kind)) for (const state of this.unfinished) state.push(resource);
      this.put(old, old && verb === "apply" ? keepingScale(resource, old) : resource);
    }
  }

  scale(step: Scale): void {
    const selected = this.select(step);
    if (selected.length === 0) this.listUnseen(step);
    for (const old of selected) {
      const overrides = old.value.get("spec", "replicas")?.origin;
      this.put(
        old,
        withField(old, "spec", "replicas", step.replicas.withOrigin({ ...step.replicas.origin, overrides })),
      );
    }
  }

  remove(step: Removal): void {
    const isPatch = step.verb !== "delete";
    const gone = this.select(step).filter((one) => !isPatch || isWorkload(one));
    if (gone.length === 0) {
      if (step.verb === "autoscale") this.listUnseen(step);
      return;
    }
    if (gone.some((one) => this.fresh.has(one))) this.record();
    for (const one of gone) this.objects.delete(one);
    const [target] = step.targets;
    if (!isPatch) this.unfinished = [];
    else if (target) {
      const reason = "what this command makes of the workload is not worked out, so it is judged only up to here";
      this.skipped.push(skippedAt(target.kind.origin, "not-evaluated", reason));
    }
  }

  private listUnseen({ targets: [target], ...step }: Scale | Removal): void {
    const isHarmless = step.verb === "scale" && (step.replicas.integer ?? 2) <= 1;
    const reason = "this command scales a workload that the script applies from a file, and files are not followed";
    if (target && this.holdsMore && !isHarmless)
      this.skipped.push(skippedAt(target.kind.origin, "not-evaluated", reason));
  }

  private put(old: Resource | undefined, next: Resource): void {
    if (old && this.fresh.has(old)) this.record();
    if (old) this.objects.delete(old);
    this.objects.add(next);
    addTo(this.namesakes, metadata(next, "name")?.text, next);
    this.fresh.add(next);
  }

  private record(): void {
    const state = [...this.objects];
    this.states.push(state);
    this.unfinished.push(state);
    this.fresh.clear();
  }

  private select({ verb, targets, namespace }: Scale | Removal): Resource[] {
    return [...this.objects].filter((resource) =>
      targets.some((target) => {
        if (verb === "delete" && namesKind(target.kind, "Namespace") && target.name) {
          if (target.name.text === metadata(resource, "namespace")?.text) return true;
        }
        // A workload that may be gone is better forgotten than blamed for what its successor does.
        return isSelected(resource, target, { namespace }) ?? (verb !== "scale" && isWorkload(resource));
      }),
    );
  }
}

const metadata = ({ value }: Resource, key: string) => value.get("metadata", key);

const isWorkload = ({ kind }: Resource) => WORKLOAD_KINDS.some((one) => one === kind);

function isSameObject(a: Resource, b: Resource): boolean {
  const name = a.kind === b.kind ? metadata(a, "name")?.text : undefined;
  if (name === undefined || name !== metadata(b, "name")?.text) return false;
  return couldBeEqual(metadata(a, "namespace")?.text, metadata(b, "namespace")?.text);
}

/** Nothing where that depends on a variable, or on a selector that is more than a list of labels. */
export function isSelected(resource: Resource, target: Target, destination: Destination = {}): boolean | undefined {
  if (!namesKind(target.kind, resource.kind)) return false;
  const agree = (a: Value | undefined, b: Value | undefined) =>
    couldBeEqual(a?.text, b?.text) || (a?.isUnknown || b?.isUnknown ? undefined : false);
  const labels = (target.selector?.text?.split(",") ?? []).map((term) => {
    const [, key, value] = /^([\w./-]+)==?([\w.-]*)$/.exec(term) ?? [];
    return key === undefined ? undefined : metadata(resource, "labels")?.get(key)?.text === value;
  });
  const name = metadata(resource, "name");
  const answers = [
    agree(target.namespace ?? destination.namespace, metadata(resource, "namespace")),
    !target.name || (name !== undefined && agree(target.name, name)),
    ...labels,
  ];
  return answers.includes(false) ? false : answers.includes(undefined) ? undefined : true;
}

function inNamespace(resource: Resource, namespace: Value | undefined): Resource {
  const takesIt = namespace && !isClusterScoped(resource.kind) && !metadata(resource, "namespace");
  return takesIt ? withField(resource, "metadata", "namespace", namespace) : resource;
}

/** `kubectl apply` leaves a count alone that neither this manifest nor the last one has. */
function keepingScale(resource: Resource, old: Resource): Resource {
  const replicas = isWorkload(old) ? old.value.get("spec", "replicas") : undefined;
  const isKept = replicas && firstWriterOf(replicas.origin).indirect && !resource.value.get("spec", "replicas");
  return isKept ? withField(resource, "spec", "replicas", replicas) : resource;
}

function withField(resource: Resource, section: string, key: string, field: Value): Resource {
  const { apiVersion, kind, value } = resource;
  const parent = value.get(section);
  if (!(value instanceof Mapping && parent instanceof Mapping)) return resource;
  return { apiVersion, kind, value: value.with(section, parent.with(key, field)) };
}
