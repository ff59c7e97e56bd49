import { capitalised } from "../source/wording";
import { protectionOf } from "../storage/backups/protection";
import { claimsHeldBy } from "../changes/claims/held-claims";
import { claim, NO_BACKUP_RUNS, schedule } from "./examples";
import type { Rule } from "./rule";

export const claimNotBackedUp: Rule = {
  id: "claim-not-backed-up",
  severity: "warning",
  isOff: true,
  faults: ["no-backup"],
  summary: "No backup covers a claim.",
  symptom: "Nothing, until the disk is lost.",
  cause:
    "No schedule of a [known tool](../backups.md) selects the claim. `claimcheck inventory` lists all such claims.",
  limits:
    "Quiet for a `disposable` claim, and where something that cannot be read may cover it. It sees no backup outside the manifests.",
  restsOnDocumentation: NO_BACKUP_RUNS,
  example: {
    config: { rules: { "claim-not-backed-up": "warning" } },
    bad: [claim("data")],
    good: [claim("data"), schedule({})],
  },
  fixes: [],
  check: {
    *object(graph, holder) {
      const exposed = claimsHeldBy(graph, holder).filter(({ claim: subject, name }) => {
        const { backups, doubt } = protectionOf(graph, subject, { name });
        return (
          backups.length === 0 && doubt === undefined && !graph.config(holder).isDisposable(holder.namespace, name)
        );
      });
      for (const subject of new Set(exposed.map((held) => held.claim))) {
        const message = `${capitalised(subject.title)} has no backup. Set one up, or list the claim under disposable in .claimcheck.yaml.`;
        yield { at: subject.heading, about: subject.displayName, message };
      }
    },
  },
};
