import { distinctBy } from "../source/collections";
import type { Value } from "../source/value";
import { capitalised } from "../source/wording";
import type { Claim } from "../kubernetes/storage";
import type { Workload } from "../kubernetes/workload";
import type { Graph } from "../graph/graph";
import { claimsOf, mountsOf } from "../storage/mounts";
import { claim, deployment, RECREATE } from "./examples";
import { cause } from "./notes";
import type { Rule } from "./rule";

const inMode = (volumeMode: string) => [
  deployment("web", { ...RECREATE, claims: ["data"] }),
  claim("data", { volumeMode }),
];

const LISTS = [
  { key: "volumeMounts", refuses: "Block", wayOut: "List it under volumeDevices, or use a Filesystem claim." },
  { key: "volumeDevices", refuses: "Filesystem", wayOut: "List it under volumeMounts, or use a Block claim." },
];

export const volumeModeMismatch: Rule = {
  id: "volume-mode-mismatch",
  severity: "error",
  faults: ["mount-failed"],
  summary: "A raw device is mounted as a file system, or the other way round.",
  symptom: "The pod stays in ContainerCreating: `volume data has volumeMode Block, but is specified in volumeMounts`.",
  cause:
    "A claim with `volumeMode: Block` is a device, and belongs under `volumeDevices`. Any other is a file system, and " +
    "belongs under `volumeMounts`. The API server accepts either, and the kubelet refuses the pod.\n\n" +
    "**If the volume holds data,** change the pod and not the claim. `volumeMode` is immutable, and deleting the claim to " +
    "change it can destroy the disk.",
  limits: "It applies to any image. Quiet where the claim is not in the manifests, or its mode is templated.",
  restsOnDocumentation: "The check is the kubelet's, and the suite's kubelets are simulated.",
  example: { bad: inMode("Block"), good: inMode("Filesystem") },
  fixes: [],
  check: {
    *workload(graph, workload) {
      for (const { key, refuses, wayOut } of LISTS) {
        if (!claimsOf(graph, workload).some(({ volumeMode }) => volumeMode === refuses)) continue;
        const names = workload.containers
          .flatMap((container) => container.get(key)?.items ?? [])
          .flatMap((item) => item.get("name") ?? []);
        for (const name of distinctBy(names, ({ text }) => text)) {
          const used = claimBehind(graph, workload, name);
          if (used?.volumeMode !== refuses) continue;
          yield {
            at: name,
            about: name.text,
            message:
              `The pods of ${workload.title} will stay in ContainerCreating. It lists ${used.title} under ${key}, but that has ` +
              `volumeMode ${refuses}. ${wayOut}`,
            notes: [cause(used.spec("volumeMode") ?? used.heading, `${capitalised(used.title)} is ${refuses}`)],
          };
        }
      }
    },
  },
};

function claimBehind(graph: Graph, workload: Workload, { string: name }: Value): Claim | undefined {
  if (name === undefined) return undefined;
  const volume = workload.volumes.find((one) => one.name === name);
  if (!volume) return workload.claimTemplates.find((template) => template.name === name);
  if (volume.claimName) return mountsOf(graph, workload).find((mount) => mount.volume === volume)?.claim;
  return workload.ownClaims.find(({ value }) => value === volume.written.get("ephemeral", "volumeClaimTemplate"));
}
