import { asWritten, type Value } from "../source/value";
import type { Container } from "../kubernetes/container";
import { namespacesMeet } from "../kubernetes/object";
import type { Graph, Holder } from "../graph/graph";

export interface Variable {
  /** Nothing where only the cluster knows it. */
  readonly text: string | undefined;
  readonly at: Value;
  /** Its item of `env`, unless it comes by `envFrom`. */
  readonly entry?: Value;
  readonly secret?: { readonly name: Value | undefined; readonly key: string };
}

/** The entries of a ConfigMap or a Secret that is applied with the holder. Nothing where it cannot be read. */
export function entriesOf(
  graph: Graph,
  holder: Holder,
  kind: "ConfigMap" | "Secret",
  name: Value | undefined,
): ReadonlyMap<string, Value> | undefined {
  if (name?.string === undefined) return undefined;
  // A build leaves such a reference as it is written, while it may add a prefix to the name itself.
  const isNamed = (own: Value | undefined) => own !== undefined && [own.text, asWritten(own)].includes(name.text);
  const [only, rival] = graph
    .resourcesAppliedWith(holder, kind)
    .map(({ resource }) => resource.value)
    .filter((value) => isNamed(value.get("metadata", "name")))
    .filter((value) => namespacesMeet(holder.namespace, value.get("metadata", "namespace")?.string));
  const parts = ["data", "stringData", "binaryData"].flatMap((key) => only?.get(key) ?? []);
  if (!only || rival || parts.some(({ isUnknown }) => isUnknown)) return undefined;
  return new Map(parts.flatMap(({ entries }) => [...entries]));
}

/** A container's variables. Of a Secret, only the names of its keys are used. */
export class Environment {
  readonly #variables = new Map<string, Variable>();
  /** The sources that cannot be read, each with the variables that are set after it and so win. */
  readonly #unread: { at: Value; prefix: string; overridden: Set<string> }[] = [];

  constructor(
    private readonly graph: Graph,
    private readonly container: Container,
  ) {
    for (const source of this.itemsOf("envFrom")) this.addSource(source);
    for (const entry of this.itemsOf("env")) this.addEntry(entry);
  }

  get names(): string[] {
    return [...this.#variables.keys()];
  }

  get(name: string): Variable | undefined {
    return this.#variables.get(name);
  }

  /** A source that cannot be read, and may give this variable another value than `get` does. */
  doubtAbout(name: string): Value | undefined {
    return this.#unread.find(({ prefix, overridden }) => name.startsWith(prefix) && !overridden.has(name))?.at;
  }

  /** Any source that cannot be read. */
  get unread(): Value | undefined {
    return this.#unread[0]?.at;
  }

  private itemsOf(key: string): readonly Value[] {
    const list = this.container.written.get(key);
    return list?.isUnknown ? [list] : (list?.items ?? []);
  }

  private addSource(source: Value): void {
    const map = source.get("configMapRef");
    const prefix = source.get("prefix");
    const name = (map ?? source.get("secretRef"))?.get("name");
    const entries = entriesOf(this.graph, this.container.workload, map ? "ConfigMap" : "Secret", name);
    if (!entries) this.#unread.push({ at: name ?? source, prefix: prefix?.string ?? "", overridden: new Set() });
    for (const [key, value] of entries ?? []) {
      this.set(
        (prefix?.text ?? "") + key,
        map ? { text: value.string, at: value } : { text: undefined, at: source, secret: { name, key } },
      );
    }
  }

  private addEntry(entry: Value): void {
    const name = entry.get("name");
    const value = entry.get("value");
    const from = entry.get("valueFrom");
    // A variable's name looks like a placeholder, so `isUnknown` does not tell here.
    if (name?.text === undefined || /[${]/.test(name.text)) {
      this.#unread.push({ at: entry, prefix: "", overridden: new Set() });
    } else if (from) {
      const reference = from.get("configMapKeyRef");
      const entries = entriesOf(this.graph, this.container.workload, "ConfigMap", reference?.get("name"));
      const found = entries?.get(reference?.get("key")?.text ?? "");
      const ofSecret = from.get("secretKeyRef");
      const secret = ofSecret && { name: ofSecret.get("name"), key: ofSecret.get("key")?.text ?? "" };
      this.set(name.text, { text: found?.string, at: found ?? from, entry, secret });
    } else {
      this.set(name.text, { text: value ? value.string : "", at: value ?? entry, entry });
    }
  }

  private set(name: string, variable: Variable): void {
    this.#variables.set(name, variable);
    for (const { overridden } of this.#unread) overridden.add(name);
  }
}
