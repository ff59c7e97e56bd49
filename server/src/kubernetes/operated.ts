import { Mapping, Scalar, Sequence, type Value } from "../source/value";
import type { Kind } from "./kinds";
import { KubeObject, type Site } from "./object";
import { Claim } from "./storage";

/**
 * What an operator does about an edit of a claim that it has made. `refused`: its webhook turns the whole update down.
 * `stalls`: it accepts the update, and then fails on it. `new-claims`: only claims that it makes later get the value.
 */
export type Response = "applied" | "refused" | "stalls" | "ignored" | "new-claims";

/** What becomes of a claim that the resource no longer asks for. */
export type Disposal = "deleted" | "kept" | "refused" | "stalls";

export interface Operator {
  readonly name: string;
  /** The repository and the files that the row was read in. */
  readonly source: string;
  makes(resource: KubeObject): Storage[];
  /** The values that name claims which are made elsewhere. */
  names?(resource: KubeObject): (Value | undefined)[];
  /** The setting by which a new resource starts with data from elsewhere. */
  restoresFrom?(resource: KubeObject): Value | undefined;
  /** The name of that setting, for a message. */
  readonly restoredBy?: string;
  readonly growth: Response;
  /** A setting without which it ignores a larger size. */
  readonly growsOnlyWith?: { readonly name: string; isSetIn(resource: KubeObject): boolean };
  readonly shrink: Response;
  /** Nothing where it is not known. */
  readonly otherClass?: Response;
  /** One ignored edit has it ignore the other edits of storage too. */
  readonly ignoresAll?: boolean;
  /**
   * It answers an edit that its StatefulSet refuses by deleting that, so that claims which go with the resource go then too.
   * That is any edit of the claim's template, or of one of these fields. Each is given with its default.
   */
  readonly recreatesSetFor?: Readonly<Record<string, string>>;
  /** The setting that has it keep the claims of a member that it gives up, where there is one. */
  readonly keepsScaledBy?: string;
  /** It notes on each claim whether to delete it, so a setting that comes with a scale-down comes too late. */
  readonly marksClaims?: boolean;
  /** It only copies the data of others, and keeps no application running. */
  readonly isMover?: boolean;
}

/** How the operator itself gets data onto other storage, as sentences. */
export function ownWayOf({ name, growth, growsOnlyWith, otherClass, restoredBy }: Operator): string {
  return [
    ...(growth === "applied"
      ? [
          `To grow its claims, raise the size in the resource${growsOnlyWith ? ` and set ${growsOnlyWith.name}` : ""}, and ${name} does the rest.`,
        ]
      : []),
    ...(otherClass === "new-claims"
      ? ["For another class, set that in the resource, and replace one member at a time, if the others have its data."]
      : []),
    `For any other change, make a new resource and restore the data into it${restoredBy ? `, with ${restoredBy}` : ""}.`,
  ].join(" ");
}

/** Stands for the ordinal in the name of a claim. No real name has a capital. */
export const ORDINAL = "N";

/** The claims that one part of a custom resource asks for. */
export interface Storage {
  readonly at: Value;
  readonly name: string;
  /** For a name with an ordinal. Where `count` is not written, there is one claim. */
  readonly count?: Value;
  readonly firstOrdinal?: number;
  /** A claim's spec. The four fields after it outrank it. */
  readonly spec?: Value;
  readonly size?: Value | string;
  readonly className?: Value;
  readonly modes?: Value | string;
  readonly volumeMode?: Value;
  /** When the resource is deleted, when `count` goes down, and when this part is taken out. Each is `kept` by default. */
  readonly whenDeleted?: Disposal;
  readonly whenScaled?: Disposal;
  readonly whenRemoved?: Disposal;
  /** The claims of one resource that are copies of one thing have the same data, or get it before one of them goes. */
  readonly copyOf?: string;
  /** A cache or a passing copy, whose loss is no loss. */
  readonly isScratch?: boolean;
}

/** A custom resource for which an operator makes claims. */
export class Operated extends KubeObject {
  readonly claims: readonly OperatorClaim[];
  readonly claimNames: readonly Value[];

  constructor(
    kind: Kind,
    value: Value,
    site: Site,
    readonly operator: Operator,
  ) {
    super(kind, value, site);
    const isReadable = this.spec()?.isUnknown === false;
    this.claims = isReadable ? operator.makes(this).map((storage) => new OperatorClaim(storage, this)) : [];
    this.claimNames = (operator.names?.(this) ?? []).filter((name): name is Value => Boolean(name?.text));
  }
}

export const isOperated = (object: unknown): object is Operated => object instanceof Operated;

const MOST_CLAIMS = 1000;
const ORDINAL_IN_NAME = new RegExp(`(?<=-)${ORDINAL}(?=-|$)`);

/** A claim as the operator would write it. Each value that the resource gives keeps its place there. */
export class OperatorClaim extends Claim {
  constructor(
    readonly storage: Storage,
    override readonly owner: Operated,
  ) {
    super(manifestOf(storage, owner), owner.site, owner);
  }

  override get title(): string {
    return `claim "${this.displayName}" of ${this.owner.title}`;
  }

  get isNumbered(): boolean {
    return ORDINAL_IN_NAME.test(this.displayName);
  }

  /** Nothing where it is templated. */
  get count(): number | undefined {
    return this.storage.count ? this.storage.count.integer : 1;
  }

  /** Of a new resource. Some operators leave gaps in the numbers as time goes by. */
  get names(): string[] {
    const length = Math.min(this.count ?? 1, MOST_CLAIMS);
    return Array.from({ length }, (_, index) => this.nameAt((this.storage.firstOrdinal ?? 0) + index));
  }

  nameAt(ordinal: number): string {
    return this.displayName.replace(ORDINAL_IN_NAME, String(ordinal));
  }

  /** Whatever the ordinal. */
  makes(name: string): boolean {
    return ["0", ...(name.match(/\d+/g) ?? [])].some((digits) => this.nameAt(Number(digits)) === name);
  }
}

function manifestOf({ at, name, spec, size, className, modes, volumeMode }: Storage, owner: KubeObject): Value {
  // No text stands for these as a whole, so no fix may edit them.
  const origin = { ...at.origin, indirect: true };
  const mapping = (entries: Record<string, Value | undefined>, base?: Value) => {
    const given = Object.entries(entries).filter((entry): entry is [string, Value] => entry[1] !== undefined);
    return new Mapping(origin, new Map([...(base?.entries ?? []), ...given]));
  };
  const inSpec = (...path: string[]) => spec?.get(...path);
  const written = inSpec("resources", "requests", "storage");
  const storage = typeof size === "string" ? (written ?? new Scalar(origin, size)) : (size ?? written);
  const accessModes =
    typeof modes === "string" ? (inSpec("accessModes") ?? new Sequence(origin, [new Scalar(origin, modes)])) : modes;
  const fields = {
    accessModes,
    resources: mapping({ requests: mapping({ storage }) }),
    storageClassName: className ?? inSpec("storageClassName"),
    volumeMode,
  };
  return mapping({
    metadata: mapping({ name: new Scalar({ ...origin, isMadeUp: owner.nameValue?.origin.isMadeUp }, name) }),
    spec: mapping(fields, spec),
  });
}
