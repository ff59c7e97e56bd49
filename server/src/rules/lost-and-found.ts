import { newDiskOf, unwritableDiskOf } from "../databases/new-disks";
import { needsOwnDirectory, serversOf } from "../databases/servers";
import { useSubdirectory } from "../fixes/use-subdirectory";
import { assumedBackend, assumedClass } from "./assumptions";
import { claim, database, EBS, RECREATE, storageClass } from "./examples";
import { cause, dataNotes } from "./notes";
import type { Rule } from "./rule";

const onDisk = (env?: Record<string, string>) => [
  database({ spec: RECREATE, env }),
  claim("data", { storageClassName: "disk" }),
  storageClass("disk", EBS),
];

export const lostAndFound: Rule = {
  id: "lost-and-found",
  severity: "warning",
  faults: ["server-fails"],
  summary: "A server that needs an empty directory is given the top of an ext4 disk.",
  symptom:
    'The container exits at its first start: `initdb: error: directory "/var/lib/postgresql/data" exists but is not empty`. ' +
    "MySQL 5.7 says `--initialize specified but the data directory has files in it`.",
  cause:
    "Every ext4 file system has a `lost+found` folder at its top. PostgreSQL, MySQL 5.7 and Kafka refuse a data directory " +
    "that holds one.\n\n" +
    "**If the server has ever run on this volume,** someone removed that folder, and the data is at the top. Leave the " +
    "directory where it is, and suppress the finding: one level down, the server would start empty.",
  limits:
    "It needs a [known image](../images.md), and a class that names ext4 or whose driver defaults to it. A default class that " +
    "nothing shows is taken to be one; `claimcheck init` corrects that. Quiet where `volume-not-writable` asks for the same change, with a " +
    "`subPath`, where the volume exists already or is restored from a source, and where another container or workload mounts it.",
  restsOnDocumentation: "A simulated kubelet runs no program. The real initdb is tested apart, on such a directory.",
  example: { bad: onDisk(), good: onDisk({ PGDATA: "/var/lib/postgresql/data/pgdata" }) },
  fixes: [useSubdirectory],
  check: {
    *workload(graph, workload) {
      for (const server of serversOf(graph, workload)) {
        const { data, image, container } = server;
        if (!image.refusesLostAndFound || data?.on !== "claim" || data.place !== "/") continue;
        if (container.words.some(({ text = "" }) => image.overlooksLostAndFoundWith?.test(text))) continue;
        // The other rule's fix moves the directory too.
        if (needsOwnDirectory(server, data) && unwritableDiskOf(graph, server, data)) continue;
        const disk = newDiskOf(graph, server, data);
        if (!disk?.fileSystem?.startsWith("ext")) continue;
        yield {
          at: data.mount.pathValue,
          about: container.name,
          message:
            `${image.server} in ${workload.title} will refuse to start on a new volume. It keeps its data at the top of ${data.title}, ` +
            `where ${disk.fileSystem} has a lost+found folder. Keep the data one level down, unless some is there already.`,
          notes: [
            ...dataNotes(server, data),
            cause(disk.at, `The class makes ${disk.fileSystem} disks`),
            data.claim && assumedClass(graph, data.claim),
            data.claim && assumedBackend(graph, data.claim),
          ],
          fixes: () => [useSubdirectory(graph, server, data)],
        };
      }
    },
  },
};
