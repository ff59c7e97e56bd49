import { firstWriterOf, placeOf } from "../source/origin";
import { buildOf } from "../builds/build";
import { hasClaim } from "../builds/helm/variations/storage-values";
import { template } from "./examples";
import { note } from "./notes";
import type { Rule } from "./rule";

const CLAIM_TEMPLATE = "{ spec: { resources: { requests: { storage: 40Gi } } } }";

export const storageValueIgnored: Rule = {
  id: "storage-value-ignored",
  severity: "warning",
  faults: ["data-not-kept"],
  summary: "A release's values ask for storage under a key that the chart does not read.",
  symptom: "Everything runs, and there is no claim. The data is gone when the pod is replaced.",
  cause:
    "Helm accepts any key. A block that is one level too high, or that an older version of the chart read, changes nothing.\n\n" +
    "**If the pod is running, do not restart it** before you have copied its data out. Then move the block to where the chart's " +
    "`values.yaml` has it.",
  limits:
    "It renders the chart again without the block, and compares. It looks at keys such as `persistence`, `storage` and " +
    "`volumeClaimTemplate` that the chart's own values do not have. Quiet where the block or one above it has `enabled: false`, and " +
    "where the workload has a claim all the same.",
  example: {
    chart: {
      "values.yaml": "server:\n  storageSpec: {}\n",
      "templates/server.yaml": template({
        apiVersion: "monitoring.coreos.com/v1",
        kind: "Prometheus",
        metadata: { name: "metrics" },
        spec: { storage: "{{ toJson .Values.server.storageSpec }}" },
      }),
      "values-prod.yaml": `server:\n  volumeClaimTemplate: ${CLAIM_TEMPLATE}\n`,
    },
    corrected: { "values-prod.yaml": `server:\n  storageSpec:\n    volumeClaimTemplate: ${CLAIM_TEMPLATE}\n` },
  },
  fixes: [],
  check: {
    *object(_, object) {
      for (const { at, path, workload } of buildOf(object)?.output.ignoredValues ?? []) {
        if (placeOf(workload) !== placeOf(firstWriterOf(object.value.origin)) || hasClaim(object)) continue;
        yield {
          at,
          about: path.join("."),
          message:
            `${object.title} will get no claim, so its data goes with the pod. The chart prints the same with and without ${path.join(".")}. ` +
            "Move it to where the chart's values.yaml has its storage.",
          notes: [note(object.heading, "This has no claim")],
        };
      }
    },
  },
};
