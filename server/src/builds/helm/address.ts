import valid from "semver/functions/valid";
import validRange from "semver/ranges/valid";
import type { ChartRequest } from "./find-chart";

/** Where helm is to look for a chart. Each text in it has been checked. */
export type Address = { readonly version: string | undefined } & (
  | { readonly type: "registry"; readonly reference: string; readonly isPlainHttp: boolean }
  /** `repository` is a URL, or `@name`. */
  | { readonly type: "index"; readonly repository: string; readonly name: string }
);

export class CannotFetch extends Error {}

const PLACEHOLDER = /\$[{(\w]|\{\{|<[a-z][^<>=]*>/i;
const NAME = /^\w[\w.-]*(?:\/\w[\w.-]*)*$/;
const DIGEST = /^sha256:[\da-f]{64}$/;

/** Throws `CannotFetch` for a request that helm must not be given. */
export function addressOf({ repository, name, version, isPlainHttp = false }: ChartRequest): Address {
  if (!repository) throw new CannotFetch("the manifests do not say which repository has it");
  for (const [part, text = ""] of Object.entries({ repository, name, version })) {
    if (PLACEHOLDER.test(text)) throw new CannotFetch(`its ${part} is left to a placeholder`);
  }
  if (!NAME.test(name)) throw new CannotFetch("that is not a chart's name");
  const alias = /^(?:@|alias:)(\w[\w.-]*)$/.exec(repository)?.[1];
  if (alias === undefined && !(/^[a-z][\w+.-]*:\/\/[^\s\p{Cc}]+$/iu.test(repository) && URL.canParse(repository))) {
    throw new CannotFetch("its repository is neither a URL nor an @name");
  }
  if (!repository.startsWith("oci://")) {
    return { type: "index", repository: alias ? `@${alias}` : repository, name, version: constraintOf(version) };
  }
  const reference = `${repository.replace(/\/+$/, "")}/${name}`;
  return version !== undefined && DIGEST.test(version)
    ? { type: "registry", reference: `${reference}@${version}`, version: undefined, isPlainHttp }
    : { type: "registry", reference, version: constraintOf(version), isPlainHttp };
}

/** Why no fetch can get a chart, if none can. */
export function obstacleTo(request: ChartRequest): string | undefined {
  try {
    addressOf(request);
    return undefined;
  } catch (error) {
    if (error instanceof CannotFetch) return error.message;
    throw error;
  }
}

export const canBeFetched = (request: ChartRequest): boolean => obstacleTo(request) === undefined;

/** A tag cannot hold a `+`, so helm pushes it as `_`, and wants the `+` back. */
const untagged = (version: string) => version.replace("_", "+");

function constraintOf(version: string | undefined): string | undefined {
  // Helm sees no tag that is not a version, so the newest version stands for `latest`.
  if (version === undefined || version === "latest") return undefined;
  if (validRange(untagged(version).replace(/,|!=/g, " "), { loose: true }) !== null) return untagged(version);
  throw new CannotFetch("helm fetches only by a version, a range, or a digest in an OCI registry");
}

/** The one version that the request can mean. */
export const exactVersionOf = ({ version = "" }: ChartRequest): string | undefined =>
  valid(untagged(version), { loose: true }) ?? undefined;

/** Whether the request may mean another chart tomorrow. */
export const isMoving = (request: ChartRequest): boolean =>
  exactVersionOf(request) === undefined && !DIGEST.test(request.version ?? "");
