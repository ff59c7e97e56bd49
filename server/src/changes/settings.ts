import { basename, dirname, join, relative } from "node:path/posix";
import { groupBy, memoized } from "../source/collections";
import { SourceText } from "../source/text";
import { ancestorsOf } from "../files/paths";
import { keyOfApproval, type ApprovalEntry } from "../config/approvals";
import { Config, CONFIG_NAME } from "../config/config";
import { matchesClaim, matchesPath } from "../config/patterns";
import type { Revision } from "../index/revision";
import type { Site } from "../kubernetes/object";
import type { ClaimId } from "./claims/stakes";

/**
 * The configuration, as far as it may loosen the gate. A setting counts only if both revisions have it, so that a change cannot
 * excuse itself unseen. An approval counts only in the change that adds it, so that it cannot excuse a later accident.
 */
export class GateSettings {
  constructor(
    private readonly past: Revision,
    private readonly present: Revision,
  ) {}

  excludes(path: string): boolean {
    return this.inBoth(dirname(path), (config) => config.isExcluded(path));
  }

  isDisposable({ site, namespace, name }: ClaimId): boolean {
    return this.inBoth(site.folder, (config) => config.isDisposable(namespace, name));
  }

  isExternal({ site, name }: ClaimId): boolean {
    return this.inBoth(site.folder, (config) => config.isExternalClaim(name));
  }

  /** Whether a rule is off, or only informs. */
  isMuted(rule: string, folder: string): boolean {
    return this.inBoth(folder, (config) => ["off", "info"].includes(config.severityOf(rule) ?? ""));
  }

  approvalOfClaim({ site, namespace, name }: ClaimId): Approval | undefined {
    return this.approvalsAround(site.folder).find(
      (entry) =>
        entry.claim !== undefined &&
        matchesClaim(entry.claim, namespace, name) &&
        isFor(entry, site.cluster ?? site.build?.label),
    );
  }

  approvalOfGap({
    file,
    namedIn = file,
    unit,
  }: {
    file: string;
    namedIn?: string;
    unit?: { site: Site };
  }): Approval | undefined {
    const paths = [file, namedIn];
    return [...paths, ...(unit ? [unit.site.folder] : [])]
      .flatMap((path) => this.approvalsAround(path))
      .find(({ unread, folder, cluster }) => {
        const names = (path: string) => unread !== undefined && matchesPath(unread, relative(folder, path));
        return paths.some(names) && isFor({ cluster }, unit?.site.cluster);
      });
  }

  /** The entries that this change adds to one configuration. */
  addedTo(config: Config): ApprovalEntry[] {
    const spent = groupBy(this.spentIn(config), keyOfApproval);
    return (config.data.approved ?? []).filter((entry) => spent.get(keyOfApproval(entry))?.pop() === undefined);
  }

  /** Those that it had in the git revision. A configuration that has only moved brings them along. */
  spentIn({ path }: Config): ApprovalEntry[] {
    const formerHomes = this.past.host.exists(path) ? [this.committedAt(path)] : this.removedConfigs;
    return formerHomes.flatMap(({ data }) => data.approved ?? []);
  }

  /** The entries that this change adds to the configurations in and above a folder. */
  private readonly approvalsAround = memoized((folder): Approval[] => {
    const configs = new Set(ancestorsOf(folder).map((one) => this.present.layout.configAt(one)));
    return [...configs].flatMap((config) =>
      config.data.approved ? this.addedTo(config).map((entry) => ({ ...entry, folder: config.folder })) : [],
    );
  });

  private get removedConfigs(): Config[] {
    const paths = Array.from(this.past.members, ([path]) => path).filter((path) => basename(path) === CONFIG_NAME);
    return paths.filter((path) => !this.present.host.exists(path)).map(this.committedAt);
  }

  private inBoth(folder: string, holds: (config: Config) => boolean): boolean {
    const { layout } = this.present;
    if (!holds(layout.configAt(folder))) return false;
    const { configPath } = layout.options;
    const paths = configPath === undefined ? ancestorsOf(folder).map((one) => join(one, CONFIG_NAME)) : [configPath];
    const path = paths.find((one) => this.past.host.exists(one));
    return path !== undefined && holds(this.committedAt(path));
  }

  private readonly committedAt = memoized((path) => {
    try {
      return this.past.layout.parseConfig(new SourceText(path, this.past.host.readFile(path) ?? ""));
    } catch {
      // One that cannot be read loosens nothing.
      return new Config();
    }
  });
}

/** An entry of `approved`, with the folder that its paths start from. */
export type Approval = ApprovalEntry & { readonly folder: string };

const isFor = (entry: Pick<ApprovalEntry, "cluster">, cluster: string | undefined) =>
  entry.cluster === undefined || entry.cluster === cluster;
