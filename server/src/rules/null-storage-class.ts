import { Scalar } from "../source/value";
import { capitalised } from "../source/wording";
import { isFromChart, isSentAgain } from "../builds/helm/upgrades";
import { classOf } from "../storage/classes";
import { claim, deployment, RECREATE, template } from "./examples";
import type { Rule } from "./rule";

const printing = (storageClassName: string | undefined) =>
  template(deployment("web", { ...RECREATE, claims: ["data"] }), claim("data", { storageClassName }));

export const nullStorageClass: Rule = {
  id: "null-storage-class",
  severity: "warning",
  faults: ["immutable"],
  summary: "A chart prints `storageClassName` with no value.",
  symptom: "The install works. The next upgrade fails: `spec is immutable after creation except resources.requests`.",
  cause:
    "The API server gives the claim the default class. At the next upgrade, the null asks it to remove that class again, which it " +
    "refuses.\n\n" +
    "**Do not delete the claim** to get past this. Set the chart's value to the class that the live claim has, or have the template " +
    "leave the key out.",
  limits:
    "Quiet for a StatefulSet's claim template, which gets no default, and on a cluster that is known to have no default class.",
  example: {
    chart: { "templates/web.yaml": printing("{{ .Values.storageClass }}") },
    corrected: { "templates/web.yaml": printing(undefined) },
  },
  fixes: [],
  check: {
    *claim(graph, subject) {
      const at = subject.spec()?.child("storageClassName");
      if (!(at instanceof Scalar) || at.value !== null || subject.owner || !isFromChart(subject)) return;
      const { name } = classOf(graph, subject);
      if (name === "" || subject.className || !isSentAgain(subject, ["spec", "storageClassName"])) return;
      yield {
        at,
        message:
          `The API server will refuse the next upgrade of this release. ${capitalised(subject.title)} is printed with an empty ` +
          `storageClassName, which would remove the default class that it got. Set the class to ${name ? `"${name}"` : "that of the live claim"}, ` +
          "or have the template leave the key out.",
      };
    },
  },
};
