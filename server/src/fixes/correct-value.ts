import { isSameValue } from "../source/value";
import type { KubeObject } from "../kubernetes/object";
import type { Correction } from "../kubernetes/validation/rejection";
import type { Graph } from "../graph/graph";
import { renameKey, set } from "./editing";
import { defineFix } from "./fix";
import { editedValue, inEveryBuild, pathTo, says, type EditedObject } from "./postconditions";

export const correctValue = defineFix({
  id: "correct-value",
  description: "Writes the value, or the key, that was plainly meant, such as `6Gi` for `6GB`.",
  propose(graph: Graph, object: KubeObject, correction: Correction | undefined) {
    if (!correction) return undefined;
    const promising = (isCorrect: (outcome: EditedObject<KubeObject>) => boolean) => ({
      changes: [object],
      holds: inEveryBuild(graph, [object], isCorrect),
    });
    if ("unquote" in correction) {
      const { unquote } = correction;
      return {
        title: "Remove the quotes",
        edits: [{ op: "unquote", target: unquote.origin }],
        ...promising((outcome) => editedValue(outcome, unquote)?.integer === Number(unquote.text)),
      };
    }
    if ("key" in correction) {
      const { of, key } = correction;
      return {
        title: `Change the key to ${key}`,
        edits: renameKey(of, key),
        ...promising(({ original, edited }) => {
          const path = pathTo(original, of) ?? [];
          const renamed = edited.value.get(...path.slice(0, -1), key);
          return !edited.value.get(...path) && isSameValue(renamed, original.value.get(...path));
        }),
      };
    }
    const { of, path = [], value } = correction;
    const shown = typeof value === "string" ? value : JSON.stringify(value).replaceAll('"', "");
    return {
      title: path.length > 0 ? `Set ${path.join(".")} to ${shown}` : `Change to ${shown}`,
      edits: [set(of, path, value)],
      ...promising((outcome) => says(editedValue(outcome, of)?.get(...path), value)),
    };
  },
});
