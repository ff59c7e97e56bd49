import { RE2JS } from "re2js";
import { groupOf } from "../../kubernetes/kinds";
import type { Origin } from "../../source/origin";
import { Mapping, Unknown, type Value } from "../../source/value";
import { idOf, originalIdOf, versionOf, type BuildObject, type ObjectId, type ObjectType } from "./object";
import type { Selection } from "./stage";
import { field, Unevaluable } from "./values";

type Test<T> = (subject: T) => boolean;

/** In Go's syntax, and like Go in linear time. */
export function compilePattern(pattern: string, at: Origin): { test(text: string): boolean } {
  try {
    const compiled = RE2JS.compile(pattern);
    return { test: (text) => compiled.matcher(text).find() };
  } catch {
    throw new Unevaluable("the regular expression is invalid", at);
  }
}

const isLiteral = (pattern: string) => /^[\w-]+$/.test(pattern);

function patternAt(selector: Value, key: string): Test<string> {
  const value = field(selector, key);
  if (!value || value.text === "") return () => true;
  const { text, origin } = value;
  if (text === undefined) throw new Unevaluable(`"${key}" must be text`, origin);
  if (isLiteral(text)) return (subject) => subject === text;
  const pattern = compilePattern(`^(?:${text})$`, origin);
  return (subject) => pattern.test(subject);
}

const REQUIREMENT = /^(!?)\s*([\w./-]+)\s*(?:(==?|!=)\s*([\w.-]*)|\s(in|notin)\s*\(([^()]*)\))?$/;

/** A selector in the syntax of `kubectl -l`, against labels or annotations. */
function pairsAt(selector: Value, key: string, pairsKey: string): Test<BuildObject> {
  const value = field(selector, key);
  if (!value || value.text === "") return () => true;
  const requirements = (value.text ?? "").match(/(?:[^,(]|\([^)]*\)?)+/g) ?? [""];
  const tests = requirements.map((requirement): Test<Value | undefined> => {
    const [, absent, name, operator, operand, setOperator, set] = REQUIREMENT.exec(requirement.trim()) ?? [];
    if (!name) throw new Unevaluable(`"${key}" cannot be read`, value.origin);
    const allowed = (operand ?? set)?.split(",").map((option) => option.trim());
    const negated = absent === "!" || operator === "!=" || setOperator === "notin";
    return (pairs) => {
      const actual = pairs?.entries.get(name);
      if (pairs?.isUnknown || actual instanceof Unknown) {
        throw new Unevaluable(`"${key}" tests ${pairsKey} that are unknown`, value.origin);
      }
      return negated !== (actual !== undefined && (allowed?.includes(actual.text ?? "") ?? true));
    };
  });
  return (object) => tests.every((test) => test(field(field(object.value, "metadata"), pairsKey)));
}

/** The parts of a patch's `target`, or of a replacement's `select` or `reject`. */
export interface Selector {
  readonly type: Test<ObjectType>;
  readonly name: Test<string>;
  readonly namespace: Test<string>;
  readonly pairs: Test<BuildObject>;
}

export function selectorOf(selector: Value): Selector {
  if (!(selector instanceof Mapping)) throw new Unevaluable("a selector must be a mapping", selector.origin);
  const group = patternAt(selector, "group");
  const version = patternAt(selector, "version");
  const kind = patternAt(selector, "kind");
  const labels = pairsAt(selector, "labelSelector", "labels");
  const annotations = pairsAt(selector, "annotationSelector", "annotations");
  return {
    type: (type) => kind(type.kind) && group(groupOf(type.apiVersion)) && version(versionOf(type.apiVersion)),
    name: patternAt(selector, "name"),
    namespace: patternAt(selector, "namespace"),
    pairs: (object) => labels(object) && annotations(object),
  };
}

export const selectsId = (selector: Selector, id: ObjectId): boolean =>
  selector.type(id) && selector.name(id.name) && selector.namespace(id.namespace);

/** A patch's target knows an object by its first name and its current one, but by none in between. */
export function patchTargetOf(target: Value): Selection {
  const { type, name, namespace, pairs } = selectorOf(target);
  const written = field(target, "name")?.text ?? "";
  return {
    reaches: type,
    name: isLiteral(written) ? written : undefined,
    matches: (object) => {
      const ids = [originalIdOf(object), idOf(object)];
      return ids.some((id) => name(id.name)) && ids.some((id) => namespace(id.namespace)) && pairs(object);
    },
  };
}
