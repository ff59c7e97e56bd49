import { createHash } from "node:crypto";
import { dirname, relative } from "node:path/posix";
import { asWritten } from "../source/value";
import { isOnDisk } from "../files/paths";
import type { Revision } from "../index/revision";
import type { Finding } from "./finding";

/** What a finding is about, in terms that outlast moved lines, reworded messages and a checkout in another place. */
export interface Identity {
  readonly rule: string;
  /** Relative to the repository, or outside one to the workspace folder. */
  readonly file: string;
  /** `Deployment/web` */
  readonly object: string;
  readonly about?: string;
}

export function identityOf({ layout }: Revision, { rule, span, occurrences: [lead] }: Finding): Identity {
  const { path } = span.source;
  const { kind, nameValue, displayName } = lead.subject;
  const name = (nameValue && asWritten(nameValue)) ?? displayName;
  const file = isOnDisk(path) ? relative(layout.boundaryOf(dirname(path)), path) : path;
  return { rule, file, object: `${kind}/${name}`, about: lead.about };
}

export function fingerprintOf({ rule, file, object, about }: Identity): string {
  return createHash("sha256")
    .update(JSON.stringify([rule, file, object, about]))
    .digest("hex")
    .slice(0, 32);
}

/** Numbers the findings that have one identity, since a service that tracks them would take them for one. */
export function fingerprinter(revision: Revision): (finding: Finding) => string {
  const seen = new Map<string, number>();
  return (finding) => {
    const fingerprint = fingerprintOf(identityOf(revision, finding));
    const count = (seen.get(fingerprint) ?? 0) + 1;
    seen.set(fingerprint, count);
    return `${fingerprint}:${count}`;
  };
}
