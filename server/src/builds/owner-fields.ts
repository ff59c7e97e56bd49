import type { Step, Value } from "../source/value";

/** The fields below an owner's `spec`, as paths with dots, where `*` is any item or key. A path covers all that lies below it. */
export class OwnerFields {
  readonly #modelled: readonly (readonly string[])[];
  readonly #settings: readonly (readonly string[])[];

  constructor(
    /** Those that decide which objects it applies, and that its build follows. */
    modelled: string,
    /** Those that say when and how it applies them. A change of one, and of nothing else, deletes nothing. */
    settings: string,
  ) {
    this.#modelled = pathsIn(modelled);
    this.#settings = pathsIn(settings);
  }

  /** The fields that are on neither list, by their paths. */
  unknownIn(spec: Value | undefined): Map<string, Value> {
    return new Map(fieldsOutside([...this.#modelled, ...this.#settings], spec, []));
  }

  /** The fields that are not settings. */
  inputsIn(spec: Value | undefined): Record<string, Value> {
    return Object.fromEntries(fieldsOutside(this.#settings, spec, []));
  }
}

const pathsIn = (text: string) =>
  text
    .trim()
    .split(/\s+/)
    .map((path) => path.split("."));

function fieldsOutside(
  patterns: readonly (readonly string[])[],
  value: Value | undefined,
  path: readonly Step[],
): [string, Value][] {
  if (!value || patterns.some(({ length }) => length === 0)) return [];
  if (patterns.length === 0 || value.isUnknown) return [[path.join("."), value]];
  return [...value.entries, ...value.items.entries()].flatMap(([step, child]) => {
    const below = patterns.flatMap(([first, ...rest]) => (first === "*" || first === step ? [rest] : []));
    return fieldsOutside(below, child, [...path, step]);
  });
}

/** `prefix.word` for each of the words. */
export const inside = (prefix: string, words: string): string => words.trim().replace(/\S+/g, `${prefix}.$&`);
