import { groupByEach } from "../../source/collections";
import type { Value } from "../../source/value";
import { isClusterScoped } from "../../kubernetes/kinds";
import type { Resource } from "../../files/manifest-file";

type State = readonly Resource[];

/**
 * Leaves out of each state what is as it was in the state before, and has nothing to do with what changed. So the cost of a
 * script follows its length, and not its length times its pauses. The last state stays whole.
 */
export function narrowed(states: readonly State[]): State[] {
  const groupOf = groupsOf([...new Set(states.flat())]);
  return states.map((state, turn) => {
    const was = new Set(states[turn - 1]);
    const is = new Set(state);
    const changed = [...state.filter((one) => !was.has(one)), ...[...was].filter((one) => !is.has(one))];
    const groups = new Set(changed.map((one) => groupOf.get(one)));
    if (turn === states.length - 1 || groups.has(undefined)) return state;
    return state.filter((one) => !groupOf.has(one) || groups.has(groupOf.get(one)));
  });
}

/** Objects are in one group if one names the other or selects its labels. One that may bear on any other is in none. */
function groupsOf(resources: readonly Resource[]): Map<Resource, Resource> {
  const words = new Map(resources.map((one) => [one, wordsOf(one)]));
  const local = resources.filter((one) => !isClusterScoped(one.kind) && words.get(one)?.isOpen === false);
  const owners = groupByEach(local, (one) => words.get(one)?.own ?? []);
  const users = groupByEach(local, (one) => words.get(one)?.used ?? []);
  const groups = new Map<Resource, Resource>();
  for (const first of local) {
    const queue = [first];
    for (const one of queue) {
      if (groups.has(one)) continue;
      groups.set(one, first);
      for (const word of [...(words.get(one)?.own ?? []), ...(words.get(one)?.used ?? [])]) {
        if (!owners.has(word) || !users.has(word)) continue;
        for (const other of [...(owners.get(word) ?? []), ...(users.get(word) ?? [])]) queue.push(other);
        owners.delete(word);
      }
    }
  }
  return groups;
}

function wordsOf({ value }: Resource) {
  const name = value.get("metadata", "name");
  const own = new Set([name?.text ?? ""]);
  // A StatefulSet's claim is called TEMPLATE-SET-ORDINAL.
  const parts = /-\d+$/.test(name?.text ?? "") ? (name?.text?.split("-").slice(1, -1) ?? []) : [];
  const used = new Set(parts.map((_, at) => parts.slice(at).join("-")));
  let isOpen = name?.string === undefined;
  const visit = (part: Value, key: string) => {
    if (key === "labels" || /^(matchLabels|selector)$/.test(key))
      for (const [label, { text = "" }] of part.entries) (key === "labels" ? own : used).add(`${label}=${text}`);
    if (/^(labels|selector|labelSelector)$/.test(key))
      isOpen ||= part.hasUnknown || part.entries.has("matchExpressions") || (key !== "labels" && !part.entries.size);
    if (part.text !== undefined) used.add(part.text);
    for (const item of part.items) visit(item, "");
    for (const [inner, entry] of part.entries) visit(entry, inner);
  };
  visit(value, "");
  return { own, used, isOpen };
}
