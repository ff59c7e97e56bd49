import { posix, resolve, win32 } from "node:path";
import { URI } from "vscode-uri";

const IS_WINDOWS = process.platform === "win32";

/** The analysis knows a file by one spelling: absolute, with forward slashes and a lower-case drive, as `/c:/a.yaml`. */
export function fromUri(uri: string): string {
  const { scheme, authority, path } = URI.parse(uri);
  if (scheme !== "file") return uri;
  const share = authority === "" || authority === "localhost" ? "" : `//${authority.toLowerCase()}`;
  const normal = posix.normalize(path).replace(/(?<=.)\/$/, "");
  return share + normal.replace(/^\/[A-Z]:/, (drive) => drive.toLowerCase());
}

export function toUri(path: string): string {
  return path.startsWith("/") ? URI.file(path).toString() : path;
}

/** From a path as this system writes it, relative to the current folder or not. */
export const fromNative = (native: string): string =>
  IS_WINDOWS ? fromUri(URI.file(resolve(native)).toString()) : resolve(native);

export const toNative = (path: string): string =>
  IS_WINDOWS ? win32.normalize(URI.file(path).fsPath.replace(/^\w:$/, "$&\\")) : path;
