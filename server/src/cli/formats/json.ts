import { fixesFor } from "../../service/fixing";
import { shown } from "../terminal";
import { locationOf, reasonWithLine, type Format } from "./format";

export const json: Format = async ({ service, findings, coverage }) => {
  const listed = [];
  for (const finding of findings) {
    const { rule, severity, message, span } = finding;
    const related = finding.related.map((note) => ({ ...locationOf(note.span), message: note.message }));
    const fixes = (await fixesFor(service, finding)).map(({ id, title }) => ({ id, title }));
    listed.push({ rule, severity, message, ...locationOf(span), related, fixes });
  }
  const skipped = coverage.skipped.map((part) => ({
    file: shown(part.file),
    line: part.line,
    reason: reasonWithLine(part),
  }));
  const summary = { files: coverage.files, objects: coverage.objects };
  return `${JSON.stringify({ findings: listed, skipped, summary }, undefined, 2)}\n`;
};
