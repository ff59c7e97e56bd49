import type { Origin } from "../../source/origin";
import type { Value } from "../../source/value";
import { skippedAt, type Skipped } from "../../files/skipped";
import type { BuildOutput } from "../build";
import type { CheckoutUse } from "../checkout-uses";
import { canonicalDigestOf } from "../inputs";
import { mergeConfigurations, type Configuration } from "./configuration";
import { NameIndex } from "./name-index";
import { idOf, keyOf, obscured, type BuildObject, type ObjectType } from "./object";
import type { Change, Slot } from "./slot";
import { Unevaluable } from "./values";

/** A choice of objects. `reaches` sees only the type, so that most objects are ruled out without being parsed. */
export interface Selection {
  readonly reaches: (slot: Pick<Slot, keyof ObjectType | "isAnalysed">) => boolean;
  readonly matches?: (object: BuildObject) => boolean;
  /** Only an object that has or had this name can match. */
  readonly name?: string | undefined;
}

export const EVERYTHING: Selection = { reaches: () => true };

/** The objects of one kustomization, as they pass through its components and transformers. */
export class Stage {
  slots: Slot[] = [];
  /** See `BuildOutput`. */
  readonly references: Value[] = [];
  readonly checkoutUses = new Set<CheckoutUse>();
  configuration: Configuration | undefined;
  partial = false;
  /** An `openapi` file decides how lists merge. */
  hasCustomSchema = false;
  /** The longest chain of includes below it. */
  height = 0;
  #names: NameIndex | undefined;
  readonly #files = new Map<string, number>();
  readonly #charts: BuildOutput[] = [];
  readonly #skipped = new Map<string, Skipped>();

  /** Adds objects. Two with one identity stop the real tool; here the first stays. */
  add(batches: readonly { readonly slots: readonly Slot[]; readonly at?: Origin }[]): void {
    const identify = (slot: Slot) => {
      const id = slot.isAnalysed && slot.object ? idOf(slot.object) : undefined;
      return id?.name ? keyOf(id) : slot;
    };
    const present = new Set(this.slots.map(identify));
    for (const { slots, at } of batches) {
      for (const slot of slots) {
        const identity = identify(slot);
        if (!present.has(identity)) this.slots.push(slot);
        else if (slot.isAnalysed && slot.object) {
          const reason = `${slot.kind} "${idOf(slot.object).name}" is already in the build`;
          this.skip(new Unevaluable(reason, at ?? slot.object.value.origin));
        }
        present.add(identity);
      }
    }
  }

  /** A namespace or a rename can give two objects one identity after they were added. */
  dropRepeats(): void {
    const { slots } = this;
    this.slots = [];
    this.add([{ slots }]);
  }

  /** Takes over everything but the objects of a kustomization `depth` includes away. */
  inherit(other: Stage, depth: number): void {
    if (other.configuration) this.configure(other.configuration);
    this.partial ||= other.partial;
    this.height = Math.max(this.height, depth + other.height);
    this.hasCustomSchema ||= other.hasCustomSchema;
    for (const [path, below] of other.#files) this.consume(path, depth + below);
    this.references.push(...other.references);
    for (const use of other.checkoutUses) this.checkoutUses.add(use);
    this.#charts.push(...other.#charts);
    for (const [key, skipped] of other.#skipped) this.#skipped.set(key, skipped);
  }

  configure(configuration: Configuration): void {
    this.configuration = mergeConfigurations(this.configuration, configuration);
  }

  consume(path: string, depth: number): void {
    this.height = Math.max(this.height, depth);
    this.#files.set(path, Math.min(depth, this.#files.get(path) ?? depth));
  }

  /** Changes the chosen objects. One that cannot be changed becomes unknown. `now` is for a change of kind. */
  apply(selection: Selection, change: Change, now = false): void {
    const { matches } = selection;
    const guarded = (report?: (fault: Unevaluable) => void): Change => {
      return (object) => {
        try {
          return !matches || matches(object) ? change(object) : object;
        } catch (error) {
          if (!(error instanceof Unevaluable)) throw error;
          report?.(error);
          return obscured(object, error.at);
        }
      };
    };
    const reported = guarded((fault) => this.skip(fault));
    const quiet = guarded();
    const { slots } = this;
    const deleted = new Set<number>();
    for (const [position, slot] of this.reachedBy(selection)) {
      const changed = slot.isAnalysed || now ? slot.changedNow(reported) : slot.changedLater(quiet);
      if (changed) slots[position] = changed;
      else deleted.add(position);
      if (this.#names && changed && changed !== slot && !NameIndex.allows(slot, changed)) this.#names = undefined;
    }
    if (deleted.size > 0) this.slots = slots.filter((_, position) => !deleted.has(position));
  }

  /** The slots that a selection may match, with their positions. */
  reachedBy({ reaches, name }: Selection): [number, Slot][] {
    const { slots } = this;
    if (name !== undefined && !this.#names?.isOf(slots)) this.#names = new NameIndex(slots);
    const positions = (name === undefined ? undefined : this.#names?.candidates(name, reaches)) ?? [...slots.keys()];
    return positions.flatMap((position): [number, Slot][] => {
      const slot = slots[position];
      return slot && reaches(slot) ? [[position, slot]] : [];
    });
  }

  /** Runs one step. If it cannot be evaluated, what it could have changed becomes unknown. */
  attempt(step: () => void, affected: Selection = EVERYTHING): void {
    try {
      step();
    } catch (error) {
      if (!(error instanceof Unevaluable)) throw error;
      this.obscure(error, affected);
    }
  }

  obscure(fault: Unevaluable, affected: Selection = EVERYTHING): void {
    this.skip(fault);
    this.apply(affected, (object) => obscured(object, fault.at));
  }

  /** Notes that objects are left out. A file that is not there is a fault of the build, and hides nothing. */
  miss(fault: Unevaluable, holdsNoStorage = false): void {
    this.partial ||= fault.skipCause !== "missing-file";
    this.skip(fault, holdsNoStorage);
  }

  skip({ at, skipCause, message, inputs }: Unevaluable, holdsNoStorage = false): void {
    this.note({
      ...skippedAt(at, skipCause, message),
      ...(holdsNoStorage && { holdsNoStorage }),
      ...(inputs !== undefined && { inputs: canonicalDigestOf(inputs) }),
    });
  }

  get consumed(): string[] {
    return [...this.#files.keys()];
  }

  /** Whether it has every object that a patch could be meant for. */
  get isWhole(): boolean {
    return !this.partial && ![...this.#skipped.values()].some(({ cause }) => cause === "missing-file");
  }

  /** Takes in what a chart gave, apart from its objects. */
  addChart(output: BuildOutput, depth: number): void {
    this.#charts.push(output);
    this.partial ||= output.partial;
    for (const [path, below] of output.files) this.consume(path, depth + below);
    for (const skipped of output.skipped) this.note(skipped);
  }

  toOutput(): BuildOutput {
    return {
      resources: this.slots.map((slot) => slot.toResource()),
      skipped: [...this.#skipped.values()],
      partial: this.partial,
      files: this.#files,
      references: this.references,
      checkoutUses: [...this.checkoutUses],
      templates: new Set(this.#charts.flatMap(({ templates = [] }) => [...templates])),
      charts: this.#charts.flatMap(({ charts = [] }) => charts),
      renderings: this.#charts.flatMap(({ renderings = [] }) => renderings),
      ignoredValues: this.#charts.flatMap(({ ignoredValues = [] }) => ignoredValues),
      pending: this.#charts.flatMap(({ pending = [] }) => pending),
      assumptions: this.#charts.flatMap(({ assumptions = [] }) => assumptions),
    };
  }

  private note(skipped: Skipped): void {
    this.#skipped.set(JSON.stringify(skipped), skipped);
  }
}
