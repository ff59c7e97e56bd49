import { dirname } from "node:path/posix";
import { isOnDisk } from "../files/paths";
import { CONFIG_NAME } from "../config/config";
import { isManifestPath } from "../config/discovery";
import type { Revision } from "../index/revision";

/** Which files are analysed: those that a walk finds, and those that are open or were asked for by name. */
export class Membership {
  /** Text that wins over the disk. */
  readonly buffers = new Map<string, string>();

  /** The changed files that a walk does not come by, while they are compared with git. */
  changed: ReadonlySet<string> = new Set();

  constructor(readonly named: ReadonlySet<string> = new Set()) {}

  includes({ discovery, layout }: Revision, path: string): boolean {
    if (discovery.reaches(path, false) || this.changed.has(path)) return true;
    if (path.endsWith(`/${CONFIG_NAME}`) || (isOnDisk(path) && layout.configOf(path).isExcluded(path))) return false;
    if (this.buffers.has(path) || this.named.has(path)) return true;
    const isBeside = (open: string) => isOnDisk(open) && dirname(open) === dirname(path);
    return layout.rootOf(path) === undefined && isManifestPath(path) && [...this.buffers.keys()].some(isBeside);
  }

  /** A file outside every workspace folder is resolved against the files beside it. These have yet to come or go. */
  siblingsOfLoneFile(revision: Revision, path: string): string[] {
    if (!isOnDisk(path) || revision.layout.rootOf(path) !== undefined) return [];
    const siblings = revision.files.list(dirname(path))?.map((name) => `${dirname(path)}/${name}`) ?? [];
    return siblings.filter((one) => isManifestPath(one) && revision.isMember(one) !== this.includes(revision, one));
  }
}
