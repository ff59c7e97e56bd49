import { groupOf } from "../../kubernetes/kinds";
import { couldBeEqual, KubeObject, type Site } from "../../kubernetes/object";
import type { Resource } from "../../files/manifest-file";
import type { Revision } from "../../index/revision";
import type { Comparison } from "../matching/comparison";
import type { Pair, Placed } from "../matching/pairs";
import { mayShareCluster, type Unit } from "../matching/units";

const KIND = "CustomResourceDefinition";

const viewOf = ({ value }: Resource, site: Site) => new KubeObject(KIND, value, site);

function definitionsIn({ files }: Revision, unit: Unit): Placed[] {
  const { resources = [] } = unit.build?.output ?? files.file(unit.id) ?? {};
  return resources
    .filter(({ kind }) => kind === KIND)
    .map((resource) => ({ object: viewOf(resource, unit.site), unit }));
}

/** The CustomResourceDefinitions of the units that differ. No index holds them, so those of other units are never parsed. */
export class Definitions {
  readonly before: readonly KubeObject[];
  readonly #pairs = new Map<KubeObject, Pair>();

  constructor(private readonly comparison: Comparison) {
    const { past, present, units } = comparison;
    const olds = units.before.flatMap((unit) => definitionsIn(past, unit));
    const nexts = olds.length === 0 ? [] : units.after.flatMap((unit) => definitionsIn(present, unit));
    for (const before of olds) {
      const namesakes = nexts.filter(
        ({ object, unit }) => object.name === before.object.name && mayShareCluster(before.unit, unit),
      );
      const inPlace = namesakes.find(({ unit }) => unit === units.partners.get(before.unit));
      const after = inPlace ?? namesakes[0];
      if (after) this.#pairs.set(before.object, { before, after, how: inPlace ? "in-place" : "moved" });
    }
    this.before = olds.map(({ object }) => object);
  }

  pairOf(definition: KubeObject): Pair | undefined {
    return this.#pairs.get(definition);
  }

  /** Those that define the kind of a custom resource of the past, in its cluster. */
  of({ kind, value, site }: KubeObject): KubeObject[] {
    const group = groupOf(value.get("apiVersion")?.text ?? "");
    return this.before.filter(
      (one) =>
        one.spec("names", "kind")?.text === kind &&
        one.spec("group")?.text === group &&
        couldBeEqual(one.site.cluster, site.cluster),
    );
  }

  /** Whether the present has a copy of a definition in the build or the folder of `object`. */
  hasCopyBeside(object: KubeObject, { name }: KubeObject): boolean {
    return this.comparison.after
      .resourcesBeside(object, KIND)
      .some(({ resource, site }) => viewOf(resource, site).name === name);
  }
}
