import { object } from "./objects";
import { yamlOf } from "./workspace";

/** The files by which Flux deploys a folder to each of these clusters. */
export function inClusters(path, ...names) {
  const spec = { path, prune: true, sourceRef: { kind: "GitRepository", name: "flux-system" } };
  const text = yamlOf(object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "apps", { spec }));
  return Object.fromEntries(names.map((name) => [`clusters/${name}/apps.yaml`, text]));
}
