import type { Finding } from "../../findings/finding";
import { offersFor } from "../../trials/offers";
import type { Service } from "../../service/service";
import { printableJson, shown } from "../terminal";
import { locationOf, reasonWithLine, type Format } from "./format";

export const json: Format = async ({ service, findings, coverage: { files, objects, builds, ...coverage } }) => {
  const skipped = coverage.skipped.map((part) => ({
    file: shown(part.file),
    line: part.line,
    reason: reasonWithLine(part),
    cause: part.cause,
  }));
  const report = { findings: await findingsAsJson(service, findings), skipped, summary: { files, objects, builds } };
  return `${printableJson(report)}\n`;
};

export async function findingsAsJson(service: Service, findings: readonly Finding[]): Promise<object[]> {
  const offers = await offersFor(service, findings);
  return findings.map((finding) => {
    const { rule, severity, message, span } = finding;
    const related = finding.related.map((note) => ({ ...locationOf(note.span), message: note.message }));
    return { rule, severity, message, ...locationOf(span), related, fixes: offers.get(finding) };
  });
}
