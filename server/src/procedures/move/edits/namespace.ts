import { groupBy } from "../../../source/collections";
import { listed } from "../../../source/wording";
import type { KubeObject } from "../../../kubernetes/object";
import type { Volume } from "../../../kubernetes/storage";
import { isWorkload } from "../../../kubernetes/workload";
import { KEY } from "../../../index/keys";
import type { Explorer } from "../../../graph/explorer";
import { replace, set } from "../../../fixes/editing";
import { isPrinted, namespaceSettingOf } from "../places";
import { releaseOf } from "../releases";
import { claimsIn } from "../subject";
import { cautionFor, type ManifestChange } from "./manifest-change";

export function changesForNamespace(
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

/** The release of an object, as it is defined now. */
export function releaseNow(graph: Explorer, object: KubeObject) {
  if (!releaseOf(object)) return undefined;
  const key = isWorkload(object) ? KEY.workloads : KEY.all(object.kind);
  return releaseOf(graph.within(key, object.site.build?.id ?? "")[0]);
}

/** Flux puts the target namespace in a release's name, and a chart puts that in the names of its claims. */
export function keepReleaseName(graph: Explorer, object: KubeObject): ManifestChange[] {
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
