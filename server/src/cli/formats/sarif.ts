import type { Log, Notification, PhysicalLocation, ReportingDescriptor, Result } from "sarif";
import { version } from "../../../../package.json";
import type { Span } from "../../source/text";
import type { Skipped } from "../../files/skipped";
import { RULE_IDS, RULES } from "../../rules/registry";
import type { Rule } from "../../rules/rule";
import { rulePage } from "../../editor/rule-page";
import { fingerprinter } from "../../findings/fingerprint";
import { printableJson, shown } from "../terminal";
import { locationOf, type Format } from "./format";
import { lineHasher } from "./line-hash";

const LEVELS = { error: "error", warning: "warning", info: "note" } as const;

export const sarif: Format = ({ service, findings, coverage }) => {
  const fingerprintOf = fingerprinter(service.revision);
  const lineHashOf = lineHasher();
  const results = findings.map((finding): Result => {
    return {
      ruleId: finding.rule,
      ruleIndex: RULE_IDS.indexOf(finding.rule),
      level: LEVELS[finding.severity],
      message: messageOf(finding.message),
      locations: [{ physicalLocation: physical(finding.span) }],
      relatedLocations: finding.related.map(({ span, message }, id) => ({
        id,
        physicalLocation: physical(span),
        message: messageOf(message),
      })),
      partialFingerprints: {
        "claimcheck/v1": fingerprintOf(finding),
        primaryLocationLineHash: lineHashOf(finding.span),
      },
    };
  });
  const invocation = {
    executionSuccessful: service.failures().length === 0,
    toolExecutionNotifications: coverage.skipped.map(notificationOf),
  };
  const driver = { name: "Claimcheck", version, rules: RULES.map(descriptorOf) };
  const log: Log = {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver }, invocations: [invocation], columnKind: "utf16CodeUnits", results }],
  };
  return `${printableJson(log)}\n`;
};

/** In SARIF, square brackets make a link even in plain text. */
const messageOf = (text: string) => ({ text: text.replace(/[\\[\]]/g, "\\$&") });

const artifact = (file: string) => ({ uri: file.split("/").map(encodeURIComponent).join("/") });

function physical(span: Span): PhysicalLocation {
  const { file, range } = locationOf(span);
  const region = {
    startLine: range.start.line,
    startColumn: range.start.column,
    endLine: range.end.line,
    endColumn: range.end.column,
  };
  return { artifactLocation: artifact(file), region };
}

function notificationOf({ file, line, reason }: Skipped): Notification {
  const physicalLocation = {
    artifactLocation: artifact(shown(file)),
    region: line === undefined ? undefined : { startLine: line },
  };
  return { level: "warning", message: messageOf(`Skipped: ${reason}`), locations: [{ physicalLocation }] };
}

function descriptorOf(rule: Rule): ReportingDescriptor {
  return {
    id: rule.id,
    shortDescription: { text: rule.summary },
    fullDescription: { text: rule.cause },
    help: { text: `${rule.symptom} ${rule.cause}`, markdown: rulePage(rule) },
    defaultConfiguration: { level: LEVELS[rule.severity] },
  };
}
