import type { KubeObject } from "../kubernetes/object";
import { Operated } from "../kubernetes/operated";
import { buildOf } from "../builds/build";
import { folderSeenFrom, isScriptScope } from "../builds/script/scopes";
import { ObjectIndex } from "./object-index";

interface Changes {
  readonly removed: readonly KubeObject[];
  readonly added: readonly KubeObject[];
}

const STORAGE_KINDS = ["PersistentVolumeClaim", "PersistentVolume", "StorageClass", "CSIDriver"];

/** Whether a script can refer to an object that is not its own. */
export const isOpenToScripts = (object: KubeObject): boolean =>
  (STORAGE_KINDS.includes(object.kind) || object instanceof Operated) && object.site.build?.role !== "script";

const isRepeat = (object: KubeObject) => buildOf(object)?.isRepeat(object) ?? false;

/** A revision's objects. A script sees the storage that manifests define, and nothing else sees what a script does. */
export class WorkspaceIndex {
  private readonly objects: ObjectIndex;
  /** The objects of a script's state that a later state has too. A list of the workspace shows each only once. */
  private readonly repeats: ObjectIndex;

  /** A fork sees its parent's objects, so the parent must stand still meanwhile. */
  constructor(parent?: WorkspaceIndex) {
    this.objects = new ObjectIndex(parent?.objects);
    this.repeats = new ObjectIndex(parent?.repeats);
  }

  /** In no particular order. */
  within(key: string, scope: string): readonly KubeObject[] {
    const own = this.objects.within(key, scope);
    if (!isScriptScope(scope)) return own;
    const folder = folderSeenFrom(scope);
    const around = folder === undefined ? [] : this.objects.within(key, folder).filter(isOpenToScripts);
    return [...own, ...this.repeats.within(key, scope), ...around];
  }

  everywhere(key: string): readonly KubeObject[] {
    const objects = this.objects.everywhere(key);
    return key.startsWith("copies/") ? [...objects, ...this.repeats.everywhere(key)] : objects;
  }

  apply({ removed, added }: Changes): void {
    const those = (isWanted: (object: KubeObject) => boolean) => ({
      removed: removed.filter(isWanted),
      added: added.filter(isWanted),
    });
    this.objects.apply(those((object) => !isRepeat(object)));
    this.repeats.apply(those(isRepeat));
  }
}
