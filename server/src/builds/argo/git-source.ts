import type { Value } from "../../source/value";
import { field } from "../kustomize/values";
import type { Context } from "../recipe";
import { isThisRepository, type NamedSource } from "../repository";

/** No branch or tag may have one of these characters, and few end like `1.x`. */
const RANGE = /[*^~<>=| ]|^v?\d+(\.\d+)?(\.x)+$/i;

/** The repository of an Application's source or of a git generator. `key` is the setting that has its revision. */
export function gitSourceOf(source: Value, key: "targetRevision" | "revision", context: Context): NamedSource {
  const url = field(source, "repoURL");
  const revision = field(source, key);
  const name = revision?.text ?? "";
  const ref = { name: name === "" ? "HEAD" : name, isRange: RANGE.test(name) };
  return { isOurs: isThisRepository(url, context), git: { url, ref, at: revision ?? url ?? source } };
}
