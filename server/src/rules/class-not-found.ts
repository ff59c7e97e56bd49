import { capitalised } from "../source/wording";
import { isWellKnownClass } from "../kubernetes/provisioners";
import { closestTo, isTypo } from "../kubernetes/similarity";
import type { Claim } from "../kubernetes/storage";
import { KEY } from "../index/keys";
import { classOf } from "../storage/classes";
import type { Graph } from "../graph/graph";
import { isVolume, mayBindStatically, volumesOf } from "../storage/volumes";
import { useSimilarName } from "../fixes/use-similar-name";
import { claim, deployment, EBS, RECREATE, storageClass } from "./examples";
import { note } from "./notes";
import type { Report, Rule } from "./rule";

const naming = (storageClassName: string) => [
  claim("data", { storageClassName }),
  storageClass("encrypted", EBS),
  deployment("db", { ...RECREATE, claims: ["data"] }),
];

export const classNotFound: Rule = {
  id: "class-not-found",
  severity: "warning",
  faults: ["class-missing"],
  summary: "A claim names a storage class that does not exist.",
  symptom: 'The claim stays Pending: `storageclass.storage.k8s.io "encrytped" not found`.',
  cause:
    "The class is not defined, and it is either absent from the snapshot or within two edits of one that is defined. " +
    "A claim that names no class waits in the same way where the snapshot and the manifests have no default one.",
  limits:
    "Most classes live only in the cluster, so an undefined one is otherwise quiet. So is a name that a volume or the " +
    "configuration carries. A well-known name, or one with other digits, is not taken for a slip.",
  example: { bad: naming("encrytped"), good: naming("encrypted") },
  fixes: [useSimilarName],
  hides: [
    "access-mode-unsupported",
    "claim-cannot-bind",
    "zonal-immediate-binding",
    "node-name-late-binding",
    "placement-conflict",
  ],
  isOmission: true,
  check: {
    *claim(graph, claim) {
      const { className: at, site } = claim;
      const { name, definitions, isUnknown } = classOf(graph, claim);
      if (!at) return yield* withoutDefault(graph, claim);
      if (!name || isUnknown || definitions.length > 0 || claim.volumeName) return;
      const cluster = graph.cluster(claim);
      if (cluster.backendOf(name) || cluster.facts.defaultStorageClass === name) return;

      const live = cluster.live(KEY.all("StorageClass"));
      const defined = [...graph.within(KEY.all("StorageClass"), site.scopes.at(-1) ?? ""), ...live];
      const typos = defined.filter((other) => isTypo(name, other.name ?? name));
      const meant = closestTo(name, typos, ({ displayName }) => displayName);
      const isAbsent = live.length > 0 && !site.build?.partial;
      if (!isAbsent && (!meant || isWellKnownClass(name))) return;
      const carriers = graph.nearest(
        site.scopes,
        [KEY.volumeOfClass(name), KEY.volumeOfClass(undefined)],
        isVolume,
      ).matches;
      if (carriers.length > 0 || volumesOf(graph, claim).volumes.length > 0) return;
      yield {
        at,
        message:
          `${capitalised(claim.title)} will stay Pending, since its class "${name}" is ${isAbsent ? "not in the cluster's snapshot" : "not defined"}. ` +
          (meant ? `Did you mean "${meant.displayName}"?` : "Define the class, or name another."),
        notes: [meant && note(meant.nameValue, `${capitalised(meant.title)} is defined here`)],
        fixes: () => [useSimilarName(graph, claim, [at], meant)],
      };
    },
  },
};

/** Without a snapshot nothing is said, since nearly every cluster has a default class. */
function* withoutDefault(graph: Graph, claim: Claim): Iterable<Report, void, undefined> {
  const { name, definitions } = classOf(graph, claim);
  const cluster = graph.cluster(claim);
  if (name !== undefined || definitions.length > 0 || claim.spec()?.hasUnknown !== false) return;
  const isCertain = cluster.live(KEY.all("StorageClass")).length > 0;
  const definesClasses = () => graph.within(KEY.all("StorageClass"), claim.site.scopes.at(-1) ?? "").length > 0;
  if (!isCertain && !(cluster.live(KEY.all("Node")).length > 0 && definesClasses())) return;
  if (mayBindStatically(graph, claim) || graph.incompleteBuilds().length > 0) return;
  yield {
    at: claim.heading,
    severity: isCertain ? undefined : "info",
    message:
      `${capitalised(claim.title)} will stay Pending${isCertain ? "" : " unless the cluster has a default class"}. It names no class, ` +
      "and there is no default here or in the cluster's snapshot. Name a class.",
    prediction: { faults: ["no-volume"] },
  };
}
