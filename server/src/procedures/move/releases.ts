import type { Value } from "../../source/value";
import type { KubeObject } from "../../kubernetes/object";
import { buildOf } from "../../builds/build";

/** A release that an object of the repository defines. */
interface Release {
  readonly name: string;
  /** The setting of its namespace, where the name is made from that. */
  readonly namedAfter: Value | undefined;
  readonly heading: Value;
  readonly definition: Value;
  /** Where its namespace is set. */
  readonly namespace: Value | undefined;
}

export function releaseOf(object: KubeObject | undefined): Release | undefined {
  const renderer = object && buildOf(object)?.recipe.renderer;
  if (renderer?.type !== "helm" || !renderer.release || !renderer.definition) return undefined;
  const { release, definition } = renderer;
  const spec = definition.get("spec");
  return {
    ...release,
    definition,
    namedAfter: spec?.get("releaseName")?.text ? undefined : spec?.get("targetNamespace"),
    heading: spec?.get("releaseName") ?? definition.get("metadata", "name") ?? definition,
  };
}
