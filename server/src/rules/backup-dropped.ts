import { titleOf } from "../storage/backups/protection";
import { idOfClaim } from "../changes/claims/stakes";
import { claim, deployment, NO_BACKUP_RUNS, RECREATE, schedule } from "./examples";
import { note } from "./notes";
import type { Rule } from "./rule";

const backedUp = (template: Parameters<typeof schedule>[0]) => [
  schedule({ defaultVolumesToFsBackup: true, ...template }),
  deployment("web", { ...RECREATE, claims: ["data"] }),
  claim("data"),
];

export const backupDropped: Rule = {
  id: "backup-dropped",
  severity: "warning",
  faults: ["no-backup"],
  summary: "A change since the git revision leaves a claim that lives on without its backup.",
  symptom: "Nothing fails. The last backup expires some weeks later, and then there is none.",
  cause: "A schedule is deleted or paused, or no longer selects the claim's namespace, labels or name.",
  limits:
    "It takes the git revision for what is live. Quiet where another [backup](../backups.md) takes over. Where one that cannot be " +
    "read may, the plan lists it as not compared. Only info where snapshots remain in the place of a copy.",
  restsOnDocumentation: NO_BACKUP_RUNS,
  example: {
    committed: backedUp({}),
    bad: backedUp({ labelSelector: { matchLabels: { app: "db" } } }),
    good: backedUp({ labelSelector: { matchLabels: { app: "web" } } }),
  },
  fixes: [],
  check: {
    *change(change) {
      for (const { next, lost, hasSnapshot, unless, within, at } of change.droppedBackups) {
        if (unless !== undefined) continue;
        const { name, holder, claim: subject } = next;
        yield {
          subject: holder,
          within,
          claims: [idOfClaim(name, holder)],
          at,
          about: subject.displayName,
          severity: hasSnapshot ? "info" : undefined,
          message:
            `Claim "${name}" will ${hasSnapshot ? "have only snapshots, which can go with its volume" : "no longer be backed up"}. ` +
            `${titleOf(lost)} covered it, and does not after this change. Keep that until another backup has run.`,
          notes: [note(subject.heading, "The claim is defined here")],
        };
      }
    },
  },
};
