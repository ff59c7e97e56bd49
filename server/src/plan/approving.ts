import { distinctBy, groupBy } from "../source/collections";
import type { FileEdit } from "../source/edit/file-edits";
import { resolvePlain } from "../source/scalars";
import { SourceText } from "../source/text";
import { editForApprovals, keyOfApproval, type ApprovalEntry, type ApprovalTarget } from "../config/approvals";
import type { Change } from "../changes/change";
import type { WantedApproval } from "./gate";

/** The edits that approve these lines, and clear the entries that earlier changes have spent. Throws `CannotEdit`. */
export function editsToApprove(
  { present, settings }: Change,
  wanted: readonly WantedApproval[],
  reason: string,
): FileEdit[] {
  const byConfig = groupBy(wanted, ({ config }) => config);
  const inUse = present.configs.filter(({ data }) => data.approved?.length).map(({ path }) => path);
  return [...new Set([...byConfig.keys(), ...inUse])].flatMap((path) => {
    const source = new SourceText(path, present.host.readFile(path) ?? "");
    const config = present.layout.parseConfig(source);
    const entries = (byConfig.get(path) ?? []).map(({ target }): ApprovalEntry => ({
      ...withoutAbsent(target),
      reason,
    }));
    const fresh = distinctBy([...settings.addedTo(config), ...entries], keyOfApproval);
    // A spent entry that is needed again must stay beside the new one, or the change would add nothing.
    const twins = settings
      .spentIn(config)
      .filter((old) => fresh.some((one) => keyOfApproval(one) === keyOfApproval(old)));
    const edit = editForApprovals(source, [...twins, ...fresh]);
    return edit.newText === source.text ? [] : edit;
  });
}

/** The same for as long as a line needs that entry, whatever else is edited. */
export const keyOfWanted = ({ config, target: { claim, unread, cluster } }: WantedApproval): string =>
  JSON.stringify([config, claim, unread, cluster]);

const withoutAbsent = (target: ApprovalTarget): ApprovalTarget =>
  Object.fromEntries(Object.entries<string | undefined>(target).filter(([, value]) => value !== undefined));

/** An entry on one line, as a person would type it. */
export function entryTextOf({ target }: WantedApproval): string {
  const quoted = (text: string) =>
    /^[a-z][\w./-]*$/i.test(text) && resolvePlain(text) === text ? text : JSON.stringify(text);
  const fields = Object.entries(withoutAbsent(target)).map(([key, value]) => `${key}: ${quoted(value)}`);
  return `{ ${fields.join(", ")}, reason: … }`;
}
