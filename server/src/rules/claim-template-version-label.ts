import { capitalised } from "../source/wording";
import { holdsVersion } from "../kubernetes/selector";
import { removeField } from "../fixes/remove-field";
import { claimSpec, statefulSet } from "./examples";
import type { Rule } from "./rule";

const labelled = (labels: Record<string, string>) => {
  const volumeClaimTemplates = [{ metadata: { name: "data", labels }, spec: claimSpec() }];
  return [statefulSet("db", { serviceName: "db", mounts: ["data"], volumeClaimTemplates })];
};

export const claimTemplateVersionLabel: Rule = {
  id: "claim-template-version-label",
  severity: "warning",
  faults: ["immutable"],
  summary: "A claim template carries a label that changes with each release.",
  symptom:
    "The first release installs. The next is refused: `updates to statefulset spec for fields other than ... are forbidden`.",
  cause: "Claim templates are immutable, labels included, so a version or chart label in one can never change.",
  limits:
    "It knows such labels by their key: `version`, `app.kubernetes.io/version`, `chart`, `helm.sh/chart` and the like. " +
    "Quiet where the value holds no version, as in `chart: redis` or `version: stable`.",
  example: { bad: labelled({ app: "db", "app.kubernetes.io/version": "1.4.0" }), good: labelled({ app: "db" }) },
  fixes: [removeField],
  check: {
    *workload(graph, workload) {
      for (const template of workload.claimTemplates) {
        const labels = [...(template.labels?.entries ?? [])].filter(([key, value]) => holdsVersion(key, value));
        const [at, ...others] = labels.map(([, value]) => value);
        if (!at) continue;
        const keys = labels.map(([key]) => key).join(" and ");
        const what = `${keys} (a live StatefulSet must be re-created once, with --cascade=orphan)`;
        yield {
          at,
          about: template.displayName,
          message:
            `The API server will refuse the next release of ${workload.title}. ${capitalised(template.title)} is labelled with ${keys}, ` +
            "and templates are immutable. Keep versions out of the template.",
          fixes: () => [removeField(graph, workload, [at, ...others], what)],
        };
      }
    },
  },
};
