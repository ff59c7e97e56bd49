import { distinctBy } from "../source/collections";
import { countOf } from "../source/wording";
import type { Revision } from "./revision";

export interface SnapshotAge {
  readonly cluster: string | undefined;
  /** Nothing where it shows no time. */
  readonly takenAt: Date | undefined;
}

export const snapshotAgesOf = ({ snapshotClusters }: Revision): SnapshotAge[] =>
  distinctBy(snapshotClusters, ({ snapshot }) => snapshot).map(({ name, snapshot }) => ({
    cluster: name,
    takenAt: snapshot?.takenAt,
  }));

const UNITS = Object.entries({ day: 24 * 60, hour: 60, minute: 1 });

/** It may be younger than that, since its time is only the latest that it shows. */
export function describeAge({ cluster, takenAt }: SnapshotAge): string {
  const subject = `The snapshot${cluster === undefined ? "" : ` of cluster ${cluster}`}`;
  if (!takenAt) return `${subject} does not show when it was taken.`;
  const minutes = Math.max(1, (Date.now() - takenAt.getTime()) / 60_000);
  const [unit = "", length = 1] = UNITS.find(([, one]) => minutes >= one) ?? [];
  return `${subject} is ${countOf(Math.floor(minutes / length), unit)} old.`;
}
