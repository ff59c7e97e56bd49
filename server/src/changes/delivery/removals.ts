import type { Value } from "../../source/value";
import { couldBeEqual, type KubeObject } from "../../kubernetes/object";
import { isWithin } from "../../files/paths";
import type { RenderedBuild } from "../../builds/build";
import { deliveryOf, toolOf } from "../../builds/deliveries";
import { KEY } from "../../index/keys";
import type { Comparison } from "../matching/comparison";
import { definerOf, keepsOwner, nextBuildOf, ownerNameOf, reinstallOf } from "./owners";
import type { Removal } from "./removal";
import type { Unit } from "../matching/units";
import { editOf } from "./updates";

/** Which objects of the past are pruned or uninstalled. It follows their owners, since deleting one deletes what it has applied. */
export class Removals {
  readonly #known = new Map<KubeObject, Removal | undefined>();
  readonly #obstacles = new Map<Unit, string | undefined>();
  readonly #units: ReadonlyMap<string | undefined, Unit>;
  #namespaces: KubeObject[] | undefined;

  constructor(private readonly comparison: Comparison) {
    this.#units = new Map(comparison.units.before.map((unit) => [unit.id, unit]));
  }

  of(object: KubeObject): Removal | undefined {
    if (!this.#known.has(object)) {
      // A Kustomization may apply itself.
      this.#known.set(object, undefined);
      const own = this.byDelivery(object);
      this.#known.set(object, own?.outcome === "deleted" ? own : (this.withNamespace(object) ?? own));
    }
    return this.#known.get(object);
  }

  /** The namespaces that are deleted, or may be. */
  get namespaces(): KubeObject[] {
    return (this.#namespaces ??= this.comparison.units.before
      .flatMap(({ objects }) => objects)
      .filter((one) => one.kind === "Namespace" && (this.of(one)?.outcome ?? "kept") !== "kept"));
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
      return { ...removal, cause: "namespace-deleted", reason };
    }
    return undefined;
  }

  /** What deletes the objects of a build whatever they are, as far as they have no marker. */
  ofAllIn(build: RenderedBuild): Removal | undefined {
    const removal = this.withOwner(build) ?? this.byReinstall(build);
    if (removal && removal.outcome !== "kept") return removal;
    return this.withNamespace({ namespace: build.recipe.namespace, site: build.site });
  }

  private byDelivery(object: KubeObject): Removal | undefined {
    const unit = this.#units.get(object.site.scopes[0]);
    if (!unit) return undefined;
    const ofBuild = unit.build && (this.withOwner(unit.build) ?? this.byReinstall(unit.build));
    const removal = ofBuild ? this.alongWithBuild(object, ofBuild) : this.byPruning(object, unit);
    const successor = this.comparison.successorOf(object);
    if (!successor || !removal) return removal;
    if (removal.outcome === "kept") return undefined;
    const at = removal.at ?? ownerNameOf(successor);
    return { ...removal, at, outcome: this.mayBeTakenOver(object) ? "raced" : removal.outcome };
  }

  private alongWithBuild(object: KubeObject, removal: Removal): Removal {
    const why = removal.outcome === "kept" ? undefined : toolOf(deliveryOf(object)).sparesWithOwner(object);
    return why === undefined ? removal : kept(removal.cause, why, removal.first);
  }

  private byPruning(object: KubeObject, unit: Unit): Removal | undefined {
    const { comparison } = this;
    const [tool, successor] = [toolOf(unit.delivery), comparison.successorOf(object)];
    const isOwned = successor !== undefined && keepsOwner(object, successor);
    if (successor ? isOwned && !tool.omits?.(successor) : comparison.mayHide(unit) || this.isStillWritten(object))
      return undefined;
    const next = unit.build && nextBuildOf(comparison, unit.build);
    const why = tool.sparesFromPruning(object, next?.recipe.delivery);
    if (why !== undefined) return kept("left", why);
    const deleted = (cause: Removal["cause"], reason: string, at?: Value): Removal => ({
      outcome: "deleted",
      cause,
      reason,
      at,
      first: object,
      waitsUntil: this.obstacleTo(unit),
    });
    const pruning = `${tool.title} ${tool.verb} it`;
    if (!successor) return deleted("left", `${pruning}.`);
    if (isOwned)
      return deleted(
        "made-a-hook",
        `A hook is no part of a release, so ${pruning}.`,
        tool.update(object, successor).at,
      );
    return deleted(
      "owner-changed",
      `It changes hands, and ${pruning}${tool.yields ? "" : " even if another has taken it over"}.`,
    );
  }

  /** Nothing while the owner lives on. */
  private withOwner(build: RenderedBuild): Removal | undefined {
    const definer = definerOf(this.comparison, build);
    const removal = definer && (this.of(definer) ?? this.byGenerator(build, definer));
    if (!removal) return undefined;
    const [cause, { title }] = ["owner-deleted" as const, toolOf(build.recipe.delivery)];
    if (removal.outcome === "kept") return kept(cause, `${title} is not deleted`, removal.first);
    const reason =
      removal.outcome === "raced"
        ? `${title} deletes it if it is itself deleted. ${removal.reason}`
        : `${title} is deleted, and takes it along.`;
    return { ...removal, cause, reason };
  }

  private byGenerator(build: RenderedBuild, set: KubeObject): Removal | undefined {
    if (set.kind !== "ApplicationSet" || nextBuildOf(this.comparison, build)) return undefined;
    // A generator that cannot be read may still give the Application.
    const isUnread = ({ owner, coverage }: RenderedBuild) =>
      coverage === "unread" &&
      owner?.get("kind")?.text === set.kind &&
      owner.get("metadata", "name")?.text === set.name;
    const isKept =
      toolOf(build.recipe.delivery).outlivesGenerator || this.comparison.present.plan.builds.some(isUnread);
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
    const pair = this.comparison.pairOf(object);
    if (!pair || !toolOf(pair.before.unit.delivery).yields) return false;
    const [{ delivery }, { update, refusals }] = [pair.after.unit, editOf(this.comparison, pair)];
    const isApplied = update.mode !== "skip" && refusals.length === 0 && !toolOf(delivery).refusesToAdopt;
    return isApplied && delivery.tool === pair.before.unit.delivery.tool;
  }

  /** What puts off a unit's pruning. The deletions are still planned, since the next plan starts from this revision. */
  private obstacleTo(unit: Unit): string | undefined {
    if (this.#obstacles.has(unit)) return this.#obstacles.get(unit);
    this.#obstacles.set(unit, undefined);
    const { comparison } = this;
    const partner = comparison.units.partners.get(unit);
    const tool = toolOf((partner ?? unit).delivery);
    const [{ folder }, isPlain] = [unit.site, !unit.build];
    // Plain files are taken to be applied by the folder.
    const isAlongside = (other: Unit) =>
      other === partner ||
      (isPlain && !other.build && (isWithin(other.site.folder, folder) || isWithin(folder, other.site.folder)));
    const stops = !tool.prunesAfterFailure && !tool.uninstallsOnFailure?.("upgrade");
    const refused = (stops ? comparison.pairs : []).find((pair) => {
      // A unit with no partner has moved, and what was applied with it still is.
      const isTogether =
        isAlongside(pair.after.unit) || (!partner && (pair.before.unit === unit || isAlongside(pair.before.unit)));
      const edit = isTogether ? editOf(comparison, pair) : undefined;
      return edit?.refusals.length && !edit.isForced && this.of(pair.before.object)?.cause !== "owner-changed";
    });
    const ofEmptiness = partner?.build?.output.resources.length === 0 ? tool.refusesToEmpty : undefined;
    const obstacle = refused ? `the refused change to ${refused.after.object.title} is undone` : ofEmptiness;
    this.#obstacles.set(unit, obstacle);
    return obstacle;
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

const kept = (cause: Removal["cause"], why: string, first?: KubeObject): Removal => ({
  outcome: "kept",
  cause,
  reason: `It stays in the cluster, since ${why}.`,
  first,
});
