import { capitalised } from "../source/wording";
import { generatedPrefix } from "../kubernetes/binding";
import { OperatorClaim } from "../kubernetes/operated";
import { deliveryOf } from "../builds/deliveries";
import type { Claim } from "../kubernetes/storage";
import type { Graph } from "../graph/graph";
import { usersOf } from "../storage/mounts";
import type { ClaimChange } from "../changes/claims/claim-change";
import { idOfClaim } from "../changes/claims/stakes";
import { protectClaim } from "../fixes/protect-claim";
import { restorationsOfCause, restoreCause } from "../fixes/restore-cause";
import { claimSpec, statefulSet } from "./examples";
import { cause, note } from "./notes";
import type { Rule } from "./rule";
import { toolOf } from "../builds/sources";

const scaledTo = (replicas: number) => [
  statefulSet("db", {
    replicas,
    serviceName: "db",
    mounts: ["data"],
    volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claimSpec() }],
    persistentVolumeClaimRetentionPolicy: { whenScaled: "Delete" },
  }),
];

export const claimDestroyed: Rule = {
  id: "claim-destroyed",
  severity: "warning",
  faults: ["claim-deleted"],
  summary: "The manifests still want a claim, but delivering them deletes it.",
  symptom: "The claim is deleted, or stays Terminating until its pod restarts. The pod then starts on an empty volume.",
  cause:
    "Flux, Argo CD and Helm delete what an owner applied when that owner is renamed, replaced or reinstalled. Force deletes " +
    "a claim whose change the API server refuses, and so does uninstalling as remediation. A pruned Namespace takes all its " +
    "claims along, and a StatefulSet with `whenScaled: Delete` those of the pods that it gives up. A claim that is a hook is " +
    "deleted and made again at every upgrade. Markers that protect a claim count only once they have been applied, so merge them first.",
  limits:
    "It compares with HEAD in the editor, and with `--since REF` on the command line; a hook needs no comparison. Quiet for " +
    "a hook claim that only Jobs mount, which is scratch space, and for a scale-down of CloudNativePG or ECK, whose " +
    "other members have the data; `claimcheck plan` still lists those claims.",
  example: { committed: scaledTo(2), bad: scaledTo(1), good: scaledTo(3) },
  fixes: [restoreCause, protectClaim],
  hides: "all",
  check: {
    *change(change) {
      for (const claimChange of change.claimChanges) {
        const { action, cause: why, successor, trigger, claim, reason } = claimChange;
        if (!successor || !["destroy", "race", "release"].includes(action)) continue;
        // A hook is reported whether or not anything has changed. Where its volume is retained, only this fails the plan.
        if (why === "recreated" && !(action === "release" && lastingUserOf(change.before, claim))) continue;
        if (why === "template-gone") continue;
        yield {
          subject: successor,
          claims: [idOfClaim(claimChange.name, claimChange.holder)],
          claimChange,
          at: trigger ?? successor.heading,
          about: claim.displayName,
          message: `${subjectOf(claimChange)} ${action === "race" ? "may" : "will"} be deleted. ${reason} Undo this, or protect the data first.`,
          notes: [note(successor.heading, `The manifests still have ${successor.title}`)],
          fixes: () => [...restorationsOfCause(change, claimChange, successor), protectClaim(claimChange, successor)],
        };
      }
    },

    *claim(graph, claim) {
      const { mode, at } = toolOf(deliveryOf(claim)).update(claim, claim);
      const user = mode === "recreate" ? lastingUserOf(graph, claim) : undefined;
      if (!at || !user) return;
      yield {
        at,
        about: claim.displayName,
        message:
          `${user.workload.title} will lose its data at every upgrade. This annotation has ${claim.title} deleted and created ` +
          "again each time. Make it an ordinary claim.",
        notes: [cause(user.claimName, `${user.workload.title} mounts it here`)],
      };
    },
  },
};

const lastingUserOf = (graph: Graph, claim: Claim) => usersOf(graph, claim).find(({ workload }) => !workload.isBatch);

function subjectOf({ claim, cause: why }: ClaimChange): string {
  const isMadeByOperator = claim instanceof OperatorClaim;
  if (!claim.owner || (isMadeByOperator && !claim.isNumbered)) return capitalised(claim.title);
  const names = isMadeByOperator ? claim.displayName : `${generatedPrefix(claim) ?? claim.displayName}-N`;
  return `${why === "scaled-down" ? "Some of the claims" : "The claims"} ${names}`;
}
