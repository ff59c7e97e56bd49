import { withoutCredentials } from "../source/credentials";
import { fileOf } from "../source/origin";
import type { Step, Value } from "../source/value";
import { capitalised } from "../source/wording";
import { ATTRIBUTES_CLASS } from "../kubernetes/immutability";
import type { KubeObject } from "../kubernetes/object";
import { isOperated, ownWayOf } from "../kubernetes/operated";
import { Claim } from "../kubernetes/storage";
import { Workload } from "../kubernetes/workload";
import { classOf } from "../storage/classes";
import { isStatic, volumesOf } from "../storage/volumes";
import type { Change } from "../changes/change";
import { claimsAtStake } from "../changes/claims/stakes";
import { WORDS, type StorageEdit } from "../changes/delivery/operators";
import { refusalOf, type Edit } from "../changes/delivery/updates";
import { restoreValue } from "../fixes/restore-value";
import { onNode, volume } from "./examples";
import type { Report, Rule } from "./rule";

const pinned = (node: string, size = "1Gi") => [volume("disk-1", { size, storageClassName: "local", ...onNode(node) })];

const SAFE_ROUTES: Partial<Record<string, string>> = {
  PersistentVolume:
    "Set its reclaim policy to Retain before you re-create it; `claimcheck move` plans that for a node.",
  PersistentVolumeClaim:
    "Copy the data to a new claim, which `claimcheck move --to-class` plans. Deleting this one can destroy its disk.",
  StorageClass: "Delete the class and create it again, which leaves its volumes as they are, or add a new class.",
  StatefulSet: "Delete it with --cascade=orphan and apply it again, which keeps its pods, and its claims as they are.",
};

const RECREATE_ROUTE = "Delete it and apply it again, which stops its pods, or give it a new name.";

export const immutableField: Rule = {
  id: "immutable-field",
  severity: "warning",
  faults: ["immutable"],
  summary: "A change since the git revision touches a field that cannot be updated.",
  symptom:
    "`kubectl apply` fails with `field is immutable` or `Forbidden`. Deleting the object to get past that is how disks are lost.",
  cause:
    "These cannot change: a volume's source, volumeMode and nodeAffinity; a claim's spec, apart from growth on a class that " +
    "allows expansion and another volumeAttributesClassName, which neither may lose; a class's provisioner, parameters, reclaim policy and binding mode; a StatefulSet's claim " +
    "templates, serviceName and podManagementPolicy; and a workload's selector. An operator's webhook refuses some edits " +
    "of its resource's storage, and the operator accepts others and never carries them out; " +
    "the manual's page on operators has the list. A class that only new claims will get is info, and so are growth on a class that is not defined and a class for a claim that got an unknown default.",
  limits:
    "It takes the git revision for what is live: HEAD in the editor, `--since REF` on the command line. Built objects are " +
    "compared, and another spelling of the same value is no change. Quiet where the tool never sends the change, for a " +
    "request that backs out of an expansion which the snapshot shows as unfinished, and for an object that Flux or Argo CD " +
    "re-creates by force: where that deletes a claim, `claim-destroyed` says so. Of a Job or a bare Pod only the claims are compared, as info, since it " +
    "may be gone by then. Quiet too for an object whose build gave way to a different one, since that may be another environment.",
  example: { committed: pinned("node-1"), bad: pinned("node-2"), good: pinned("node-1", "2Gi") },
  fixes: [restoreValue],
  hides: "all",
  check: {
    *change(change) {
      for (const edit of change.edits) {
        const isRecreatedSafely = edit.isForced && edit.after.object.kind !== "PersistentVolume";
        if (isRecreatedSafely || edit.how === "new-build") continue;
        const { object } = edit.before;
        const reports = [
          ...reportsOf(change, edit),
          ...unheededIn(change, edit),
          ...remountsIn(edit),
          ...doubtfulEditsIn(change, edit),
        ];
        for (const report of reports) {
          const claimChange = change.claimChanges.find(
            ({ holder, action }) => holder === object && action === "refuse",
          );
          yield {
            ...report,
            subject: edit.after.object,
            claims: claimsAtStake(change.before, object),
            claimChange,
            isRefusal: true,
          };
        }
      }
    },
  },
};

function safeRouteOf(change: Change, object: KubeObject, field: string): string {
  const { kind } = object;
  if (isOperated(object))
    return `Undo the edit, since deleting this one can destroy its disks. ${ownWayOf(object.operator)}`;
  if (change.losesData(object)) return "Undo the edit: if you re-create it, its pods start without their data.";
  if (field === ATTRIBUTES_CLASS) return "Name a class that has the settings you want.";
  if (field === "volumeClaimTemplates" && change.moves.some(({ next }) => next?.owner === object))
    return "Bring its claims in line first, which `claimcheck move` plans.";
  return SAFE_ROUTES[kind] ?? RECREATE_ROUTE;
}

function reportsOf(change: Change, edit: Edit): Report[] {
  const before = edit.before.object;
  const object = edit.after.object;
  const oldFile = fileOf(before.value.origin);
  const where =
    !before.site.build && oldFile !== fileOf(object.value.origin) ? ` in ${change.after.label(oldFile)}` : "";
  return edit.refusals.map(({ field, differences, why, isInvalid }) => {
    const [first] = differences;
    return {
      at: differences.find(({ after }) => after)?.after ?? nearestWritten(object, first.path),
      about: field,
      message:
        `The API server will refuse this change to ${object.title}: ${why}. ` +
        `${first.path.filter((step) => typeof step === "string").at(-1) ?? field} was ${show(first.before)}${where}. ` +
        (edit.isForced ? "It will then be re-created by force, which can destroy its data. " : "") +
        (isInvalid ? "Correct it." : safeRouteOf(change, object, field)),
      fixes: () => [restoreValue(change, edit, { field, differences })],
    };
  });
}

/** A Job or a bare Pod that is given another claim. */
function remountsIn(edit: Edit): Report[] {
  const before = edit.before.object;
  const after = edit.after.object;
  if (!(before instanceof Workload && after instanceof Workload) || !after.mustBeRecreated) return [];
  if (!isPatched(edit) || after.spec("ttlSecondsAfterFinished")) return [];
  const old = before.volumes.flatMap(({ claimName }) => claimName ?? []);
  const at = after.volumes
    .flatMap(({ claimName }) => claimName ?? [])
    .find(({ string }) => string !== undefined && old.every((one) => (one.string ?? string) !== string));
  if (!at) return [];
  const message =
    `${after.title} now mounts claim "${at.text ?? ""}", but its pod is immutable. Unless the old one is gone, the API ` +
    `server will refuse this change. ${RECREATE_ROUTE}`;
  return [{ at, about: "volumes", severity: "info", message }];
}

/** The edits of a claim that are refused or not according to a class that nothing shows. */
function doubtfulEditsIn({ before: past, after: graph }: Change, edit: Edit): Report[] {
  const before = edit.before.object;
  const after = edit.after.object;
  if (!(before instanceof Claim && after instanceof Claim) || !isPatched(edit) || edit.refusals.length > 0) return [];
  const title = capitalised(after.title);
  const { name, definitions, isUnknown } = classOf(graph, after);
  const reports: Report[] = [];
  if (after.className && !isUnknown && !before.className && classOf(past, before).name === undefined) {
    const message =
      `${title} gets class "${name ?? ""}", but the live claim got the cluster's default. Unless that is the same, the API server ` +
      "will refuse this change. `claimcheck init` records the default.";
    reports.push({ at: after.className, about: "storageClassName", severity: "info", message });
  }
  if (after.size && (after.bytes ?? 0) > (before.bytes ?? Infinity) && definitions.length === 0 && !isUnknown) {
    // A class that only labels written volumes often does not exist at all.
    const isWritten = isStatic(graph, after) && volumesOf(past, before).volumes.some(({ site }) => !site.isLive);
    const message = isWritten
      ? `${title} grows, but its volume is written by hand. Unless the cluster has a class "${name ?? ""}" that ` +
        "allows expansion, the API server will refuse this change. Leave the request as it was."
      : `${title} grows, but ${name ? `class "${name}"` : "the default class"} is not in these manifests. Unless it has ` +
        "allowVolumeExpansion: true, the API server will refuse this change.";
    reports.push({ at: after.size, about: "size", severity: "info", message });
  }
  return reports;
}

const isPatched = ({ update }: Edit) => update.mode === "patch" || update.mode === "replace";

/** The edits of a custom resource that are accepted, and then not carried out. */
function unheededIn(change: Change, edit: Edit): Report[] {
  const { object } = edit.after;
  const isDestroyed = ({ claim }: StorageEdit) =>
    change.claimChanges.some((claimChange) => claimChange.claim === claim && claimChange.cause === "forced");
  return edit.storageEdits.flatMap((one): Report | [] => {
    const outcome = isDestroyed(one) ? undefined : outcomeInWords(one);
    if (outcome === undefined) return [];
    const refusal = refusalOf(one);
    const { path, before, after } = one.difference;
    return {
      at: after ?? nearestWritten(object, path),
      about: refusal.field,
      severity: one.response === "new-claims" ? "info" : undefined,
      message: `The API server will accept this change to ${object.title}, but ${outcome} ${String(path.at(-1))} was ${show(before)}.`,
      fixes: () => [restoreValue(change, edit, refusal)],
    };
  });
}

function outcomeInWords({ claim, what, response }: StorageEdit): string | undefined {
  const { name, ignoresAll, growsOnlyWith } = claim.owner.operator;
  if (response === "stalls") return `${name} fails on ${WORDS[what]} until the edit is undone.`;
  if (response === "new-claims") return `${name} gives ${WORDS[what]} only to the claims that it makes from now on.`;
  if (response !== "ignored") return undefined;
  const wayToGrow = growsOnlyWith ? ` Set ${growsOnlyWith.name}.` : " Grow each of them by hand.";
  const advice = what === "growth" ? wayToGrow : "";
  return `${name} ignores ${WORDS[what]}${ignoresAll ? ", and with it every other change to its storage" : ""}, so its claims stay as they are.${advice}`;
}

function nearestWritten(object: KubeObject, path: readonly Step[]): Value {
  return path.length <= 1 ? object.heading : (object.value.get(...path) ?? nearestWritten(object, path.slice(0, -1)));
}

function show(value: Value | undefined): string {
  const text = value ? withoutCredentials(JSON.stringify(value)) : "not set";
  return text.length > 120 ? `${text.slice(0, 119)}…` : text;
}
