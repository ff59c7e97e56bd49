import { LIMITS } from "../../source/limits";
import type { Origin } from "../../source/origin";
import type { Value } from "../../source/value";
import { isWithin } from "../../files/paths";
import type { Reader } from "../reader";
import { configurationOf, DEFAULTS, mergeConfigurations } from "./configuration";
import { isInline } from "./documents";
import { generate } from "./generators";
import { inflateCharts } from "./helm-charts";
import { outline, outlineOf } from "./kustomization";
import { Level } from "./level";
import { locate } from "./locate";
import { isComponent, kustomizationOf, type Kustomization } from "./settings";
import { Slot } from "./slot";
import { Stage } from "./stage";
import { runConfiguredTransformer, runTransformers } from "./transformers";
import { field, itemsAt, textAt, Unevaluable } from "./values";

/** Gathers and transforms the objects of a kustomization: all of a build but its last steps. */
export function accumulate(root: Kustomization, files: Reader): Stage {
  const stage = new Stage();
  const progress = { trail: [], work: 0, cuts: 0, components: new Map() };
  try {
    new Visit(root, stage, files, 0, progress).run();
    return stage;
  } catch (error) {
    if (!(error instanceof TooLarge)) throw error;
    // Whatever part was reached first would be judged as if it were the whole.
    const refused = new Stage();
    for (const path of reachedFrom(root, files)) refused.consume(path, 0);
    refused.miss(new Unevaluable(error.message, error.at));
    return refused;
  }
}

/** Ends the whole build. */
class TooLarge extends Error {
  constructor(
    reason: string,
    readonly at: Origin,
  ) {
    super(reason);
  }
}

/** The kustomizations below the root, each text once, since a link can give one endless names. */
function reachedFrom(root: Kustomization, files: Reader): string[] {
  const paths = new Set([root.path ?? [], outline(root, files).includes].flat());
  const texts = new Set<string | undefined>();
  for (const path of paths) {
    const text = files.file(path)?.source.text;
    if (texts.has(text)) continue;
    texts.add(text);
    for (const included of outlineOf(path, files).includes) paths.add(included);
  }
  return [...paths];
}

/** Includes can multiply without adding objects. Work is counted in objects, and each include counts as some more. */
const WORK_LIMIT = 20 * LIMITS.buildObjects;
const INCLUDE_COST = 20;
/** No one nests as many folders with one kustomization's text, but a link to a folder above does. */
const MOST_ALIKE = 8;
const COMPONENTS_PER_STAGE = 500;

interface Progress {
  /** The kustomizations being evaluated, outermost first. */
  readonly trail: Kustomization[];
  work: number;
  /** How often a cycle or a limit has cut an include off. */
  cuts: number;
  readonly components: Map<Stage, number>;
}

/** KSOPS and its like. */
const MAKES_SECRETS = /sops|secret/i;

const CUSTOM_WORKLOADS = ["Rollout", "ScaledObject", "DeploymentConfig"];

class Visit {
  private readonly level: Level;
  private readonly settings: Value;

  constructor(
    private readonly kustomization: Kustomization,
    private readonly stage: Stage,
    private readonly files: Reader,
    private readonly depth: number,
    private readonly progress: Progress,
  ) {
    this.level = new Level(stage, kustomization.folder, files, depth);
    this.settings = kustomization.settings;
  }

  run(): void {
    const { kustomization, stage, level, settings } = this;
    const { path, fault } = kustomization;
    this.progress.trail.push(kustomization);
    if (path) stage.consume(path, this.depth);
    for (const consumed of outline(kustomization, this.files).consumes) stage.consume(consumed, this.depth);
    stage.hasCustomSchema ||= textAt(field(settings, "openapi"), "path") !== "";

    stage.references.push(...itemsAt(settings, "vars").flatMap((one) => one.get("objref") ?? []));

    const resources = [...itemsAt(settings, "resources"), ...itemsAt(settings, "bases")];
    stage.add(resources.map((entry) => ({ slots: this.load(entry), at: entry.origin })));
    if (stage.slots.length > LIMITS.buildObjects)
      throw new TooLarge(`the build has more than the limit of ${LIMITS.buildObjects} objects`, settings.origin);
    const unconfigured = this.configure();
    this.generate();
    for (const entry of itemsAt(settings, "components")) stage.attempt(() => this.applyComponent(entry));
    if (fault) {
      stage.partial = true;
      stage.obscure(fault);
    } else {
      runTransformers(level, settings);
      for (const entry of itemsAt(settings, "transformers")) {
        stage.attempt(() => this.plugins(entry).forEach((config) => runConfiguredTransformer(level, config)));
      }
    }
    if (unconfigured) stage.obscure(unconfigured);
    this.progress.trail.pop();
  }

  /** The objects of a file or a base. */
  private load(entry: Value): readonly Slot[] {
    try {
      const included = this.included(entry);
      if (!included) {
        const file = this.level.find(entry);
        if (!file) throw this.level.absent(entry);
        this.stage.partial ||= file.unreadable.length > 0;
        return file.resources.map((resource) => Slot.of(resource));
      }
      if (isComponent(included)) {
        throw new Unevaluable(`"${entry.text ?? ""}" is a component, not a resource`, entry.origin);
      }
      const base = this.evaluateBase(included);
      this.progress.work += base.slots.length;
      this.stage.inherit(base, this.depth + 1);
      return base.slots;
    } catch (error) {
      if (!(error instanceof Unevaluable)) throw error;
      this.stage.miss(error);
      return [];
    }
  }

  /** The kustomization that an entry names; nothing if it names something else. */
  private included(entry: Value): Kustomization | undefined {
    const { text, origin } = entry;
    const target = this.level.pathOf(entry);
    if (!text || target === undefined) return undefined;
    const { is, path } = locate(this.kustomization.folder, target, this.files);
    if (is === "bare folder")
      throw new Unevaluable(`the folder "${text}" has no kustomization`, origin, "missing-file");
    const file = is === "kustomization" ? this.files.file(path) : undefined;
    if (!file) return undefined;

    const { progress } = this;
    progress.work += INCLUDE_COST;
    let obstacle: string | undefined;
    if (progress.trail.some((outer) => outer.path === path)) obstacle = "includes itself";
    else if (progress.trail.length > LIMITS.overlayDepth)
      obstacle = `is more than ${LIMITS.overlayDepth} includes deep`;
    if (progress.work > WORK_LIMIT) throw new TooLarge("the build includes too much to evaluate", origin);
    const isAlike = (outer: Kustomization) =>
      outer.settings.origin.document.source.text === file.source.text && isWithin(file.source.path, outer.folder);
    if (progress.trail.filter(isAlike).length >= MOST_ALIKE) {
      const [first] = progress.trail.filter(isAlike);
      throw new TooLarge("the kustomization includes itself through a link", first?.settings.origin ?? origin);
    }
    if (!obstacle) return kustomizationOf(file);
    progress.cuts++;
    throw new Unevaluable(`"${text}" ${obstacle}`, origin);
  }

  /** A base comes out the same for every overlay, unless a cycle or a limit cuts it short. */
  private evaluateBase(base: Kustomization): Stage {
    const { progress, files } = this;
    const { hasCustomSchema } = this.stage;
    const { cuts } = progress;
    const evaluate = (reader: Reader) => {
      const stage = new Stage();
      if (base.path) reader.file(base.path);
      stage.hasCustomSchema = hasCustomSchema;
      new Visit(base, stage, reader, 0, progress).run();
      return stage;
    };
    const stage = files.remember(`base ${base.path ?? ""}`, hasCustomSchema, evaluate, () => progress.cuts === cuts);
    const fits = progress.cuts > cuts || progress.trail.length + stage.height <= LIMITS.overlayDepth;
    return fits ? stage : evaluate(files);
  }

  private applyComponent(entry: Value): void {
    const { stage, progress } = this;
    const wasPartial = stage.partial;
    // Until the component is found, it may be one that adds objects.
    stage.partial = true;
    const component = this.included(entry);
    if (!component) throw this.level.absent(entry);
    if (!isComponent(component) && !component.fault) {
      throw new Unevaluable(`"${entry.text ?? ""}" is not a component`, entry.origin);
    }
    const applied = progress.components.get(stage) ?? 0;
    if (applied >= COMPONENTS_PER_STAGE) {
      throw new Unevaluable(`more than ${COMPONENTS_PER_STAGE} components apply to one kustomization`, entry.origin);
    }
    progress.components.set(stage, applied + 1);
    progress.work += stage.slots.length;
    stage.partial = wasPartial;
    new Visit(component, stage, this.files, this.depth + 1, progress).run();
  }

  /** Gives the fault of a configuration that cannot be read. */
  private configure(): Unevaluable | undefined {
    const { stage, settings } = this;
    let configuration = DEFAULTS;
    let fault: Unevaluable | undefined;
    for (const entry of itemsAt(settings, "configurations")) {
      try {
        configuration = this.level.read(entry).map(configurationOf).reduce(mergeConfigurations, configuration);
      } catch (error) {
        if (!(error instanceof Unevaluable)) throw error;
        fault ??= error;
      }
    }
    stage.configure(configuration);
    const [crd] = itemsAt(settings, "crds");
    const reaches = ({ kind }: { kind: string }) => CUSTOM_WORKLOADS.includes(kind);
    if (crd && stage.slots.some(reaches)) {
      stage.obscure(new Unevaluable(`what "crds" says of custom workloads is not read`, crd.origin), { reaches });
    }
    return fault;
  }

  private generate(): void {
    const { stage, level, settings } = this;
    const options = field(settings, "generatorOptions");
    for (const entry of itemsAt(settings, "configMapGenerator")) generate(level, "ConfigMap", entry, options);
    for (const entry of itemsAt(settings, "secretGenerator")) generate(level, "Secret", entry, options);
    inflateCharts(level, settings);
    for (const entry of itemsAt(settings, "generators")) {
      try {
        for (const config of this.plugins(entry)) {
          const kind = textAt(config, "kind");
          const made = textAt(config, "apiVersion") === "builtin" && /^(ConfigMap|Secret)Generator$/.exec(kind)?.[1];
          if (made) generate(level, made, config);
          else
            stage.miss(
              new Unevaluable(`the generator ${kind || "here"} is not run`, entry.origin, "plugin", config),
              MAKES_SECRETS.test(kind),
            );
        }
      } catch (error) {
        if (!(error instanceof Unevaluable)) throw error;
        stage.miss(error);
      }
    }
  }

  /** The configurations of generators or transformers: inline, in a file, or built by a kustomization. */
  private plugins(entry: Value): Value[] {
    const included = isInline(entry) ? undefined : this.included(entry);
    if (!included) return this.level.readFileOrInline(entry);
    const built = this.evaluateBase(included);
    this.stage.inherit(built, this.depth + 1);
    if (built.partial) throw new Unevaluable(`"${entry.text ?? ""}" cannot be read in full`, entry.origin);
    return built.slots.flatMap((slot) => slot.object?.value ?? []);
  }
}
