import { join, resolve } from "node:path/posix";
import type { Span } from "../../source/text";
import { isTerraformPath } from "../../files/languages";
import type { Reader } from "../reader";
import { childOf, parseFile, textOf, type Block } from "./syntax";

/** A module as it is written. */
export interface Folder {
  readonly path: string;
  readonly blocks: readonly Block[];
  /** By an address such as `var.size`, `module.shop` or `helm_release.orders`. */
  readonly named: ReadonlyMap<string, Block>;
  readonly broken: readonly Span[];
}

const isOverride = (name: string) => /(^|_)override\.\w+$/.test(name);

export function readFolder(path: string, reader: Reader): Folder {
  const all = (reader.list(path) ?? []).filter((name) => isTerraformPath(name) && !name.startsWith("."));
  const names = all.filter((name) => !name.endsWith(".tf") || !all.includes(name.replace(/\.tf$/, ".tofu")));
  const files = [...names.filter((name) => !isOverride(name)), ...names.filter(isOverride)]
    .flatMap((name) => reader.file(join(path, name))?.source ?? [])
    .map(parseFile);
  const blocks = files.flatMap((file) => file.blocks);
  const named = new Map<string, Block>();
  for (const block of blocks) {
    const address = addressOf(block);
    if (block.labels.length > 0) named.set(address, overridden(named.get(address), block));
  }
  return { path, blocks, named, broken: files.flatMap(({ broken }) => broken ?? []) };
}

export const addressOf = ({ type, labels }: Block): string =>
  [...(type === "resource" ? [] : [type === "variable" ? "var" : type]), ...labels].join(".");

function overridden(base: Block | undefined, over: Block): Block {
  if (!base) return over;
  const kept = base.blocks.filter(({ type }) => over.blocks.every((other) => other.type !== type));
  return { ...base, attributes: new Map([...base.attributes, ...over.attributes]), blocks: [...kept, ...over.blocks] };
}

/** An attribute as it is written, for those that Terraform does not evaluate. */
export function writtenAt({ attributes }: Pick<Block, "attributes">, name: string): string | undefined {
  const expression = childOf(attributes.get(name), "expression");
  return expression && textOf(expression);
}

/** The folder that a `module` block calls, if that is in the repository. */
export function calledBy(block: Block, caller: string): string | undefined {
  const [, path] = /^"(\.\.?(?:\/[^"$]*)?)"$/.exec(writtenAt(block, "source") ?? "") ?? [];
  return block.type === "module" && path !== undefined ? resolve(caller, path) : undefined;
}
