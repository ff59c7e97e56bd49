import { capitalised } from "../source/wording";
import { deliveryOf } from "../builds/deliveries";
import { toolOf } from "../builds/sources";
import { claimsHeldBy } from "../changes/claims/held-claims";
import { survivalOf } from "../changes/claims/removal-outcome";
import { claim, EBS, storageClass } from "./examples";
import type { Rule } from "./rule";

const onClass = (reclaimPolicy: string) => [
  claim("data", { storageClassName: "disk" }),
  { ...(storageClass("disk", EBS) as object), reclaimPolicy },
];

export const claimUnprotected: Rule = {
  id: "claim-unprotected",
  severity: "warning",
  isOff: true,
  faults: ["claim-deleted"],
  summary: "One merge that removes a claim from the manifests would destroy its disk.",
  symptom: "Nothing, until a file is deleted or a folder is renamed by mistake.",
  cause: "The tool that delivers the claim prunes it, and its volume's reclaim policy is Delete.",
  limits:
    "Quiet for a `disposable` claim, and where the policy is not known. No marker keeps a claim whose Namespace is deleted.",
  example: { config: { rules: { "claim-unprotected": "warning" } }, bad: onClass("Delete"), good: onClass("Retain") },
  fixes: [],
  check: {
    *object(graph, holder) {
      const exposed = claimsHeldBy(graph, holder).filter(
        (held) =>
          survivalOf(graph, held).survives === false && !graph.config(holder).isDisposable(holder.namespace, held.name),
      );
      for (const subject of new Set(exposed.map((held) => held.claim))) {
        const { marker } = toolOf(deliveryOf(holder));
        const marking = marker ? `, or annotate ${holder.title} with ${marker.key}: ${marker.value}` : "";
        yield {
          at: subject.heading,
          about: subject.displayName,
          message: `${capitalised(subject.title)} will lose its disk if it ever leaves the manifests. Give its volume the reclaim policy Retain${marking}.`,
        };
      }
    },
  },
};
