import { normalize } from "node:path/posix";
import picomatch from "picomatch";

/** A name may hold a placeholder, whose braces a glob would read. */
const matches = (pattern: string, text: string) =>
  pattern === text || picomatch.isMatch(text, pattern, { dot: true, nonegate: true });

/** `[NAMESPACE/]CLAIM`, with globs. Only `*` matches a namespace that the manifests do not give. */
export function matchesClaim(pattern: string, namespace: string | undefined, name: string): boolean {
  const slash = pattern.indexOf("/");
  const ofNamespace = slash === -1 ? "*" : pattern.slice(0, slash);
  const isInNamespace =
    ofNamespace === "*" || (namespace !== undefined && ofNamespace !== "" && matches(ofNamespace, namespace));
  return isInNamespace && slash < pattern.length - 1 && matches(pattern.slice(slash + 1), name);
}

export const matchesPath = (pattern: string, path: string): boolean => matches(normalize(pattern), path || ".");
