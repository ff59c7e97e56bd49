import { writtenAt, type Folder } from "./folder";
import type { Block } from "./syntax";

export interface Move {
  readonly from: string;
  readonly to: string;
}

const addressAt = (block: Block, name: string, prefix: string) =>
  prefix + (writtenAt(block, name) ?? "").replaceAll("[0]", "");

/** `prefix` is the address of the module's call, with a dot. */
export const movesIn = ({ blocks }: Folder, prefix: string): Move[] =>
  blocks
    .filter(({ type }) => type === "moved")
    .map((block) => ({ from: addressAt(block, "from", prefix), to: addressAt(block, "to", prefix) }));

/** The address that a `removed` block takes out of the state, and leaves running. */
export function forgottenBy(block: Block, prefix: string): string | undefined {
  const isKept = block.blocks.some((inner) => inner.type === "lifecycle" && writtenAt(inner, "destroy") === "false");
  return block.type === "removed" && isKept ? addressAt(block, "from", prefix) : undefined;
}

/** Whether it is that resource or module, an instance of it, or something in it. */
export const isUnder = (address: string, outer: string): boolean =>
  address.startsWith(outer) && /^(\.|\[|$)/.test(address.slice(outer.length));

export const withoutKeys = (address: string): string => address.replace(/\[(\d+|"(\\.|[^"])*")\]/g, "");

const MOST_MOVES = 100;

export function formerAddressesOf(address: string, moves: readonly Move[]): string[] {
  const all = new Set([address]);
  for (const one of all)
    for (const { from, to } of moves)
      if (isUnder(one, to) && all.size < MOST_MOVES) all.add(from + one.slice(to.length));
  return [...all].slice(1);
}
