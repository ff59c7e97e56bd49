import { groupBy } from "../../source/collections";
import { Mapping, type Value } from "../../source/value";
import type { ValuesPath } from "./values";

/** By a rendered key, the ends of the paths under which charts usually take its value. */
const USUAL_PATHS = new Map(
  Object.entries({
    replicas: /replica(s|count)$/,
    minReplicas: /minreplicas$/,
    maxReplicas: /maxreplicas$/,
    claimName: /(claim|pvc)(\.?name)?$/,
    storage: /(size|storage|capacity)$/,
    storageClassName: /class(name)?$/,
    accessModes: /accessmodes?$/,
    volumeName: /volume(name)?$/,
    mountPath: /(path|dir)$/,
    subPath: /subpath$/,
    image: /(image|tag)$/,
    strategy: /strategy$/,
    "strategy.type": /strategy(\.?type)?$/,
    "rollingUpdate.maxSurge": /surge$/,
    "rollingUpdate.maxUnavailable": /unavailable$/,
    "metadata.name": /(nameoverride|forcerename)$/,
    "spec.affinity": /(^|\.)affinity$/,
    "spec.nodeSelector": /nodeselector$/,
    "spec.topologySpreadConstraints": /topologyspreadconstraints$/,
    "spec.securityContext": /pod(options\.|\.)?securitycontext$/,
    "spec.minAvailable": /minavailable$/,
    "spec.maxUnavailable": /maxunavailable$/,
  }),
);

interface Entry {
  readonly path: ValuesPath;
  /** The path in lower case, with dots. */
  readonly name: string;
  readonly value: Value;
}

/**
 * Tells which of a release's values a rendered one comes from, by their keys, where the templates do not show it. That
 * is a guess: the caller holds it to the rendered text, and each fix is tried by rendering again.
 */
export class Resemblance {
  private readonly entries: Entry[] = [];
  private readonly byKey: Map<string | undefined, Entry[]>;
  private readonly byPattern = new Map<RegExp, Entry[]>();

  constructor(values: Value | undefined) {
    const visit = (value: Value, path: ValuesPath) => {
      for (const [key, child] of [...value.entries, ...value.items.map((item) => ["*", item] as const)]) {
        if (key !== "*")
          this.entries.push({ path: [...path, key], name: [...path, key].join(".").toLowerCase(), value: child });
        visit(child, [...path, key]);
      }
    };
    if (values) visit(values, []);
    this.byKey = groupBy(this.entries, ({ path }) => path.at(-1));
  }

  /** The value that fits and is most like the place: under the same or a usual key, and among the same names. */
  sourceOf(parent: string, key: string, names: readonly string[], fits: (value: Value) => boolean): Value | undefined {
    const isSamePlace = ({ path, value }: Entry) =>
      value.entries.size + value.items.length > 0 ||
      path.findLast((step, at) => step !== "*" && at < path.length - 1) === parent;
    const candidates = [...this.usual(parent, key), ...(this.byKey.get(key) ?? []).filter(isSamePlace)];
    return likeliest(
      [...new Set(candidates)].filter(({ value }) => fits(value)),
      names,
    )?.value;
  }

  /** Charts take variables as a mapping, `NAME: text` or `NAME: { value: text }`, and print them as a list. */
  variable(name: string, names: readonly string[], fits: (text: Value) => boolean): Value | undefined {
    const candidates = (this.byKey.get(name) ?? []).filter(({ value }) => fits(value.get("value") ?? value));
    return likeliest(candidates, names)?.value;
  }

  /** Where a chart would take a block that the rendered object lacks. */
  pathFor(parent: string, key: string, names: readonly string[]): ValuesPath | undefined {
    const blocks = this.usual(parent, key).filter(({ path, value }) => value.text === undefined && !path.includes("*"));
    const isForAllPods = blocks.some(({ path }) => path[0] === "defaultPodOptions");
    const controller = isForAllPods ? this.controllerOf(names[0] ?? "") : undefined;
    if (controller !== undefined) return ["controllers", controller, "pod", key];
    return likeliest(key === "strategy" ? blocks.filter(({ value }) => value instanceof Mapping) : blocks, names)?.path;
  }

  /** In app-template, the entry of `controllers` that makes a workload. Its key ends the name, unless it is the main one. */
  private controllerOf(workload: string): string | undefined {
    const keys = this.entries.flatMap(
      ({ path: [first, key, more] }) => (first === "controllers" && !more && key) || [],
    );
    const [named] = keys.filter((key) => `-${workload}`.endsWith(`-${key}`)).sort((a, b) => b.length - a.length);
    return named ?? (keys.length === 1 ? keys[0] : keys.find((key) => key === "main"));
  }

  private usual(parent: string, key: string): Entry[] {
    const pattern = USUAL_PATHS.get(`${parent}.${key}`) ?? USUAL_PATHS.get(key);
    if (!pattern) return [];
    const entries = this.byPattern.get(pattern) ?? this.entries.filter(({ name }) => pattern.test(name));
    this.byPattern.set(pattern, entries);
    return entries;
  }
}

/** A step of the path that the object's names share counts for it; a value that overrides a default, and a short path, break ties. */
function likeliest(entries: readonly Entry[], names: readonly string[]): Entry | undefined {
  const scoreOf = ({ path, value }: Entry) => {
    const shared = path.slice(0, -1).filter((step) => names.some((name) => `-${name}-`.includes(`-${step}-`)));
    return shared.length * 100 + (value.origin.overrides ? 10 : 0) - path.length;
  };
  const [best, next] = entries.toSorted((a, b) => scoreOf(b) - scoreOf(a));
  return best && next && scoreOf(best) === scoreOf(next) ? undefined : best;
}
