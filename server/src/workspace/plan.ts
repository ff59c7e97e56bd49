import { dirname } from "node:path/posix";
import { fileOf } from "../source/origin";
import { analysedKind } from "../kubernetes/kinds";
import type { Build, KubeObject } from "../kubernetes/object";
import type { BuildOutput, BuiltResource } from "./build";
import { distinctBy } from "./collections";
import { EvaluationCache, objectsOf, type Evaluation } from "./evaluation";
import type { FileReader, Skipped } from "./file-reader";
import { applicationsIn, type Application } from "./gitops/application";
import { evaluateApplication } from "./gitops/evaluate";
import { evaluateKustomization } from "./kustomize/evaluate";
import { isKustomizationPath, outlineOf } from "./kustomize/kustomization";
import type { Layout } from "./layout";
import type { Resource } from "./manifest-file";

/** A build with its objects. It stays the same object for as long as nothing that it read changes. */
export class EvaluatedBuild implements Build {
  #objects: readonly KubeObject[] | undefined;

  constructor(
    readonly id: string,
    readonly label: string,
    private readonly scopes: readonly [string, ...string[]],
    readonly output: BuildOutput,
    readonly isRelease = false,
  ) {}

  get partial(): boolean {
    return this.output.partial;
  }

  get files(): ReadonlyMap<string, number> {
    return this.output.files;
  }

  get objects(): readonly KubeObject[] {
    const site = { build: this, folder: this.scopes[0], scopes: [this.id, ...this.scopes] };
    return (this.#objects ??= objectsOf(this.output.resources, site));
  }

  resourceOf({ kind, value }: KubeObject): BuiltResource | undefined {
    return this.output.resources.find((resource) => resource.kind === kind && resource.value === value);
  }
}

/** What came of an attempt at a build. */
export interface Outcome {
  readonly build?: EvaluatedBuild;
  readonly skipped: readonly Skipped[];
}

/** A build, or a plain file, with the Flux and Argo CD applications that it defines. */
interface Step extends Outcome {
  readonly applications: readonly Application[];
}

/** Which builds there are, and so which files are not judged on their own. */
export interface Plan {
  readonly builds: readonly EvaluatedBuild[];
  readonly consumed: ReadonlySet<string>;
  readonly skipped: readonly Skipped[];
  readonly steps: ReadonlyMap<Application | string, Evaluation<Step>>;
  /** The charts' share of `builds` and `skipped`, by release. Helm takes its time, so these come from outside. */
  readonly renderings?: ReadonlyMap<string, Outcome>;
}

export const EMPTY_PLAN: Plan = { builds: [], consumed: new Set(), skipped: [], steps: new Map() };

/** The plan with these renderings in place of its own. */
export function withRenderings(plan: Plan, renderings: ReadonlyMap<string, Outcome> | undefined): Plan {
  if (!renderings) return plan;
  const [old, next] = [[...(plan.renderings?.values() ?? [])], [...renderings.values()]];
  const swap = <T>(all: readonly T[], shareOf: (outcome: Outcome) => T | readonly T[]) => {
    const gone = new Set(old.flatMap(shareOf));
    return [...all.filter((one) => !gone.has(one)), ...next.flatMap(shareOf)];
  };
  const builds = swap(plan.builds, ({ build }) => build ?? []);
  return { ...plan, renderings, builds, skipped: swap(plan.skipped, ({ skipped }) => skipped) };
}

/** Applications define further applications. Real repositories stop at three or four levels. */
const MOST_ROUNDS = 12;

export function definesApplications({ apiVersion, kind }: Resource): boolean {
  const known = analysedKind(apiVersion, kind);
  return known === "Kustomization" || known === "Application" || known === "ApplicationSet";
}

export class Planner {
  private readonly cache: EvaluationCache<Application | string, Step>;

  constructor(
    private readonly files: FileReader,
    private readonly layout: Layout,
    previous: Plan,
    touched: ReadonlySet<string>,
  ) {
    this.cache = new EvaluationCache(files, previous.steps, touched);
  }

  /** `structure` is the kustomizations, and the files that define applications. */
  plan(structure: readonly string[]): Plan {
    // People also name a Flux Kustomization's file kustomization.yaml.
    const isDefiner = (path: string) => this.files.file(path)?.resources.some(definesApplications) === true;
    const definers = structure.filter(isDefiner);
    const outlines = structure
      .filter((path) => isKustomizationPath(path) && !isDefiner(path))
      .map((path) => ({ path, ...outlineOf(path, this.files) }));
    const included = new Set(outlines.flatMap(({ includes }) => includes));
    const roots = outlines.filter(({ path, isComponent }) => !isComponent && !included.has(path));
    const named = outlines.flatMap(({ path, consumes }) => [path, ...consumes]);

    // An application changes what the folder it points at builds, which may change the applications in there.
    let applications = new Map<string, Application>();
    for (let round = 1; ; round++) {
      const applied = this.applied([...applications.values()]);
      const covered = filesOf(applied);
      const built = [...applied, ...roots.filter(({ path }) => !covered.has(path)).map(({ path }) => this.root(path))];
      const reached = filesOf(built);
      const consumed = new Set([...named, ...reached]);
      const steps = [...built, ...definers.filter((path) => !consumed.has(path)).map((path) => this.definer(path))];
      const found = steps.flatMap((step) => step.applications).map((app) => [signatureOf(app), app] as const);
      const next = new Map(found.map(([signature, app]) => [signature, applications.get(signature) ?? app]));
      const isSettled = next.size === applications.size && found.every(([signature]) => applications.has(signature));
      applications = next;
      if (!isSettled && round < MOST_ROUNDS) continue;

      const unreached = outlines.filter(({ path }) => !reached.has(path));
      const skipped = [
        ...steps.flatMap((step) => step.skipped),
        ...unreached.map(({ path, isComponent }) => ({
          file: path,
          reason: isComponent
            ? "a component that no build uses"
            : "no build reaches it: it is included only in a cycle or by an unused component",
        })),
      ];
      return { builds: built.flatMap((step) => step.build ?? []), consumed, skipped, steps: this.cache.used };
    }
  }

  private applied(applications: readonly Application[]): Step[] {
    const counts = new Map<string, number>();
    return applications.map((application) => {
      const { name, folder, definition } = application;
      const id = `application:${fileOf(definition.origin)}:${name}:${folder}`;
      // Two clusters may each patch one definition in their own way.
      const count = counts.get(id) ?? 0;
      counts.set(id, count + 1);
      return this.cache.get(application, (files) =>
        this.built(`${id}:${count}`, name, folder, evaluateApplication(application, files), files),
      );
    });
  }

  private root(path: string): Step {
    const folder = dirname(path);
    return this.cache.get(path, (files) =>
      this.built(`kustomize:${folder}`, this.layout.label(folder), folder, evaluateKustomization(path, files), files),
    );
  }

  private definer(path: string): Step {
    return this.cache.get(path, (files) => this.defined(files.file(path)?.resources ?? [], path, files));
  }

  private built(id: string, label: string, folder: string, output: BuildOutput, files: FileReader): Step {
    const [, ...outer] = this.layout.scopesOf(folder);
    const { applications, skipped } = this.defined(output.resources, folder, files);
    const build = new EvaluatedBuild(id, label, [folder, ...outer], output);
    return { build, applications, skipped: [...output.skipped, ...skipped] };
  }

  private defined(resources: readonly Resource[], where: string, files: FileReader): Step {
    const results = resources
      .filter(definesApplications)
      .map((resource) => applicationsIn(resource, this.layout.boundaryOf(where), files));
    const isWanted = ({ folder }: Application) => this.layout.rootOf(folder) !== undefined;
    return {
      applications: distinctBy(results.flatMap((result) => result.applications).filter(isWanted), signatureOf),
      skipped: results.flatMap((result) => result.skipped),
    };
  }
}

const filesOf = (steps: readonly Step[]) => new Set(steps.flatMap(({ build }) => [...(build?.files.keys() ?? [])]));

const signatures = new WeakMap<Application, string>();

function signatureOf(application: Application): string {
  const { name, folder, definition } = application;
  const signature = signatures.get(application) ?? JSON.stringify([name, folder, definition]);
  signatures.set(application, signature);
  return signature;
}
