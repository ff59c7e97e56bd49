// npx tsx scripts/compare-flux.ts FOLDER: compares each Flux Kustomization of a repository with the real `flux build`.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parseAllDocuments } from "yaml";
import { analysedKind } from "../server/src/kubernetes/kinds";
import { disk } from "../server/src/host/disk";
import { Service } from "../server/src/service/service";
import { compareObjects } from "../test/tools/kustomize/compare";

const [source] = process.argv.slice(2);
if (!source) throw new Error("usage: npx tsx scripts/compare-flux.ts FOLDER");

/** The objects of the analysed kinds, without the labels by which Flux marks its own. */
function realBuild({ label, site, recipe, owner }, scratch) {
  const definition = owner.toJSON();
  // Offline, flux reads no substituteFrom, so those variables go inline.
  const variables = Object.assign(
    {},
    ...recipe.renderer.variables.map((one) => one?.toJSON()),
    definition.spec.postBuild?.substitute,
  );
  if (definition.spec.postBuild) definition.spec.postBuild = { substitute: variables };
  writeFileSync(join(scratch, "definition.yaml"), JSON.stringify(definition));
  const args = [
    "build",
    "kustomization",
    label,
    "--namespace",
    definition.metadata.namespace ?? "flux-system",
    "--path",
    site.folder,
  ];
  const env = { ...process.env, KUBECONFIG: join(scratch, "none") };
  const { stdout, stderr, status, error } = spawnSync(
    "flux",
    [...args, "--kustomization-file", join(scratch, "definition.yaml"), "--dry-run"],
    { env, encoding: "utf8", maxBuffer: Infinity },
  );
  if (error) throw error;
  if (status !== 0) return { refusal: stderr.trim().split("\n")[0] };
  const objects = parseAllDocuments(stdout).map((document) => document.toJS());
  for (const { metadata } of objects.filter(Boolean)) {
    for (const key of ["name", "namespace"]) delete metadata.labels[`kustomize.toolkit.fluxcd.io/${key}`];
    if (Object.keys(metadata.labels).length === 0) delete metadata.labels;
  }
  return { objects: objects.filter((object) => object && analysedKind(object.apiVersion, object.kind)) };
}

// flux writes a kustomization into the folder that it builds, so it gets a copy.
const scratch = mkdtempSync(join(tmpdir(), "claimcheck-flux-"));
try {
  const root = join(scratch, "repository");
  cpSync(source, root, { recursive: true });
  spawnSync("chmod", ["-R", "u+w", root]);
  const { builds } = new Service(disk, { roots: [root], home: root }).finish().revision.buildSet;
  const counts = { agree: 0, differ: 0, refused: 0, remote: 0, objects: 0, fields: 0, unknown: 0 };
  for (const build of builds.filter(({ recipe }) => recipe.renderer.type === "flux")) {
    if (build.partial || build.output.skipped.some(({ cause }) => cause === "remote-resource")) {
      counts.remote++;
      continue;
    }
    // A missing file of a ConfigMap would stop flux, and alters no object that is compared.
    for (const path of [...build.files.keys()].filter((one) => !/\.ya?ml$/.test(one) && !disk.exists(one))) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, "");
    }
    const { objects, refusal } = realBuild(build, scratch);
    const result = objects && compareObjects(build.output.resources, objects);
    for (const line of result?.wrong ?? [`flux refuses it: ${refusal}`]) console.log(`${build.label}: ${line}`);
    counts[!result ? "refused" : result.wrong.length > 0 ? "differ" : "agree"]++;
    counts.objects += result?.objects ?? 0;
    counts.fields += result?.fields ?? 0;
    counts.unknown += result?.unknown.length ?? 0;
  }
  console.log(counts);
  process.exitCode = counts.differ > 0 ? 1 : 0;
} finally {
  rmSync(scratch, { recursive: true });
}
