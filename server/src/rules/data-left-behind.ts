import { restartsOf, type Restart } from "../changes/mounts/restarts";
import { restoreContainer } from "../fixes/restore-container";
import { restoreValue } from "../fixes/restore-value";
import { claim, database, RECREATE } from "./examples";
import { note } from "./notes";
import type { Rule } from "./rule";

const inFolder = (subPath: string, image?: string) => [
  database({ image, spec: RECREATE, mount: { subPath } }),
  claim("data"),
];

export const dataLeftBehind: Rule = {
  id: "data-left-behind",
  severity: "warning",
  summary: "A change since the git revision has a container look in another directory of its claim.",
  symptom: "The pod starts as if it were new, with an empty database. Nothing reports an error.",
  cause:
    "The claim stays, but `subPath`, `mountPath` or a setting such as `PGDATA` now leads to another place on it.\n\n" +
    "**The old data is still on the volume.** Do not delete the claim. Put the old value back, and the data returns, though " +
    "without what was written in between. To move it on purpose, scale the workload to 0, move the files from a pod that mounts " +
    "the whole claim, and then apply the change.",
  limits:
    "It takes the git revision for what is live: HEAD in the editor, `--since REF` on the command line. A changed `subPath` " +
    "counts for any image, unless the mount is read-only or a Job's; the rest needs a [known image](../images.md). Quiet where the " +
    "place on the volume is the same, and where an init container that mounts it has changed too. `claimcheck plan` fails on it, " +
    "unless `--allow` names the claim.",
  restsOnDocumentation: "A simulated kubelet has no directories. The suite shows only that it is given another one.",
  example: { committed: inFolder("db"), bad: inFolder("postgres"), good: inFolder("db", "postgres:17.6") },
  fixes: [restoreValue],
  hides: "all",
  failsPlan: true,
  check: {
    *change(change) {
      for (const restart of restartsOf(change)) {
        if (restart.finds === "other-version") continue;
        const { containers, mounts, cause } = restart;
        yield {
          subject: containers.after.workload,
          at: cause,
          about: mounts.after.claimName,
          message: `${faultOf(restart)} The old data stays on the claim, unused. Put the old value back, or move the files first.`,
          notes: [note(mounts.after.mount.pathValue, "The claim is mounted here")],
          fixes: () => [restoreContainer(change, restart)],
        };
      }
    },
  },
};

const shown = (place = "/") => (place === "/" ? "the top" : `"${place.slice(1)}"`);

function faultOf(restart: Restart): string {
  const { title } = restart.containers.after.workload;
  const { before, after } = restart.mounts;
  if (restart.finds === "other-subpath") {
    const [was, is] = [shown(before.mount.directory), shown(after.mount.directory)];
    return `${title} had ${was} of ${after.title} at ${after.mount.path ?? ""}, and will now find ${is} there.`;
  }
  const { data, servers } = restart;
  const is = data.after.on === "claim" ? shown(data.after.place) : `${data.after.path}, which is not on it`;
  return `${servers.after.image.server} in ${title} has its data in ${shown(data.before.place)} of ${after.title}, and will now look in ${is}.`;
}
