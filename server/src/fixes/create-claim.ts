import { asWritten } from "../source/value";
import type { Graph } from "../graph/graph";
import { mountsOf, type Mount } from "../storage/mounts";
import { podCountOf } from "../graph/pods";
import { colocationOfReplicas } from "../scheduling/colocation";
import { isClaimCommitted } from "./committed";
import { defineFix } from "./fix";
import { addBeside, namespaceAsWritten } from "./new-object";
import { inEveryBuild } from "./postconditions";

export const createClaim = defineFix({
  id: "create-claim",
  description:
    "Adds a claim of 1Gi on the default class after the workload, for you to adjust. It is ReadWriteMany where pods " +
    "on several nodes would mount it. The volume starts empty. Not offered for a claim that the git revision " +
    "still has, which should be put back as it was.",
  propose(graph: Graph, { workload, claimName, volume }: Mount) {
    const name = asWritten(claimName);
    if (name === undefined || isClaimCommitted(graph, workload, claimName.text)) return undefined;
    const isSpread = (podCountOf(graph, workload)?.max ?? 1) > 1 && colocationOfReplicas(graph, workload) === "apart";
    const mode = isSpread ? "ReadWriteMany" : "ReadWriteOnce";
    const devices = workload.containers.flatMap((container) => container.get("volumeDevices")?.items ?? []);
    const volumeMode = devices.some((device) => device.get("name")?.text === volume.name) ? "Block" : undefined;
    const claim = {
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: { name, namespace: namespaceAsWritten(workload) },
      spec: { accessModes: [mode], volumeMode, resources: { requests: { storage: "1Gi" } } },
    };
    return {
      title: `Create claim "${name}": ${mode}, 1Gi (it starts empty)`,
      edits: [addBeside(workload, claim)],
      changes: [workload],
      holds: inEveryBuild(graph, [workload], ({ edited, after }) =>
        mountsOf(after, edited).some(
          (one) => one.volume.name === volume.name && one.claim?.accessModes?.includes(mode),
        ),
      ),
    };
  },
});
