import { relative } from "node:path/posix";
import type { Origin } from "../../source/origin";
import { Mapping, Scalar, Sequence, type Value } from "../../source/value";
import { emptyMapping, isNull, mappingOf } from "../kustomize/values";
import { evaluate, Partly } from "./evaluate";
import { addressOf, calledBy, writtenAt, type Folder } from "./folder";
import { call } from "./functions";
import { tooLarge, withNames, type Run, type Scope } from "./scope";
import { childOf, originOf, type Block } from "./syntax";
import { formOf, holdsUnknown, isUnknown, numberOf, pairsOf, unknown } from "./values";
import { converted } from "./variables";

/** What the modules of one root share. */
export interface Root {
  readonly path: string;
  readonly run: Run;
  readonly folderAt: (path: string) => Folder;
  /** What its variables' defaults count for. Where its callers may be elsewhere, they are only assumed. */
  readonly defaults: "hold" | "assumed" | "unknown";
}

/** One of the things that a block makes. */
export interface Instance {
  /** With its key. Terraform itself moves a lone instance to `[0]` and back, so that key is left out. */
  readonly address: string;
  readonly key?: string;
  readonly scope: Scope;
  /** The `count` or `for_each`, where that may or may not give this instance. */
  readonly doubt?: Value;
}

const META_ARGUMENTS = new Set(
  "count for_each depends_on provider providers lifecycle provisioner timeouts".split(" "),
);
const MOST_INSTANCES = 1000;

/** One call of a module. Everything in it is worked out when it is asked for, and once. */
export class Module {
  readonly scope: Scope;
  private readonly known = new Map<string, { value: Value; isAssumed: boolean }>();
  private readonly children = new Map<string, Module>();

  constructor(
    readonly root: Root,
    readonly folder: Folder,
    private readonly input: (name: string) => Value | undefined,
    private readonly caller?: Module,
  ) {
    this.scope = { run: root.run, names: new Map(), resolve: (words, at) => this.resolve(words, at) };
  }

  instancesOf(block: Block): Instance[] {
    const address = addressOf(block);
    const isCounted = block.attributes.has("count");
    const attribute = block.attributes.get(isCounted ? "count" : "for_each");
    if (!attribute) return [{ address, scope: this.scope }];
    const at = originOf(attribute);
    const { value, isAssumed } = this.root.run.watch(() => evaluate(attribute, this.scope));
    const instance = (key: Value, item: Value, suffix: string): Instance => ({
      address: address + suffix,
      key: key.text,
      scope: withNames(this.scope, [
        isCounted ? ["count", mappingOf(at, { index: key })] : ["each", mappingOf(at, { key, value: item })],
      ]),
    });
    const count = isCounted ? numberOf(value) : undefined;
    const pairs = isCounted ? undefined : pairsOf(value);
    if ((count ?? pairs?.length ?? 0) > MOST_INSTANCES) throw tooLarge(at);
    const all =
      count === undefined
        ? pairs?.map(([key, item]) => instance(key, item, `[${JSON.stringify(key.text)}]`))
        : Array.from({ length: count }, (_, index) =>
            instance(new Scalar(at, index), value, index ? `[${index}]` : ""),
          );
    if (all && (all.length > 0 || !isAssumed)) return all;
    const key = isCounted ? new Scalar(at, 0) : unknown(at, "each.key", value);
    return [{ ...instance(key, unknown(at, "each.value", value), ""), doubt: value.withOrigin(at) }];
  }

  /** Nothing for a module from elsewhere. */
  child(block: Block, { address, scope }: Instance): Module | undefined {
    const path = calledBy(block, this.folder.path);
    if (path === undefined || this.isInside(path)) return undefined;
    const input = (name: string) => {
      const attribute = block.attributes.get(name);
      return attribute && evaluate(attribute, scope);
    };
    const child = this.children.get(address) ?? new Module(this.root, this.root.folderAt(path), input, this);
    this.children.set(address, child);
    return child;
  }

  private isInside(path: string): boolean {
    return this.folder.path === path || (this.caller?.isInside(path) ?? false);
  }

  private resolve(words: readonly string[], at: Origin): ReturnType<Scope["resolve"]> {
    const [kind = "", name = "", output] = words;
    const block = this.folder.named.get(`${kind}.${name}`);
    // One output may feed the input that another needs.
    const isOutput = kind === "module" && output !== undefined && block !== undefined && !isRepeated(block);
    const length = Math.min(words.length, kind === "data" || isOutput ? 3 : 2);
    const address = words.slice(0, length).join(".");
    const open = () => unknown(at, address);
    const compute = () => {
      if (kind === "path")
        return new Scalar(at, name === "module" ? relative(this.root.path, this.folder.path) || "." : ".");
      if (kind === "local") return this.local(name);
      if (kind === "var") return block && this.variable(name, block);
      if (isOutput) return this.child(block, { address: `module.${name}`, scope: this.scope })?.output(output);
      const other = this.folder.named.get(address);
      return other && this.objectOf(other, at);
    };
    return { value: this.once(address, () => compute() ?? open(), open), length };
  }

  private once(address: string, compute: () => Value, inCycle: () => Value): Value {
    const { run } = this.root;
    if (!this.known.has(address)) {
      this.known.set(address, { value: inCycle(), isAssumed: false });
      this.known.set(address, run.watch(compute));
    }
    const { value = inCycle(), isAssumed } = this.known.get(address) ?? {};
    if (isAssumed) run.assumptions++;
    return value;
  }

  private local(name: string): Value | undefined {
    const block = this.folder.blocks.findLast(({ type, attributes }) => type === "locals" && attributes.has(name));
    return block && evaluate(block.attributes.get(name), this.scope);
  }

  private variable(name: string, block: Block): Value | undefined {
    const given = this.input(name);
    const fallback = block.attributes.get("default");
    const isGiven = given && !(isNull(given) && writtenAt(block, "nullable") === "false");
    const value = isGiven ? given : fallback && evaluate(fallback, this.scope);
    const defaults = isGiven || this.caller ? "hold" : this.root.defaults;
    if (defaults === "unknown") return undefined;
    if (defaults === "assumed") this.root.run.assumptions++;
    return value && converted(value, childOf(block.attributes.get("type"), "expression"), this.scope);
  }

  private output(name: string): Value | undefined {
    const value = this.folder.named.get(`output.${name}`)?.attributes.get("value");
    return value && evaluate(value, this.scope);
  }

  /** What a reference to a resource, a data source or a module gives. */
  private objectOf(block: Block, at: Origin): Value | undefined {
    const [type = ""] = block.labels;
    const isNamed = /^(kubernetes_|helm_release$)/.test(type);
    // What some other provider's resource ends up with is not known, and its arguments need not be worked out.
    if (block.type === "resource" && !isNamed) return undefined;
    const instances = this.instancesOf(block).map((instance) => {
      const rest = unknown(at, instance.address);
      if (block.type !== "module") return [instance.key ?? "", resourceOf(block, instance, rest)] as const;
      const child = this.child(block, instance);
      const outputs = (child?.folder.blocks ?? []).flatMap(({ type, labels: [name = ""] }) =>
        type === "output" ? [[name, child?.output(name) ?? rest] as const] : [],
      );
      return [instance.key ?? "", child ? new Partly(at, new Map(outputs), rest) : rest] as const;
    });
    if (block.attributes.has("for_each"))
      return instances.some(([key]) => holdsUnknown(new Scalar(at, key)))
        ? undefined
        : new Mapping(at, new Map(instances));
    const values = instances.map(([, value]) => value);
    return block.attributes.has("count") ? new Sequence(at, values) : values[0];
  }
}

const isRepeated = ({ attributes }: Block) => attributes.has("count") || attributes.has("for_each");

function resourceOf(block: Block, { address, scope }: Instance, rest: Value): Value {
  const at = rest.origin;
  const [type = ""] = block.labels;
  const partly = (entries: Record<string, Value | undefined>, open = rest) =>
    new Partly(at, mappingOf(at, entries).entries, open);
  const identityOf = (inner: Block | undefined) => {
    const [name, namespace] = ["name", "namespace"].map((key) => inner?.attributes.get(key));
    return { name: name && evaluate(name, scope), namespace: namespace && evaluate(namespace, scope) };
  };
  // What a data source finds depends on all that it asks for.
  const found = block.type === "data" ? unknown(at, address, argumentsOf(block, scope)) : rest;
  if (type === "helm_release") return partly({ ...identityOf(block), id: identityOf(block).name });
  if (type === "template_file") return partly({ rendered: renderedBy(argumentsOf(block, scope), scope) }, found);
  const metadata = block.blocks.find((inner) => inner.type === "metadata");
  if (!type.startsWith("kubernetes_") || !metadata) return found;
  const identity = identityOf(metadata);
  const id = /^kubernetes_(namespace|storage_class|persistent_volume)(_v1)?$/.test(type) ? identity.name : undefined;
  return partly({ id, metadata: new Sequence(at, [partly(identity, found)]) }, found);
}

function renderedBy(args: Value, scope: Scope): Value | undefined {
  const template = args.entries.get("template");
  const form = template && formOf(template);
  if (form?.type !== "file") return undefined;
  const variables = args.entries.get("vars") ?? emptyMapping(args.origin);
  return call("templatefile", [new Scalar(args.origin, form.path), variables], args.origin, scope);
}

/** A block's arguments. Its inner blocks are lists by their type, `dynamic` ones included. */
export function argumentsOf(block: Block, scope: Scope, isInner = false): Mapping {
  const at = originOf(block.node);
  const counts = (name: string) => isInner || !META_ARGUMENTS.has(name);
  const entries = new Map<string, Value>();
  for (const [name, attribute] of block.attributes) if (counts(name)) entries.set(name, evaluate(attribute, scope));
  for (const inner of block.blocks) {
    const name = (inner.type === "dynamic" ? inner.labels[0] : undefined) ?? inner.type;
    if (!counts(name)) continue;
    const items = inner.type === "dynamic" ? dynamicItems(inner, name, scope) : [argumentsOf(inner, scope, true)];
    entries.set(name, new Sequence(at, [...(entries.get(name)?.items ?? []), ...items]));
  }
  return new Mapping(at, entries);
}

function dynamicItems(block: Block, name: string, scope: Scope): Value[] {
  const at = originOf(block.node);
  const over = block.attributes.get("for_each");
  const content = block.blocks.find(({ type }) => type === "content");
  if (!over || !content) return [];
  const itemOf = ([key, value]: readonly Value[]) =>
    argumentsOf(
      content,
      withNames(scope, [[writtenAt(block, "iterator") ?? name, mappingOf(at, { key, value })]]),
      true,
    );
  const collection = evaluate(over, scope);
  if (!isUnknown(collection)) return pairsOf(collection)?.map(itemOf) ?? [];
  return [unknown(at, `dynamic ${name}`, collection, itemOf([collection, collection]))];
}
