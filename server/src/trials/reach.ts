import { isInAny, outermost } from "../files/paths";
import type { RenderedBuild } from "../builds/build";
import type { Service } from "../service/service";
import { deliversOwnFolder } from "../builds/owners";
import type { BuildSet } from "../builds/build-set";

/**
 * Tells whether the objects in the named paths deploy a path, to any depth, now or in the git revision: `clusters/prod`
 * holds little but pointers to its apps.
 */
export function deployedFrom(service: Service, isNamed: (path: string) => boolean): (path: string) => boolean {
  const known = new WeakMap<BuildSet, readonly string[]>();
  const foldersOf = (buildSet: BuildSet) => {
    const folders = known.get(buildSet) ?? foldersDeployedFrom(buildSet, isNamed);
    known.set(buildSet, folders);
    return folders;
  };
  return (path) =>
    [service.revision, service.comparing?.past].some((one) => one && isInAny(path, foldersOf(one.buildSet)));
}

function foldersDeployedFrom({ builds, parents }: BuildSet, isNamed: (path: string) => boolean): readonly string[] {
  const reached = new Set<string>();
  const isReached = ({ id, entry, owner, site }: RenderedBuild) =>
    isNamed(site.folder) ||
    (owner !== undefined && isNamed(entry ?? site.folder)) ||
    parents.get(id)?.some((parent) => reached.has(parent));
  for (let known = -1; known < reached.size;) {
    known = reached.size;
    for (const { id } of builds.filter(isReached)) reached.add(id);
  }
  return outermost(
    builds.filter((one) => reached.has(one.id) && deliversOwnFolder(one)).map(({ site }) => site.folder),
  );
}
