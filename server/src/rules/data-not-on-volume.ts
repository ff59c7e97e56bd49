import { resolve } from "node:path/posix";
import { Sequence } from "../source/value";
import { containersOf, isInside, type Container } from "../kubernetes/container";
import { Environment } from "../databases/environment";
import type { Graph } from "../graph/graph";
import { claimsOf, usersOf } from "../storage/mounts";
import {
  claimMountsOf,
  followsPodName,
  imageOf,
  isMentioned,
  serversOf,
  versionedName,
  type ClaimMount,
  type Data,
  type Server,
} from "../databases/servers";
import { mountDataDirectory } from "../fixes/mount-data-directory";
import { claim, database, RECREATE } from "./examples";
import { cause, dataNotes } from "./notes";
import type { Report, Rule } from "./rule";

const mountedAt = (mountPath: string) => [
  database({ image: "postgres:18", spec: RECREATE, mount: { mountPath } }),
  claim("data"),
];

/** A claim in one of these is there for scripts, settings or logs. */
const NOT_FOR_DATA = /^\/(?:docker-entrypoint-initdb\.d|etc|var\/log|run|var\/run)(?:\/|$)|\/logs?$/;

export const dataNotOnVolume: Rule = {
  id: "data-not-on-volume",
  severity: "warning",
  faults: ["data-not-kept"],
  summary: "A server has a claim, but keeps its data somewhere else.",
  symptom:
    "Everything works until the container restarts, and then the database is empty. Most builds of PostgreSQL 18 exit " +
    "instead: `in 18+, these Docker images are configured to store database data`.",
  cause:
    "The mount is not where the image writes. PostgreSQL 18 moved its data to `/var/lib/postgresql/18/docker`. A mount " +
    "above the image's VOLUME fails too, since containerd covers that path with a directory of the container's own. RabbitMQ " +
    "names its directory after the host, which is new for each pod of a Deployment.\n\n" +
    "**If the pod is running, do not restart it.** Its container holds the only copy. Dump the data first, as with " +
    "`kubectl exec POD -- pg_dumpall -U postgres > dump.sql`, then correct the manifest and restore the dump.",
  limits:
    "Quiet where the pod has no claim, where another volume such as an `emptyDir` is mounted for the data, and " +
    "where a claim holds a part of the directory. So it is for a claim of scripts or logs, and for one at an unrelated path " +
    "that other workloads share, or that an argument or a variable names. CRI-O by default does not cover a VOLUME. It needs a " +
    "[known image](../images.md), and a directory that nothing unreadable can move. For any other image it is info, where a " +
    "variable such as `DATA_DIR` names a directory that nothing is mounted at.",
  restsOnDocumentation:
    "The paths come from each image's Dockerfile, and what covers a VOLUME from containerd's source.",
  example: { bad: mountedAt("/var/lib/postgresql/data"), good: mountedAt("/var/lib/postgresql") },
  fixes: [mountDataDirectory],
  isOmission: true,
  check: {
    *workload(graph, workload) {
      for (const server of serversOf(graph, workload)) {
        const { data, container } = server;
        const report =
          data && (data.on === "container" ? besideClaim(graph, server, data) : underPodName(server, data));
        if (report) yield { ...report, about: container.name, notes: dataNotes(server, data) };
      }
      for (const container of claimsOf(graph, workload).length > 0 ? containersOf(workload) : []) {
        const report = namedElsewhere(graph, container);
        if (report) yield report;
      }
    },
  },
};

type UnclaimedData = Data & { readonly on: "container" };

function besideClaim(graph: Graph, server: Server, data: UnclaimedData): Report | undefined {
  const mounts = claimMountsOf(graph, server.container).filter((one) => mayBeForData(graph, server, data, one));
  if (mounts.some(({ mount: { path = "" } }) => isInside(data.path, path))) return undefined;
  const above = mounts.find(({ mount: { path = "" } }) => isInside(path, data.path));
  const claimed = above ?? mounts[0];
  if (!claimed) return neverMounted(server, data);
  const { title, mount } = claimed;
  const fault = above
    ? `${title} is mounted above the image's VOLUME ${data.imageVolume ?? ""}, which containerd covers with a directory of its own`
    : `${title} is mounted at ${mount.path ?? ""}`;
  return {
    at: mount.pathValue,
    message:
      `${versionedName(server.image)} in ${server.container.workload.title} will lose its data when the container restarts. It keeps ` +
      `its data in ${data.path}, but ${fault}. If it is running, dump the data before you change anything.`,
    fixes: () => (above || mounts.length === 1 ? [mountDataDirectory(graph, server, data, claimed)] : []),
  };
}

function neverMounted({ image, container: { workload } }: Server, data: UnclaimedData): Report | undefined {
  const at = workload.volumes.find(({ name, claimName }) => claimName && workload.leavesUnmounted(name))?.claimName;
  const message =
    `${versionedName(image)} in ${workload.title} will lose its data when the container restarts. It keeps its data in ${data.path}, ` +
    `but no container mounts claim "${at?.text ?? ""}". If it is running, dump the data before you add the mount.`;
  return at && { at, message };
}

const NAMES_DATA =
  /^(?!.*(?:LOG|CACHE|TE?MP|XDG|TEST|SAMPLE|SEED|IMPORT|INPUT))(?:[A-Z\d]+_)?DATA_?(?:DIR|DIRECTORY|PATH|FOLDER)$/;

/** For an image that is not known, and whose one claim lies beside the directory that a variable names. */
function namedElsewhere(graph: Graph, container: Container): Report | undefined {
  const { written, mounts, workload } = container;
  const variables = written.get("env");
  const mayName = written.get("envFrom") ?? (variables instanceof Sequence && variables.mayHold("DATA"));
  if (!mayName || workload.isBatch || container.hasUnknownMounts || imageOf(graph, container)) return undefined;
  const [claimed, other] = claimMountsOf(graph, container);
  if (!claimed || other || NOT_FOR_DATA.test(claimed.mount.path ?? "")) return undefined;
  const environment = new Environment(graph, container);
  if (isMentioned({ container, environment }, claimed.mount)) return undefined;
  for (const name of environment.names.filter((one) => NAMES_DATA.test(one))) {
    const { text = "", at } = environment.get(name) ?? {};
    const path = resolve("/", text);
    const isMounted = mounts.some((mount) => isInside(mount.path ?? "", path) || isInside(path, mount.path ?? ""));
    if (!text.startsWith("/") || isMounted || environment.doubtAbout(name)) continue;
    return {
      at: claimed.mount.pathValue,
      about: container.name,
      severity: "info",
      message:
        `${workload.title} may lose its data when the container restarts. ${name} is ${text}, but ${claimed.title} is mounted at ` +
        `${claimed.mount.path ?? ""}. If it is running, copy the data out before you change anything.`,
      notes: [cause(at, `${name} is set here`)],
    };
  }
  return undefined;
}

/**
 * Far from the server's own paths, a claim that other workloads mount too is a shared folder. One that the server is told of
 * has another use, or holds the data by a setting that the table lacks.
 */
function mayBeForData(graph: Graph, server: Server, data: UnclaimedData, { claim, mount }: ClaimMount): boolean {
  const { path = "" } = mount;
  const home = data.imageVolume ?? data.path;
  if (isInside(home, path) || isInside(path, home)) return true;
  if (NOT_FOR_DATA.test(path) || isMentioned(server, mount)) return false;
  return !claim || usersOf(graph, claim).every(({ workload }) => workload === server.container.workload);
}

function underPodName(server: Server, data: Data): Report | undefined {
  if (data.on !== "claim" || !followsPodName(server)) return undefined;
  const { image, container, imageValue } = server;
  return {
    at: imageValue,
    message:
      `The next pod of ${container.workload.title} will start empty. ${image.server} keeps its data in a folder of ${data.title} that ` +
      `is named after the host, and each pod has a new name. Use a StatefulSet, or set the pod's ` +
      "hostname: to keep the data, to the name of the pod that runs now.",
  };
}
