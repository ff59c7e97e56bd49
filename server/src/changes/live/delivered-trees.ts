import { dirname, relative } from "node:path/posix";
import { groupBy, groupByEach } from "../../source/collections";
import { isInOtherCheckout } from "../../files/other-checkouts";
import { ancestorsOf, isKustomizationPath, isWithin, outermost } from "../../files/paths";
import type { RenderedBuild } from "../../builds/build";
import type { Revision } from "../../index/revision";
import { Graph } from "../../graph/graph";
import { Lineage, type Root } from "./lineage";
import { OtherRoutes } from "./other-routes";
import { deliversOwnFolder, ownerKeyOf } from "../../builds/owners";
import { isUnnamedChart } from "../../kubernetes/build-role";

/** A folder of this repository that a tool such as Flux or Argo CD applies. */
interface DeliveredFolder {
  readonly build: RenderedBuild;
  readonly roots: readonly Root[];
}

/** More than `apps`, `infrastructure`, `clusters` and their like come to. */
const MANY_APPS = 8;

/** The parts of a repository in which a known tool decides what is deployed. What it does not list there, nothing deploys. */
export class DeliveredTrees {
  readonly lineage: Lineage;
  readonly #all: readonly DeliveredFolder[];
  readonly #byRoot: ReadonlyMap<string, readonly DeliveredFolder[]>;
  readonly #byFolder: ReadonlyMap<string, readonly DeliveredFolder[]>;
  #live: ReadonlySet<DeliveredFolder> | undefined;
  #byTree: ReadonlyMap<string, readonly DeliveredFolder[]> | undefined;
  #otherRoutes: OtherRoutes | undefined;

  private constructor(private readonly revision: Revision) {
    this.lineage = new Lineage(revision);
    this.#all = revision.buildSet.builds
      .filter((build) => build.role === "manifests" && deliversOwnFolder(build))
      .map((build) => ({ build, roots: this.lineage.rootsOf(build.id) }));
    this.#byRoot = groupByEach(this.#all, ({ roots }) => roots.map(({ id }) => id));
    this.#byFolder = groupBy(this.#all, ({ build }) => build.site.folder);
  }

  static of(revision: Revision): DeliveredTrees {
    const answers = new Graph(revision).answersAbout(revision.buildSet.builds);
    if (!answers.has("trees")) answers.set("trees", new DeliveredTrees(revision));
    return answers.get("trees") as DeliveredTrees;
  }

  /** Whether a root lies in one of these trees, where no tool lists it. `own` is the trees of the root's revision. */
  leavesOut(root: Root, own: DeliveredTrees = this): boolean {
    if (this.#all.length === 0) return false;
    const delivered = own.#byRoot.get(root.id) ?? [];
    const isLeftOut = delivered.length > 0 ? this.liesInAnothers(root, delivered) : this.liesInLiveTree(root);
    return isLeftOut && !(own.#otherRoutes ??= new OtherRoutes(own.revision)).mayDeploy(root.file);
  }

  /** The live builds that deliver a folder below this one. */
  buildsBelow(folder: string): RenderedBuild[] {
    return [...this.live].map(({ build }) => build).filter(({ site }) => isWithin(site.folder, folder));
  }

  /**
   * A root that has folders delivered may be where a cluster starts, which someone applied by hand. It is left out only if
   * it lies in the very folder that another such root delivers, as an app that is commented out of a list does.
   */
  private liesInAnothers(root: Root, delivered: readonly DeliveredFolder[]): boolean {
    const owners = new Set(delivered.map(({ build }) => ownerKeyOf(build)));
    const isBelowOwn = ({ file }: Root) => delivered.some(({ build }) => isWithin(file, build.site.folder));
    return around(root, this.#byFolder).some(
      ({ build, roots }) => !owners.has(ownerKeyOf(build)) && !roots.some(isBelowOwn),
    );
  }

  private liesInLiveTree(root: Root): boolean {
    // Charts lie side by side whoever installs them, so a released one says nothing of the next.
    const trees = isUnnamedChart(root.build) ? this.#byFolder : (this.#byTree ??= groupByEach(this.live, treesOf));
    return around(root, trees).some((one) => this.live.has(one)) || this.liesAmongManyApps(root);
  }

  /** Some repositories have a folder for each app at their very top. One more kustomization there is an app too. */
  private liesAmongManyApps({ build, site }: Root): boolean {
    if (build?.role !== "manifests" || site.cluster !== undefined) return false;
    const top = this.revision.layout.boundaryOf(site.folder);
    const apps = this.buildsBelow(top).map((one) => relative(top, one.site.folder).split("/")[0]);
    return new Set(apps).size >= MANY_APPS;
  }

  private get live(): ReadonlySet<DeliveredFolder> {
    return (this.#live ??= new Set(this.#all.filter(({ roots }) => roots.some((root) => !this.leavesOut(root)))));
  }
}

/** The deliveries to the root's own cluster, among those that are filed under a folder above it. */
function around({ file, site }: Root, byFolder: ReadonlyMap<string, readonly DeliveredFolder[]>): DeliveredFolder[] {
  return ancestorsOf(file)
    .flatMap((folder) => byFolder.get(folder) ?? [])
    .filter(({ build }) => site.cluster === undefined || site.cluster === build.site.cluster);
}

/**
 * The delivered folder, and the folder above it and above each base that it reads: an app's siblings are apps. A folder that
 * holds the root too is the top of the whole setup, where there may be anything.
 */
function treesOf({ build, roots }: DeliveredFolder): Set<string> {
  const { folder } = build.site;
  const bases = [...build.files.keys()].filter(
    (path) => isKustomizationPath(path) && !isWithin(path, folder) && !isInOtherCheckout(path),
  );
  const parents = outermost([folder, ...bases.map(dirname)]).map(dirname);
  return new Set([folder, ...parents.filter((parent) => !roots.some(({ file }) => isWithin(file, parent)))]);
}
