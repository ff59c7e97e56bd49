import type { Unreadable } from "../source/parse";
import { firstLineOf } from "../source/text";
import type { Value } from "../source/value";
import type { ManifestFile } from "../files/manifest-file";
import { CONFIG_NAME } from "./config";
import { configSchema } from "./schema";

const SIMILAR_NAME = /^\.?claim-?check(?:rc)?\.(?:ya?ml|json)$/i;

export function isNamedLikeConfig(path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return SIMILAR_NAME.test(name) && name !== CONFIG_NAME;
}

/** For a file whose name is like the configuration's. A workflow or a manifest may have that name too. */
export function misnamingOf({ source, documents }: ManifestFile): Unreadable | undefined {
  const entries = [...(documents[0]?.value?.entries ?? [])];
  const isSetting = ([key, { text }]: [string, Value]) =>
    Object.hasOwn(configSchema([]).entries, key) && (text === undefined || key === "baseline");
  if (!entries.some(isSetting) || entries.some(([key]) => key === "kind")) return undefined;
  return {
    reason: `this file is not read, since only ${CONFIG_NAME} is a configuration; rename it`,
    at: firstLineOf({ source, start: 0, end: source.text.length }),
  };
}
