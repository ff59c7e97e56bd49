import type { Change } from "../changes/change";
import { idOfClaim } from "../changes/claims/stakes";
import { titleOfDisk } from "../changes/mounts/disks";
import type { LostMount } from "../changes/mounts/lost-mounts";
import type { Restart } from "../changes/mounts/restarts";
import { restoreContainer } from "../fixes/restore-container";
import { restoreMount } from "../fixes/restore-mount";
import { restoreValue } from "../fixes/restore-value";
import { claim, database, RECREATE } from "./examples";
import { note } from "./notes";
import type { ChangeReport, Rule } from "./rule";

const inFolder = (subPath: string, image?: string) => [
  database({ image, spec: RECREATE, mount: { subPath } }),
  claim("data"),
];

export const dataLeftBehind: Rule = {
  id: "data-left-behind",
  severity: "warning",
  faults: ["data-not-kept"],
  summary: "A change since the git revision has a container look for its data in another place.",
  symptom: "The pod starts as if it were new, with an empty database. Nothing reports an error.",
  cause:
    "The claim stays, but the container gets an `emptyDir`, another claim or no mount in its place. Or it keeps the claim, and " +
    "`subPath`, `mountPath` or a setting such as `PGDATA` now leads to another directory.\n\n" +
    "**The old data is still on the volume.** Do not delete the claim. Put the old value back, and the data returns, though " +
    "without what was written in between. To move it on purpose, scale the workload to 0, move the files from a pod that mounts " +
    "the whole claim, and then apply the change.",
  limits:
    "It takes the git revision for what is live: HEAD in the editor, `--since REF` on the command line. It counts for any image, " +
    "unless the mount is read-only or a Job's; a setting such as `PGDATA` needs a [known image](../images.md). A host path or an " +
    "NFS export counts where something else takes its place, and `volumeMounts` that the revision has at the pod's level count as " +
    "the last container's. Quiet where the new claim is bound to the old volume, or is a clone " +
    "or a restore of it; where the container goes too; where only a sidecar gives the claim up; and for a new `mountPath` that a " +
    "setting names. Where a new init container may move the data, or a new image may look at the new path, the rule is quiet, and " +
    "the plan lists the change as not compared. Where the claim leaves the manifests, " +
    "[`claim-dropped`](claim-dropped.md) speaks.",
  restsOnDocumentation: "A simulated kubelet has no directories. The suite shows only that it is given another one.",
  example: { committed: inFolder("db"), bad: inFolder("postgres"), good: inFolder("db", "postgres:17.6") },
  fixes: [restoreValue],
  hides: "all",
  check: {
    *change(change) {
      for (const loss of change.lostMounts) yield reportOf(change, loss);
      for (const restart of change.restarts) {
        if (restart.finds === "other-version") continue;
        const { containers, mounts, cause } = restart;
        yield {
          subject: containers.after.workload,
          claims: [idOfClaim(mounts.after.claimName, containers.after.workload)],
          at: cause,
          about: mounts.after.claimName,
          message: `${containers.after.workload.title} will start without its data. ${faultOf(restart)} The old data stays on the claim, unused. Put the old value back, or move the files first.`,
          notes: [note(mounts.after.mount.pathValue, "The claim is mounted here")],
          fixes: () => [restoreContainer(change, restart)],
        };
      }
    },
  },
};

const shown = (place = "/") => (place === "/" ? "the top" : `"${place.slice(1)}"`);

function faultOf(restart: Restart): string {
  const { before, after } = restart.mounts;
  if (restart.finds === "other-subpath") {
    const was = shown(before.mount.directory);
    const is = shown(after.mount.directory);
    return `It had ${was} of ${after.title} at ${after.mount.path ?? ""}, and will now find ${is} there.`;
  }
  const { data, servers } = restart;
  const is = data.after.on === "claim" ? shown(data.after.place) : `${data.after.path}, which is not on it`;
  return `${servers.after.image.server} has its data in ${shown(data.before.place)} of ${after.title}, and will now look in ${is}.`;
}

function reportOf(change: Change, loss: LostMount): ChangeReport {
  const { workloads, path, old, cause } = loss;
  // A source that the pod names itself goes by its workload's name.
  const name = old.claimName ?? workloads.before.displayName;
  return {
    subject: workloads.after,
    claims: [idOfClaim(name, workloads.before)],
    at: cause,
    about: name,
    message:
      `${workloads.after.title} will start without its data: it had ${titleOfDisk(old)} at ${path}, and ${outcomeOf(loss)}. ` +
      "Put the old volume back, or move the data first.",
    fixes: () => [restoreMount(change, loss)],
  };
}

function outcomeOf({ finds, next, cause }: LostMount): string {
  if (next) return `gets ${titleOfDisk(next)} there`;
  if (finds === "other-node") return `now runs on node "${cause.text ?? ""}", which has a directory of its own`;
  if (finds === "other-path") return `now mounts it at ${cause.text ?? "another path"}`;
  return finds === "empty-volume" ? "gets a volume that goes with the pod" : "gets no volume there";
}
