import { basename } from "node:path/posix";
import { asWritten, type Value } from "../source/value";
import type { Build, KubeObject } from "../kubernetes/object";
import { isOperated } from "../kubernetes/operated";
import { closestTo, isSimilarName } from "../kubernetes/similarity";
import { Claim } from "../kubernetes/storage";
import { KEY } from "../index/keys";
import { mentionsOf, unreadBeside } from "../storage/custom-resources";
import { canSee, isNeighbour, mayPart, neighbourhoodOf, type Graph } from "../graph/graph";
import { mountsOf, templatesBehind, usersOf, type Mount } from "../storage/mounts";
import { operatorClaimsNamed } from "../storage/operators";
import { resolve } from "../graph/references";
import { committedClaim } from "../fixes/committed";
import { createClaim } from "../fixes/create-claim";
import { listFile, unlistedBeside } from "../fixes/list-file";
import { restorationsOfMissing, restoreMissingClaim } from "../fixes/restore-missing-claim";
import { useSimilarName } from "../fixes/use-similar-name";
import { claim, deployment, RECREATE } from "./examples";
import { cause, note } from "./notes";
import type { Report, Rule } from "./rule";

const mounting = (name: string) => [deployment("web", { ...RECREATE, claims: [name] }), claim("uploads")];

export const claimNotFound: Rule = {
  id: "claim-not-found",
  severity: "info",
  faults: ["claim-missing"],
  summary: "A pod or an operator's resource names a claim that no manifest defines.",
  symptom: 'The pod stays Pending: `persistentvolumeclaim "upload" not found`.',
  cause:
    "The claim may exist only in the cluster, so this is info. It is a warning on evidence in the same build or folder: a " +
    "claim that nothing mounts, whose name is within two edits or differs by a dashed suffix, or a claim of the same " +
    "name in another namespace. It is info too where only another app has the claim, and nothing shows that they share a namespace, and where a " +
    "kustomization lists the workload's file or the claim's, but not the other beside it.",
  limits:
    "Quiet where a StatefulSet or a known operator makes the claim, where `externalClaims` or the snapshot lists it, and where something " +
    "that could not be read may make it: a part of the same build, or a release in the same namespace.",
  example: { bad: mounting("upload"), good: mounting("uploads") },
  fixes: [useSimilarName, createClaim, restoreMissingClaim, listFile],
  hides: [
    "rwo-multi-replica",
    "rwo-rolling-update",
    "rwo-shared-claim",
    "rwop-multi-pod",
    "host-path-diverges",
    "placement-conflict",
    "node-name-late-binding",
    "zonal-immediate-binding",
  ],
  isOmission: true,
  check: {
    *workload(graph, workload) {
      for (const mount of mountsOf(graph, workload)) {
        if (!mount.isUnknown && mount.matches.length === 0) yield* report(graph, workload, mount.claimName, mount);
        else yield* reportUnlisted(graph, mount) ?? reportBorrowing(graph, mount);
      }
    },

    *object(graph, resource) {
      for (const claimName of isOperated(resource) ? resource.claimNames : []) {
        const { matches, isUnknown } = resolve(graph, resource, "PersistentVolumeClaim", claimName.string);
        if (!isUnknown && matches.length === 0) yield* report(graph, resource, claimName);
      }
    },
  },
};

function report(graph: Graph, user: KubeObject, claimName: Value, mount?: Mount): Report[] {
  const name = claimName.string;
  if (!name || graph.config(user).isExternalClaim(name)) return [];
  if (templatesBehind(graph, user, name).length + operatorClaimsNamed(graph, user, name).length > 0) return [];
  const committed = committedClaim(graph, user, name);
  const explained = explain(graph, user, claimName, mount, committed !== undefined);
  const fixes: Report["fixes"] = (change) => [
    ...(change && committed ? restorationsOfMissing(change, committed) : []),
    ...(explained.fixes?.() ?? []),
  ];
  const found = { ...explained, at: claimName, about: name, fixes };
  // Evidence of a typo outweighs an unread build, unless the claim is named after that.
  const mayMakeIt = ({ label }: Build) => found.severity === undefined || name.includes(label);
  return unreadBeside(graph, user).some(mayMakeIt) ? [] : [found];
}

/** A kustomization has the workload or its claim, and the other lies beside it in a file that is not listed. */
function reportUnlisted(graph: Graph, mount: Mount): Report[] | undefined {
  const { workload, claimName, matches } = mount;
  const [claim] = matches;
  const name = claimName.text ?? "";
  if (!claim || !matches.every((one) => mayPart(workload, one)) || graph.config(workload).isExternalClaim(name))
    return undefined;
  const ofWorkload = matches.map((one) => unlistedBeside(workload, one)).find(Boolean);
  const unlisted = ofWorkload ?? (workload.site.build?.partial ? undefined : unlistedBeside(claim, workload));
  if (!unlisted) return undefined;
  // A copy of a workload that the build has, or a patch of it.
  if (ofWorkload && graph.beside(KEY.named(workload.kind, workload.name), claim).some(({ site }) => site.build))
    return [];
  const advice = `${graph.label(unlisted.kustomization)} does not list ${basename(unlisted.file)}. If it is wanted, list it under resources.`;
  const isInDoubt =
    !ofWorkload && graph.beside(KEY.named(claim.kind, name), claim).filter(({ site }) => !site.build).length > 1;
  return [
    {
      at: claimName,
      about: name,
      message: ofWorkload
        ? `${workload.title} will not be deployed with ${claim.title}, since ${advice}`
        : `The pods of ${workload.title} will stay Pending unless the cluster has ${claim.title}, since ${advice}`,
      notes: [note(claim.heading, "The claim is defined here")],
      fixes: () => (isInDoubt ? [] : [listFile(graph, mount, unlisted)]),
    },
  ];
}

/** The name leads only to another app's claim, and nothing shows that the two go to one namespace. */
function reportBorrowing(graph: Graph, { workload, claimName, matches }: Mount): Report[] {
  const [claim] = matches;
  if (!claim || claim.site.isLive || workload.site.build?.partial || !matches.every((one) => mayPart(workload, one)))
    return [];
  const name = claimName.text ?? "";
  const isOfAnApp = graph
    .unordered(KEY.workloads, neighbourhoodOf(claim.site))
    .some((user) => isNeighbour(claim, user));
  if (!isOfAnApp || graph.config(workload).isExternalClaim(name) || unreadBeside(graph, workload).length > 0) return [];
  return [
    {
      at: claimName,
      about: name,
      message:
        `The pods of ${workload.title} will stay Pending unless ${claim.title} goes to their namespace. It is defined only ` +
        "elsewhere. Name the namespace in both, or give the workload a claim of its own.",
      notes: [note(claim.heading, "The claim is defined here")],
    },
  ];
}

function explain(
  graph: Graph,
  user: KubeObject,
  claimName: Value,
  mount: Mount | undefined,
  isCommitted: boolean,
): Omit<Report, "at"> {
  const name = claimName.text ?? "";
  const waits = mount ? `The pods of ${user.title} will stay Pending` : `The operator of ${user.title} will wait`;
  const missing = `${waits}, since claim "${name}"`;
  const neighbours = graph.beside(KEY.all("PersistentVolumeClaim"), user).filter((one) => one instanceof Claim);

  // Kustomize renames only the references that it can resolve, so a slip misses the claim's prefix too.
  const isLike = ({ name: built = name, nameValue }: Claim) =>
    isSimilarName(name, built) || isSimilarName(name, (nameValue && asWritten(nameValue)) ?? built);
  const isCandidate = (other: Claim) =>
    canSee(user, other) && isLike(other) && usersOf(graph, other).length === 0 && mentionsOf(graph, other).length === 0;
  const similar = closestTo(name, neighbours.filter(isCandidate), ({ displayName }) => displayName);
  if (similar) {
    // `data-2` is no slip for `data-1`, but a claim that has yet to be made.
    const isSibling = name.replace(/\d+/g, "0") === similar.displayName.replace(/\d+/g, "0");
    return {
      severity: "warning",
      message: `${missing} is not defined. Nothing mounts ${similar.title}. Correct the name.`,
      notes: [cause(similar.nameValue, `Nothing mounts ${similar.title}`)],
      fixes: () => [
        isSibling ? undefined : useSimilarName(graph, user, [claimName], similar),
        mount && createClaim(graph, mount),
      ],
    };
  }
  const elsewhere = neighbours.find((other) => other.name === name);
  if (elsewhere) {
    const [theirs, own] = [elsewhere, user].map(({ namespace = "" }) => `"${namespace}"`);
    return {
      severity: "warning",
      message: `${missing} is in namespace ${theirs ?? ""}, not ${own ?? ""}. Put them in one namespace.`,
      notes: [note(elsewhere.value.get("metadata", "namespace"), "The claim is in this namespace")],
      fixes: () => [mount && createClaim(graph, mount)],
    };
  }
  const advice = isCommitted
    ? "The git revision has it, so put it back."
    : "If it is made elsewhere, list it under externalClaims.";
  return {
    message: `${waits} unless the cluster has claim "${name}". These manifests do not define it. ${advice}`,
    fixes: () => [mount && createClaim(graph, mount)],
  };
}
