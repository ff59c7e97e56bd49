import type { Value } from "../source/value";
import { capitalised } from "../source/wording";
import type { KubeObject } from "../kubernetes/object";
import type { Claim } from "../kubernetes/storage";
import { agreed, type Graph } from "../graph/graph";
import { provisionersOf } from "../storage/classes";
import { liveClaimOf } from "../storage/live";
import { dataSourceOf, originalOf } from "../storage/restores";
import { claim } from "./examples";
import { note } from "./notes";
import type { Report, Rule } from "./rule";

const cloned = (size: string) => [
  claim("data", { size: "10Gi" }),
  claim("copy", { size, dataSource: { kind: "PersistentVolumeClaim", name: "data" } }),
];

export const restoreCannotStart: Rule = {
  id: "restore-cannot-start",
  severity: "warning",
  faults: ["no-volume"],
  summary: "A restore or a clone does not fit its source.",
  symptom:
    "The claim stays Pending: `requested volume size is less than the size for the source snapshot`. A CloudNativePG cluster stays at " +
    "`Setting up primary`, with `Expected empty archive`.",
  cause:
    "A new volume must be at least as large as its source, of the same driver, and of the same volume mode. A database that recovers " +
    "from an archive refuses to write into that same archive.\n\n" +
    "**Give the new database another `serverName` to archive under.** Do not empty the archive: it is the backup.",
  limits:
    "Quiet where the source is not in the manifests, where the snapshot shows the claim as bound, and under " +
    "`cnpg.io/skipEmptyWalArchiveCheck`. A VolumeSnapshot is taken to be as large as its claim is now.",
  restsOnDocumentation: "The simulated drivers do not restore, and no operator runs.",
  example: { bad: cloned("5Gi"), good: cloned("10Gi") },
  fixes: [],
  check: {
    *claim(graph, subject) {
      const original = dataSourceOf(subject) && originalOf(graph, subject);
      const misfit =
        original && !liveClaimOf(graph, subject)?.volumeName ? misfitOf(graph, subject, original) : undefined;
      if (!original || !misfit) return;
      yield {
        at: misfit.at ?? subject.heading,
        message: `${capitalised(subject.title)} will stay Pending when it is created. It is filled from ${original.title}, but ${misfit.why}.`,
        notes: [note(original.heading, "The source is defined here")],
      };
    },
    *object(_, object) {
      const report = object.kind === "Cluster" ? ownArchiveOf(object) : undefined;
      if (report) yield report;
    },
  },
};

function misfitOf(graph: Graph, subject: Claim, original: Claim): { at: Value | undefined; why: string } | undefined {
  if ((subject.bytes ?? NaN) < (original.bytes ?? NaN))
    return { at: subject.size, why: `asks for less than its ${original.size?.text ?? ""}` };
  if (subject.volumeMode && original.volumeMode && subject.volumeMode !== original.volumeMode)
    return { at: subject.spec("volumeMode"), why: `that has volumeMode ${original.volumeMode}` };
  const [own, theirs] = [subject, original].map((one) =>
    agreed(provisionersOf(graph, one), (each) => each.definition && each.name),
  );
  return own && theirs && own !== theirs
    ? { at: subject.className, why: `${own} cannot read a volume of ${theirs}` }
    : undefined;
}

function ownArchiveOf(cluster: KubeObject): Report | undefined {
  const at = cluster.spec("bootstrap", "recovery", "source");
  const external = cluster.spec("externalClusters")?.items.find((one) => at && one.get("name")?.text === at.text);
  if (!at || !external || cluster.annotation("cnpg.io/skipEmptyWalArchiveCheck")?.text === "enabled") return undefined;
  const archiver = cluster.spec("plugins")?.items.find((one) => one.get("isWALArchiver")?.isTrue);
  const written = [
    archiveOf(cluster.spec("backup", "barmanObjectStore"), cluster.displayName),
    archiveOf(archiver?.get("parameters"), cluster.displayName),
  ];
  // Only the built-in recovery takes the external cluster's name for the server's.
  const read =
    archiveOf(external.get("barmanObjectStore"), at.text) ??
    archiveOf(external.get("plugin", "parameters"), cluster.displayName);
  if (read === undefined || !written.includes(read)) return undefined;
  return {
    at,
    message:
      `${cluster.title} will stop at "Setting up primary" when it is restored. It recovers from the archive that it also writes to, and ` +
      "refuses one that is not empty. Give its own archive another serverName.",
    notes: [note(external.get("name"), "The archive that it reads")],
  };
}

/** Equal for two settings that lead to the same files. */
function archiveOf(store: Value | undefined, defaultServer: string | undefined): string | undefined {
  const place = (store?.get("destinationPath") ?? store?.get("barmanObjectName"))?.text?.replace(/\/$/, "");
  return place && [store?.get("endpointURL")?.text, place, store?.get("serverName")?.text ?? defaultServer].join();
}
