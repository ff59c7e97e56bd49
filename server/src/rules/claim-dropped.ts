import { fileOf, firstWriterOf } from "../source/origin";
import type { Value } from "../source/value";
import { generatedPrefix } from "../kubernetes/binding";
import { isOperated } from "../kubernetes/operated";
import { buildOf } from "../builds/build";
import { canSee } from "../graph/graph";
import type { Change } from "../changes/change";
import { idOfClaim } from "../changes/claims/stakes";
import type { Drop } from "../changes/mounts/dropped";
import { editsThatDrop, restorationsOfClaim, restoreClaim } from "../fixes/restore-claim";
import { isWorkload } from "../kubernetes/workload";
import { claim, deployment, RECREATE } from "./examples";
import { cause } from "./notes";
import type { ChangeReport, Rule } from "./rule";

const mounting = (...claims: string[]) => [
  deployment("db", { ...RECREATE, claims }),
  ...claims.map((name) => claim(name)),
];

export const claimDropped: Rule = {
  id: "claim-dropped",
  severity: "warning",
  faults: ["claim-abandoned"],
  summary: "A claim is removed, renamed or moved while its workload lives on.",
  symptom:
    "The pods start on an empty volume. If the old claim is pruned, as Flux, Argo CD and Helm do, its disk is destroyed.",
  cause:
    "A claim is known by its namespace and name, so under another it is a new claim. Renaming a release renames the " +
    "claims that its chart makes, and turning a Deployment into a StatefulSet makes claims of other names. Keep the old " +
    "claim until its data is copied. Or let " +
    "[`claimcheck move`](../move.md) bind its volume under the new name or namespace, or copy it to the new class. The plan gives the command.",
  limits:
    "It compares with HEAD in the editor, and with `--since REF` on the command line. A workload lives on under another " +
    "name if a new one in its place, or in its namespace, runs the same program. Removing a whole app is deliberate, and only `claimcheck plan` " +
    "lists it. Quiet where a new claim names the old volume or clones the old claim, where the old claim is still mounted " +
    "and nothing deletes it, and where `externalClaims` lists it. A claim that moves out of the checked folders counts as gone.",
  example: { committed: mounting("data"), bad: mounting("db-data"), good: mounting("data", "db-data") },
  fixes: [restoreClaim],
  hides: "all",
  givesWayTo: "data-left-behind",
  isOmission: true,
  check: {
    *change(change) {
      for (const drop of change.drops) {
        if (!change.settings.isExternal(idOfClaim(drop.claimChange.name, drop.workload))) yield reportOf(change, drop);
      }
    },
  },
};

function reportOf(change: Change, drop: Drop): ChangeReport {
  const { claimChange, workload, mount, replacement } = drop;
  const { claim: old, reason, trigger } = claimChange;
  const mover = replacement && !replacement.owner ? replacement : workload;
  const moved = canSee(old, mover) ? undefined : mover.value.get("metadata", "namespace");
  const source = firstWriterOf(old.value.origin);
  const where = source.standsFor === undefined ? ` from ${change.after.label(fileOf(source))}` : "";
  const stays = isWorkload(old.owner)
    ? `The data stays in the claims ${generatedPrefix(old) ?? ""}-N.`
    : `${reason} The data stays in it.`;
  return {
    subject: workload,
    claims: [idOfClaim(claimChange.name, claimChange.holder)],
    claimChange,
    at:
      (claimChange.cause === "template-gone" ? undefined : trigger) ??
      moved ??
      (isOperated(workload) && !claimChange.successor ? workload.nameValue : undefined) ??
      replacement?.heading ??
      switchOf(change, drop) ??
      mount?.claimName ??
      workload.heading,
    within: replacement?.owner ? undefined : replacement,
    about: old.displayName,
    message:
      `${workload.title} will start ${replacement ? "on an empty volume" : "without its data"}, since ${old.title}${where} ` +
      `${moved ? `leaves namespace "${old.namespace ?? ""}"` : "is gone"}. ` +
      `${claimChange.action === "orphan" ? stays : reason} Keep the claim until its data is moved.`,
    notes: [replacement && cause(mount?.claimName, `${workload.title} now mounts this`)],
    fixes: () => restorationsOfClaim(change, drop),
  };
}

/** The value that had a chart stop printing the claim, where the templates are as they were. */
function switchOf(change: Change, drop: Drop): Value | undefined {
  const build = buildOf(drop.claimChange.holder);
  if (!build || build.role === "manifests" || build.isTemplate(fileOf(drop.claimChange.at))) return undefined;
  return editsThatDrop(change, drop)[0]?.after;
}
