import { groupBy } from "../../source/collections";
import { fileOf } from "../../source/origin";
import { compareText } from "../../files/paths";
import { namerOfOrigin } from "../../builds/checkout-uses";
import { describeRemote, type RemoteRequest } from "../../builds/remote";
import type { BuildSet } from "../../builds/build-set";
import type { WantedChart } from "./wanted";

/** A repository or a file that builds name by its URL. `path` is the folder where they read it. */
export interface WantedRemote extends Omit<WantedChart, "request"> {
  readonly remote: RemoteRequest;
}

export function wantedRemotes(
  plans: readonly BuildSet[],
  isAskedFor: (path: string) => boolean,
  isFixed: (root: string) => boolean,
): WantedRemote[] {
  const uses = plans.flatMap((buildSet) =>
    buildSet.builds
      .filter(
        ({ checkoutUses, files, site, entry }) =>
          checkoutUses.length > 0 && [site.folder, entry ?? site.folder, ...files.keys()].some(isAskedFor),
      )
      .flatMap((build) =>
        build.checkoutUses.flatMap(({ request, root, state, at: { origin } }) =>
          request && root
            ? { request, root, state, file: fileOf(namerOfOrigin(buildSet, origin, build)?.at ?? origin) }
            : [],
        ),
      ),
  );
  return Array.from(
    groupBy(uses, ({ root }) => root),
    ([path, group]): WantedRemote => ({
      remote: group[0].request,
      path,
      title: describeRemote(group[0].request),
      namedIn: [...new Set(group.map(({ file }) => file))],
      state: group[0].state === "not-fetched" ? "missing" : isFixed(path) ? "cached" : "moving",
    }),
  ).sort((a, b) => compareText(a.title, b.title));
}
