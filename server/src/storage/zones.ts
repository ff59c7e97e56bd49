import { isZoneKey } from "../kubernetes/nodes";
import { driverNamed } from "../kubernetes/provisioners";
import type { Claim, StorageClass } from "../kubernetes/storage";
import { classOf } from "./classes";
import type { Graph } from "../graph/graph";
import { volumesOf } from "./volumes";

/** Whether the claim gets a new disk that only the nodes of one zone can attach. */
export function isZonal(graph: Graph, claim: Claim): boolean {
  const { definitions } = classOf(graph, claim);
  return definitions.length > 0 && definitions.every(makesZonalDisks) && volumesOf(graph, claim).pairing === "none";
}

/** Whether that disk is made before anyone knows where its pod can run. */
export function landsInAnyZone(graph: Graph, claim: Claim): boolean {
  const isEager = (one: StorageClass) =>
    one.bindingMode === "Immediate" && !one.value.get("allowedTopologies")?.hasUnknown && zonesOf(one)?.length !== 1;
  // A clone is made where its source is.
  const isClone = claim.spec("dataSource", "kind")?.text === "PersistentVolumeClaim";
  return isZonal(graph, claim) && classOf(graph, claim).definitions.every(isEager) && !isClone;
}

function makesZonalDisks(storageClass: StorageClass): boolean {
  if (!driverNamed(storageClass.provisioner?.string ?? "").isZonal) return false;
  const settings = ["replication-type", "type", "skuName", "storageAccountType"].map(
    (key) => storageClass.parameter(key)?.text,
  );
  const isRegional = /regional-pd|high-availability|_ZRS/i.test(settings.join());
  return !isRegional && !storageClass.value.get("parameters")?.hasUnknown;
}

/** Nothing where the class allows any. */
export function zonesOf(storageClass: StorageClass): string[] | undefined {
  const listed = ["zone", "zones", "availability"].flatMap(
    (key) => storageClass.parameter(key)?.text?.split(/\s*,\s*/) ?? [],
  );
  const allowed = (storageClass.value.get("allowedTopologies")?.items ?? [])
    .flatMap((term) => term.get("matchLabelExpressions")?.items ?? [])
    .flatMap((expression) =>
      isZoneKey(expression.get("key")?.text ?? "") ? (expression.get("values")?.strings ?? []) : [],
    );
  const zones = [...new Set([...listed, ...allowed])];
  return zones.length > 0 ? zones : undefined;
}
