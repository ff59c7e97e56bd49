import { skippedAt } from "../files/skipped";
import { renderArgo } from "./argo/source";
import { printedOutput, RenderedBuild, unreadOutput, type BuildOutput } from "./build";
import { renderResourceSet } from "./flux-operator/render";
import { renderFlux } from "./flux/folder";
import { renderRelease } from "./helm/render";
import { canonicalDigestOf } from "./inputs";
import { evaluateKustomization } from "./kustomize/evaluate";
import type { Reader } from "./reader";
import type { Delivery, Recipe } from "./recipe";
import { renderScript } from "./script/render";
import { fieldsOf } from "./sources";

const keyOfBuild = (id: string): string => `build ${id}`;
export const buildIdIn = (key: string): string | undefined => /^build (.*)/s.exec(key)?.[1];

export function build(recipe: Recipe, reader: Reader): RenderedBuild {
  return reader.remember(keyOfBuild(recipe.id), recipe, (own) => {
    const output = render(recipe, own);
    const { folder, delivery } = recipe;
    const scopes = "owner" in delivery ? own.layout.scopesOfDeployed(folder) : own.layout.scopesOf(folder);
    return new RenderedBuild(recipe, output, own.reads, scopes);
  });
}

function render({ renderer, label, delivery }: Recipe, reader: Reader): BuildOutput {
  switch (renderer.type) {
    case "plain": {
      const resources = reader.file(renderer.path)?.resources ?? [];
      return { resources, skipped: [], partial: false, files: new Map([[renderer.path, 0]]) };
    }
    case "kustomize":
      return evaluateKustomization(renderer.path, reader);
    case "script":
      return (
        renderScript(reader.file(renderer.path)) ?? { resources: [], skipped: [], partial: false, files: new Map() }
      );
    case "flux":
      return renderFlux(renderer, reader);
    case "argo":
      return renderArgo(renderer, reader);
    case "helm":
      return renderRelease(label, renderer, reader);
    case "printed":
      return printedOutput(renderer.objects, renderer.skipped ?? [], "owner" in delivery ? [delivery.owner] : []);
    case "resource-set":
      return renderResourceSet(renderer);
    case "unread": {
      const files = (renderer.paths ?? []).map((path) => reader.file(path));
      const inputs = canonicalDigestOf([inputsOfOwner(delivery), renderer.inputs, files]);
      return unreadOutput({ ...skippedAt(renderer.at.origin, renderer.cause, renderer.reason), inputs });
    }
  }
}

function inputsOfOwner(delivery: Delivery): unknown {
  const owner = "owner" in delivery ? delivery.owner : undefined;
  return owner && (fieldsOf(owner)?.inputsIn(owner.get("spec")) ?? owner.get("spec"));
}
