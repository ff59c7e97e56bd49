import { Mapping, type Value } from "../source/value";
import { limitOfNodeAffinity, type NodeLimit } from "./nodes";
import { KubeObject, type Site } from "./object";
import { parseQuantity } from "./quantity";

export const ACCESS_MODES = ["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"];
export const NO_PROVISIONER = "kubernetes.io/no-provisioner";
export const BETA_CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class";

export const DEFAULT_CLASS_ANNOTATION = "storageclass.kubernetes.io/is-default-class";
export const DEFAULT_CLASS_ANNOTATIONS = [DEFAULT_CLASS_ANNOTATION, "storageclass.beta.kubernetes.io/is-default-class"];

/** What a claim asks for and a volume offers. */
export abstract class StorageObject extends KubeObject {
  abstract readonly size: Value | undefined;

  /** Nothing where any of them is unknown. */
  readonly accessModes = this.spec("accessModes")?.hasUnknown ? undefined : (this.spec("accessModes")?.strings ?? []);

  /** Whether the modes let Kubernetes attach it to several nodes. */
  get allowsManyNodes(): boolean {
    return this.accessModes?.some((mode) => mode.endsWith("Many")) ?? true;
  }

  get volumeMode(): string | undefined {
    const mode = this.spec("volumeMode");
    return mode ? mode.string : "Filesystem";
  }

  get className(): Value | undefined {
    const annotation = this.annotation(BETA_CLASS_ANNOTATION);
    return annotation?.text === undefined ? this.spec("storageClassName") : annotation;
  }

  get bytes(): number | undefined {
    const text = this.size?.string;
    return text === undefined ? undefined : parseQuantity(text);
  }
}

export class Claim extends StorageObject {
  readonly size = this.spec("resources", "requests", "storage");

  /** `owner` is the workload, for a claim template or an ephemeral volume: each of its pods gets such a claim. */
  constructor(
    value: Value,
    site: Site,
    readonly owner?: KubeObject,
  ) {
    super("PersistentVolumeClaim", value, site, owner);
  }

  protected override get noun(): string {
    return this.owner ? "claim template" : "claim";
  }

  get volumeName(): Value | undefined {
    const name = this.spec("volumeName");
    return name?.text === "" ? undefined : name;
  }

  /** Such a manifest can only resize a claim that exists. */
  get givesOnlySize(): boolean {
    const spec = this.spec();
    // What a patch deleted shows that the claim was meant to be whole.
    const keys = spec instanceof Mapping ? [...spec.entries.keys(), ...(spec.deleted?.keys() ?? [])] : [];
    return !this.owner && this.size !== undefined && keys.join() === "resources";
  }

  get isOnePod(): boolean {
    return this.accessModes?.join() === "ReadWriteOncePod";
  }

  get isOneNode(): boolean {
    return !this.allowsManyNodes && this.accessModes?.includes("ReadWriteOnce") === true;
  }

  /** The value to point at for the claim's modes. */
  get modesValue(): Value {
    const modes = this.spec("accessModes");
    return modes?.items[0] ?? modes ?? this.heading;
  }
}

const NOT_A_SOURCE = new Set([
  "accessModes",
  "capacity",
  "claimRef",
  "mountOptions",
  "nodeAffinity",
  "persistentVolumeReclaimPolicy",
  "storageClassName",
  "volumeAttributesClassName",
  "volumeMode",
]);

export class Volume extends StorageObject {
  readonly size = this.spec("capacity", "storage");

  protected override get noun(): string {
    return "volume";
  }

  /** The entry that says where the data is, such as `csi` or `nfs`. */
  get source(): { type: string; value: Value } | undefined {
    const entry = [...(this.spec()?.entries ?? [])].find(([key]) => !NOT_A_SOURCE.has(key));
    return entry && { type: entry[0], value: entry[1] };
  }

  get nodeLimit(): NodeLimit | undefined {
    const required = this.spec("nodeAffinity", "required");
    return required && limitOfNodeAffinity(required);
  }

  get claimRef(): Value | undefined {
    const reference = this.spec("claimRef");
    return reference?.get("name") ? reference : undefined;
  }

  get reclaimPolicy(): string | undefined {
    const policy = this.spec("persistentVolumeReclaimPolicy");
    return policy ? policy.string : "Retain";
  }
}

export class StorageClass extends KubeObject {
  protected override get noun(): string {
    return "class";
  }

  get provisioner(): Value | undefined {
    return this.value.get("provisioner");
  }

  get isDefault(): boolean {
    return DEFAULT_CLASS_ANNOTATIONS.some((key) => this.annotation(key)?.isTrue);
  }

  get bindingMode(): string | undefined {
    const mode = this.value.get("volumeBindingMode");
    return mode ? mode.string : "Immediate";
  }

  get reclaimPolicy(): string | undefined {
    const policy = this.value.get("reclaimPolicy");
    return policy ? policy.string : "Delete";
  }

  parameter(key: string): Value | undefined {
    const entries = [...(this.value.get("parameters")?.entries ?? [])];
    return entries.find(([name]) => name.toLowerCase() === key.toLowerCase())?.[1];
  }
}
