import { mountsMeantFor } from "../kubernetes/validation/workload";
import { lastingMountOf, type LastingMount } from "../databases/lasting-mounts";
import { useSimilarName } from "../fixes/use-similar-name";
import { claimSpec, statefulSet } from "./examples";
import { cause, note } from "./notes";
import type { Rule } from "./rule";

const mounting = (...mounts: string[]) => [
  statefulSet("db", {
    serviceName: "db",
    mounts,
    volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claimSpec() }],
  }),
];

export const claimTemplateUnmounted: Rule = {
  id: "claim-template-unmounted",
  severity: "warning",
  faults: ["data-not-kept"],
  summary: "No container mounts a StatefulSet's claim template.",
  symptom:
    "Everything runs, and each pod has a Bound claim. Unless another volume holds it, the data is gone after the first restart.",
  cause:
    "A disk is made for each pod, but no container or init container mounts it or uses it as a device, so the application " +
    "writes elsewhere. It is an error where a mount looks meant for the template and names no volume, since the pod is " +
    "then refused.",
  limits:
    "It cannot see a container that an admission webhook adds. Where a hostPath or another lasting volume may hold the " +
    "data, the message says so: mounting the empty disk in its place would hide that data.",
  restsOnDocumentation:
    "A simulated kubelet writes no data. The suite shows only that the disk is made and that no container mounts it.",
  example: { bad: mounting(), good: mounting("data") },
  fixes: [useSimilarName],
  isOmission: true,
  check: {
    *workload(graph, workload) {
      for (const template of workload.unmountedTemplates) {
        const mounts = mountsMeantFor(workload, template.name);
        const [slip] = mounts;
        const other = slip ? undefined : lastingMountOf(graph, workload);
        const message = slip
          ? `The API server will refuse the pods of ${workload.title}. No container mounts ${template.title}, and a mount names "${slip.text ?? ""}", which is no volume. Correct the mount.`
          : `Each pod of ${workload.title} will get a disk that stays empty. No container mounts ${template.title}, and ${whereDataGoes(other)}`;
        yield {
          at: template.heading,
          about: template.displayName,
          severity: slip && "error",
          message,
          prediction: slip && { faults: ["invalid"] },
          notes: [
            ...mounts.map((mount) => cause(mount, "This mount names no volume")),
            note(other?.mount.pathValue, "Its data may be here"),
          ],
          fixes: () => [useSimilarName(graph, workload, mounts, template)],
        };
      }
    },
  },
};

function whereDataGoes(other: LastingMount | undefined): string {
  if (!other) return "its data goes elsewhere and is lost with the pod. Mount it.";
  const { type, mount } = other;
  return (
    `${mount.pathValue.text ?? "its data"} is on ${type} volume "${mount.volumeName ?? ""}"${type === "hostPath" ? ", which stays behind on its node" : ""}. ` +
    "If the data is there, copy it before you mount the template in its place, or else remove the template."
  );
}
