import { imageOf, versionedName } from "../databases/servers";
import { idOfClaim } from "../changes/claims/stakes";
import { restoreContainer } from "../fixes/restore-container";
import { restoreValue } from "../fixes/restore-value";
import { capitalised } from "../source/wording";
import { claim, database, RECREATE } from "./examples";
import { note } from "./notes";
import type { Rule } from "./rule";

const running = (image: string) => [
  database({ image, spec: RECREATE, env: { PGDATA: "/var/lib/postgresql/data/pgdata" } }),
  claim("data"),
];

export const dataVersionMismatch: Rule = {
  id: "data-version-mismatch",
  severity: "warning",
  faults: ["server-fails"],
  summary: "A change since the git revision starts a server on data that its version cannot open.",
  symptom:
    "The new pod restarts for ever: `FATAL: database files are incompatible with server`. Where the new version has " +
    "another default directory, it may start empty instead.",
  cause:
    "PostgreSQL opens only the data of its own major version. MySQL, MongoDB, RabbitMQ and Elasticsearch upgrade in place, " +
    "but cannot skip certain series, and most cannot go back. A bot that raises tags knows none of this. Bitnami's images also lay " +
    "their data out in another way than the official ones.\n\n" +
    "**The data is intact,** so do not delete the claim or empty the directory to get the pod to start. Put the old tag " +
    "back. Then dump with the old version and restore into a new directory, run `pg_upgrade`, or go one series at a time.",
  limits:
    "It takes the git revision for what is live, and needs a version in both tags. The image must be [known](../images.md), or be " +
    "named after one of those servers and mount a claim at a path that is too. Quiet " +
    "where the image upgrades in place, and where an init container that mounts the claim runs something new, which the plan lists as not compared. A Secret under " +
    "`envFrom` does not quiet it: wherever on the claim that puts the data, it is the old version's.",
  restsOnDocumentation:
    "A simulated kubelet runs no program. Two real PostgreSQL majors are tested apart; the rest is from manuals.",
  example: { committed: running("postgres:17.5"), bad: running("postgres:18.1"), good: running("postgres:17.6") },
  fixes: [restoreValue],
  hides: "all",
  check: {
    *change(change) {
      for (const restart of change.restarts) {
        if (restart.finds !== "other-version") continue;
        const { servers, data, mounts, why, cause } = restart;
        const { workload } = restart.containers.after;
        const isSamePlace = data.after.on === "claim" && data.after.place === data.before.place;
        const outcome =
          (data.before.doubt ?? data.after.doubt)
            ? "will exit or start empty"
            : isSamePlace
              ? "will not start"
              : `will look in ${data.after.path}, and exit or start empty`;
        yield {
          subject: workload,
          claims: [idOfClaim(mounts.after.claimName, workload)],
          at: cause,
          about: mounts.after.claimName,
          message:
            `${versionedName(servers.after.image)} in ${workload.title} ${outcome}. ${capitalised(mounts.after.title)} holds the data of ` +
            `${versionedName(servers.before.image)}, and ${why}. Keep the old image until the data is upgraded.` +
            (imageOf(change.after, restart.containers.after)
              ? ""
              : " This takes the image's tags for the server's versions."),
          notes: [note(mounts.after.mount.pathValue, "The claim is mounted here")],
          fixes: () => [restoreContainer(change, restart)],
        };
      }
    },
  },
};
