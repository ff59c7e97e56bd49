import { asWritten, type Value } from "../source/value";
import { replace } from "./editing";
import { defineFix } from "./fix";

export const useSimilarName = defineFix({
  id: "use-similar-name",
  description: "Changes the reference to the name that it most likely means. The named object is left as it is.",
  propose(references: readonly Value[], name: Value | undefined, cost?: string) {
    const text = name && asWritten(name);
    if (text === undefined || references.length === 0) return undefined;
    return {
      title: `Change to "${text}"${cost ? ` (${cost})` : ""}`,
      edits: references.map((reference) => replace(reference, text)),
    };
  },
});
