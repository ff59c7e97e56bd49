import { isSameValue } from "../source/value";
import type { KubeObject } from "../kubernetes/object";
import { StorageObject } from "../kubernetes/storage";
import { Workload } from "../kubernetes/workload";
import { KEY } from "../index/keys";
import type { Delta } from "../index/revision";
import type { Fix } from "../fixes/fix";
import type { Occurrence } from "../findings/occurrences";
import { aimsOf, proposalsOf } from "./proposals";
import type { Service } from "../service/service";
import { outcomeOf } from "./trial";
import { isSample } from "../kubernetes/build-role";

/** The objects that come out of an edit differently, as they were before it. */
export function alteredBy(delta: Delta): KubeObject[] {
  // To give an owner its name back moves its objects to another build, and changes none of them.
  const isOnlyMoved = (object: KubeObject) =>
    delta.added.some(
      (added) =>
        added.title === object.title &&
        added.namespace === object.namespace &&
        isSameValue(added.spec(), object.spec()),
    );
  return outcomeOf(delta).altered.flatMap(({ before, after }) => (after || !isOnlyMoved(before) ? before : []));
}

/** Each state of a script has its own copy of an object. One template can also print several objects. */
const isSameObject = (a: KubeObject, b: KubeObject) =>
  a === b || (a.site.build === b.site.build && a.title === b.title && KEY.copies(a) === KEY.copies(b));

/** The workloads and the storage among `altered` that are none of `aims`. */
export function bystandersAmong(altered: readonly KubeObject[], aims: readonly KubeObject[]): KubeObject[] {
  return altered
    .filter((object) => object instanceof Workload || object instanceof StorageObject)
    .filter((object) => !aims.some((aim) => isSameObject(aim, object)));
}

/**
 * Whether a fix may change these too. Each must be in another build, which has the same fault and would ask for the
 * same fix, or which no cluster runs.
 */
export function mayReach(
  service: Service,
  { id, goesBack }: Fix,
  [lead]: readonly Occurrence[],
  bystanders: readonly KubeObject[],
): boolean {
  // To go back to the git revision leaves every object as its cluster has it.
  if (bystanders.length === 0 || goesBack || lead?.rule.check.change) return true;
  const home = lead?.subject.site.build;
  const copies = lead ? service.revision.index.everywhere(KEY.copies(lead.subject)) : [];
  const wanted = copies
    .filter(({ site }) => site.build !== home && bystanders.some((one) => one.site.build === site.build))
    .flatMap((copy) => service.checker.verdicts.get(copy)?.occurrences ?? [])
    .filter(({ rule }) => rule === lead?.rule)
    .flatMap((fault) =>
      proposalsOf(service.graph(), fault).flatMap((fix) => (fix.id === id ? aimsOf(fix, [fault]) : [])),
    );
  return bystanders.every(
    (object) => wanted.includes(object) || (object.site.build !== home && isSample(object.site.build)),
  );
}
