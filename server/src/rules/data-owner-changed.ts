import { idOfClaim } from "../changes/claims/stakes";
import { runAsOwner } from "../fixes/run-as-owner";
import { claim, database, RECREATE } from "./examples";
import { note } from "./notes";
import type { Rule } from "./rule";

const runningAs = (runAsUser: number, image?: string) => [
  database({
    image,
    spec: RECREATE,
    env: { PGDATA: "/var/lib/postgresql/data/pgdata" },
    container: { securityContext: { runAsUser } },
    pod: { securityContext: { fsGroup: 999 } },
  }),
  claim("data"),
];

const ADD_CHOWN = "change their owner in an init container";

const ADVICE = {
  none: `Keep the old user, or ${ADD_CHOWN}.`,
  "not-enough": `fsGroup changes only their group, which is not enough here. Keep the old user, or ${ADD_CHOWN}.`,
  "not-applied": `With fsGroupChangePolicy: OnRootMismatch, the kubelet leaves them as they are. Keep the old user, or ${ADD_CHOWN}.`,
};

export const dataOwnerChanged: Rule = {
  id: "data-owner-changed",
  severity: "warning",
  faults: ["server-fails"],
  summary: "A change since the git revision runs a container as a user who does not own its files.",
  symptom:
    "The new pod restarts for ever with `Permission denied`. PostgreSQL says `data directory has wrong ownership`.",
  cause:
    "Files keep the owner that wrote them. A new `runAsUser`, or an image with another USER, does not change that. `fsGroup` opens " +
    "them to a group, which is enough for most programs, but not for one that must own its directory.\n\n" +
    "**The data is intact,** so do not delete the claim. Put the old user back, or add an init container that runs " +
    "`chown -R` on the mount as root.",
  limits:
    "It takes the git revision for what is live. Quiet where the container starts as root, where an init container that mounts the " +
    "claim runs `chown` or `chmod` or is root, and where `fsGroup` is set. That does not quiet it for PostgreSQL, nor where the " +
    "git revision needed a `chown` beside its `fsGroup`. Only info where the old user was the unknown image's own, and on a file server.",
  restsOnDocumentation: "A simulated kubelet runs no program. A real PostgreSQL is tested apart, under two users.",
  example: { committed: runningAs(999), bad: runningAs(1000), good: runningAs(999, "postgres:17.6") },
  fixes: [runAsOwner],
  check: {
    *change(change) {
      for (const one of change.ownerChanges) {
        const { containers, mount, owner, user, cause, fsGroup, unless } = one;
        const { workload } = containers.after;
        const whose = owner === undefined ? "the image's own user" : owner === 0 ? "root" : `user ${owner}`;
        yield {
          subject: workload,
          claims: [idOfClaim(mount.claimName, workload)],
          at: cause,
          about: mount.claimName,
          severity: unless ? "info" : undefined,
          message:
            `${workload.title} will not be able to use its files${unless ? `, unless ${unless}` : ""}. It now runs as user ${user}, but ` +
            `${whose} wrote what is on ${mount.title}. ${ADVICE[fsGroup]}`,
          notes: [note(mount.mount.pathValue, "The claim is mounted here")],
          fixes: () => [runAsOwner(change.after, one)],
        };
      }
    },
  },
};
