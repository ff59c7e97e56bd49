import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { LOGIN } from "./chart-repositories";

/** Serves the repositories in a folder on loopback, with git's own backend. Below /private it wants `LOGIN`. */
export async function serveRepositories(folder) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { url, method, headers } = request;
    requests.push(url);
    if (url.startsWith("/private") && headers.authorization !== `Basic ${btoa(LOGIN)}`)
      return response.writeHead(401, { "www-authenticate": "Basic" }).end();
    const [path, query = ""] = url.split("?");
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: folder,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: headers["git-protocol"],
      PATH_INFO: path.replace(/^\/\w+/, "").replace(/\.git\//, "/"),
      QUERY_STRING: query,
      REQUEST_METHOD: method,
      CONTENT_TYPE: headers["content-type"],
      HTTP_CONTENT_ENCODING: headers["content-encoding"],
    };
    const backend = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
    request.pipe(backend.stdin.on("error", () => undefined));
    const output = await buffer(backend.stdout);
    const end = output.indexOf("\r\n\r\n");
    const head = Object.fromEntries(
      String(output.subarray(0, end))
        .split("\r\n")
        .map((line) => line.split(": ")),
    );
    response.writeHead(parseInt(head.Status ?? "200"), head).end(output.subarray(end + 4));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}
