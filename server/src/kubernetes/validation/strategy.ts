import type { Value } from "../../source/value";
import type { Workload } from "../workload";
import { unsupported, type Rejections } from "./rejection";

/** Fields that are carried over from another kind of workload. */
const FOREIGN_FIELDS: Partial<Record<string, readonly string[]>> = {
  Deployment: ["updateStrategy", "volumeClaimTemplates", "serviceName", "podManagementPolicy"],
  StatefulSet: ["strategy", "paused", "progressDeadlineSeconds"],
  DaemonSet: ["strategy", "volumeClaimTemplates"],
  ReplicaSet: ["strategy", "volumeClaimTemplates"],
};

export function* strategyRejections(workload: Workload): Rejections {
  const { kind } = workload;
  for (const key of workload.spec()?.isUnknown ? [] : (FOREIGN_FIELDS[kind] ?? [])) {
    const at = workload.spec(key);
    // Without its templates, a workload's mounts would lead nowhere.
    const surplus = key === "volumeClaimTemplates" ? undefined : key;
    if (at) yield { at, reason: `${key} is an unknown field in a ${kind}`, surplus };
  }
  if (kind === "Deployment") yield* updateRejections(workload.spec("strategy"), "Recreate", kind);
  if (kind === "StatefulSet" || kind === "DaemonSet") {
    yield* updateRejections(workload.spec("updateStrategy"), "OnDelete", kind);
  }
}

function* updateRejections(strategy: Value | undefined, otherType: string, kind: string): Rejections {
  const type = strategy?.get("type");
  const rolling = strategy?.get("rollingUpdate");
  if (type?.text !== "") yield* unsupported(type, "strategy type", ["RollingUpdate", otherType]);
  if (!rolling || rolling.isUnknown) return;
  if (type?.text === otherType) {
    const reason = `rollingUpdate may not be specified when the strategy type is ${otherType}`;
    if (kind !== "DaemonSet") yield { at: rolling, reason, surplus: "rollingUpdate" };
    return;
  }
  const surge = rolling.get("maxSurge");
  const unavailable = rolling.get("maxUnavailable");
  if (kind === "StatefulSet") {
    if (surge) yield { at: surge, reason: "maxSurge is an unknown field in a StatefulSet", surplus: "maxSurge" };
    return;
  }
  yield* shareRejections(surge, "maxSurge");
  yield* shareRejections(unavailable, "maxUnavailable");
  if (!unavailable) return;
  const isZero = (share: Value | undefined) => /^0+%?$/.test(share?.text ?? "");
  if (isZero(unavailable) && (surge ? isZero(surge) : kind === "DaemonSet")) {
    const correction = { of: unavailable, value: 1 };
    yield { at: unavailable, reason: "maxUnavailable may not be 0 when maxSurge is 0", correction, isOmission: !surge };
  } else if (Number(/^(\d+)%$/.exec(unavailable.text ?? "")?.[1]) > 100) {
    const correction = { of: unavailable, value: "100%" };
    yield { at: unavailable, reason: "maxUnavailable must not be greater than 100%", correction };
  }
}

function* shareRejections(share: Value | undefined, field: string): Rejections {
  if (share?.string === undefined || (share.integer ?? -1) >= 0 || /^\d+%$/.test(share.string)) return;
  const correction = /^\d+$/.test(share.string) ? { unquote: share } : undefined;
  yield { at: share, reason: `${field} must be a whole number without quotes, or a percentage`, correction };
}
