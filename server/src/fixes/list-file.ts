import { basename, dirname, relative } from "node:path/posix";
import type { KubeObject } from "../kubernetes/object";
import { isKustomizationPath, isOnDisk, isWithin } from "../files/paths";
import { isNeighbour, type Graph } from "../graph/graph";
import { KEY } from "../index/keys";
import { isWorkload } from "../kubernetes/workload";
import { mountsOf, type Mount } from "../storage/mounts";
import { append } from "./editing";
import { defineFix } from "./fix";

/** A file that no build has, and the kustomization that would list it. */
export interface Unlisted {
  readonly file: string;
  readonly kustomization: string;
}

/** The kustomization is of `partner`'s build, and lies in the file's folder or lists other files of that folder. */
export function unlistedBeside({ site }: KubeObject, { site: { build } }: KubeObject): Unlisted | undefined {
  const [file] = site.scopes;
  if (site.build || site.isLive || file === undefined || !isOnDisk(file) || build?.role !== "manifests")
    return undefined;
  const files = [...build.files.keys()];
  if (!files.some((path) => dirname(path) === site.folder)) return undefined;
  const above = files.filter((path) => isKustomizationPath(path) && isWithin(file, dirname(path)));
  const [kustomization] = above.sort((a, b) => dirname(b).length - dirname(a).length);
  return kustomization === undefined ? undefined : { file, kustomization };
}

export const listFile = defineFix({
  id: "list-file",
  description:
    "Adds the file of the workload, or of its claim, to the `resources` of the kustomization that has the other. " +
    "All that the file holds is then deployed, and the fix names its workloads. Not offered for a file that was left out " +
    "on purpose: one that the git revision has, or that the kustomization names in a comment.",
  propose(graph: Graph, { workload, volume }: Mount, { file, kustomization }: Unlisted) {
    const settings = graph.documentOf(kustomization);
    const isMeant = graph.past?.documentOf(file) ?? settings?.origin.document.source.text.includes(basename(file));
    if (!settings || isMeant) return undefined;
    const mountedBy = (revision: Graph) =>
      revision
        .everywhere(KEY.copies(workload))
        .filter(isWorkload)
        .flatMap((copy) => mountsOf(revision, copy).filter((one) => one.volume.name === volume.name));
    // A prefix would lead running pods to another claim, once Kustomize knows the one that they name.
    const running = workload.site.build && mountedBy(graph).map(({ claimName }) => claimName.text);
    const isDotted = settings.get("resources")?.items.at(-1)?.text?.startsWith("./") === true;
    const entry = relative(dirname(kustomization), file);
    return {
      title: `List ${entry} in ${graph.label(kustomization)}`,
      edits: [append(settings, ["resources"], isDotted ? `./${entry}` : entry)],
      changes: [workload],
      addsFiles: true,
      holds: (after) =>
        mountedBy(after).some((one) => one.claim && isNeighbour(one.workload, one.claim)) &&
        mountedBy(after).every(({ claimName }) => running?.includes(claimName.text) ?? true),
    };
  },
});
