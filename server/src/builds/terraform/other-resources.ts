import { Mapping, type Value } from "../../source/value";
import { storageFieldsOf } from "../../kubernetes/storage-fields";
import { field } from "../kustomize/values";
import { documentsIn } from "./encoding";
import { writtenAt } from "./folder";
import type { Block } from "./syntax";
import { isUnknown } from "./values";

// What else can hold or delete storage. It is not built, so a change to it is not compared.

const HOLDERS = /^kubernetes_(persistent_volume|stateful_set|storage_class)/;
const WORKLOADS = /^kubernetes_(deployment|daemon_?set|pod|job|cron_job|replication_controller)(_v1)?$/;
const MANIFESTS = /^(kubernetes|kubectl)_manifest$/;
const NAMESPACES = /^kubernetes_namespace(_v1)?$/;
const DEPLOYING_KINDS =
  /^(PersistentVolume|StorageClass|CustomResourceDefinition|Kustomization|HelmRelease|Application)/;

/** By its type, or for a module from elsewhere by its source and the names of its inputs. */
export function mayHoldStorage(block: Block): boolean {
  if (block.type === "module")
    return (
      /helm|kubernetes|k8s/i.test(writtenAt(block, "source") ?? "") ||
      [...block.attributes.keys()].some((name) => /^(chart|helm|values$)/.test(name))
    );
  return (
    block.type === "resource" &&
    [HOLDERS, WORKLOADS, MANIFESTS, NAMESPACES].some((one) => one.test(block.labels[0] ?? ""))
  );
}

/** The part of its arguments that bears on storage. Nothing if none does. */
export function storageIn({ type: kind, labels: [type = ""] }: Block, args: Value): unknown {
  const metadata = field(args, "metadata")?.items[0];
  const identity = [field(metadata, "name"), field(metadata, "namespace")];
  if (kind === "module" || HOLDERS.test(type)) return args;
  if (NAMESPACES.test(type)) return identity;
  if (WORKLOADS.test(type))
    return partsNamed(args, /^persistent_volume_claim$/).length > 0
      ? [identity, partsNamed(args, /^volume(_mount)?$/)]
      : undefined;
  const body = field(args, "yaml_body");
  const objects =
    body && !isUnknown(body) ? documentsIn(body).map(({ value }) => value ?? body) : [body ?? field(args, "manifest")];
  const parts = objects.flatMap((object): unknown[] => {
    if (!(object instanceof Mapping)) return [object];
    const objectKind = object.get("kind");
    if (objectKind?.text === "Namespace") return [object.get("metadata", "name")];
    const holds =
      objectKind?.isUnknown === true ||
      DEPLOYING_KINDS.test(objectKind?.text ?? "") ||
      storageFieldsOf(object).size > 0;
    return holds ? [object] : [];
  });
  return parts.length > 0 ? [parts, field(args, "override_namespace")] : undefined;
}

const partsNamed = (value: Value, name: RegExp): Value[] => [
  ...value.items.flatMap((item) => partsNamed(item, name)),
  ...[...value.entries].flatMap(([key, part]) => (name.test(key) ? [part] : partsNamed(part, name))),
];
