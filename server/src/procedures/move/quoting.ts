import { quote } from "shell-quote";
import { printable } from "../../editor/markdown";
import type { MoveRequest } from "./request";

/** Bash drops a NUL, which would turn one name into another. */
export function shellWord(text: string): string {
  return quote([printable(text)]);
}

export function kubectl({ namespace }: Pick<MoveRequest, "namespace">, verb: string, object: string): string {
  const scope = namespace === undefined ? "" : ` --namespace ${shellWord(namespace)}`;
  return `kubectl ${verb}${object && ` ${shellWord(object)}`}${scope}`;
}

export const shellBlock = (commands: readonly string[]): string => ["```sh", ...commands, "```"].join("\n");
