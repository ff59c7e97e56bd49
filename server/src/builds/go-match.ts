import { RE2JS, RE2JSException } from "re2js";

/** Go's `path.Match`: no braces, and `**` is `*`. A pattern that is not valid matches nothing. */
export function goMatcher(pattern: string, { crossesFolders = false } = {}): (text: string) => boolean {
  const any = crossesFolders ? "." : "[^/]";
  const expression = pattern.replace(/\[[^\]]+\]|\\?./gsu, (token) => {
    if (token === "*") return `${any}*`;
    if (token === "?") return any;
    return token.startsWith("[") ? token : RE2JS.quote(token.replace(/^\\/, ""));
  });
  try {
    const compiled = RE2JS.compile(expression);
    return (text) => compiled.matches(text);
  } catch (error) {
    if (error instanceof RE2JSException) return () => false;
    throw error;
  }
}
