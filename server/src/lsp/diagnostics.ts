import { DiagnosticSeverity, type Diagnostic } from "vscode-languageserver";
import type { Unreadable } from "../source/parse";
import { rangeOf } from "../source/text";
import { distinctBy, groupBy } from "../source/collections";
import { compareFindings, type Finding } from "../findings/finding";
import type { Deletion } from "./deletions";
import { rulePageUri } from "./pages";
import type { DiagnosticData } from "./protocol";
import type { Session } from "./session";
import type { Unread } from "./unread";

const SOURCE = "claimcheck";

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
};

type Editor = Pick<Session, "connection" | "documents" | "supports">;

export function toDiagnostic(
  { documents, supports }: Editor,
  { rule, severity, message, span, related }: Finding,
): Diagnostic {
  const notes = related.map((note) => ({ location: documents.locationOf(note.span), message: note.message }));
  return {
    range: rangeOf(span),
    severity: SEVERITIES[severity],
    source: SOURCE,
    code: rule,
    codeDescription: supports.ruleLinks ? { href: rulePageUri(rule) } : undefined,
    message,
    relatedInformation: supports.relatedInformation ? notes : undefined,
  };
}

type Problem = Finding | Unreadable | Unread | Deletion;

const isFinding = (problem: Problem): problem is Finding => "rule" in problem;

/** Sends each file's diagnostics when they change, and clears them when they go. */
export class Publisher {
  private published = new Map<string, readonly Problem[]>();
  private readonly owed = new Set<string>();

  constructor(private readonly editor: Editor) {}

  /** Has the next round answer for this file even if nothing changed, since an editor may be waiting to hear. */
  owe(path: string): void {
    this.owed.add(path);
  }

  /** An awaited file keeps what it has, which the editor moves along with the text, and is owed an answer. */
  publish(problems: readonly Problem[], isAwaited: (path: string) => boolean): void {
    const next = groupBy(problems, (problem) => (isFinding(problem) ? problem.span : problem.at).source.path);
    // The owed files are the open ones, which go first.
    for (const path of new Set([...this.owed, ...next.keys(), ...this.published.keys()])) {
      const before = new Set(this.published.get(path));
      const after = next.get(path) ?? [];
      const isSame = before.size === after.length && after.every((problem) => before.has(problem));
      if (isSame && !this.owed.has(path)) continue;
      if (isAwaited(path)) this.owed.add(path);
      else {
        this.send(path, after);
        this.owed.delete(path);
      }
    }
    this.published = next;
  }

  /** For the few files that are known before the rest. No other file's diagnostics change. */
  publishEarly(findings: readonly Finding[]): void {
    for (const [path, own] of groupBy(findings, ({ span }) => span.source.path)) {
      this.send(path, own);
      this.published.set(path, own);
    }
  }

  private send(path: string, problems: readonly Problem[]): void {
    const findings = problems.filter(isFinding).sort(compareFindings);
    // Each build of one base lists the same missing file.
    const others = distinctBy(
      problems.flatMap<Exclude<Problem, Finding>>((problem) => (isFinding(problem) ? [] : problem)),
      ({ at, reason }) => `${at.start} ${reason}`,
    ).map((problem) =>
      "claimChange" in problem ? toDeletion(problem) : "cause" in problem ? toNotice(problem) : toMistake(problem),
    );
    const { connection, documents } = this.editor;
    void connection.sendDiagnostics({
      uri: documents.uriOf(path),
      version: documents.get(path)?.version,
      diagnostics: [...others, ...findings.map((finding) => toDiagnostic(this.editor, finding))],
    });
  }
}

export function toDeletion({ at, reason, isPast }: Deletion): Diagnostic {
  return {
    range: rangeOf(at),
    severity: DiagnosticSeverity.Warning,
    source: SOURCE,
    code: "claim-deleted",
    message: reason,
    data: isPast ? ({ pastText: at.source.text } satisfies DiagnosticData) : undefined,
  };
}

function toNotice({ at, cause, reason }: Unread): Diagnostic {
  return { range: rangeOf(at), severity: DiagnosticSeverity.Information, source: SOURCE, code: cause, message: reason };
}

function toMistake({ at, reason }: Unreadable): Diagnostic {
  return {
    range: rangeOf(at),
    severity: DiagnosticSeverity.Error,
    source: SOURCE,
    code: "configuration",
    message: reason,
  };
}
