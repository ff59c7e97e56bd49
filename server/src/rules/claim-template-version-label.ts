import { fileOf, firstWriterOf, valueSpan } from "../source/origin";
import type { Value } from "../source/value";
import { parseImage } from "../kubernetes/image-reference";
import type { Workload } from "../kubernetes/workload";
import { capitalised } from "../source/wording";
import { holdsVersion } from "../kubernetes/selector";
import { removeField } from "../fixes/remove-field";
import { claimSpec, statefulSet } from "./examples";
import type { Rule } from "./rule";

const labelled = (labels: Record<string, string>) => {
  const volumeClaimTemplates = [{ metadata: { name: "data", labels }, spec: claimSpec() }];
  const containers = [{ name: "db", image: "nginx:1.4.0", volumeMounts: [{ name: "data", mountPath: "/data" }] }];
  return [statefulSet("db", { serviceName: "db", pod: { containers }, volumeClaimTemplates })];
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
    "Quiet where the value holds no version, as in `chart: redis` or `version: stable`, and where it is written by hand " +
    "and is not the tag of an image.",
  example: { bad: labelled({ app: "db", "app.kubernetes.io/version": "1.4.0" }), good: labelled({ app: "db" }) },
  fixes: [removeField],
  check: {
    *workload(graph, workload) {
      for (const template of workload.claimTemplates) {
        const labels = [...(template.labels?.entries ?? [])].filter(
          ([key, value]) =>
            value.origin.isUnstable ?? (holdsVersion(key, value) && followsReleases(workload, key, value)),
        );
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

/** Whether something gives the label a new value at each release: a template, a placeholder, a kustomization or the image's tag. */
function followsReleases(workload: Workload, key: string, label: Value): boolean {
  const { origin, text = "" } = label;
  const { source, start, end } = valueSpan(origin);
  const isSpelledOut = origin.standsFor ? key === "version" : source.text.slice(start, end).includes(text);
  const isAdded =
    workload.site.build?.role === "manifests" && fileOf(origin) !== fileOf(firstWriterOf(workload.value.origin));
  const isTag = workload.containers.some((container) => {
    const { tag } = parseImage(container.get("image")?.text ?? "");
    return `${tag.replace(/^v/, "")}-`.startsWith(`${text.replace(/^v/, "")}-`);
  });
  return label.isUnknown || !isSpelledOut || isAdded || isTag || /chart$/i.test(key);
}
