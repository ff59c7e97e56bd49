import type { Edit } from "../source/edit/edit";
import { asWritten } from "../source/value";
import type { Difference } from "../kubernetes/differences";
import type { KubeObject } from "../kubernetes/object";
import type { Graph } from "../graph/graph";
import { counterpartOf } from "../graph/history";
import { remove, set } from "./editing";
import { defineFix } from "./fix";
import { copiesOf, editedVersionOf, isSameValue } from "./invariants";

export const restoreValue = defineFix({
  id: "restore-value",
  description:
    "Puts back the value that the git revision has, which undoes your change to that field. Not offered where that " +
    "would write one build's value into a base that others share.",
  propose(graph: Graph, past: Graph, object: KubeObject, field: string, differences: readonly Difference[]) {
    const isUnharmed = (after: Graph, copy: KubeObject) => {
      const [edited, committed] = [
        editedVersionOf(after, copy),
        counterpartOf(graph, past, copy, { kinds: [copy.kind] }),
      ];
      return differences.every(({ path }) =>
        [copy, committed].some((known) => known && isSameValue(edited?.value.get(...path), known.value.get(...path))),
      );
    };
    return {
      title: `Restore the committed ${field}`,
      edits: differences.flatMap((difference) => undo(object, difference)),
      holds: (after: Graph) => copiesOf(graph, object).every((copy) => copy === object || isUnharmed(after, copy)),
    };
  },
});

function undo(object: KubeObject, { path, before, after }: Difference): Edit[] {
  if (!before) return remove(after);
  const added = after?.items.filter((item) => !before.items.some((old) => isSameValue(old, item))) ?? [];
  if (added.length > 0 && before.items.length > 0 && before.items.length + added.length === after?.items.length)
    return added.flatMap(remove);
  const json = before.toJSON();
  return [set(object.value, path, typeof json === "string" ? (asWritten(before) ?? json) : json)];
}
