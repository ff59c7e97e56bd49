/** VS Code reads `$(name)` as an icon and `[text](target)` as a link, and the server may quote anything. */
export const inert = (text: string): string => text.replace(/(?<=[$\]])\(/g, "\u200B(");
