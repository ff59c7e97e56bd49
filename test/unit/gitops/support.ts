import { analyse } from "../../support/analysis";
import { BASE } from "../kustomize/support";

/** What a definition gives beside the base: the folders that it builds, what it skips, and the first build's output. */
export function deploy(apiVersion, kind, spec, texts = {}) {
  const definition = `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: { name: shop }\nspec:\n${spec.replace(/^/gm, "  ")}`;
  const { service } = analyse({ ...BASE, "cluster/shop.yaml": definition, ...texts });
  const owned = service.revision.buildSet.builds.filter(({ owner }) => owner);
  const [built, unread] = [true, false].map((isBuilt) =>
    owned.filter(({ role }) => (role === "manifests") === isBuilt),
  );
  return {
    builds: owned,
    folders: built.map(({ site }) => site.folder),
    skipped: unread.flatMap(({ output }) => output.skipped),
    output: built[0]?.output,
  };
}
