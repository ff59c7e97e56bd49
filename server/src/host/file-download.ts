import { reasonOf } from "../files/host";
import { REMOTE_FILE_NAME } from "../builds/remote";
import { CannotFetch } from "../builds/helm/address";
import type { Download } from "./remote-cache";
import { readStream } from "./text";

const TIME_LIMIT_MS = 120_000;

/** A whole version or a commit as a step of the path, as in the URL of a release's file. */
const FIXED = /\/(?:(?:[\w.-]*-)?v?\d+\.\d+\.\d+(?:[-+][\w.-]+)?|[\da-f]{40})\//;

/** `written` must have passed `refusalOfRemote`. */
export async function downloadFile(
  written: string,
  signal: AbortSignal | undefined,
  timeLimitMs = TIME_LIMIT_MS,
): Promise<Download> {
  const url = new URL(written);
  const timeout = AbortSignal.timeout(timeLimitMs);
  try {
    // A redirect to another host drops the header.
    const login = Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString("base64");
    const headers = url.username || url.password ? { authorization: `Basic ${login}` } : undefined;
    url.username = url.password = "";
    const response = await fetch(url, { headers, signal: AbortSignal.any(signal ? [signal, timeout] : [timeout]) });
    const isPage = response.headers.get("content-type")?.startsWith("text/html") ?? false;
    if (!response.ok || !response.body || isPage) {
      await response.body?.cancel();
      // A page that asks for a login has no objects, and would read as their removal.
      throw new CannotFetch(`the server answers ${response.ok && isPage ? "with a web page" : response.status}`);
    }
    const bytes = Buffer.from(await readStream(response.body));
    return { isFixed: FIXED.test(url.pathname), files: [{ mode: "100644", id: "", name: REMOTE_FILE_NAME, bytes }] };
  } catch (error) {
    if (timeout.aborted) throw new CannotFetch(`the download took longer than the limit of ${timeLimitMs / 1000} s`);
    throw new CannotFetch(reasonOf((error as Error).cause ?? error));
  }
}
