import { difference, distinctBy, groupBy } from "../../source/collections";
import type { Edit } from "../../source/edit/edit";
import { fileOf, placeOf } from "../../source/origin";
import type { Json, Value } from "../../source/value";
import { listed } from "../../source/wording";
import { allowedDomains, isHostKey, onlyNode } from "../../kubernetes/nodes";
import type { KubeObject } from "../../kubernetes/object";
import { parseQuantity } from "../../kubernetes/quantity";
import { Claim, type Volume } from "../../kubernetes/storage";
import { isWorkload, type Workload } from "../../kubernetes/workload";
import { isWithin } from "../../files/paths";
import { KEY } from "../../index/keys";
import type { Explorer } from "../../graph/explorer";
import { isVolume, volumesOf } from "../../storage/volumes";
import { remove, replace, set } from "../../fixes/editing";
import { editedFormOf } from "../../graph/edited";
import type { Group, Member } from "./group";
import { isPrinted, locate, namespaceSettingOf } from "./places";
import { releaseOf } from "./releases";
import type { ClassTarget, ManifestEdit, MoveTarget } from "./request";
import { claimsIn } from "./subject";

/** `edits` do what the words ask. There are none where that takes a person. */
type ManifestChange = readonly [at: Value, words: string, edits?: readonly Edit[]];

/** One line of a guide's list of edits. */
export interface Step {
  readonly manifest: ManifestEdit;
  readonly edits: readonly Edit[];
}

/** The edits that must follow a move. The group is that of `live`, and the edits are to the files as they are now. */
export function editsFor(
  graph: Explorer,
  live: Explorer,
  { objects, users, members }: Group,
  target: MoveTarget,
  home: string,
): Step[] {
  const movedTo = target.kind === "namespace" ? target.namespace : undefined;
  const nowOf = (object: KubeObject) => (live === graph ? object : editedFormOf(live, graph, object, movedTo));
  const written = objects.filter(({ site }) => !site.isLive);
  const successors = written.map(nowOf);
  const present = successors.filter((object) => object !== undefined);
  // A volume that is reserved for a claim no longer leads to it once the claim is edited, so the live side is asked.
  const volumes = volumesBehind(live, objects).map(nowOf).filter(isVolume);
  const changes = [
    ...changesFor(graph, present, volumes, target),
    ...(target.kind === "namespace" ? written.flatMap((object) => keepReleaseName(graph, object)) : []),
    ...(live === graph ? [] : users.flatMap((user) => remount(user, nowOf(user), members))),
  ];
  const steps = changes
    .filter(([{ origin }]) => !graph.revision.isSnapshot(fileOf(origin)))
    .map(([value, change, edits = []]) => ({ manifest: { ...locate(value, home), change }, edits }));

  // A release that gets its name back brings its claims back.
  const isRenamed = (object: KubeObject) =>
    target.kind === "namespace" && (releaseNow(graph, object) ?? releaseOf(object))?.name !== releaseOf(object)?.name;
  const deleted = written.filter(
    (object, index) => object instanceof Claim && !object.owner && !successors[index] && !isRenamed(object),
  );
  const restorations = deleted.map(({ heading, title }) => ({
    file: locate(heading, home).file,
    change: `put ${title} back${asMoved(target)}. It has left the manifests, and an apply that prunes may delete it`,
  }));
  return distinctBy([...restorations.map((manifest) => ({ manifest, edits: [] })), ...steps], ({ manifest }) =>
    JSON.stringify(manifest),
  );
}

/** A claim that came back as it was committed would be refused, or re-created empty. */
function asMoved(target: MoveTarget): string {
  if (target.kind !== "class") return target.kind === "namespace" ? `, in namespace ${target.namespace}` : "";
  const { className, size } = target;
  return `, with the class ${className}${size === undefined ? "" : ` and the size ${size}`}, and with no volumeName`;
}

/** The release of an object, as it is defined now. */
function releaseNow(graph: Explorer, object: KubeObject) {
  if (!releaseOf(object)) return undefined;
  const key = isWorkload(object) ? KEY.workloads : KEY.all(object.kind);
  return releaseOf(graph.within(key, object.site.build?.id ?? "")[0]);
}

/** Flux puts the target namespace in a release's name, and a chart puts that in the names of its claims. */
function keepReleaseName(graph: Explorer, object: KubeObject): ManifestChange[] {
  const live = releaseOf(object);
  const now = releaseNow(graph, object);
  if (!live || !now || (!now.namedAfter && now.name === live.name)) return [];
  const why = "Under another name it is another release, which does not use the claims that moved";
  return [
    [
      now.namedAfter ?? now.heading,
      `give the release the releaseName ${live.name}, which it has now. ${why}`,
      [set(now.definition, ["spec", "releaseName"], live.name)],
    ],
  ];
}

/** A workload that was pointed at a new claim would start on that, and leave the moved one idle. */
function remount(live: Workload, now: KubeObject | undefined, members: readonly Member[]): ManifestChange[] {
  if (!isWorkload(now) || releaseOf(now)?.name !== releaseOf(live)?.name) return [];
  return live.volumes.flatMap(({ name, claimName }): ManifestChange[] => {
    const claim = members.find((member) => member.name === claimName?.text)?.name;
    if (claim === undefined || now.volumes.some((volume) => volume.claimName?.text === claim)) return [];
    const other = now.volumes.find((volume) => volume.name === name)?.claimName;
    return other
      ? [[other, `have ${now.title} mount claim "${claim}" again, which holds the data`, [replace(other, claim)]]]
      : [];
  });
}

function changesFor(
  graph: Explorer,
  objects: readonly KubeObject[],
  volumes: readonly Volume[],
  target: MoveTarget,
): ManifestChange[] {
  switch (target.kind) {
    case "namespace":
      return changesForNamespace(objects, volumes, target.namespace);
    case "node":
      return changesForNode(objects, volumes, target.node);
    case "class":
      return changesForClass(
        graph,
        objects.filter((object) => object instanceof Claim),
        volumes,
        target,
      );
  }
}

function changesForNamespace(
  objects: readonly KubeObject[],
  volumes: readonly Volume[],
  namespace: string,
): ManifestChange[] {
  const toMove = objects.filter((object) => object.namespace !== namespace);
  const settings = [...groupBy(toMove, (object) => namespaceSettingOf(object).id).values()].map(
    (moved): ManifestChange => {
      const { kind, at } = namespaceSettingOf(moved[0]);
      const titles = listed(moved.map(({ title }) => title));
      const caution = cautionFor(moved[0], at);
      if (kind === "absent")
        return [
          at,
          `add the namespace ${namespace} to ${titles}${caution}`,
          [set(moved[0].value, ["metadata", "namespace"], namespace)],
        ];
      if (kind === "release")
        return [at, `install this chart's release in namespace ${namespace}, which moves ${titles}`];
      return [
        at,
        `set the namespace to ${namespace}, which moves ${titles}${caution}${namesToKeep(moved)}`,
        [replace(at, namespace)],
      ];
    },
  );
  const reservations = volumes.flatMap(({ claimRef, title }): ManifestChange[] => {
    const written = claimRef?.get("namespace");
    if (!claimRef || written?.string === namespace) return [];
    return [
      [
        written ?? claimRef,
        `set claimRef.namespace of ${title} to ${namespace}`,
        [set(claimRef, ["namespace"], namespace)],
      ],
    ];
  });
  return [...settings, ...reservations];
}

/** One parameter, as of an ApplicationSet, often gives both the namespace and the release's name. */
function namesToKeep(moved: readonly KubeObject[]): string {
  const named = moved.filter(
    (object) =>
      claimsIn(object).length > 0 &&
      isPrinted(object) &&
      object.namespace !== undefined &&
      `-${object.displayName}-`.includes(`-${object.namespace}-`),
  );
  if (named.length === 0) return "";
  return `. The name of ${listed(named.map(({ title }) => title))} must not change with it, or the pods get an empty volume`;
}

function changesForNode(objects: readonly KubeObject[], volumes: readonly Volume[], node: string): ManifestChange[] {
  const affinities = volumes.flatMap(({ nodeLimit, title }): ManifestChange[] => {
    const hosts = nodeLimit && allowedDomains([nodeLimit], isHostKey);
    return hosts?.[0]
      ? [[hosts[0], `pin ${title} to ${node}, if it is one that moved`, [replace(hosts[0], node)]]]
      : [];
  });
  const pins = objects.filter(isWorkload).flatMap(({ nodeLimits, title }): ManifestChange[] => {
    const pin = onlyNode(nodeLimits);
    return pin ? [[pin, `pin ${title} to ${node}`, [replace(pin, node)]]] : [];
  });
  return [...affinities, ...pins];
}

function changesForClass(
  graph: Explorer,
  claims: readonly Claim[],
  volumes: readonly Volume[],
  target: ClassTarget,
): ManifestChange[] {
  const { className, size, accessModes } = target;
  const others = difference(
    graph.everywhere(KEY.all("PersistentVolumeClaim")).concat(graph.everywhere(KEY.workloads)).flatMap(claimsIn),
    claims,
  );
  /** A claim that shares the line, and has not moved, would have its next apply refused, or be re-created empty. */
  const edit = (
    claim: Claim,
    field: (claim: Claim) => Value | undefined,
    change: string,
    edits: readonly Edit[],
  ): ManifestChange => {
    // A field that the chart does not print has no line in it, and a library chart has none for the claim either.
    const placeIn = (one: Claim) => field(one) ?? releaseOf(one)?.heading ?? one.heading;
    const at = placeIn(claim);
    const sharers = others.filter((other) => placeOf(placeIn(other).origin) === placeOf(at.origin));
    const names = sharers.map(({ title, site }) => (site.build ? `${title} of ${site.build.label}` : title));
    const caution =
      sharers.length > 0
        ? `. Do so for this claim alone, by a patch or a value of its own: the line also serves ${listed(names)}`
        : cautionFor(claim, at);
    const isInValues = at === releaseOf(claim)?.heading;
    const how = isInValues
      ? ", through this release's values"
      : at.origin.indirect
        ? ", through the values that lead to this line"
        : "";
    return [at, `${change}${how}${caution}`, sharers.length > 0 ? [] : edits];
  };
  const setting = (claim: Claim, path: readonly string[], value: Json, change: string) =>
    edit(claim, (one) => one.spec(...path), change, [set(claim.value, ["spec", ...path], value)]);
  const removal = (claim: Claim, key: string) =>
    // Helm 3 takes a field that has left a chart off the live claim, which the API server refuses.
    key === "volumeName" && isPrinted(claim)
      ? edit(
          claim,
          (one) => one.spec(key),
          `set volumeName of ${claim.title} to the new volume, which the script names`,
          [],
        )
      : edit(claim, (one) => one.spec(key), `remove ${key} from ${claim.title}`, remove(claim.spec(key)));
  const changes = claims.flatMap((claim): ManifestChange[] => {
    const { title, className: written } = claim;
    const setClass = written
      ? `set the class of ${title} to ${className}`
      : `give ${title} the storageClassName ${className}`;
    const classEdit = written ? replace(written, className) : set(claim.value, ["spec", "storageClassName"], className);
    const isResized = size !== undefined && parseQuantity(size) !== claim.bytes;
    const hasOtherModes = accessModes !== undefined && accessModes.join() !== claim.accessModes?.join();
    return [
      ...(written?.string === className ? [] : [edit(claim, (one) => one.className, setClass, [classEdit])]),
      ...(isResized
        ? [setting(claim, ["resources", "requests", "storage"], size, `set the size of ${title} to ${size}`)]
        : []),
      ...(hasOtherModes
        ? [setting(claim, ["accessModes"], accessModes, `set the modes of ${title} to ${accessModes.join(", ")}`)]
        : []),
      ...["volumeName", "selector", "volumeAttributesClassName"]
        .filter((key) => claim.spec(key))
        .map((key) => removal(claim, key)),
    ];
  });
  const policies = volumes.flatMap((volume): ManifestChange[] => {
    const policy = volume.spec("persistentVolumeReclaimPolicy");
    if (!policy || policy.string === "Retain") return [];
    return [
      [
        policy,
        `set the reclaim policy of ${volume.title} to Retain, or the next apply destroys the old data`,
        [replace(policy, "Retain")],
      ],
    ];
  });
  return [...changes, ...policies];
}

/** The overlays that share a base may lie outside the paths that were read. */
function cautionFor(object: KubeObject, { origin }: Value): string {
  const { build, folder } = object.site;
  if (!build?.files.has(fileOf(origin)) || isWithin(fileOf(origin), folder) || isPrinted(object)) return "";
  return `. If other overlays use this file, make the change in ${build.label} instead`;
}

function volumesBehind(graph: Explorer, objects: readonly KubeObject[]): Volume[] {
  return objects.flatMap(claimsIn).flatMap((claim) => volumesOf(graph, claim).volumes);
}
