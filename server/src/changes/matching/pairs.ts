import { basename, dirname } from "node:path/posix";
import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../source/collections";
import { fileOf, firstWriterOf } from "../../source/origin";
import { couldBeEqual, type KubeObject } from "../../kubernetes/object";
import { isWithin } from "../../files/paths";
import { mayShareCluster, mayShareRepository, type Unit, type Units } from "./units";

/** An object, with the unit that applies it. */
export interface Placed {
  readonly object: KubeObject;
  readonly unit: Unit;
}

/** One object of a cluster, in both revisions. */
export interface Pair {
  readonly before: Placed;
  readonly after: Placed;
  /**
   * `in-place`: one unit has it in both. `moved`: it went to another. `new-build`: its build went and another came, which may
   * be another environment. `renamed`: a chart derives one of the two names from its release's, which is not known.
   */
  readonly how: "in-place" | "moved" | "new-build" | "renamed";
}

export interface Pairing {
  readonly pairs: readonly Pair[];
  readonly gone: readonly Placed[];
  readonly come: readonly Placed[];
}

const sourceFileOf = ({ object }: Placed) => fileOf(firstWriterOf(object.value.origin));
const isDerived = ({ object }: Placed) => object.nameValue?.origin.isMadeUp === true;

/** An overlay may give way to another environment's. A folder that holds the object itself, and takes it along, has only moved. */
const isWrittenInUnit = (one: Placed) => isWithin(sourceFileOf(one), one.unit.site.folder);

/** An object is known by its cluster, kind, namespace and name. Where the first is not known, its unit stands for it. */
export function pairObjects({ before, after, partners }: Units): Pairing {
  const placed = (units: readonly Unit[]) =>
    new Set(units.flatMap((unit) => unit.objects.map((object) => ({ object, unit }))));
  const gone = placed(before);
  const come = placed(after);
  const pairs: Pair[] = [];

  /** Pairs the objects of one key that fit each other and no third. */
  const pairBy = (
    keyOf: (one: Placed, unit: Unit | undefined) => unknown[],
    fits: (a: Placed, b: Placed) => boolean,
    how?: Pair["how"],
  ) => {
    const newcomers = groupBy(come, (one) => keyOf(one, one.unit).join("\n"));
    for (const [key, olds] of groupBy(gone, (one) => keyOf(one, partners.get(one.unit)).join("\n"))) {
      const nexts = newcomers.get(key) ?? [];
      for (const old of olds) {
        const [next, rival] = nexts.filter((one) => come.has(one) && fits(old, one));
        // Within one unit, two of a name are one object of the cluster.
        const isSole =
          next &&
          (how === "in-place" ||
            (!rival && olds.every((other) => other === old || !gone.has(other) || !fits(other, next))));
        if (!isSole) continue;
        gone.delete(old);
        come.delete(next);
        const isNewBuild =
          [old, next].every(({ unit }) => unit.build && !unit.build.owner && !partners.has(unit)) &&
          ![old, next].every(isWrittenInUnit);
        pairs.push({ before: old, after: next, how: how ?? (isNewBuild ? "new-build" : "moved") });
      }
    }
  };
  const nameOf = ({ object }: Placed) => [object.kind, object.displayName];
  const namespaceOf = ({ object }: Placed) => object.value.get("metadata", "namespace")?.text;
  const meets = (a: Placed, b: Placed) =>
    couldBeEqual(a.object.namespace, b.object.namespace) &&
    mayShareCluster(a.unit, b.unit) &&
    mayShareRepository(a.unit, b.unit);
  // Two roots that both live on are two environments, as far as anyone can tell.
  const mayMove = (a: Placed, b: Placed) =>
    meets(a, b) && ![a, b].every(({ unit }) => unit.build && !unit.build.owner && partners.has(unit));

  pairBy(
    (one, unit) => [unit?.id, ...nameOf(one), namespaceOf(one)],
    (a, b) => partners.has(a.unit) && mayShareCluster(a.unit, b.unit),
    "in-place",
  );
  pairBy(
    (one, unit) => [unit?.id, ...nameOf(one)],
    (a, b) => partners.has(a.unit) && meets(a, b),
    "in-place",
  );
  const isCopy = (a: Placed, b: Placed) =>
    mayMove(a, b) && isDeepStrictEqual(a.object.value.toJSON(), b.object.value.toJSON());
  pairBy(nameOf, (a, b) => mayMove(a, b) && sourceFileOf(a) === sourceFileOf(b));
  const inFolder = (one: Placed) => [...nameOf(one), dirname(sourceFileOf(one))];
  pairBy(inFolder, isCopy);
  pairBy(inFolder, mayMove);
  pairBy((one) => [...nameOf(one), namespaceOf(one), one.unit.site.cluster], mayMove);
  pairBy(nameOf, mayMove);
  pairBy(nameOf, isCopy);
  // Several folders that move at once keep the ends of their paths.
  for (const steps of [1, 2, 3]) {
    pairBy((one) => [...nameOf(one), ...sourceFileOf(one).split("/").slice(-steps)], mayMove);
  }
  // Several copies may become one that they all share, and one may become several.
  const arrivals = groupBy(
    [...come, ...pairs.filter(({ how }) => how === "moved").map(({ after: one }) => one)],
    (one) => nameOf(one).join(),
  );
  for (const old of gone) {
    const isShared = (one: Placed) =>
      !one.unit.build && !old.unit.build && meets(old, one) && isWithin(old.unit.site.folder, one.unit.site.folder);
    const namesakes = arrivals.get(nameOf(old).join());
    const next = namesakes?.find((one) => come.has(one) && isCopy(old, one)) ?? namesakes?.find(isShared);
    if (!next) continue;
    gone.delete(old);
    come.delete(next);
    pairs.push({ before: old, after: next, how: "moved" });
  }
  pairBy(
    (one, unit) => [unit?.id, one.object.kind, basename(sourceFileOf(one))],
    (a, b) => partners.has(a.unit) && isDerived(a) !== isDerived(b),
    "renamed",
  );
  return { pairs, gone: [...gone], come: [...come] };
}
