import type { Origin } from "../../source/origin";
import { isSameValue, Mapping, Scalar, Sequence, type Primitive, type Value } from "../../source/value";
import { isNull } from "../kustomize/values";
import { call } from "./functions";
import { fail, Failure, MOST_SIZE, tooLarge, withNames, type Scope } from "./scope";
import { childOf, childrenOf, originOf, textOf, type Node } from "./syntax";
import { evaluateHeredoc, evaluateQuoted } from "./templates";
import { holdsUnknown, isUnknown, labelOf, numberOf, pairsOf, truthOf, unknown } from "./values";

/** The value of an expression, or of an attribute. */
export function evaluate(node: Node | undefined, scope: Scope): Value {
  if (!node) throw new Error("the grammar for HCL has changed");
  const at = originOf(node);
  const value = scope.run.step(at, () => valueOf(node, at, scope));
  if (scope.run.sizeOf(value) > MOST_SIZE) throw tooLarge(at);
  return value;
}

function valueOf(node: Node, at: Origin, scope: Scope): Value {
  const { type, children } = node;
  const expressions = childrenOf(node, "expression");
  switch (type) {
    case "attribute":
      return keyed(node, evaluate(expressions[0], scope));
    case "numeric_lit":
      return new Scalar(at, Number(textOf(node)));
    case "bool_lit":
      return new Scalar(at, textOf(node) === "true");
    case "null_lit":
      return new Scalar(at, null);
    case "string_lit":
    case "quoted_template":
      return evaluateQuoted(node, scope);
    case "heredoc_template":
      return evaluateHeredoc(node, scope);
    case "tuple":
      return new Sequence(
        at,
        expressions.map((item) => evaluate(item, scope)),
      );
    case "object":
      return objectOf(node, at, scope);
    case "function_call":
      return callOf(node, at, scope);
    case "for_tuple_expr":
    case "for_object_expr":
      return comprehension(node, at, scope);
    case "conditional":
      return conditional(branchesOf(node), at, scope);
    case "unary_operation":
      return unary(children[0]?.type ?? "", term(children.slice(1), scope), at, scope);
    case "binary_operation": {
      const middle = children.findIndex((child) => child.type in OPERATORS);
      const left = term(children.slice(0, middle), scope);
      return binary(children[middle]?.type ?? "", left, term(children.slice(middle + 1), scope), at, scope);
    }
    default:
      return term(children, scope);
  }
}

/** A value that is written right there is underlined with its key. */
function keyed({ source, start, end }: Node, value: Value): Value {
  const { origin } = value;
  const isInside = origin.document.source === source && start <= origin.start && origin.end <= end;
  return isInside && value instanceof Scalar ? value.withOrigin({ ...origin, keyStart: start }) : value;
}

/** A value, and the `.name`, `[index]` and `[*]` that follow it. */
function term(parts: readonly Node[], scope: Scope): Value {
  const [head, ...rest] = parts.filter(({ type }) => type !== "(" && type !== ")");
  if (head?.type !== "variable_expr") return follow(evaluate(head, scope), rest, scope);
  const at = originOf({ ...head, end: rest.at(-1)?.end ?? head.end });
  const bound = scope.names.get(textOf(head));
  if (bound) return follow(bound, rest, scope);
  const stop = rest.findIndex(({ type }) => type !== "get_attr");
  const words = [textOf(head), ...rest.slice(0, stop === -1 ? undefined : stop).map(nameAfterDot)];
  const found = scope.resolve(words, at);
  return follow(found?.value ?? unknown(at, textOf(head)), rest.slice((found?.length ?? 1) - 1), scope);
}

const nameAfterDot = (node: Node) => textOf(node).slice(1).trim();

/** Of a resource only the arguments are known, and any other attribute is not a mistake. */
export class Partly extends Mapping {
  constructor(
    origin: Origin,
    entries: ReadonlyMap<string, Value>,
    readonly rest: Value,
  ) {
    super(origin, entries);
  }
}

function follow(start: Value, steps: readonly Node[], scope: Scope): Value {
  let value = start;
  for (const [index, step] of steps.entries()) {
    const at = originOf(step);
    if (step.type === "splat") {
      const inner = step.children[0]?.children.filter(({ type }) => type === "get_attr" || type === "index") ?? [];
      const rest = [...inner, ...steps.slice(index + 1)];
      if (isUnknown(value)) return follow(unknown(at, labelOf(value), value, "*"), rest, scope);
      // After `.*`, an index is into the list of results.
      const stop = step.children[0]?.type === "attr_splat" ? rest.findIndex(({ type }) => type === "index") : -1;
      const each = stop === -1 ? rest : rest.slice(0, stop);
      const items = value instanceof Sequence ? value.items : isNull(value) ? [] : [value];
      const results = items.map((item) => follow(item, each, scope));
      return follow(new Sequence(at, results), rest.slice(each.length), scope);
    }
    const inBrackets = childOf(childOf(step, "new_index"), "expression");
    value = member(value, inBrackets ? evaluate(inBrackets, scope) : new Scalar(at, nameAfterDot(step)), at, scope);
  }
  return value;
}

function member(value: Value, key: Value, at: Origin, scope: Scope): Value {
  if (isUnknown(value)) return unknown(value.origin, `${labelOf(value)}.${key.text ?? ""}`, value, key);
  if (holdsUnknown(key)) return unknown(at, labelOf(key), value, key);
  const found = value instanceof Sequence ? value.items[numberOf(key) ?? -1] : value.entries.get(key.text ?? "");
  if (found) return found;
  return value instanceof Partly ? member(value.rest, key, at, scope) : fail(scope, at, key.text ?? "", value);
}

function objectOf(node: Node, at: Origin, scope: Scope): Value {
  const pairs = childrenOf(node, "object_elem").map((element): [Value, Value] => {
    const [key, value] = childrenOf(element, "expression");
    const isBare = key !== undefined && /^[\p{L}_][\p{L}\d_-]*$/u.test(textOf(key));
    return [isBare ? new Scalar(at, textOf(key)) : evaluate(key, scope), keyed(element, evaluate(value, scope))];
  });
  return new Mapping(at, new Map(pairs.map(([key, value]) => [key.text ?? "", value])));
}

function callOf(node: Node, at: Origin, scope: Scope): Value {
  const name = textOf(childOf(node, "identifier") ?? node);
  const list = childOf(node, "function_arguments");
  const written = childrenOf(list, "expression");
  if (name === "try" || name === "can") {
    const results = written.flatMap((one) => attempt(one, scope) ?? []);
    const [first] = results;
    if (first && isUnknown(first)) return unknown(at, labelOf(first), name, results);
    if (name === "can") return new Scalar(at, first !== undefined);
    // Without `try`, each is unknown by its own inputs.
    return first ?? fail(scope, at, name, scope.isTrying ? [] : written.map((one) => evaluate(one, scope)));
  }
  const args = written.map((one) => evaluate(one, scope));
  const spread = childOf(list, "ellipsis") && args.at(-1);
  if (spread && !(spread instanceof Sequence)) return unknown(at, name, args);
  return call(name, spread ? [...args.slice(0, -1), ...spread.items] : args, at, scope);
}

function attempt(node: Node, scope: Scope): Value | undefined {
  try {
    return evaluate(node, { ...scope, isTrying: true });
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

/** The scope of each turn of a `for`. Where the collection is not known there is one turn, with unknown names. */
export function turnsOf(intro: Node | undefined, scope: Scope): { scopes: Scope[]; over?: Value } {
  const collection = evaluate(childOf(intro, "expression"), scope);
  const names = childrenOf(intro, "identifier").map(textOf);
  const bind = (pair: readonly Value[]) =>
    withNames(
      scope,
      pair.slice(2 - names.length).map((value, index) => [names[index] ?? "", value]),
    );
  const pairs = pairsOf(collection);
  if (pairs) return { scopes: pairs.map(bind) };
  const parts = ["key", "value"].map((part) => unknown(collection.origin, part, collection));
  return { scopes: [bind(parts)], over: collection };
}

function comprehension(node: Node, at: Origin, outer: Scope): Value {
  const { scopes, over } = turnsOf(childOf(node, "for_intro"), outer);
  const filter = childOf(childOf(node, "for_cond"), "expression");
  const turns = scopes.flatMap((scope) => {
    const test = filter ? evaluate(filter, scope) : new Scalar(at, true);
    if (truthOf(test) === false) return [];
    return { test, parts: childrenOf(node, "expression").map((part) => evaluate(part, scope)) };
  });
  if (over || turns.some(({ test }) => !truthOf(test))) return unknown(at, "for", over, turns);
  const rows = turns.map(({ parts }) => parts);
  if (node.type === "for_tuple_expr") return new Sequence(at, rows.flat());
  const entries = new Map<string, Value>();
  const groups = childOf(node, "ellipsis") !== undefined;
  for (const [key, value] of rows) {
    const name = key?.text ?? "";
    if (value) entries.set(name, groups ? new Sequence(at, [...(entries.get(name)?.items ?? []), value]) : value);
  }
  return new Mapping(at, entries);
}

/** The grammar nests `a ? b : c ? d : e` to the left, and Terraform to the right. This gives a, b, c, d and e. */
function branchesOf(node: Node): Node[] {
  const [first, ...rest] = childrenOf(node, "expression");
  const inner = childOf(first, "conditional");
  return [...(inner ? branchesOf(inner) : first ? [first] : []), ...rest];
}

function conditional([first, then, ...rest]: readonly Node[], at: Origin, scope: Scope): Value {
  const test = evaluate(first, scope);
  if (!then) return test;
  const truth = truthOf(test);
  if (truth !== undefined) return truth ? evaluate(then, scope) : conditional(rest, at, scope);
  const lenient = { ...scope, isTrying: false };
  return unknown(at, labelOf(test), test, evaluate(then, lenient), conditional(rest, at, lenient));
}

function unary(operator: string, operand: Value, at: Origin, scope: Scope): Value {
  if (holdsUnknown(operand)) return unknown(at, labelOf(operand), operator, operand);
  const given = operator === "!" ? truthOf(operand) : numberOf(operand);
  if (given === undefined) return fail(scope, at, operator, operand);
  return new Scalar(at, typeof given === "boolean" ? !given : -given);
}

type Operator = (a: Value, b: Value) => Primitive | undefined;

const numeric =
  (work: (a: number, b: number) => Primitive): Operator =>
  (left, right) => {
    const a = numberOf(left);
    const b = numberOf(right);
    return a === undefined || b === undefined ? undefined : work(a, b);
  };

/** One side may decide it, whatever the other is. */
const logical =
  (decisive: boolean): Operator =>
  (a, b) => {
    const truths = [a, b].map(truthOf);
    return truths.includes(decisive) ? decisive : truths.includes(undefined) ? undefined : !decisive;
  };

const equality =
  (whenSame: boolean): Operator =>
  (a, b) => {
    if ([a, b].some(holdsUnknown)) return undefined;
    return (a instanceof Scalar ? a.value === b.toJSON() : isSameValue(a, b)) === whenSame;
  };

const OPERATORS: Readonly<Record<string, Operator>> = {
  "+": numeric((a, b) => a + b),
  "-": numeric((a, b) => a - b),
  "*": numeric((a, b) => a * b),
  "/": numeric((a, b) => a / b),
  "%": numeric((a, b) => a % b),
  "<": numeric((a, b) => a < b),
  "<=": numeric((a, b) => a <= b),
  ">": numeric((a, b) => a > b),
  ">=": numeric((a, b) => a >= b),
  "&&": logical(false),
  "||": logical(true),
  "==": equality(true),
  "!=": equality(false),
};

function binary(operator: string, a: Value, b: Value, at: Origin, scope: Scope): Value {
  const result = OPERATORS[operator]?.(a, b);
  if (result !== undefined) return new Scalar(at, result);
  const open = [a, b].find(holdsUnknown);
  return open ? unknown(at, labelOf(open), operator, a, b) : fail(scope, at, operator, a, b);
}
