import { fingerprinter, fingerprintOf } from "../../findings/fingerprint";
import { printableJson, shown } from "../terminal";
import { locationOf, type Format } from "./format";
import { skippedLines } from "./summary";

const SEVERITIES = { error: "critical", warning: "major", info: "info" } as const;

/** GitLab's Code Quality report. It has no place for what was not read, so that is listed as information. */
export const gitlab: Format = (outcome) => {
  const uniqueFingerprintOf = fingerprinter(outcome.service.revision);
  const findings = outcome.findings.map((finding) => {
    const { file, range } = locationOf(finding.span);
    return {
      description: finding.message,
      check_name: finding.rule,
      fingerprint: uniqueFingerprintOf(finding),
      severity: SEVERITIES[finding.severity],
      location: { path: file, lines: { begin: range.start.line } },
    };
  });
  const skipped = skippedLines(outcome).map(({ file, line = 1, text }) => ({
    description: `Skipped: ${text}`,
    check_name: "skipped",
    fingerprint: fingerprintOf({ rule: "skipped", file: shown(file), object: text }),
    severity: SEVERITIES.info,
    location: { path: shown(file), lines: { begin: line } },
  }));
  return `${printableJson([...findings, ...skipped])}\n`;
};
