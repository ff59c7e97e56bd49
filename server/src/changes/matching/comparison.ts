import type { KubeObject } from "../../kubernetes/object";
import { compareText } from "../../files/paths";
import { KEY } from "../../index/keys";
import type { Revision } from "../../index/revision";
import { Graph } from "../../graph/graph";
import { gapsBetween, type Gap } from "../unread/gaps";
import { pairObjects, type Pair, type Placed } from "./pairs";
import { pairUnits, type Unit, type Units } from "./units";

/** Which object of one revision is which of another. An object that both share is its own counterpart, and is not listed. */
export class Comparison {
  readonly before: Graph;
  readonly after: Graph;
  /** The plain files that differ. */
  readonly files: readonly string[];
  readonly units: Units;
  readonly pairs: readonly Pair[];
  readonly gone: readonly Placed[];
  readonly come: readonly Placed[];
  /** What cannot be read, and has itself changed. */
  protected readonly unread: readonly Gap[];
  readonly #pairOf = new Map<KubeObject, Pair>();
  readonly #unpaired: ReadonlySet<KubeObject>;

  /** `candidates` must hold every file that may differ. */
  constructor(
    readonly past: Revision,
    readonly present: Revision,
    candidates: Iterable<string> = [...past.members, ...present.members].map(([path]) => path),
  ) {
    this.before = new Graph(past);
    this.after = new Graph(present, this.before);
    this.files = [...new Set(candidates)]
      .filter((path) => past.members.get(path) !== present.members.get(path))
      .sort(compareText);
    this.units = pairUnits(past, present, this.files);
    this.unread = gapsBetween(past, present, this.units);
    const { pairs, gone, come } = pairObjects(this.units);
    this.pairs = pairs;
    this.gone = gone;
    this.come = come;
    this.#unpaired = new Set([...gone, ...come].map(({ object }) => object));
    for (const pair of pairs) this.#pairOf.set(pair.before.object, pair).set(pair.after.object, pair);
  }

  pairOf(object: KubeObject): Pair | undefined {
    return this.#pairOf.get(object);
  }

  /** What an object of the past is now. */
  successorOf(object: KubeObject): KubeObject | undefined {
    return this.pairOf(object)?.after.object ?? this.sharedWith(this.present, object);
  }

  /** What an object of the present was. */
  predecessorOf(object: KubeObject): KubeObject | undefined {
    return this.pairOf(object)?.before.object ?? this.sharedWith(this.past, object);
  }

  /** `predecessorOf`, or else the namesake that its unit had in another namespace. */
  formerSelfOf(object: KubeObject): KubeObject | undefined {
    const isFormer = ({ object: old, unit }: Placed) =>
      old.title === object.title && this.units.partners.get(unit)?.id === object.site.scopes[0];
    return this.predecessorOf(object) ?? this.gone.find(isFormer)?.object;
  }

  /** Whether objects that seem to have left a unit may only be out of sight. */
  mayHide(unit: Unit): boolean {
    const partner = this.units.partners.get(unit);
    if (partner?.build?.output.pending?.length) return true;
    const hides = ({ side, cause }: Gap) => side === "after" && cause !== "missing-file" && cause !== "not-compared";
    return partner?.build?.coverage === "unread" || this.unread.some((gap) => gap.unit === partner && hides(gap));
  }

  private sharedWith({ index }: Revision, object: KubeObject): KubeObject | undefined {
    const isShared =
      !this.#unpaired.has(object) &&
      index.within(KEY.named(object.kind, object.name), object.site.scopes[0] ?? "").includes(object);
    return isShared ? object : undefined;
  }
}
