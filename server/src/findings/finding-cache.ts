import { groupBy } from "../source/collections";
import type { Revision } from "../index/revision";
import { causeOf, copyCount, findingsOf, withoutPreviewed } from "./blame";
import type { Finding } from "./finding";
import type { Occurrence } from "./occurrences";

interface Entry {
  readonly group: readonly Occurrence[];
  readonly copies: number;
  readonly findings: readonly Finding[];
}

/** A finding stays the same object until its occurrences change, so that an editor can be sent only what is new. */
export class FindingCache {
  private readonly causes = new WeakMap<Occurrence, string>();
  private entries = new Map<string, Entry>();

  findings(revision: Revision, occurrences: readonly Occurrence[]): Finding[] {
    const entries = new Map<string, Entry>();
    for (const [cause, group] of groupBy(withoutPreviewed(occurrences), (occurrence) => this.causeOf(occurrence))) {
      const kept = this.entries.get(cause);
      const copies = copyCount(revision, group);
      const isSame =
        kept?.copies === copies && kept.group.length === group.length && kept.group.every((one, i) => one === group[i]);
      // The line that names another checkout may move while what is in there stays.
      const isInPlace = kept?.findings.every(
        ({ at, span }) => at.standsFor === undefined || revision.isCurrent(span.source),
      );
      entries.set(cause, isSame && isInPlace ? kept : { group, copies, findings: findingsOf(revision, group) });
    }
    this.entries = entries;
    return [...entries.values()].flatMap(({ findings }) => findings);
  }

  private causeOf(occurrence: Occurrence): string {
    const cause = this.causes.get(occurrence) ?? causeOf(occurrence);
    this.causes.set(occurrence, cause);
    return cause;
  }
}
