import type { Correction } from "../kubernetes/validation/rejection";
import { renameKey, set } from "./editing";
import { defineFix } from "./fix";

export const correctValue = defineFix({
  id: "correct-value",
  description: "Writes the value, or the key, that was plainly meant, such as `6Gi` for `6GB`.",
  propose(correction: Correction | undefined) {
    if (!correction) return undefined;
    if ("unquote" in correction) {
      return { title: "Remove the quotes", edits: [{ op: "unquote", target: correction.unquote.origin }] };
    }
    if ("key" in correction) {
      return { title: `Change the key to ${correction.key}`, edits: renameKey(correction.of, correction.key) };
    }
    const { of, path = [], value } = correction;
    const shown = typeof value === "string" ? value : JSON.stringify(value).replaceAll('"', "");
    return {
      title: path.length > 0 ? `Set ${path.join(".")} to ${shown}` : `Change to ${shown}`,
      edits: [set(of, path, value)],
    };
  },
});
