import { quote } from "shell-quote";
import { printable } from "../../editor/markdown";

/** Bash drops a NUL, which would turn one name into another. */
export function shellWord(text: string): string {
  return quote([printable(text)]);
}
