import { splitDocuments } from "../../source/documents";
import { overriding, type ValuesLocation } from "../../source/origin";
import { parseDocument } from "../../source/parse";
import type { SourceText } from "../../source/text";
import { Mapping, type Value } from "../../source/value";
import { Resemblance } from "./resemblance";

/** Keys from `.Values` down. */
export type ValuesPath = readonly string[];

/** In a path, any item or entry, as `range` visits them. */
export const EACH = "*";

/** Nothing for a file that is empty or broken. */
export function readValues(source: SourceText | undefined): Value | undefined {
  const documents = source ? splitDocuments(source).map((document) => parseDocument(document).value) : [];
  return documents.filter((value) => value instanceof Mapping).reduce<Value | undefined>(mergeValues, undefined);
}

/** What one chart's templates see as `.Values`, each value with the place that last set it. */
export class Values {
  #resemblance: Resemblance | undefined;
  readonly #subcharts = new Map<string, Values>();

  constructor(
    private readonly root: Value | undefined,
    /** Where a new value of this chart is to be written. */
    private readonly home: ValuesLocation | undefined,
    /** The same, for one that all charts share. */
    private readonly globalHome = home,
  ) {}

  get resemblance(): Resemblance {
    return (this.#resemblance ??= new Resemblance(this.root));
  }

  forSubchart(alias: string, defaults: Value | undefined): Values {
    const own = mergeValues(defaults, this.root?.get(alias));
    const global = mergeValues(own?.get("global"), this.root?.get("global"));
    const root = global && own instanceof Mapping ? own.with("global", global) : own;
    const values = this.#subcharts.get(alias) ?? new Values(root, this.inletAt([alias]), this.globalHome);
    this.#subcharts.set(alias, values);
    return values;
  }

  at(path: ValuesPath): Value[] {
    const children = (value: Value, key: string) =>
      key === EACH ? [...value.items, ...value.entries.values()] : (value.get(key) ?? []);
    return path.reduce((values, key) => values.flatMap((value) => children(value, key)), this.root ? [this.root] : []);
  }

  inletAt(path: ValuesPath): ValuesLocation | undefined {
    const home = path[0] === "global" ? this.globalHome : this.home;
    return home && !path.includes(EACH) ? { target: home.target, path: [...home.path, ...path] } : undefined;
  }

  /** Where to write a value in place of this one. An item of a list has no such place, since a list is replaced whole. */
  inletOver(value: Value): ValuesLocation | undefined {
    const search = (parent: Value, path: ValuesPath): ValuesPath | undefined => {
      for (const [key, child] of parent.entries) {
        const found = child === value ? [...path, key] : search(child, [...path, key]);
        if (found) return found;
      }
      return undefined;
    };
    const path = this.root && search(this.root, []);
    return path && this.inletAt(path);
  }
}

/** As Helm does it: mappings merge, and anything else, a null included, replaces. */
export function mergeValues(base: Value | undefined, over: Value | undefined): Value | undefined {
  if (!base || !over) return over ?? base;
  const origin = overriding(over.origin, base.origin);
  if (!(base instanceof Mapping && over instanceof Mapping)) return over.withOrigin(origin);
  const merged = Array.from(
    over.entries,
    ([key, value]) => [key, mergeValues(base.entries.get(key), value) ?? value] as const,
  );
  return new Mapping(origin, new Map([...base.entries, ...merged]));
}
