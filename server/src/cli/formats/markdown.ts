import { printable } from "../terminal";

/** In a comment, `@name` and `#1` would notify and link, so each gets a character of no width after it. */
export const literal = (text: string): string =>
  printable(text)
    .replace(/[\\`*_{}[\]<>()!|~&$]|:(?=\/\/|\w+:)|(?<=www)\./g, "\\$&")
    .replace(/[@#]/g, "$&&#8203;");

/** The first row is the heading. Empty where there is no other. */
export function tableOf([heading = [], ...rows]: readonly (readonly string[])[]): string {
  const lines = rows.length > 0 ? [heading, heading.map(() => "---"), ...rows] : [];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
