import type { Value } from "../source/value";
import { capitalised, countOf, listed } from "../source/wording";
import { isReservedFor, type Criterion } from "../kubernetes/binding";
import { NO_PROVISIONER, type Claim, type StorageObject } from "../kubernetes/storage";
import type { Workload } from "../kubernetes/workload";
import { KEY } from "../index/keys";
import { classOf, provisionersOf } from "../storage/classes";
import { isNeighbour, type Graph } from "../graph/graph";
import { podCountOf } from "../graph/pods";
import { staleCompletionOf, staleUidOf } from "../storage/stale";
import {
  claimsAhead,
  isStore,
  storeOf,
  refusalByNamedVolume,
  refusalByNeighbours,
  classMismatch,
  type Refusal,
} from "../storage/unbindable";
import { freeVolumeFor, hasNoProvisioner, isStatic, isVolume, mayBindStatically, volumesOf } from "../storage/volumes";
import { matchVolume } from "../fixes/match-volume";
import { volumesInReach } from "../scheduling/limits";
import { assumedClass } from "./assumptions";
import { claim, NFS, volume } from "./examples";
import { cause, note, runs } from "./notes";
import type { Report, Rule } from "./rule";

const offering = (size: string) => [
  claim("archive", { storageClassName: "", volumeName: "archive", size: "2Gi" }),
  volume("archive", { size, ...NFS }),
];

export const claimCannotBind: Rule = {
  id: "claim-cannot-bind",
  severity: "error",
  faults: ["no-volume", "class-missing"],
  summary: "No volume will bind to a claim.",
  symptom:
    "The claim stays Pending, with `VolumeMismatch` or `no persistent volumes available for this claim`, and so do its pods.",
  cause:
    "The volume that the claim names is too small (2G is less than 2Gi), lacks one of its modes, has another volumeMode " +
    "or class, or is taken. A claim with no class gets the default one even if it names a volume. It is a warning where " +
    "a static class has volumes beside the claim and none fits, where they are fewer than a StatefulSet's pods or than the " +
    "claims that compete for them, and where a claim with a selector meets a provisioner, which refuses selectors.",
  limits:
    "Quiet where a provisioner will serve the claim, where claim and volume name each other or the claim is marked `bind-completed`, which skips the checks, and " +
    "where `stale-binding` already fires. Only info where the class is not defined, since it may have a provisioner, " +
    "where the volumes are in a folder that has only storage, and " +
    "where the only volume that nearly fits is of another class. It counts claims as competing only where they ask for " +
    "the same. That a provisioner refuses a selector " +
    "rests on upstream documentation, since the suite's provisioners are simulated.",
  example: { bad: offering("2G"), good: offering("2Gi") },
  fixes: [matchVolume],
  hides: ["rwo-multi-replica", "rwo-rolling-update", "rwo-shared-claim", "host-path-diverges", "placement-conflict"],
  check: {
    *claim(graph, claim) {
      if (staleCompletionOf(graph, claim)) return;
      const named = refusalByNamedVolume(graph, claim);
      if (named) return yield* reportRefusal(graph, claim, named);
      if (!isStatic(graph, claim) && !claim.spec("selector")) return;
      if (mayBindStatically(graph, claim)) return yield* reportShortage(graph, claim);

      const [provisioner] = provisionersOf(graph, claim);
      const selector = claim.spec("selector");
      if (selector && !selector.isUnknown && provisioner?.definition && provisioner.name !== NO_PROVISIONER) {
        return yield {
          at: selector,
          severity: "warning",
          message:
            `${capitalised(claim.title)} will stay Pending. It has a selector that no volume here matches, and ${provisioner.name} ` +
            "does not provision for a claim with one. Remove the selector, or add the volume.",
          prediction: { faults: ["selector-refused"] },
          notes: [
            cause(
              provisioner.definition.provisioner,
              `${capitalised(provisioner.definition.title)} provisions its volumes`,
            ),
            assumedClass(graph, claim),
          ],
        };
      }
      if (!isStatic(graph, claim) || claim.site.build?.partial) return;
      const nearest = refusalByNeighbours(graph, claim);
      if (nearest)
        return yield* reportRefusal(graph, claim, nearest, hasNoProvisioner(graph, claim) ? "warning" : "info");
      const store = storeOf(graph, claim);
      const refusal =
        (store && refusalByNeighbours(graph, claim, store)) ??
        classMismatch(graph, claim) ??
        (store && classMismatch(graph, claim, store));
      // Such a volume may hold another app's data, so no fix points the claim at it.
      for (const report of refusal ? reportRefusal(graph, claim, refusal, "info") : [])
        yield { ...report, fixes: undefined };
    },

    *workload(graph, workload) {
      for (const template of workload.site.build?.partial ? [] : workload.claimTemplates) {
        const count = podCountOf(graph, workload);
        const volumes = staticVolumesFor(graph, workload, template);
        if (!count || !volumes || volumes >= count.max) continue;
        const isCertain = isClosed(graph, template);
        yield {
          at: count.cause,
          about: template.displayName,
          severity: isCertain ? "warning" : "info",
          message:
            `Some pods of ${workload.title} will stay Pending${isCertain ? "" : unlessMore(graph, template)}. It ${runs(workload, count)}, but ` +
            `${template.title} has ${hasNoProvisioner(graph, template) ? "no" : "no known"} provisioner, and only ${volumes} of the volumes ` +
            "here can serve it. Add a volume for each pod.",
          prediction: { faults: ["no-volume", "class-missing", "volume-elsewhere"] },
          notes: [note(template.heading, "Each pod gets a claim from this template"), assumedClass(graph, template)],
        };
      }
    },
  },
};

const unlessMore = (graph: Graph, claim: Claim) =>
  hasNoProvisioner(graph, claim) ? " unless the cluster has more volumes" : " unless its class has a provisioner";

/** Whether the volumes written for a claim are surely all that it can get. A store's may be only some of the cluster's. */
const isClosed = (graph: Graph, claim: Claim): boolean =>
  hasNoProvisioner(graph, claim) && volumesOf(graph, claim).volumes.some((one) => isNeighbour(claim, one));

/** How many volumes could serve a template, where they are all that it can get and some are beside it or in a store. */
function staticVolumesFor(graph: Graph, workload: Workload, template: Claim): number | undefined {
  const { volumes, isUnknown } = volumesOf(graph, template);
  if (
    isUnknown ||
    !volumes.some((one) => isNeighbour(template, one) || isStore(graph, one)) ||
    !isStatic(graph, template)
  )
    return undefined;
  const key = KEY.all("PersistentVolume");
  const all = [...graph.within(key, template.site.scopes.at(-1) ?? ""), ...graph.cluster(template).live(key)].filter(
    isVolume,
  );
  const { name } = classOf(graph, template);
  const fitting = all.filter((one) =>
    one.claimRef ? isReservedFor(one, template) !== false : freeVolumeFor(template, name)(one),
  );
  // With none in reach, another rule speaks of the nodes.
  const inReach = volumesInReach(graph, workload, fitting);
  const usable = inReach.length > 0 ? inReach : fitting;
  return usable.some((one) => one.name === undefined) ? undefined : new Set(usable.map((one) => one.name)).size;
}

function* reportShortage(graph: Graph, claim: Claim): Iterable<Report, void, undefined> {
  const rivals = isStatic(graph, claim) && !claim.site.build?.partial ? claimsAhead(graph, claim) : [];
  const [rival] = rivals;
  if (!rival) return;
  const isCertain = isClosed(graph, claim);
  yield {
    at: claim.className ?? claim.heading,
    severity: isCertain ? "warning" : "info",
    message:
      `${capitalised(claim.title)} or another will stay Pending${isCertain ? "" : unlessMore(graph, claim)}. It competes with ` +
      `${listed(rivals.map(({ title }) => title))} for ${countOf(rivals.length, "volume")}. Add a volume for each claim.`,
    prediction: { others: rivals },
    notes: [cause(rival.heading, `${capitalised(rival.title)} needs such a volume too`), assumedClass(graph, claim)],
  };
}

function* reportRefusal(
  graph: Graph,
  claim: Claim,
  refusal: Refusal,
  severity?: Report["severity"],
): Iterable<Report, void, undefined> {
  const { volume } = refusal;
  // Removing the uid would not free a volume that is reserved for another claim.
  if (staleUidOf(volume) && refusal.type !== "reserved") return;
  const opening =
    `${capitalised(claim.title)} will stay Pending${severity === "info" ? unlessMore(graph, claim) : ""}. ` +
    `It cannot bind to ${volume.title}${claim.volumeName ? "" : ", or to any other here"}`;
  if (refusal.type !== "mismatch") {
    const holder = refusal.type === "named" ? refusal.by.volumeName : volume.claimRef;
    const reference = ["namespace", "name"].flatMap((key) => volume.claimRef?.get(key)?.text ?? []).join("/");
    const taker =
      refusal.type === "named" ? `${refusal.by.title} names it too` : `it is reserved for claim "${reference}"`;
    return yield {
      at: claim.volumeName ?? claim.className ?? claim.heading,
      severity,
      message: `${opening}: ${taker}. A volume serves one claim, so give this one its own.`,
      prediction: { others: refusal.type === "named" ? [refusal.by] : [] },
      notes: [cause(holder, "The volume is taken here")],
    };
  }
  const { criteria } = refusal;
  const restsOnClass = !claim.volumeName || criteria.every((criterion) => criterion === "class");
  const reasons = criteria.map((criterion) => describe(graph, claim, criterion, volume));
  yield {
    at: fieldOf(claim, criteria[0]) ?? claim.volumeName ?? claim.heading,
    severity,
    message: `${opening}: ${reasons.join("; ")}. Make the two agree.`,
    notes: [
      ...criteria.map((criterion) =>
        cause(fieldOf(volume, criterion) ?? volume.heading, `What ${volume.title} offers`),
      ),
      restsOnClass ? assumedClass(graph, claim) : undefined,
    ],
    fixes: () => [matchVolume(graph, claim, volume, criteria)],
  };
}

function fieldOf(object: StorageObject, criterion: Criterion): Value | undefined {
  if (criterion === "size") return object.size;
  if (criterion === "class") return object.className;
  if (criterion === "selector") return object.spec("selector") ?? object.labels;
  return object.spec(criterion === "attributesClass" ? "volumeAttributesClassName" : criterion);
}

function describe(graph: Graph, claim: Claim, criterion: Criterion, volume: StorageObject): string {
  const quoted = (name: string | undefined, noun: string) => (name ? `${noun} "${name}"` : `no ${noun}`);
  const contrast = (show: (side: StorageObject) => string | undefined) =>
    `it asks for ${show(claim) ?? ""}, and the volume has ${show(volume) ?? ""}`;
  switch (criterion) {
    case "size":
      return contrast(({ size }) => size?.text);
    case "accessModes":
      return contrast(({ accessModes }) => accessModes?.join(", "));
    case "volumeMode":
      return contrast(({ volumeMode }) => `volumeMode ${volumeMode ?? ""}`);
    case "attributesClass":
      return contrast((side) => quoted(fieldOf(side, criterion)?.text, "attributes class"));
    case "selector":
      return "its selector does not match the volume's labels";
    case "class": {
      const { name, isDefault } = classOf(graph, claim);
      const wanted = isDefault ? `it gets the default class "${name ?? ""}"` : `it asks for ${quoted(name, "class")}`;
      return `${wanted}, and the volume has ${quoted(volume.className?.text, "class")}`;
    }
  }
}
