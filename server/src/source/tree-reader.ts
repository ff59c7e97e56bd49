import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type YAMLMap, type YAMLSeq } from "yaml";
import { LIMITS } from "./limits";
import type { NodeBuilder } from "./node-builder";
import { resolvePlain } from "./scalars";
import { YamlError } from "./syntax";
import { Mapping, Scalar, Sequence, Unknown, type Value } from "./value";

/** Reads any document, with its anchors, merges and tags. */
export const readTree = (root: ParsedNode | null, builder: NodeBuilder): Value =>
  new TreeReader(builder).read(root, undefined, 0);

class TreeReader {
  private readonly anchors = new Map<string, { value: Value; size: number }>();
  private written = 0;
  private aliased = 0;
  /** Where the last value that was read ends. */
  private end = 0;

  constructor(private readonly builder: NodeBuilder) {}

  read(node: ParsedNode | null, keyStart: number | undefined, emptyAt: number): Value {
    if (!node) return new Scalar(this.builder.origin(emptyAt, (this.end = emptyAt), keyStart), null);
    if (isAlias(node)) return this.expand(node.source, node.range[0]).withOrigin(this.origin(node, keyStart));
    const before = this.written++ + this.aliased;
    const value = this.convert(node, keyStart);
    if (node.anchor) this.anchors.set(node.anchor, { value, size: this.written + this.aliased - before });
    return value;
  }

  private convert(node: ParsedNode, keyStart: number | undefined): Value {
    if (isMap(node)) return this.mapping(node, keyStart);
    if (isSeq(node)) {
      const items = node.items.map((item) => this.read(item, undefined, node.range[0]));
      return this.builder.sequence(this.collectionOrigin(node, keyStart), items);
    }
    const origin = this.origin(node, keyStart);
    // A local tag, such as !Ref, belongs to some tool that will replace the value.
    if (!isScalar(node) || /^![^!]/.test(node.tag ?? "")) return new Unknown(origin);
    const typed = node.tag ? /:(int|float|bool|null)$/.test(node.tag) : node.type === "PLAIN";
    return new Scalar(origin, typed ? resolvePlain(node.source) : node.source);
  }

  private mapping(node: YAMLMap.Parsed, keyStart: number | undefined): Value {
    const entries = new Map<string, Value>();
    for (const pair of node.items) {
      const key = this.key(pair.key);
      // `{{ .Values.name }}` parses as a mapping whose key is a mapping.
      if (key === undefined) return new Unknown(this.origin(node, keyStart));
      const value = this.read(pair.value, pair.key.range[0], pair.key.range[1]);
      if (key !== "<<") entries.set(key, value);
      else for (const [name, merged] of mergedEntries(value)) entries.set(name, merged);
    }
    return new Mapping(this.collectionOrigin(node, keyStart), entries);
  }

  private key(node: ParsedNode): string | undefined {
    if (!isScalar(node) || node.anchor) return this.read(node, undefined, 0).text;
    return node.type === "PLAIN" ? String(resolvePlain(node.source)) : node.source;
  }

  private expand(name: string, offset: number): Value {
    const anchor = this.anchors.get(name);
    if (!anchor)
      throw new YamlError("an alias has no anchor earlier in its document; quote a text that starts with *", offset);
    this.aliased += anchor.size;
    if (this.aliased > LIMITS.aliasExpansion) {
      throw new YamlError(`aliases expand past the limit of ${LIMITS.aliasExpansion} values`, offset);
    }
    return anchor.value;
  }

  private origin({ range }: ParsedNode, keyStart: number | undefined) {
    this.end = range[1];
    return this.builder.origin(range[0], range[1], keyStart);
  }

  private collectionOrigin(node: YAMLMap.Parsed | YAMLSeq.Parsed, keyStart: number | undefined) {
    return node.flow ? this.origin(node, keyStart) : this.builder.blockOrigin(node.range[0], this.end, keyStart);
  }
}

/** In a merge list the earlier mapping wins, so it goes last. */
function mergedEntries(value: Value): [string, Value][] {
  const sources = value instanceof Sequence ? value.items.toReversed() : [value];
  return sources.flatMap((source) => [...source.entries]);
}
