import { asWritten } from "../source/value";
import type { Difference } from "../kubernetes/differences";
import type { KubeObject } from "../kubernetes/object";
import { remove, set } from "./editing";
import { defineFix } from "./fix";

export const restoreValue = defineFix({
  id: "restore-value",
  description: "Puts back the value that the git revision has, which undoes your change to that field.",
  propose(object: KubeObject, field: string, differences: readonly Difference[]) {
    return {
      title: `Restore the committed ${field}`,
      edits: differences.flatMap(({ path, before, after }) => {
        if (!before) return remove(after);
        const json = before.toJSON();
        return [set(object.value, path, typeof json === "string" ? (asWritten(before) ?? json) : json)];
      }),
    };
  },
});
