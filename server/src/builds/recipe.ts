import type { ValuesLocation } from "../source/origin";
import type { Value } from "../source/value";
import type { Resource } from "../files/manifest-file";
import type { SkipCause, Skipped } from "../files/skipped";
import type { Catalog } from "./catalog";
import type { Checkout } from "./checkout";
import type { CheckoutUse } from "./checkout-uses";
import type { Doubt } from "./helm/doubts";
import type { ChartSource } from "./helm/find-chart";
import type { ValuesSource } from "./helm/values-sources";
import type { Reader } from "./reader";

/** What it takes to make one build. It is plain data, so two recipes can be compared. */
export interface Recipe {
  readonly id: string;
  /** What to call the build in a message. */
  readonly label: string;
  readonly folder: string;
  /** Nothing where the repository does not show it. */
  readonly cluster: string | undefined;
  /** The namespace that all of its objects go to, unless they name their own. */
  readonly namespace?: string;
  /** The URL by which its owner names this repository. */
  readonly repository?: string;
  /** The sources that its files come from. */
  readonly checkouts?: readonly Checkout[];
  /** What became of those of its owner's sources that are not simply the working tree. */
  readonly checkoutUses?: readonly CheckoutUse[];
  /** It shows what a pinned app would get from the working tree, which no cluster has yet. */
  readonly isPreview?: boolean;
  /** A build that shares its nearest scope with this one, as a Flux Kustomization does with its releases. */
  readonly beside?: string;
  /** It is a file, or a part of one, that could not be read, and that may declare any number of builds. */
  readonly standsForSeveral?: boolean;
  readonly renderer: Renderer;
  readonly delivery: Delivery;
}

/** How the objects are made. */
export type Renderer =
  | { readonly type: "plain"; readonly path: string }
  | { readonly type: "kustomize"; readonly path: string }
  /** A shell script, or a Markdown page. */
  | { readonly type: "script"; readonly path: string }
  | FluxRenderer
  | ArgoRenderer
  | HelmRenderer
  | ResourceSetRenderer
  /** Objects that were worked out along with the recipe. */
  | { readonly type: "printed"; readonly objects: readonly Value[]; readonly skipped?: readonly Skipped[] }
  | UnreadRenderer;

export interface UnreadRenderer {
  readonly type: "unread";
  readonly at: Value;
  readonly cause: SkipCause;
  readonly reason: string;
  /** What else, beside its owner's spec, decides what it would give. */
  readonly inputs?: Value | string;
  /** The files that do too. */
  readonly paths?: readonly string[];
}

/** A folder as Flux builds it. */
export interface FluxRenderer {
  readonly type: "flux";
  readonly folder: string;
  readonly spec: Value;
  readonly source: GitSource;
  readonly variables: Variables;
  /** The objects of `substituteFrom` that are encrypted. */
  readonly sealed: readonly Value[];
}

/** A folder as Argo CD builds it. */
export interface ArgoRenderer {
  readonly type: "argo";
  readonly folder: string;
  readonly source: Value;
  readonly namespace: Value | undefined;
}

export interface ResourceSetRenderer {
  readonly type: "resource-set";
  readonly set: Value;
  readonly inputs: readonly Value[];
}

export interface HelmRenderer {
  readonly type: "helm";
  readonly chart: ChartSource;
  /** Nothing where it is chosen at install time. */
  readonly release: { readonly name: string; readonly namespace: Value | undefined } | undefined;
  /** On top of the chart's own. The last one wins. */
  readonly values: readonly ValuesSource[];
  /** Where to write a value that none of them has, if not in the last. */
  readonly home?: ValuesLocation;
  /** What names the chart. It stands for whatever lies in files that the user cannot open. */
  readonly at?: Value;
  /** The object that defines the release. */
  readonly definition?: Value;
  /** What the cluster is said to serve, beyond helm's defaults. */
  readonly apiVersions?: readonly string[];
  /** The tool only runs `helm template`, so each rendering is an install, and `lookup` finds nothing. */
  readonly isOffline?: boolean;
  /** Settings of kustomizations to run on the output, in order. */
  readonly postRenderers?: readonly Value[];
  /** Given where variables may fill in its values. Those that bear on storage are then doubts too. */
  readonly doubts?: readonly Doubt[];
  /** Nobody installs it so: it only shows a chart's author what these values lead to. */
  readonly purpose?: "test" | "persistence";
}

export interface GitSource {
  readonly root: string;
  readonly ignore: string | undefined;
}

/** What Flux's `substituteFrom` gives, the last of which wins. Nothing for an object that cannot be read. */
export type Variables = readonly (Value | undefined)[];

/** Who applies the objects. sources.ts says what each does to them. */
export type Delivery =
  | { readonly tool: "kubectl" | "helm" }
  | { readonly tool: "flux" | "resource-set"; readonly owner: Value }
  | { readonly tool: "flux-release"; readonly owner: Value; readonly target: ReleaseTarget }
  | { readonly tool: "argo"; readonly owner: Value; readonly set?: Value }
  | ReleaseDelivery;

/** A release that a file declares. Its `owner` is made up, and has the origins of that declaration. */
export interface ReleaseDelivery {
  readonly tool: "described" | "command" | "helmfile" | "terraform";
  readonly owner: Value;
  readonly release: {
    /** The setting that has it uninstalled, although it is still declared. */
    readonly switchedOffAt?: Value | undefined;
    /** What the tool knows it by, where that is not its name and its namespace. */
    readonly address?: string;
    readonly formerAddresses?: readonly string[];
    /** What the record that holds its address is known by. Two releases are one only if they share one of these. */
    readonly states?: readonly string[];
    /** It is no release: it has the tool leave alone those at this address. */
    readonly forgets?: string;
    /** The command that uninstalls it each time before it is installed. */
    readonly uninstalledFirstAt?: Value | undefined;
    /** Some command would uninstall it, beside the one that installs it. */
    readonly canBeUninstalled?: boolean;
    /** The variables from outside its file that decide which release it is, or what storage it has. */
    readonly variables?: readonly string[];
    readonly reusesValues?: boolean | undefined;
    /** Whether it takes over objects that another release or tool made. */
    readonly takesOwnership?: boolean | undefined;
    /** Whether an upgrade replaces objects, in place of patching them. */
    readonly replacesAt?: Value | undefined;
  };
}

/** If one of these changes, Flux uninstalls the release and installs it again. */
export interface ReleaseTarget {
  readonly name: string;
  readonly namespace: string | undefined;
  readonly storageNamespace: string | undefined;
  /** The chart's name. */
  readonly chart: Value | undefined;
}

/** Where an object that defines builds was found. */
export interface Context {
  readonly reader: Reader;
  readonly catalog: Catalog;
  readonly home: Home;
  /** Without it, every source that is this repository is the working tree. */
  readonly readsPins: boolean;
  /** Filled as sources are opened. */
  readonly checkoutUses: CheckoutUse[];
}

/** A build, or a plain file. */
export interface Home {
  readonly build?: string;
  readonly folder: string;
  readonly cluster: string | undefined;
  readonly repository?: string;
  readonly isPreview?: boolean;
  readonly resources: readonly Resource[];
}

/** The builds that an object defines. */
export type Define = (object: Value, context: Context) => readonly Recipe[];

/** What the files of one source declare. `paths` is all of them in the workspace. */
export type Declare = (paths: readonly string[], reader: Reader) => readonly Recipe[];
