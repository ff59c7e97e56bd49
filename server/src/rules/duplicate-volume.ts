import { groupBy } from "../source/collections";
import { agreed, type Graph } from "../graph/graph";
import { claimsMountedBy, mountsOf, type ResolvedMount } from "../storage/mounts";
import { volumesOf } from "../storage/volumes";
import { mergeVolumes } from "../fixes/merge-volumes";
import { Workload } from "../kubernetes/workload";
import { claim, deployment, RECREATE } from "./examples";
import { note } from "./notes";
import type { Rule } from "./rule";

const outcomeOf = ({ title }: Workload) => `The pods of ${title} will stay in ContainerCreating.`;

const withVolumes = (...names: string[]) => {
  const volumes = names.map((name) => ({ name, persistentVolumeClaim: { claimName: "site" } }));
  const volumeMounts = ["html", "conf"].map((subPath, index) => ({
    name: names[index] ?? names[0],
    mountPath: `/${subPath}`,
    subPath,
  }));
  const containers = [{ name: "web", image: "nginx", volumeMounts }];
  return [deployment("web", { ...RECREATE, pod: { containers, volumes } }), claim("site")];
};

export const duplicateVolume: Rule = {
  id: "duplicate-volume",
  severity: "warning",
  faults: ["mount-failed"],
  summary: "A pod lists the same volume twice.",
  symptom:
    "The pod stays in ContainerCreating: `Unable to attach or mount volumes: timed out waiting for the condition`.",
  cause:
    "The kubelet knows a volume by its driver and handle. Two entries for one claim, or two volumes with one handle, are " +
    "one volume to it, and it waits for the second forever. One entry can be mounted at any number of paths.",
  limits: "Some plugins, such as `nfs` and `hostPath`, and the newest kubelets bear the repetition.",
  restsOnDocumentation: "The fault lies in the kubelet, which the suite simulates.",
  example: { bad: withVolumes("html", "conf"), good: withVolumes("site") },
  fixes: [mergeVolumes],
  check: {
    *workload(graph, workload) {
      const mounts = mountsOf(graph, workload);
      if (mounts.length < 2) return;
      for (const [name, same] of groupBy(mounts, ({ claimName }) => claimName.string)) {
        const [first, second] = same;
        if (!name || !second) continue;
        yield {
          at: second.claimName,
          about: name,
          message:
            `${outcomeOf(workload)} It lists claim "${name}" as both "${first.volume.name ?? ""}" and "${second.volume.name ?? ""}". ` +
            `The kubelet mounts only one of them. List it once, and mount that volume at each path.`,
          notes: [note(first.claimName, "The claim is first listed here")],
          fixes: () => [
            mergeVolumes(
              graph,
              workload,
              same.map(({ volume }) => volume),
            ),
          ],
        };
      }
      for (const [handle, [first, second]] of groupBy(claimsMountedBy(graph, workload), (mount) =>
        handleOf(graph, mount),
      )) {
        if (!handle || !second) continue;
        // Of two claims that name one volume, one never binds, which `claim-cannot-bind` says.
        if (first.claim.volumeName && first.claim.volumeName.text === second.claim.volumeName?.text) continue;
        yield {
          at: second.claimName,
          about: handle,
          message:
            `${outcomeOf(workload)} It mounts ${first.claim.title} and ${second.claim.title}, whose volumes are both ${handle}. ` +
            `The kubelet mounts only one of them. Give each volume its own volumeHandle.`,
          notes: [first, second].map(({ claim }) =>
            note(volumesOf(graph, claim).volumes[0]?.spec("csi", "volumeHandle"), `The handle behind ${claim.title}`),
          ),
        };
      }
    },
  },
};

/** Only for a claim whose volume is certain: two claims that could each take one volume will not both get it. */
function handleOf(graph: Graph, { claim }: ResolvedMount): string | undefined {
  const { volumes, pairing } = volumesOf(graph, claim);
  if (pairing === "unnamed") return undefined;
  return agreed(volumes, (volume) => {
    const [driver, handle] = ["driver", "volumeHandle"].map((key) => volume.spec("csi", key)?.string);
    return driver && handle && `"${handle}" of ${driver}`;
  });
}
