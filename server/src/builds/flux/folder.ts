import { join } from "node:path/posix";
import type { BuildOutput } from "../build";
import { writtenDataOf } from "../catalog";
import type { Reader } from "../reader";
import type { FluxRenderer } from "../recipe";
import { ownMetadata } from "../kustomize/configuration";
import { build } from "../kustomize/evaluate";
import { addAnnotations, addLabels } from "../kustomize/field-transformers";
import { withImages } from "../kustomize/images";
import { kustomizationAmong } from "../kustomize/locate";
import { withLabelsUnshared } from "../kustomize/shared-labels";
import { EVERYTHING } from "../kustomize/stage";
import { field, itemsAt, Unevaluable } from "../kustomize/values";
import { sourceIgnore } from "./source-ignore";
import { componentsOf, generatedKustomization, ownKustomization, withOverrides } from "../kustomize/overrides";
import { substituteVariables } from "./substitution";
import { walk } from "../../files/walk";

export function renderFlux({ folder, spec, source, variables, sealed }: FluxRenderer, files: Reader): BuildOutput {
  const isIgnored = sourceIgnore(source, files);
  const kustomization =
    ownKustomization(folder, spec, files) ?? generatedKustomization(folder, spec, scan(folder, files, isIgnored));
  const overrides = {
    namespace: field(spec, "targetNamespace"),
    namePrefix: field(spec, "namePrefix"),
    nameSuffix: field(spec, "nameSuffix"),
    patches: field(spec, "patches"),
    components: componentsOf(spec, folder, files),
  };
  const stage = build(withImages(withOverrides(kustomization, overrides), itemsAt(spec, "images")), files);
  for (const path of stage.consumed.filter(isIgnored)) {
    const reason = `the build needs ${files.layout.label(path)}, which the source's ignore rules keep from Flux`;
    stage.miss(new Unevaluable(reason, (field(spec, "path") ?? spec).origin, "missing-file"));
  }
  substituteVariables(stage, field(spec, "postBuild"), variables);
  // Flux sets these on the finished objects, where no label is shared between fields any more.
  stage.apply(EVERYTHING, withLabelsUnshared);
  addLabels(stage, field(field(spec, "commonMetadata"), "labels"), ownMetadata("labels"));
  addAnnotations(stage, field(field(spec, "commonMetadata"), "annotations"), ownMetadata("annotations"));
  stage.references.push(...(field(spec, "healthChecks")?.items ?? []));
  return { ...stage.toOutput(), sealedVariables: new Map(sealed.flatMap((one) => [...writtenDataOf(one)])) };
}

/** Every YAML file below, except that a folder with a kustomization is built. A chart is rendered elsewhere. */
function scan(folder: string, files: Reader, isIgnored: (path: string) => boolean): string[] {
  const found = walk(folder, files, (names) => {
    if (kustomizationAmong(names)) return "take";
    return names.includes("Chart.yaml") ? "leave" : "enter";
  });
  const isTaken = ({ path, isFolder }: (typeof found)[number]) => {
    const name = isFolder ? kustomizationAmong(files.list(join(folder, path)) ?? []) : undefined;
    return (isFolder || /\.ya?ml$/.test(path)) && !isIgnored(join(folder, path, name ?? ""));
  };
  return found.filter(isTaken).map(({ path }) => path);
}
