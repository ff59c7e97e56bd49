import type { Value } from "../../source/value";
import { unsupported, type Rejections } from "./rejection";

const OPERATORS = ["In", "NotIn", "Exists", "DoesNotExist"];
const OPERATOR_ALIASES = new Map([["equal", "In"]]).set("equals", "In");

/** For a label selector. */
export function* selectorRejections(selector: Value | undefined): Rejections {
  for (const [key, at] of selector?.entries ?? []) {
    if (key === "matchLabels" || key === "matchExpressions") continue;
    const isBareLabels = [...(selector?.entries ?? [])].every(([, value]) => value.text !== undefined);
    const correction =
      selector && isBareLabels ? { of: selector, value: { matchLabels: selector.toJSON() } } : undefined;
    return yield {
      at,
      reason: `${key} is an unknown field; a selector has matchLabels or matchExpressions`,
      correction,
    };
  }
  yield* expressionRejections(selector?.get("matchExpressions"), OPERATORS);
}

/** For the `required` part of a node affinity. */
export function* nodeSelectorRejections(required: Value | undefined): Rejections {
  const terms = required?.get("nodeSelectorTerms");
  if (required && !terms?.isUnknown && !terms?.items.length) {
    yield {
      at: terms ?? required,
      reason: "required node affinity needs at least one of nodeSelectorTerms",
      isOmission: true,
    };
  }
  for (const term of terms?.items ?? []) yield* nodeTermRejections(term);
}

export const nodeTermRejections = (term: Value | undefined): Rejections =>
  expressionRejections(term?.get("matchExpressions"), [...OPERATORS, "Gt", "Lt"]);

function* expressionRejections(expressions: Value | undefined, operators: readonly string[]): Rejections {
  for (const expression of expressions?.items ?? []) {
    const operator = expression.get("operator");
    const values = expression.get("values");
    if (!operator) yield { at: expression, reason: "an expression needs an operator", isOmission: true };
    yield* unsupported(operator, "operator", operators, OPERATOR_ALIASES);
    if (!operator || values?.isUnknown) continue;
    const { text = "" } = operator;
    if ((text === "In" || text === "NotIn") && !values?.items.length) {
      const correction = values?.text === undefined ? undefined : { of: values, value: [values.text] };
      yield {
        at: values ?? operator,
        reason: `operator ${text} needs a list of values`,
        correction,
        isOmission: !correction,
      };
    } else if ((text === "Exists" || text === "DoesNotExist") && values?.items.length) {
      yield { at: values, reason: `operator ${text} takes no values`, surplus: "values" };
    }
  }
}
