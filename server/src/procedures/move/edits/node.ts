import { allowedDomains, isHostKey, onlyNode } from "../../../kubernetes/nodes";
import type { KubeObject } from "../../../kubernetes/object";
import type { Volume } from "../../../kubernetes/storage";
import { isWorkload } from "../../../kubernetes/workload";
import { replace } from "../../../fixes/editing";
import type { ManifestChange } from "./manifest-change";

export function changesForNode(
  objects: readonly KubeObject[],
  volumes: readonly Volume[],
  node: string,
): ManifestChange[] {
  const affinities = volumes.flatMap(({ nodeLimit, title }): ManifestChange[] => {
    const hosts = nodeLimit && allowedDomains([nodeLimit], isHostKey);
    return hosts?.[0]
      ? [[hosts[0], `pin ${title} to ${node}, if it is one that moved`, [replace(hosts[0], node)]]]
      : [];
  });
  const pins = objects.filter(isWorkload).flatMap(({ nodeLimits, title }): ManifestChange[] => {
    const pin = onlyNode(nodeLimits);
    return pin ? [[pin, `pin ${title} to ${node}`, [replace(pin, node)]]] : [];
  });
  return [...affinities, ...pins];
}
