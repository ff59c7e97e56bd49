import type { Value } from "../source/value";
import { containersOf, isInside, type Container, type VolumeMount } from "../kubernetes/container";
import { familyImageOf } from "../kubernetes/families";
import { serverImageOf } from "../kubernetes/images";
import type { ServerImage } from "../kubernetes/server-image";
import type { Claim } from "../kubernetes/storage";
import type { Workload } from "../kubernetes/workload";
import { dataDirectoryOf, type DataDirectory } from "./data-directory";
import { Environment } from "./environment";
import { query, type Graph } from "../graph/graph";
import { mountsOf } from "../storage/mounts";

/** A claim that outlives the pod, as one container mounts it. */
export interface ClaimMount {
  readonly mount: VolumeMount;
  /** Nothing where the manifests do not have it. */
  readonly claim: Claim | undefined;
  /** For a claim template, the name of the first pod's claim. */
  readonly claimName: string;
  readonly title: string;
  /** All the workload's pods mount this one claim. */
  readonly isShared: boolean;
}

/** What holds a data directory. */
export type Storage =
  /** `place` is the directory on the volume, unless that may differ from pod to pod. */
  | ({ readonly on: "claim"; readonly place: string | undefined } & ClaimMount)
  | { readonly on: "other-volume"; readonly mount: VolumeMount }
  /** `imageVolume` is the VOLUME that the directory lies in. */
  | { readonly on: "container"; readonly imageVolume: string | undefined };

export type Data = DataDirectory & Storage;
export type ClaimedData = Data & { readonly on: "claim" };

/** A container that runs the server of a known image. */
export interface Server {
  readonly container: Container;
  readonly image: ServerImage;
  readonly imageValue: Value;
  readonly environment: Environment;
  /** Nothing where that is not certain. */
  readonly data: Data | undefined;
  /** `data`, or else where it is if nothing that cannot be read moves it. */
  readonly likelyData: Data | undefined;
}

export function imageOf(graph: Graph, { workload, image }: Container): ServerImage | undefined {
  return image?.text === undefined ? undefined : serverImageOf(image.text, graph.config(workload).data.images);
}

export const serversOf = query((graph, workload: Workload): readonly Server[] =>
  containersOf(workload).flatMap((container) => {
    const image = imageOf(graph, container);
    const imageValue = container.image;
    if (!image || !imageValue || !container.runs(image.programs ?? [])) return [];
    const environment = new Environment(graph, container);
    const directory = dataDirectoryOf(graph, container, image, environment);
    const storage = directory && storageOf(graph, container, image, directory.path);
    const likelyData = directory && storage && { ...directory, ...storage };
    return { container, image, imageValue, environment, likelyData, data: likelyData?.doubt ? undefined : likelyData };
  }),
);

/** The known servers that keep their data on a claim. One that a script starts is taken to, if it mounts any. */
export function serversWithClaims(graph: Graph, workload: Workload): Server[] {
  return containersOf(workload).flatMap((container, index): Server | [] => {
    const server = serversOf(graph, workload).find((one) => one.container.written === container.written);
    if (server?.likelyData) return server.likelyData.on === "claim" ? server : [];
    const image = imageOf(graph, container);
    const imageValue = container.image;
    if (!image || !imageValue || index > 0 || claimMountsOf(graph, container).length === 0) return [];
    const environment = new Environment(graph, container);
    return { container, image, imageValue, environment, data: undefined, likelyData: undefined };
  });
}

/** The server that a container runs. Where its directory cannot be worked out, its family still says which data it opens. */
export function serverIn(graph: Graph, container: Container): Server | undefined {
  const { workload, written, image: imageValue } = container;
  const known = serversOf(graph, workload).find((one) => one.container.written === written);
  const family = known?.likelyData ? undefined : familyImageOf(imageValue?.text ?? "");
  // A later container with the server's image is mostly a backup or an exporter.
  const isMain = !workload.isBatch && workload.podSpec?.get("containers", 0) === written;
  if (!family || !imageValue || !isMain) return known;
  const claimed = claimMountsOf(graph, container).find(
    ({ mount: { path = "" } }) => family.mountPath.test(path) && !/backup|dump|log/.test(path),
  );
  if (!claimed?.mount.path) return known;
  const { path, directory: place } = claimed.mount;
  const likelyData = { on: "claim", ...claimed, path, place, doubt: imageValue } as const;
  const environment = new Environment(graph, container);
  return { container, image: family.image, imageValue, environment, likelyData, data: undefined };
}

export function claimMountsOf(graph: Graph, { workload, mounts }: Container): ClaimMount[] {
  return mounts
    .flatMap((mount): ClaimMount[] => {
      const template = workload.claimTemplates.find(({ name }) => name !== undefined && name === mount.volumeName);
      if (template) {
        const ordinal = workload.spec("ordinals", "start")?.integer ?? 0;
        const claimName = `${template.displayName}-${workload.displayName}-${ordinal}`;
        return [{ mount, claim: template, claimName, title: template.title, isShared: false }];
      }
      const shared = mountsOf(graph, workload).find(({ volume }) => volume.name === mount.volumeName);
      const claimName = shared?.claimName.text;
      if (!shared || claimName === undefined || shared.volume.isReadOnly) return [];
      return [{ mount, claim: shared.claim, claimName, title: `claim "${claimName}"`, isShared: true }];
    })
    .filter(({ mount }) => !mount.isReadOnly);
}

/** The deepest mount wins, and containerd mounts a fresh directory on each VOLUME that has no mount of its own. */
function storageOf(graph: Graph, container: Container, image: ServerImage, directory: string): Storage | undefined {
  if (container.hasUnknownMounts) return undefined;
  const [mount] = container.mounts
    .filter(({ path = "" }) => isInside(path, directory))
    .sort((a, b) => (b.path?.length ?? 0) - (a.path?.length ?? 0));
  const imageVolume = image.volumes?.find((path) => isInside(path, directory));
  if (!mount || (imageVolume?.length ?? 0) > (mount.path?.length ?? 0)) return { on: "container", imageVolume };
  const claimed = claimMountsOf(graph, container).find((one) => one.mount === mount);
  return claimed ? { on: "claim", ...claimed, place: mount.placeOf(directory) } : { on: "other-volume", mount };
}

/** Whether an argument or a variable names the mount, or a path in it. */
export function isMentioned(
  { container, environment }: Pick<Server, "container" | "environment">,
  { path }: VolumeMount,
): boolean {
  const values = [...container.words, ...environment.names.map((name) => environment.get(name)?.at)];
  const paths = values.flatMap((value) => value?.text?.match(/\/[\w./@+-]*/g) ?? []);
  return path !== undefined && paths.some((other) => isInside(path, other));
}

/** The user that the server is certain to start as, unless that is root. */
export function unprivilegedUserOf({ container, image }: Server): number | undefined {
  const written = container.security("runAsUser");
  return (written ? written.integer : image.user) || undefined;
}

/** Whether the data lies in a folder that is named after the pod, which each new pod then passes over. */
export function followsPodName({ container: { workload }, image, environment }: Server): boolean {
  const isNameSteady =
    ["StatefulSet", "Pod"].includes(workload.kind) ||
    ["hostname", "hostnameOverride"].some((key) => workload.podSpec?.get(key)) ||
    (workload.podSpec?.get("hostNetwork")?.text ?? "false") !== "false";
  const isUnset = (name: string) => !environment.get(name) && !environment.doubtAbout(name);
  return !isNameSteady && image.namedAfterHostUnless?.every(isUnset) === true;
}

/** `PostgreSQL 17`, or `MySQL 8.4` */
export function versionedName({ server, version }: ServerImage): string {
  return [server, version.slice(0, 2).join(".")].join(" ").trim();
}

/** Whether the server must own its data directory, while that is a mount, which the kubelet leaves to root. */
export const needsOwnDirectory = ({ image }: Server, { path, mount }: ClaimedData): boolean =>
  image.mustOwnDirectory === true && path === mount.path;
