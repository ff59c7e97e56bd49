import type { Value } from "../source/value";

/** The disks that a pod can name directly, each with the field that identifies one. */
const INLINE_DISKS = {
  awsElasticBlockStore: "volumeID",
  gcePersistentDisk: "pdName",
  azureDisk: "diskName",
  cinder: "volumeID",
  vsphereVolume: "volumePath",
};

export interface InlineDisk {
  readonly type: string;
  readonly id: Value;
  /** The scheduler refuses a second pod on the disk's own node as well. */
  readonly isOnePod: boolean;
}

/** An entry of a pod's `volumes`. */
export class PodVolume {
  constructor(readonly written: Value) {}

  get name(): string | undefined {
    return this.written.get("name")?.text;
  }

  get claimName(): Value | undefined {
    return this.written.get("persistentVolumeClaim", "claimName");
  }

  get isReadOnly(): boolean {
    return this.written.get("persistentVolumeClaim", "readOnly")?.isTrue ?? false;
  }

  /** A disk that attaches to one node. A read-only Google disk attaches to many. */
  get inlineDisk(): InlineDisk | undefined {
    for (const [type, field] of Object.entries(INLINE_DISKS)) {
      const disk = this.written.entries.get(type);
      const id = disk?.get(field);
      const readOnly = disk?.get("readOnly");
      if (!id || id.isUnknown || (type === "gcePersistentDisk" && (readOnly?.isTrue || readOnly?.isUnknown))) continue;
      return { type, id, isOnePod: type === "awsElasticBlockStore" || type === "gcePersistentDisk" };
    }
    return undefined;
  }
}
