import type { Comparison } from "../matching/comparison";
import type { MountDoubt } from "../mounts/doubts";
import { placeAt, type Gap } from "./gap";

export function gapsInMounts(comparison: Comparison, doubts: readonly MountDoubt[]): Gap[] {
  return doubts.map(({ workload, at, change, unless }) => ({
    ...placeAt(comparison, at.origin),
    cause: "unmodelled-field",
    reason: `${workload.title} ${change}. It starts without its data, unless ${unless}`,
    remedy: `Check by hand that ${unless}.`,
    unit: comparison.units.after.find(({ id }) => id === workload.site.scopes[0]),
  }));
}
