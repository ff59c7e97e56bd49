import type { Finding } from "../../../server/src/service/finding";
import type { Outcome } from "../harness";

/** `conditional`: it failed, and only an info finding said that it would, on a condition that the manifests do not show. */
export type Verdict = "agrees" | "conditional" | "false error" | "false warning" | "missed" | "wrong stage";

type Prediction = Pick<Finding, "rule" | "severity" | "message">;

/** The earliest point at which these findings say that it fails. */
function resultOf(findings: readonly Prediction[]): Outcome["result"] {
  if (findings.length === 0) return "ran";
  if (findings.some(({ rule }) => rule === "rejected-field")) return "rejected";
  return findings.every(({ message }) => /\brollout\b/.test(message)) ? "stuck in rollout" : "stuck at start";
}

export function compare(findings: readonly Prediction[], result: Outcome["result"]): Verdict {
  const predicted = resultOf(findings.filter(({ severity }) => severity !== "info"));
  if (predicted === result) return "agrees";
  if (result === "ran") return findings.some(({ severity }) => severity === "error") ? "false error" : "false warning";
  if (resultOf(findings) === result) return "conditional";
  return predicted === "ran" ? "missed" : "wrong stage";
}
