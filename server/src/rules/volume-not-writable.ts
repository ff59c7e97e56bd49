import { unwritableDiskOf } from "../databases/new-disks";
import { needsOwnDirectory, serversOf, unprivilegedUserOf } from "../databases/servers";
import { setFsGroup } from "../fixes/set-fs-group";
import { useSubdirectory } from "../fixes/use-subdirectory";
import { assumedBackend, assumedClass } from "./assumptions";
import { claim, database, EBS, RECREATE, storageClass } from "./examples";
import { cause, dataNotes } from "./notes";
import type { Rule } from "./rule";

const grafana = (pod = {}) => [
  database({ image: "grafana/grafana:11.2.0", spec: RECREATE, mount: { mountPath: "/var/lib/grafana" }, pod }),
  claim("data", { storageClassName: "disk" }),
  storageClass("disk", EBS),
];

export const volumeNotWritable: Rule = {
  id: "volume-not-writable",
  severity: "warning",
  faults: ["server-fails"],
  summary: "A server that never runs as root gets a disk that belongs to root.",
  symptom:
    "The container exits with `Permission denied`, as in `GF_PATHS_DATA='/var/lib/grafana' is not writable`. PostgreSQL " +
    "says `initdb: error: could not change permissions of directory`.",
  cause:
    "A new disk belongs to root. Some images start as root and take it over, but not one with a USER of its own, nor any " +
    "under a `runAsUser`. `fsGroup` makes the disk writable. PostgreSQL must also own its data directory, so that has to lie " +
    "below the mount.\n\n" +
    "**If the volume holds data already,** `fsGroup` is safe, though the first start on a large disk is slow. Do not move " +
    "the directory or re-create the claim to get past the error.",
  limits:
    "It needs a [known image](../images.md) and a class whose driver makes disks. A default class that nothing shows is taken to " +
    "make them; `claimcheck init` corrects that. " +
    "Quiet where the volume exists already or is restored from a source, where another container or workload mounts it, and " +
    "beside OpenShift's own kinds. It cannot see an admission policy that adds `fsGroup`, or a `chown` that was run by hand.",
  restsOnDocumentation: "A simulated kubelet runs no program. The real initdb is tested apart, on such a directory.",
  example: { bad: grafana(), good: grafana({ securityContext: { fsGroup: 472 } }) },
  fixes: [setFsGroup],
  check: {
    *workload(graph, workload) {
      for (const server of serversOf(graph, workload)) {
        const { data, image, container } = server;
        const user = unprivilegedUserOf(server);
        if (data?.on !== "claim" || user === undefined) continue;
        const fsGroup = workload.podSpec?.get("securityContext", "fsGroup");
        const needsMove = needsOwnDirectory(server, data);
        const disk = unwritableDiskOf(graph, server, data);
        if (!disk) continue;
        const outcome = needsMove ? "exit at its first start" : `not be able to write to ${data.path}`;
        const advice = needsMove
          ? `It must own ${data.path}, which fsGroup does not bring about. ${fsGroup ? "Keep" : "Set fsGroup, and keep"} the data one level down.`
          : "Set fsGroup.";
        yield {
          at: data.mount.pathValue,
          about: container.name,
          message: `${image.server} in ${workload.title} will ${outcome}. It runs as user ${user}, but the new disk of ${data.title} belongs to root. ${advice}`,
          notes: [
            cause(container.security("runAsUser"), "The user is set here"),
            ...dataNotes(server, data),
            cause(disk.at, "The class makes disks"),
            data.claim && assumedClass(graph, data.claim),
            data.claim && assumedBackend(graph, data.claim),
          ],
          fixes: () => [fsGroup ? useSubdirectory(graph, server, data) : setFsGroup(graph, server, data, user)],
        };
      }
    },
  },
};
