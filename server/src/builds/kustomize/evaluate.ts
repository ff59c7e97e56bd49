import { unreadOutput, type BuildOutput } from "../build";
import type { Reader } from "../reader";
import { accumulate } from "./accumulate";
import { rewriteReferences } from "./name-references";
import { kustomizationOf, type Kustomization } from "./settings";
import type { Stage } from "./stage";
import { field } from "./values";

/** What `kustomize build` would give for the kustomization file at `path`. */
export function evaluateKustomization(path: string, files: Reader): BuildOutput {
  const file = files.file(path);
  if (file) return build(kustomizationOf(file), files).toOutput();
  const refusal = files.refusal(path);
  if (refusal !== undefined) return unreadOutput({ cause: "outside-repository", file: path, reason: refusal });
  return unreadOutput({
    cause: "unreadable-file",
    file: path,
    reason: "the kustomization is missing or cannot be read",
  });
}

export function build(kustomization: Kustomization, files: Reader): Stage {
  const stage = accumulate(kustomization, files);
  rewriteReferences(stage);
  stage.slots = stage.slots.filter((slot) => {
    const annotations = slot.isAnalysed ? field(field(slot.object?.value, "metadata"), "annotations") : undefined;
    return (field(annotations, "config.kubernetes.io/local-config")?.text ?? "false") === "false";
  });
  stage.dropRepeats();
  return stage;
}
