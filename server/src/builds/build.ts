import { fileOf, firstWriterOf, writersOf, type Origin } from "../source/origin";
import type { Value } from "../source/value";
import { analysedKind } from "../kubernetes/kinds";
import type { Assumption, Build, KubeObject, Site } from "../kubernetes/object";
import { viewOf } from "../kubernetes/views";
import { resourcesIn, type Resource } from "../files/manifest-file";
import type { Skipped } from "../files/skipped";
import type { CheckoutUse } from "./checkout-uses";
import type { ChartUse } from "./helm/find-chart";
import type { HelmJob } from "./helm/helm";
import type { Recipe, Renderer } from "./recipe";
import { scopesOfState } from "./script/scopes";
import type { BuildRole } from "../kubernetes/build-role";

export interface BuiltResource extends Resource {
  /** Each `kind:` value by which a patch or a replacement picked this object. A change of kind must follow them. */
  readonly selectedBy?: readonly Value[];
}

/** What a renderer gives. */
export interface BuildOutput {
  readonly resources: readonly BuiltResource[];
  /** For a script: what the cluster holds at each point that is judged. `resources` is then all that it writes out. */
  readonly states?: readonly (readonly BuiltResource[])[];
  readonly skipped: readonly Skipped[];
  /** Whether the build may hold objects beyond `resources`, as with a remote base. */
  readonly partial: boolean;
  /** The files that shape it, each with its distance from the build's root: an overlay or a values file is near. */
  readonly files: ReadonlyMap<string, number>;
  /** Those of them that are a chart's templates. */
  readonly templates?: ReadonlySet<string>;
  /** The charts that it names and that are not files of the repository. */
  readonly charts?: readonly ChartUse[];
  /** The remote bases and files that it names. */
  readonly checkoutUses?: readonly CheckoutUse[];
  /** By name, the claims that an upgrade may not print, each with what the template asks. */
  readonly guardedClaims?: ReadonlyMap<string, string>;
  readonly ignoredValues?: readonly IgnoredValue[];
  /** The layers of values that it was rendered without, where the chart can make claims. `written` is what the repository has of one. */
  readonly hiddenValues?: readonly { readonly name: string; readonly written: Value | undefined }[];
  /** The encrypted values of the variables that Flux fills in. */
  readonly sealedVariables?: ReadonlyMap<string, Value>;
  /** One for each chart that helm has rendered for it. */
  readonly renderings?: readonly ChartRendering[];
  /** What helm has yet to run. Until then the rest of the output is provisional. */
  readonly pending?: readonly HelmJob[];
  /** The settings that name one of its objects by kind and name, such as a health check. */
  readonly references?: readonly Value[];
  readonly assumptions?: readonly Assumption[];
}

/** Values that ask for storage, and without which the chart prints the same. */
export interface IgnoredValue {
  readonly at: Value;
  readonly path: readonly string[];
  /** The one that is left without a claim. */
  readonly workload: Origin;
}

export interface ChartRendering {
  readonly label: string;
  readonly job: HelmJob;
  /** The same for a cluster that serves each API that the templates ask about. Nothing if they ask about none. */
  readonly withApis: HelmJob | undefined;
  /** The kinds that the chart or its values spell out. It prints no other. */
  readonly kinds: readonly string[];
}

export const unreadOutput = (skipped: Skipped): BuildOutput => ({
  resources: [],
  skipped: [skipped],
  partial: true,
  files: new Map([[skipped.file, 0]]),
});

/** For objects that no file has as they stand. `sources` is what they are made from, the nearest first. */
export function printedOutput(
  objects: readonly Value[],
  skipped: readonly Skipped[],
  sources: readonly Value[],
): BuildOutput {
  const paths = new Set([...sources, ...objects].flatMap(({ origin }) => writersOf(origin).map(fileOf)));
  return {
    resources: objects.flatMap(resourcesIn),
    skipped,
    partial: skipped.length > 0,
    files: new Map(Array.from(paths, (path, depth) => [path, depth])),
  };
}

/** A build with its objects. It stays the same object for as long as its recipe and all that it read stay the same. */
export class RenderedBuild implements Build {
  readonly id: string;
  readonly label: string;
  readonly partial: boolean;
  readonly files: ReadonlyMap<string, number>;
  readonly assumptions: readonly Assumption[];
  readonly role: BuildRole;
  readonly site: Site;
  #objects: readonly KubeObject[] | undefined;
  #lastCopies: ReadonlyMap<number, KubeObject> | undefined;

  constructor(
    readonly recipe: Recipe,
    readonly output: BuildOutput,
    readonly reads: ReadonlySet<string>,
    private readonly folders: readonly string[],
  ) {
    const { id, label, folder, cluster, beside, renderer } = recipe;
    this.id = id;
    this.label = label;
    this.partial = output.partial;
    this.files = output.files;
    this.assumptions = output.assumptions ?? [];
    this.role = roleOf(renderer);
    const wider = this.role === "script" ? [] : [...(beside === undefined ? [] : [beside]), ...folders];
    this.site = { build: this, folder, cluster, scopes: [id, ...wider] };
  }

  /** A script has each object once for every state that holds it. */
  get objects(): readonly KubeObject[] {
    const { resources, states } = this.output;
    return (this.#objects ??=
      states?.flatMap((state, turn) => this.objectsOfState(state, states.length - 1 - turn)) ??
      objectsOf(resources, this.site));
  }

  private objectsOfState(state: readonly Resource[], stepsFromLast: number): KubeObject[] {
    const id = stepsFromLast === 0 ? this.id : `${this.id}#${stepsFromLast}`;
    // A Namespace matters only to a comparison with git, in which a script has no part.
    const resources = state.filter(({ kind }) => kind !== "Namespace");
    return objectsOf(resources, { ...this.site, scopes: scopesOfState(id, this.folders) });
  }

  /** Whether a later state of a script has the object that is written in the same place. */
  isRepeat(object: KubeObject): boolean {
    if (this.role !== "script") return false;
    this.#lastCopies ??= new Map(this.objects.map((one) => [one.value.origin.start, one]));
    return this.#lastCopies.get(object.value.origin.start) !== object;
  }

  get checkoutUses(): readonly CheckoutUse[] {
    return [...(this.recipe.checkoutUses ?? []), ...(this.output.checkoutUses ?? [])];
  }

  get coverage(): "read" | "partial" | "unread" {
    const { resources, skipped, partial } = this.output;
    if (partial && resources.length === 0) return "unread";
    return partial || skipped.length > 0 ? "partial" : "read";
  }

  /** The file that makes it a build: its owner's, or its kustomization. */
  get entry(): string | undefined {
    const { renderer, folder } = this.recipe;
    if (this.owner) return fileOf(firstWriterOf(this.owner.origin));
    return renderer.type === "helm" ? `${folder}/Chart.yaml` : "path" in renderer ? renderer.path : undefined;
  }

  /** The object that has it applied, such as a Flux Kustomization. */
  get owner(): Value | undefined {
    const { delivery } = this.recipe;
    return "owner" in delivery ? delivery.owner : undefined;
  }

  isTemplate(path: string): boolean {
    return this.output.templates?.has(path) ?? false;
  }

  resourceOf({ kind, value }: KubeObject): BuiltResource | undefined {
    const { resources, states } = this.output;
    return (states?.flat() ?? resources).find((resource) => resource.kind === kind && resource.value === value);
  }
}

function roleOf(renderer: Renderer): BuildRole {
  switch (renderer.type) {
    case "plain":
    case "kustomize":
    case "flux":
    case "argo":
      return "manifests";
    case "helm":
      if (renderer.release) return "release";
      return renderer.purpose === "test" ? "chart-test" : renderer.purpose === "persistence" ? "chart-trial" : "chart";
    case "resource-set":
    case "printed":
      return "release";
    case "script":
    case "unread":
      return renderer.type;
  }
}

export const buildOf = ({ site: { build } }: Pick<KubeObject, "site">): RenderedBuild | undefined =>
  build instanceof RenderedBuild ? build : undefined;

export function objectsOf(resources: readonly Resource[], site: Site): KubeObject[] {
  return resources.flatMap((resource) => {
    const kind = analysedKind(resource.apiVersion, resource.kind);
    return kind ? [viewOf(kind, resource.value, site)] : [];
  });
}
