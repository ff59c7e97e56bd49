import { basename, join, resolve } from "node:path/posix";
import { withoutCredentials } from "../source/credentials";
import { fetchedFolder, type GitRef } from "../files/other-checkouts";
import { digestOf } from "./helm/helm";
import { isRemote } from "./kustomize/locate";

/** Something that `claimcheck fetch` gets, other than a chart. */
export type RemoteRequest =
  | { readonly type: "repository"; readonly url: string; readonly ref: GitRef }
  | { readonly type: "file"; readonly url: string };

export const describeRemote = (request: RemoteRequest): string =>
  withoutCredentials(request.url) +
  (request.type === "repository" && request.ref.name !== "HEAD" ? ` at ${request.ref.name}` : "");

/** Where its files are read. The name is that of its file in the cache too, so no credential has a part in it. */
export function folderOfRemote(request: RemoteRequest): string {
  const url = withoutCredentials(request.url.replace(/\?.*/s, "")).replace(/(\.git)?\/*$/, "");
  // A file's query may be all that says which file it is.
  const query = /\?(.*)/s.exec(request.url)?.[1]?.split("&") ?? [];
  const variant = request.type === "file" ? query.filter((one) => !NAMES_CREDENTIAL.test(one)) : request.ref;
  const readable = basename(url).replace(/[^\w-]+/g, "_");
  return fetchedFolder(`${readable.slice(0, 60)}-${digestOf([request.type, url, variant]).slice(0, 24)}`);
}

const NAMES_CREDENTIAL = /^[^=]*(?:token|sig|signature|secret|password|credential)=/i;

export const REMOTE_FILE_NAME = "file.yaml";

export const pathOfRemoteFile = (url: string): string => join(folderOfRemote({ type: "file", url }), REMOTE_FILE_NAME);

const HOST = String.raw`(?:[a-z\d][\w.-]*|\[[\da-f:]+\])`;
const WEB_URL = new RegExp(String.raw`^https?://(?:[^/@?#\\]*@)?${HOST}(?::\d+)?(?:[/?]|$)`, "i");
/** Git hands the user, the host and the path to ssh, so none may look like an option. */
const OTHER_GIT_URL = new RegExp(
  String.raw`^(?:(?:ssh|git)://(?:\w[\w.-]*@)?${HOST}(?::\d+)?/|\w[\w.-]*@${HOST}:/?)[\w~][\w.~+%@/-]*$`,
  "i",
);
const REF_NAME = /^\w(?!.*\.\.)[\w./+@-]*$/;

export const isRefName = (name: string): boolean => REF_NAME.test(name);

/** Why it must not be fetched, if so. Git would take much else for an option, a local path or a program to run. */
export function refusalOfRemote(request: RemoteRequest): string | undefined {
  const ref = request.type === "repository" ? request.ref : undefined;
  if (/\$[{(\w]|\{\{|<[a-z]/i.test(`${request.url} ${ref?.name ?? ""}`)) return "it is left to a placeholder";
  const isPlain = !/[\s\p{Cc}]/u.test(request.url);
  const isWeb = isPlain && WEB_URL.test(request.url) && URL.canParse(request.url);
  if (!ref) return isWeb ? undefined : "only a file at an https or http URL is fetched";
  if (!isWeb && !OTHER_GIT_URL.test(request.url))
    return "only a repository at an https, http, ssh or git URL is fetched";
  return ref.isRange || isRefName(ref.name) ? undefined : "that is not the name of a branch, a tag or a commit";
}

/** For one that is not refused. */
export function hostOfRemote({ url }: RemoteRequest): string {
  return URL.canParse(url) ? new URL(url).host : (/@(\[.*?\]|[^:]*)/.exec(url)?.[1] ?? url);
}

/** Where an entry of the kustomization in `folder` leads, if all that is remote has been fetched. */
export function pathOfEntry(folder: string, entry: string): string {
  if (!isRemote(entry)) return resolve(folder, entry);
  const { request, path } = remoteOfEntry(entry);
  return resolve(folderOfRemote(request), `.${resolve("/", path)}`);
}

/** What an entry of a kustomization names: a file, or a folder of a repository. */
export function remoteOfEntry(entry: string): { readonly request: RemoteRequest; readonly path: string } {
  const [, address = "", query] = /^(?:git::)?([^?]*)\??(.*)$/is.exec(entry) ?? [];
  const [, start = "", path = address] = /^([a-z][\w+]*:\/\/[^/]*\/|[^/]*?[:/])(.*)$/is.exec(address) ?? [];
  const marked = /^(.*?_git\/[^/]+|.*?(?=\/\/)|.*?\.git(?=\/|$))\/*(.*)$/s.exec(path);
  const [, repository, folder = ""] = marked ?? /^([^/]+\/[^/]+)\/?(.*)$/s.exec(path) ?? [];
  // Kustomize tries a download first, and then git. With no network, the look of the URL has to tell.
  const looksLikeFile =
    /\.(ya?ml|json)$|\/releases\/.*download\//i.test(path) || /^\w+:\/\/(\S*@)?(raw|gist)\./.test(start);
  if (repository === undefined || (!marked && /^https?:/i.test(entry) && looksLikeFile))
    return { request: { type: "file", url: entry }, path: REMOTE_FILE_NAME };
  const parameters = new URLSearchParams(query?.replaceAll("+", "%2B"));
  const name = parameters.get("ref") ?? parameters.get("version") ?? "";
  const url =
    start.replace(/^github\.com[:/]$/i, "https://github.com/").replace(/^([^/:]+@[^/:]+)\/$/, "$1:") + repository;
  return { request: { type: "repository", url, ref: { name: name || "HEAD", isRange: false } }, path: folder };
}
