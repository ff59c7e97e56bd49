import { isFromChart, isSentAgain } from "../builds/helm/upgrades";
import { mountsOf } from "../storage/mounts";
import { claim, deployment, RECREATE, template } from "./examples";
import type { Rule } from "./rule";

const named = (claimName: string) => {
  const volumes = [{ name: "files", persistentVolumeClaim: { claimName } }];
  const web = deployment("web", { ...RECREATE, mounts: ["files"], pod: { volumes } });
  return { "templates/web.yaml": template(web, claim(claimName)) };
};

export const claimNameUnstable: Rule = {
  id: "claim-name-unstable",
  severity: "warning",
  faults: ["claim-deleted", "data-not-kept"],
  summary: "A chart gives a mounted claim another name at each upgrade.",
  symptom: "After each upgrade the application starts empty. The old claim is deleted, and usually its disk too.",
  cause:
    "The name holds the time, a random text or the release's revision. To Helm, the next name is a new object, and the old one is no " +
    "longer wanted.\n\n" +
    "**If the release is installed,** do not upgrade it until the template has the name of the claim that is in use now.",
  limits:
    "It renders the chart again as its next upgrade, and compares. Quiet for the claim of a Job or a hook. The plan fails each " +
    "change to such a release. It shows the claim with a stand-in for the part that varies, since only the cluster knows that.",
  example: { chart: named("files-{{ .Release.Revision }}"), corrected: named("files") },
  fixes: [],
  check: {
    *workload(graph, workload) {
      if (!isFromChart(workload) || workload.isBatch || workload.annotation("helm.sh/hook")) return;
      const { claimTemplates, nameValue } = workload;
      const names = [
        ...mountsOf(graph, workload).map(({ claimName }) => claimName),
        ...claimTemplates.map((one) => one.nameValue),
        claimTemplates.length > 0 ? nameValue : undefined,
      ];
      const at = names.find((name) => name?.origin.isUnstable);
      if (!at || !isSentAgain(workload, ["spec"])) return;
      yield {
        at,
        message:
          `${workload.title} will start without its data after each upgrade. The chart gives its claim a new name each time, so it gets ` +
          "a new, empty one. Use a fixed name: if the release is installed, that of the claim which is in use now.",
      };
    },
  },
};
