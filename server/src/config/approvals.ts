import { groupBy } from "../source/collections";
import type { Edit } from "../source/edit/edit";
import type { FileEdit } from "../source/edit/file-edits";
import type { SourceText } from "../source/text";
import type { Value } from "../source/value";
import { editConfig } from "./edit";
import type { ConfigData } from "./schema";

export type ApprovalEntry = NonNullable<ConfigData["approved"]>[number];

/** What an entry of `approved` names, without the reason. */
export type ApprovalTarget = Omit<ApprovalEntry, "reason">;

export const keyOfApproval = ({ claim, unread, cluster, reason }: ApprovalEntry): string =>
  JSON.stringify([claim, unread, cluster, reason]);

/** The smallest edit that leaves `approved` with these entries. Throws `CannotEdit` if there is no safe one. */
export function editForApprovals(source: SourceText, entries: readonly ApprovalEntry[]): FileEdit {
  return editConfig(source, { approved: entries }, (root) => {
    const list = root.get("approved");
    const wanted = groupBy(entries, keyOfApproval);
    const isKept = (item: Value) => wanted.get(keyOfApproval(item.toJSON() as ApprovalEntry))?.pop() !== undefined;
    const spent = (list?.items ?? []).filter((item) => !isKept(item));
    if (!list || spent.length === list.items.length)
      return [{ op: "set", target: root.origin, path: ["approved"], value: entries }];
    return [
      ...spent.map(({ origin }): Edit => ({ op: "remove", target: origin })),
      ...[...wanted.values()].flat().map((value): Edit => ({ op: "append", target: list.origin, path: [], value })),
    ];
  });
}
