import { distinctBy } from "../../source/collections";
import type { ValuesLocation, Origin } from "../../source/origin";
import { Mapping, Scalar, Sequence, type Value } from "../../source/value";
import { causedBy } from "../kustomize/values";
import type { Provenance } from "./locate";
import type { Marks } from "./marks";
import type { TemplateKey } from "./template";

/** What is known of how a rendered value came about. */
interface Clues {
  /** The nearest line of a template that is known to lead to it. */
  readonly line: Origin;
  /** The same value in the marked output. */
  readonly marked: Value | undefined;
  /** The values that the template prints here. */
  readonly printed: readonly Value[];
  /** The key that it lies under. */
  readonly key: string;
  /** The names of the object, and of the list items around it. */
  readonly names: readonly string[];
}

/** The blocks that fixes add, by a key that tells the mapping that takes them. */
const ADDED_BLOCKS = {
  containers: ["affinity", "nodeSelector", "topologySpreadConstraints", "securityContext"],
  template: ["strategy"],
};

/** Gives each part of a rendered object its origin. A value gets the credit only for what it has to the letter. */
export class Tracer {
  constructor(
    private readonly marks: Marks,
    private readonly provenance: Provenance,
    /** What `tpl` makes of a text, as far as that is known. */
    private readonly expand: (text: string) => string,
  ) {}

  traceObject(object: Value, marked: Value | undefined): Value {
    const name = object.get("metadata", "name")?.text ?? "";
    return this.trace(object, { line: this.provenance.line, marked, printed: [], key: "", names: [name] });
  }

  private trace(value: Value, clues: Clues): Value {
    const line = this.provenance.substituteFor(clues.line) ?? clues.line;
    const [written, rival] = distinctBy(
      clues.printed.filter((one) => this.yields(one, value, clues.key)),
      (one) => one,
    );
    if (written && !rival) return this.copied(value, written, line);
    if (value instanceof Mapping) return this.traceMapping(value, { ...clues, line });
    if (!(value instanceof Sequence)) return value.withOrigin(line);
    const printed = clues.printed.flatMap((one) => (one instanceof Sequence ? one.items : [one]));
    const twins = clues.marked?.items.length === value.items.length ? clues.marked.items : [];
    return new Sequence(
      line,
      value.items.map((item, index) => this.traceItem(item, { ...clues, line, marked: twins[index], printed })),
    );
  }

  /** An item that the template spells out starts at its first key, and is no copy of a value. */
  private traceItem(item: Value, outer: Clues): Value {
    const clues = { ...outer, names: [...outer.names, item.get("name")?.text ?? ""] };
    const variable = clues.key === "env" ? this.traceVariable(item, clues) : undefined;
    if (variable) return variable;
    const [first = ""] = item.entries.keys();
    const key = this.marks.entryOf(clues.marked, first)?.key;
    if (key) return this.trace(item, { ...clues, line: key.origin, printed: [] });
    return this.trace(item, { ...clues, printed: clues.printed.filter((one) => this.yields(one, item, clues.key)) });
  }

  /** An item of `env` that is one entry of a mapping in the values. */
  private traceVariable(item: Value, { line, names }: Clues): Value | undefined {
    const name = item.get("name");
    const text = item.get("value");
    if (name?.text === undefined || !text || item.entries.size !== 2) return undefined;
    const fits = (written: Value) => this.yields(written, text, "value", true);
    const written = this.provenance.values.resemblance.variable(name.text, names, fits);
    if (!written) return undefined;
    const { origin } = this.copied(text, written, line);
    const value = this.copied(text, written.get("value") ?? written, line);
    return new Mapping(origin, new Map(Object.entries({ name: name.withOrigin(causedBy(origin)), value })));
  }

  private traceMapping(mapping: Mapping, outer: Clues): Mapping {
    const { line, marked, printed, names } = outer;
    const keys: TemplateKey[] = [];
    const entries = Array.from(mapping.entries, ([name, value]) => {
      const entry = this.marks.entryOf(marked, name);
      const key = entry?.value.text === value.text ? entry?.key : undefined;
      if (key) keys.push(key);
      const inherited = printed.flatMap((one) => one.get(name) ?? []);
      const clues = key
        ? { line: key.origin, printed: this.printedAt(key) }
        : { line, printed: inherited.length > 0 ? inherited : this.resembling(name, value, outer) };
      return [name, this.trace(value, { ...clues, marked: entry?.value, key: name, names })] as const;
    });
    const inlets = keys.length > 0 ? this.inletsBeside(keys, mapping) : this.usualInlets(mapping, outer);
    return new Mapping({ ...line, inlets }, new Map(entries));
  }

  private printedAt({ outputs, origin }: TemplateKey): Value[] {
    return outputs.flatMap(({ paths, blocks }) => {
      // The other branch may have printed the same word or number.
      const isInDoubt = blocks.some(({ isChoice, start }) => isChoice && start > origin.keyStart);
      const values = paths.flatMap((path) => this.provenance.values.at(path));
      return values.filter((one) => !(isInDoubt && one instanceof Scalar));
    });
  }

  private resembling(name: string, rendered: Value, { key, names }: Clues): Value[] {
    const [only, ...others] = rendered.items;
    const fits = (written: Value) =>
      [rendered, ...(only && others.length === 0 ? [only] : [])].some((one) => this.yields(written, one, name, true));
    const source = this.provenance.values.resemblance.sourceOf(key, name, names, fits);
    return source ? [source] : [];
  }

  /** The keys that the mapping lacks, and that the template would fill from one value. */
  private inletsBeside(keys: readonly TemplateKey[], mapping: Mapping): Map<string, ValuesLocation> {
    const absent = [...new Set(keys.flatMap(({ siblings }) => siblings))].filter(({ name }) => !mapping.get(name));
    return new Map(
      absent.flatMap(({ name, outputs }) => {
        const [path, rival] = outputs.flatMap(({ paths }) => paths);
        const valuesLocation = path && !rival ? this.provenance.values.inletAt(path) : undefined;
        return valuesLocation ? [[name, valuesLocation] as const] : [];
      }),
    );
  }

  private usualInlets(mapping: Mapping, { key, names }: Clues): Map<string, ValuesLocation> {
    const { values } = this.provenance;
    const blocks = Object.entries(ADDED_BLOCKS).flatMap(([telling, added]) => (mapping.get(telling) ? added : []));
    return new Map(
      blocks.flatMap((name) => {
        const path = mapping.get(name) ? undefined : values.resemblance.pathFor(key, name, names);
        const valuesLocation = path && values.inletAt(path);
        return valuesLocation ? [[name, valuesLocation] as const] : [];
      }),
    );
  }

  private copied(value: Value, written: Value, line: Origin): Value {
    const own = {
      ...written.origin,
      printedAt: line,
      indirect: written.origin.indirect || written.text !== value.text,
    };
    const substitute = this.provenance.substituteFor(own);
    const origin = substitute ? { ...substitute, overrideAt: this.provenance.values.inletOver(written) } : own;
    const child = (part: Value, step: string | number) => this.copied(part, written.child(step) ?? written, line);
    if (value instanceof Sequence) return new Sequence(origin, value.items.map(child));
    if (!(value instanceof Mapping)) return value.withOrigin(origin);
    return new Mapping(origin, new Map(Array.from(value.entries, ([name, part]) => [name, child(part, name)])));
  }

  /** Whether printing what is written, through `tpl` if need be, gives what was rendered. Helm drops null entries. */
  private yields(written: Value, rendered: Value, key: string, isGuess = false): boolean {
    if (written instanceof Scalar) {
      const text = this.expand(written.text ?? "");
      const isTag = key === "image" && text !== "" && rendered.text?.endsWith(`:${text}`) === true;
      const isSame = written.text === rendered.text || (text !== "" && text === rendered.text);
      return rendered instanceof Scalar && (isSame || isTag || (!isGuess && text.includes("{{")));
    }
    const steps = [written, rendered].flatMap(({ entries, items }) => [...entries.keys(), ...items.keys()]);
    return (
      written.constructor === rendered.constructor &&
      [...new Set(steps)].every((step) => {
        const part = written.get(step);
        const result = rendered.get(step);
        return part && result ? this.yields(part, result, String(step)) : part === result;
      })
    );
  }
}
