import type { KubeObject } from "../../kubernetes/object";
import { compareText } from "../../files/paths";
import { KEY } from "../../index/keys";
import type { Revision } from "../../index/revision";
import { Graph } from "../../graph/graph";
import { Liveness } from "../live/liveness";
import { GateSettings } from "../settings";
import { pairObjects, type Pair, type Placed } from "./pairs";
import { pairUnits, type Unit, type Units } from "./units";
import { changedUnreadParts, mayHold, type UnreadParts } from "./unread-parts";

/** Which object of one revision is which of another. An object that both share is its own counterpart, and is not listed. */
export class Comparison {
  readonly before: Graph;
  readonly after: Graph;
  /** The plain files that differ. */
  readonly files: readonly string[];
  readonly settings: GateSettings;
  readonly units: Units;
  readonly pairs: readonly Pair[];
  readonly gone: readonly Placed[];
  readonly come: readonly Placed[];
  readonly live: { readonly before: Liveness; readonly after: Liveness };
  /** What cannot be read, and is not the same in both revisions. */
  readonly unread: UnreadParts;
  readonly #pairOf = new Map<KubeObject, Pair>();
  readonly #unpaired: ReadonlySet<KubeObject>;

  /** `candidates` must hold every member that may differ. */
  constructor(
    readonly past: Revision,
    readonly present: Revision,
    /** Git's list, which has the files of any kind. */
    readonly changedFiles: readonly string[] = [],
    candidates: Iterable<string> = [...past.members, ...present.members].map(([path]) => path),
  ) {
    this.before = new Graph(past);
    this.after = new Graph(present, this.before);
    this.settings = new GateSettings(past, present);
    this.files = [...new Set(candidates)]
      .filter((path) => past.members.get(path) !== present.members.get(path))
      .sort(compareText);
    const wasLive = new Liveness(past, present);
    this.live = { before: wasLive, after: new Liveness(present, past, wasLive) };
    this.units = pairUnits(
      { revision: past, liveness: this.live.before },
      { revision: present, liveness: this.live.after },
      this.files,
    );
    this.unread = changedUnreadParts(past, present, this.units);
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

  /** Whether an object that seems to have left its unit may only be out of sight. */
  mayHide(unit: Unit, object: KubeObject): boolean {
    const partner = this.units.partners.get(unit);
    if (partner?.build?.output.pending?.length || partner?.build?.role === "unread") return true;
    return this.unread.after.some((part) => part.unit === partner && mayHold(part, object));
  }

  private sharedWith({ index }: Revision, object: KubeObject): KubeObject | undefined {
    const isShared =
      !this.#unpaired.has(object) &&
      index.within(KEY.named(object.kind, object.name), object.site.scopes[0] ?? "").includes(object);
    return isShared ? object : undefined;
  }
}
