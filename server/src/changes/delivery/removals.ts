import type { Value } from "../../source/value";
import type { Kind } from "../../kubernetes/kinds";
import { couldBeEqual, type KubeObject } from "../../kubernetes/object";
import type { Claim } from "../../kubernetes/storage";
import { buildOf, type RenderedBuild } from "../../builds/build";
import { deliveryOf } from "../../builds/deliveries";
import type { Tool } from "../../builds/tool";
import { KEY } from "../../index/keys";
import type { Comparison } from "../matching/comparison";
import type { Pair } from "../matching/pairs";
import type { Unit } from "../matching/units";
import { ArgoInstallation, instanceLabelsOf } from "./argo-installation";
import { Definitions } from "./definitions";
import { ownerObjectOf, keepsOwner, nextBuildOf, ownerNameOf, reinstallOf } from "./owners";
import { recreationOf } from "./recreations";
import type { Removal } from "./removal";
import { keepsFormerValues } from "./reused-values";
import { editOf, type Edit } from "./updates";
import { obstacleToPruning } from "./obstacles";
import { isDeclaredInFile } from "../../builds/owners";
import { toolOf } from "../../builds/sources";

/** Which objects of the past are pruned or uninstalled. It follows their owners, since deleting one deletes what it has applied. */
export class Removals {
  readonly #known = new Map<KubeObject, Removal | undefined>();
  readonly #obstacles = new Map<Unit, string | undefined>();
  readonly #units: ReadonlyMap<string | undefined, Unit>;
  readonly #edits = new Map<Unit, Edit[]>();
  readonly #definitions: Definitions;
  readonly #argo: ArgoInstallation;
  #namespaces: KubeObject[] | undefined;
  #unchanged: ReadonlySet<RenderedBuild> | undefined;

  constructor(private readonly comparison: Comparison) {
    this.#units = new Map(comparison.units.before.map((unit) => [unit.id, unit]));
    this.#definitions = new Definitions(comparison);
    this.#argo = new ArgoInstallation(comparison.past);
  }

  of(object: KubeObject): Removal | undefined {
    if (!this.#known.has(object)) {
      // A Kustomization may apply itself.
      this.#known.set(object, undefined);
      const own = this.byDelivery(object);
      const other = () => this.withNamespace(object) ?? this.withDefinition(object) ?? this.byRecreation(object);
      this.#known.set(object, own?.outcome === "deleted" ? own : (other() ?? own));
    }
    return this.#known.get(object);
  }

  /** Whether an object is deleted that may take along those of units which have not changed. */
  get reachesFar(): boolean {
    const changed = this.comparison.units.before.flatMap(({ objects }) => objects.filter(takesOthersAlong));
    return [...changed, ...this.#definitions.before].some((one) => (this.of(one)?.outcome ?? "kept") !== "kept");
  }

  /** What deletes the claims that a deleted StatefulSet leaves behind. */
  ofLeftClaim(set: KubeObject, template: Claim, removal: Removal): Removal | undefined {
    const { comparison } = this;
    if (removal.outcome === "kept" || comparison.successorOf(set)) return undefined;
    const label = instanceLabelsOf(set, template).find((key) => this.#argo.trackingLabels.includes(key));
    const tool = toolOf(deliveryOf(set), this.#argo.isAtLeast);
    const why = removal.cause === "left" ? tool.sparesFromPruning(template, undefined) : tool.sparesWithOwner(template);
    if (label === undefined || why !== undefined) return undefined;
    const reason = `${set.title} is deleted, and its claims have the label ${label}: ${tool.instance ?? ""}. Under label tracking, the default before Argo CD 3.0, ${tool.title} then deletes them too.`;
    return { ...removal, reason };
  }

  /** The namespaces that are deleted, or may be. */
  get namespaces(): KubeObject[] {
    return (this.#namespaces ??= this.comparison.units.before
      .flatMap(({ objects }) => objects)
      .filter((one) => one.kind === "Namespace" && (this.of(one)?.outcome ?? "kept") !== "kept"));
  }

  /** Those, and the definitions that are. */
  get namespacesAndDefinitions(): KubeObject[] {
    return [
      ...this.namespaces,
      ...this.#definitions.before.filter((one) => (this.of(one)?.outcome ?? "kept") !== "kept"),
    ];
  }

  /** The deletion of the namespace that an object of either revision is in. */
  withNamespace({ namespace: name, site }: Pick<KubeObject, "namespace" | "site">): Removal | undefined {
    if (name === undefined) return undefined;
    const { before, after } = this.comparison;
    const key = KEY.named("Namespace", name);
    const isInCluster = (one: KubeObject) => couldBeEqual(one.site.cluster, site.cluster);
    for (const namespace of before.everywhere(key).filter(isInCluster)) {
      const removal = this.of(namespace);
      // Where no cluster is known, one of several namesakes is another environment's.
      const isAnothers =
        namespace.site.build !== site.build &&
        !this.comparison.successorOf(namespace) &&
        after.everywhere(key).some(isInCluster);
      if (!removal || removal.outcome === "kept" || isAnothers) continue;
      const reason = `Namespace "${name}" is deleted with all that is in it, whatever their markers. ${removal.reason}`;
      const isFinal = !this.comparison.successorOf(namespace) || removal.isFinal;
      return { ...removal, cause: "namespace-deleted", reason, isFinal };
    }
    return undefined;
  }

  /** What deletes the objects of a build whatever they are, as far as they have no marker. */
  ofAllIn(build: RenderedBuild): Removal | undefined {
    const removal = this.withOwner(build) ?? this.byReinstall(build);
    if (removal && removal.outcome !== "kept") return removal;
    return this.withNamespace({ namespace: build.recipe.namespace, site: build.site });
  }

  private withDefinition(object: KubeObject): Removal | undefined {
    for (const definition of this.#definitions.of(object)) {
      const removal = this.of(definition);
      if (!removal || removal.outcome === "kept") continue;
      const isFinal = !this.successorOf(definition);
      // Where no cluster is known, an environment that has its own copy goes by that.
      if (isFinal && !buildOf(definition)?.owner && this.#definitions.hasCopyBeside(object, definition)) continue;
      const reason = `${definition.title} is deleted with all its resources, whatever their markers. ${removal.reason}`;
      return { ...removal, cause: "definition-deleted", reason, isFinal };
    }
    return undefined;
  }

  /** Only for what takes others along. A claim's own holder is re-created as a part of its edit. */
  private byRecreation(object: KubeObject): Removal | undefined {
    const { comparison } = this;
    const pair = takesOthersAlong(object) ? this.pairOf(object) : undefined;
    if (!pair) return undefined;
    const { unit } = pair.after;
    const edits =
      this.#edits.get(unit) ??
      comparison.pairs.filter(({ after }) => after.unit === unit).map((one) => editOf(comparison, one));
    this.#edits.set(unit, edits);
    return recreationOf(comparison, editOf(comparison, pair), edits);
  }

  /** A build that has not changed is deleted only along with its owner. */
  private inUnchangedBuild(object: KubeObject): Removal | undefined {
    const build = buildOf(object);
    this.#unchanged ??= new Set(this.comparison.present.buildSet.builds);
    const ofBuild = build && this.#unchanged.has(build) ? this.withOwner(build) : undefined;
    const removal = ofBuild && this.alongWithBuild(object, ofBuild);
    return removal?.outcome === "kept" ? undefined : removal;
  }

  private pairOf(object: KubeObject): Pair | undefined {
    return this.#definitions.pairOf(object) ?? this.comparison.pairOf(object);
  }

  private successorOf(object: KubeObject): KubeObject | undefined {
    return this.pairOf(object)?.after.object ?? this.comparison.successorOf(object);
  }

  private byDelivery(object: KubeObject): Removal | undefined {
    const unit = this.#units.get(object.site.scopes[0]);
    if (!unit) return this.inUnchangedBuild(object);
    const ofBuild = unit.build && (this.withOwner(unit.build) ?? this.byReinstall(unit.build));
    const removal = ofBuild ? this.alongWithBuild(object, ofBuild) : this.byPruning(object, unit);
    const successor = this.successorOf(object);
    if (!successor || !removal) return removal;
    if (removal.outcome === "kept") return undefined;
    const at = removal.at ?? ownerNameOf(successor);
    return { ...removal, at, outcome: this.mayBeTakenOver(object) ? "raced" : removal.outcome };
  }

  private alongWithBuild(object: KubeObject, removal: Removal): Removal {
    if (removal.outcome === "kept") return removal;
    const tool = toolOf(deliveryOf(object), this.#argo.isAtLeast);
    const why = tool.sparesWithOwner(object);
    return why === undefined
      ? { ...removal, reason: withCaveat(removal.reason, tool) }
      : kept(removal.cause, why, removal.first);
  }

  private byPruning(object: KubeObject, unit: Unit): Removal | undefined {
    const { comparison } = this;
    const tool = toolOf(unit.delivery, this.#argo.isAtLeast);
    const successor = this.successorOf(object);
    const isOwned = successor !== undefined && keepsOwner(object, successor);
    if (
      successor
        ? isOwned && !prunesHook(tool, object, successor)
        : comparison.mayHide(unit, object) || this.isStillWritten(object)
    )
      return undefined;
    if (keepsFormerValues(comparison, unit)) return undefined;
    const next = unit.build && nextBuildOf(comparison, unit.build);
    const why = tool.sparesFromPruning(object, next?.recipe.delivery);
    if (why !== undefined) return kept("left", why);
    const deleted = (cause: Removal["cause"], reason: string, at?: Value): Removal => ({
      outcome: "deleted",
      cause,
      reason: withCaveat(reason, tool),
      at,
      first: object,
      waitsUntil: this.obstacleTo(unit),
    });
    const pruning = `${tool.title} ${tool.verb} it`;
    if (!successor) return deleted("left", `${pruning}.`);
    if (isOwned)
      return deleted(
        "made-a-hook",
        `A hook no longer counts as one of the manifests, so ${pruning}.`,
        tool.update(object, successor).at,
      );
    return deleted(
      "owner-changed",
      `It changes hands, and ${pruning}${tool.yields ? "" : " even if another has taken it over"}.`,
    );
  }

  /** Nothing while the owner lives on. */
  private withOwner(build: RenderedBuild): Removal | undefined {
    if (isDeclaredInFile(build)) return this.byDeclaration(build);
    const ownerObject = ownerObjectOf(this.comparison, build);
    const removal = ownerObject && (this.of(ownerObject) ?? this.byGenerator(build, ownerObject));
    if (!removal) return undefined;
    const cause = "owner-deleted" as const;
    const { title } = toolOf(build.recipe.delivery);
    if (removal.outcome === "kept") return kept(cause, `${title} is not deleted`, removal.first);
    const reason =
      removal.outcome === "raced"
        ? `${title} deletes it if it is itself deleted. ${removal.reason}`
        : `${title} is deleted, and takes it along.`;
    return { ...removal, cause, reason };
  }

  private byDeclaration(build: RenderedBuild): Removal | undefined {
    const tool = toolOf(build.recipe.delivery);
    const cause = "owner-deleted";
    const next = nextBuildOf(this.comparison, build);
    const at = next && tool.uninstallFor?.(next.recipe.delivery);
    if (next)
      return at && { outcome: "deleted", cause, reason: `${tool.title} is switched off, and so uninstalled.`, at };
    // What cannot be read may still declare it.
    const mayDeclare = ({ build: one }: Unit) =>
      one?.role === "unread" && one.recipe.standsForSeveral && one.entry === build.entry;
    const why = this.comparison.units.after.some(mayDeclare)
      ? "the file that declares its release can no longer be read"
      : tool.sparesUndeclared?.(this.comparison.present.buildSet.builds.map(({ recipe }) => recipe.delivery));
    return why === undefined
      ? { outcome: "deleted", cause, reason: `${tool.title} is no longer declared, and is uninstalled.` }
      : kept(cause, why);
  }

  private byGenerator(build: RenderedBuild, set: KubeObject): Removal | undefined {
    if (set.kind !== "ApplicationSet" || nextBuildOf(this.comparison, build)) return undefined;
    // A generator that cannot be read may still give the Application.
    const isUnread = ({ owner, coverage }: RenderedBuild) =>
      coverage === "unread" &&
      owner?.get("kind")?.text === set.kind &&
      owner.get("metadata", "name")?.text === set.name;
    // The old policy may act on the new commit before it is itself updated.
    const outlives = [set, this.comparison.successorOf(set) ?? set].every(
      ({ value }) => toolOf({ tool: "argo", owner: value, set: value }).outlivesGenerator,
    );
    const isKept = outlives || this.comparison.present.buildSet.builds.some(isUnread);
    return {
      outcome: isKept ? "kept" : "deleted",
      cause: "left",
      reason: `${set.title} no longer generates it.`,
      first: set,
    };
  }

  private byReinstall(build: RenderedBuild): Removal | undefined {
    const at = reinstallOf(this.comparison, build);
    const reason = `This change has ${toolOf(build.recipe.delivery).title} uninstall its release and install another.`;
    return at && { outcome: "deleted", cause: "reinstalled", reason, at };
  }

  /** An owner lets go once another of its own tool has applied the object, and so rewritten the marks of ownership. */
  private mayBeTakenOver(object: KubeObject): boolean {
    const pair = this.pairOf(object);
    if (!pair || !toolOf(pair.before.unit.delivery).yields) return false;
    const { delivery } = pair.after.unit;
    const { update, refusals } = editOf(this.comparison, pair);
    const isApplied = update.mode !== "skip" && refusals.length === 0 && !toolOf(delivery).refusesToAdopt;
    return isApplied && delivery.tool === pair.before.unit.delivery.tool;
  }

  private obstacleTo(unit: Unit): string | undefined {
    if (!this.#obstacles.has(unit)) {
      // The search asks about the unit's own objects.
      this.#obstacles.set(unit, undefined);
      const changesHands = (object: KubeObject) => this.of(object)?.cause === "owner-changed";
      this.#obstacles.set(unit, obstacleToPruning(this.comparison, unit, changesHands));
    }
    return this.#obstacles.get(unit);
  }

  /** Whether another plain file that is applied with it has a copy. */
  private isStillWritten(object: KubeObject): boolean {
    const { site, kind, name, namespace } = object;
    const copies = site.build ? [] : this.comparison.after.within(KEY.named(kind, name), site.folder);
    return copies.some(
      (copy) => !copy.site.build && copy.site.folder === site.folder && couldBeEqual(copy.namespace, namespace),
    );
  }
}

const CONTAINERS: readonly Kind[] = [
  "Namespace",
  "CustomResourceDefinition",
  "Kustomization",
  "HelmRelease",
  "ResourceSet",
  "Application",
  "ApplicationSet",
];
const takesOthersAlong = ({ kind }: KubeObject) => CONTAINERS.includes(kind);

/** A hook that runs before the pruning has by then taken the old object's place, so its own marker counts. */
function prunesHook(tool: Tool, before: KubeObject, after: KubeObject): boolean {
  if (!tool.omits?.(after)) return false;
  const { mode, isLast } = toolOf(deliveryOf(after)).update(before, after);
  return !(mode === "recreate" && !isLast && tool.sparesLive?.(after));
}

const withCaveat = (reason: string, { caveat }: Tool) => (caveat === undefined ? reason : `${reason} ${caveat}`);

const kept = (cause: Removal["cause"], why: string, first?: KubeObject): Removal => ({
  outcome: "kept",
  cause,
  reason: `It stays in the cluster, since ${why}.`,
  first,
});
