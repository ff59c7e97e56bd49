import { asWritten } from "../source/value";
import { Graph } from "../graph/graph";
import { counterpartOf } from "../graph/history";
import { claimsMountedBy, isWorkload, type Mount } from "../graph/mounts";
import { holdOf } from "../graph/placement";
import { podCountOf } from "../graph/pods";
import { defineFix } from "./fix";
import { addBeside, namespaceAsWritten } from "./new-object";

export const createClaim = defineFix({
  id: "create-claim",
  description:
    "Adds a claim of 1Gi on the default class after the workload, for you to adjust. It is ReadWriteMany where pods " +
    "on several nodes would mount it. The volume starts empty. Not offered for a claim that the git revision " +
    "still has, which should be put back as it was.",
  propose(graph: Graph, mount: Mount) {
    const { workload, claimName, volume } = mount;
    const name = asWritten(claimName);
    if (name === undefined || wasCommitted(graph, mount)) return undefined;
    const isSpread = (podCountOf(graph, workload)?.max ?? 1) > 1 && !holdOf(graph, workload);
    const mode = isSpread ? "ReadWriteMany" : "ReadWriteOnce";
    const devices = workload.containers.flatMap((container) => container.get("volumeDevices")?.items ?? []);
    const volumeMode = devices.some((device) => device.get("name")?.text === volume.name) ? "Block" : undefined;
    const claim = {
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: { name, namespace: namespaceAsWritten(workload) },
      spec: { accessModes: [mode], volumeMode, resources: { requests: { storage: "1Gi" } } },
    };
    return { title: `Create claim "${name}": ${mode}, 1Gi (it starts empty)`, edits: [addBeside(workload, claim)] };
  },
});

function wasCommitted(graph: Graph, { workload, claimName }: Mount): boolean {
  const past = graph.baseline && new Graph(graph.baseline);
  const before = past && counterpartOf(graph, past, workload, { kinds: [workload.kind] });
  return (
    !!past && isWorkload(before) && claimsMountedBy(past, before).some(({ claim }) => claim.name === claimName.text)
  );
}
