import { accessModeUnsupported } from "./access-mode-unsupported";
import { antiAffinityRollout } from "./anti-affinity-rollout";
import { backupDropped } from "./backup-dropped";
import { backupMissesVolume } from "./backup-misses-volume";
import { bindingAmbiguous } from "./binding-ambiguous";
import { claimCannotBind } from "./claim-cannot-bind";
import { claimDestroyed } from "./claim-destroyed";
import { claimDropped } from "./claim-dropped";
import { claimNameUnstable } from "./claim-name-unstable";
import { claimNotBackedUp } from "./claim-not-backed-up";
import { claimNotFound } from "./claim-not-found";
import { claimTemplateUnmounted } from "./claim-template-unmounted";
import { claimTemplateVersionLabel } from "./claim-template-version-label";
import { claimUnprotected } from "./claim-unprotected";
import { classNotFound } from "./class-not-found";
import { credentialRegenerated } from "./credential-regenerated";
import { dataLeftBehind } from "./data-left-behind";
import { dataNotOnVolume } from "./data-not-on-volume";
import { dataOwnerChanged } from "./data-owner-changed";
import { dataVersionMismatch } from "./data-version-mismatch";
import { drainBlocked } from "./drain-blocked";
import { duplicateVolume } from "./duplicate-volume";
import { hostPathDiverges } from "./host-path-diverges";
import { immutableField } from "./immutable-field";
import { lostAndFound } from "./lost-and-found";
import { negatedPodAffinity } from "./negated-pod-affinity";
import { nodeNameLateBinding } from "./node-name-late-binding";
import { notEnoughNodes } from "./not-enough-nodes";
import { nullStorageClass } from "./null-storage-class";
import { placementConflict } from "./placement-conflict";
import { quotaExceeded } from "./quota-exceeded";
import { rejectedField } from "./rejected-field";
import { restoreCannotStart } from "./restore-cannot-start";
import { rwoMultiReplica } from "./rwo-multi-replica";
import { rwoRollingUpdate } from "./rwo-rolling-update";
import { rwoSharedClaim } from "./rwo-shared-claim";
import { rwopMultiPod } from "./rwop-multi-pod";
import { selectorMatchesNothing } from "./selector-matches-nothing";
import { staleBinding } from "./stale-binding";
import { storageValueIgnored } from "./storage-value-ignored";
import { syncOrderDeadlock } from "./sync-order-deadlock";
import { twoWriters } from "./two-writers";
import { volumeModeMismatch } from "./volume-mode-mismatch";
import { volumeNotWritable } from "./volume-not-writable";
import { zonalImmediateBinding } from "./zonal-immediate-binding";
import type { Rule } from "./rule";

export const RULE_GROUPS: Readonly<Record<string, readonly Rule[]>> = {
  "Sharing a volume": [rwoMultiReplica, rwoRollingUpdate, rwoSharedClaim, rwopMultiPod, hostPathDiverges],
  Binding: [
    claimNotFound,
    classNotFound,
    claimCannotBind,
    accessModeUnsupported,
    nodeNameLateBinding,
    zonalImmediateBinding,
    duplicateVolume,
    bindingAmbiguous,
    quotaExceeded,
  ],
  Placement: [
    placementConflict,
    negatedPodAffinity,
    selectorMatchesNothing,
    notEnoughNodes,
    antiAffinityRollout,
    drainBlocked,
  ],
  "StatefulSets and validity": [claimTemplateUnmounted, claimTemplateVersionLabel, rejectedField],
  "Changing what exists": [staleBinding, immutableField, claimDropped, claimDestroyed, syncOrderDeadlock],
  "The data in the volume": [
    dataNotOnVolume,
    twoWriters,
    volumeNotWritable,
    lostAndFound,
    volumeModeMismatch,
    dataLeftBehind,
    dataVersionMismatch,
    dataOwnerChanged,
  ],
  "What a chart does at its next upgrade": [
    credentialRegenerated,
    claimNameUnstable,
    nullStorageClass,
    storageValueIgnored,
  ],
  Backups: [backupMissesVolume, backupDropped, restoreCannotStart, claimNotBackedUp, claimUnprotected],
};

export const RULES: readonly Rule[] = Object.values(RULE_GROUPS).flat();

export const RULE_IDS: readonly string[] = RULES.map(({ id }) => id);

export const FIX_IDS: readonly string[] = [...new Set(RULES.flatMap(({ fixes }) => fixes.map(({ id }) => id)))];
