import { RULE_GROUPS, RULES } from "../../server/src/rules/registry";

/** The rules whose examples are plain manifests, and those whose examples need helm. */
export const MANIFEST_RULES = RULES.filter(({ example }) => !("chart" in example));
export const CHART_RULES = RULES.filter(({ example }) => "chart" in example);

/** A chart rule's example, as a chart in `app`. */
export function exampleChart({ example: { chart, corrected } }, isCorrected = false) {
  const files = {
    "Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
    ...chart,
    ...(isCorrected && corrected),
  };
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [`app/${path}`, text]));
}

/** No backup tool runs on the control plane, and its drivers do not restore. */
export const CLUSTER_RULES = MANIFEST_RULES.filter((rule) => !RULE_GROUPS.Backups.includes(rule));
