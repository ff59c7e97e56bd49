import type { Value } from "../source/value";
import { all, any, not, type Maybe } from "./maybe";

/** A label's value. It is unknown where it is templated or only set at run time. */
export interface Label {
  readonly text: string | undefined;
  readonly isUnknown: boolean;
}

export type Labels = (key: string) => Label | undefined;

export interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values: readonly Value[];
  /** The `matchLabels` entry or the `matchExpressions` item. */
  readonly written: Value;
}

/** All of its requirements must hold. An empty one selects everything. */
export interface Selector {
  readonly written: Value;
  readonly requirements: readonly Requirement[];
  /** Some requirement could not be read, so it may select less than it seems to. */
  readonly isIncomplete: boolean;
}

export const UNKNOWN_LABEL: Label = { text: undefined, isUnknown: true };

const isTemplatedKey = (key: string) => /[${<]/.test(key);

export function labelsOf(labels: Value | undefined): Labels {
  return (key) =>
    labels?.get(key) ?? ([...(labels?.entries.keys() ?? [])].some(isTemplatedKey) ? UNKNOWN_LABEL : undefined);
}

/** A label selector, or a node selector term, which has the same form. */
export function readSelector(written: Value, expressionsKey = "matchExpressions"): Selector {
  const equalities = written.get("matchLabels");
  const expressions = written.get(expressionsKey);
  const items = expressions?.items ?? [];
  const readable = items.flatMap((item) => {
    const key = item.get("key")?.string;
    const operator = item.get("operator")?.string;
    const values = item.get("values");
    if (key === undefined || operator === undefined) return [];
    return [{ key, operator, values: values?.isUnknown ? [values] : (values?.items ?? []), written: item }];
  });
  const fromLabels = equalitySelector(equalities ?? written, equalities);
  return {
    written,
    requirements: [...fromLabels.requirements, ...readable],
    isIncomplete: fromLabels.isIncomplete || expressions?.isUnknown === true || readable.length < items.length,
  };
}

/** The plain map of a Service, a ReplicationController or a `nodeSelector`. */
export function equalitySelector(written: Value, labels: Value | undefined): Selector {
  const entries = [...(labels?.entries ?? [])];
  const known = entries.filter(([key]) => !isTemplatedKey(key));
  return {
    written,
    requirements: known.map(([key, value]) => ({ key, operator: "In", values: [value], written: value })),
    isIncomplete: labels?.isUnknown === true || known.length < entries.length,
  };
}

export function selects(selector: Selector | undefined, labels: Labels): Maybe {
  if (!selector) return false;
  const answers = selector.requirements.map((requirement) => satisfies(requirement, labels(requirement.key)));
  return all([...answers, selector.isIncomplete ? undefined : true]);
}

export function satisfies({ operator, values }: Requirement, label: Label | undefined): Maybe {
  const isAmong = () => (label ? any(values.map((value) => sameLabel(value, label))) : false);
  switch (operator) {
    case "In":
      return isAmong();
    case "NotIn":
      return not(isAmong());
    case "Exists":
      return label !== undefined;
    case "DoesNotExist":
      return label === undefined;
    default:
      return undefined;
  }
}

/** The same placeholder stands for the same value. */
export function sameLabel(a: Label, b: Label): Maybe {
  if (a.text !== undefined && a.text === b.text) return true;
  return a.isUnknown || b.isUnknown ? undefined : false;
}

export const isNegative = ({ operator }: Requirement): boolean => operator === "NotIn" || operator === "DoesNotExist";

/** As kubectl writes it: `app=web, tier in (a, b)`. */
export function describeSelector({ requirements }: Selector): string {
  const parts = requirements.map(({ key, operator, values }) => {
    const texts = values.map((value) => value.text ?? "?").join(", ");
    if (operator === "Exists" || operator === "DoesNotExist") return operator === "Exists" ? key : `!${key}`;
    if (values.length === 1) return `${key}${operator === "In" ? "=" : "!="}${texts}`;
    return `${key} ${operator.toLowerCase()} (${texts})`;
  });
  return parts.join(", ") || "any labels";
}

/** Whether the label names a release. `chart: redis` and `version: stable` do not. */
export function holdsVersion(key: string, { text = "", isUnknown }: Label): boolean {
  if (!isVersionLabel(key)) return false;
  return /chart$/i.test(key)
    ? /\d\.\d/.test(text) || (isUnknown && /version/i.test(text))
    : /\d/.test(text) || isUnknown;
}

/** Labels whose value may change with each release. */
export function isVersionLabel(key: string): boolean {
  return /^(?:helm\.sh\/)?chart$|(?:^|\/)(?:app-?)?version$/i.test(key);
}
