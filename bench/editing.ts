import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createMessageConnection } from "vscode-jsonrpc/node";
import { BIN, NODE_ARGS } from "./command";
import { appFiles } from "./workload";

/** The real server on a workload. Each edit changes a claim's mode, and so the diagnostics of a closed Deployment. */
export async function startEditing(root) {
  const server = spawn(process.execPath, ["--expose-gc", ...NODE_ARGS, BIN, "lsp", "--stdio"]);
  const connection = createMessageConnection(server.stdout, server.stdin);
  const published = new EventEmitter();
  connection.onNotification("textDocument/publishDiagnostics", ({ uri }) => void published.emit(uri));
  connection.listen();

  const [uri, deployment] = ["claim", "deployment"].map(
    (name) => pathToFileURL(join(root, `team-0/app-0/${name}.yaml`)).href,
  );
  const textOf = (version) =>
    `${appFiles({ name: "app-0", namespace: "team-0", mode: version % 2 ? "ReadWriteOnce" : "ReadWriteOncePod" })["claim.yaml"]}# ${version}\n`;
  let version = 1;
  await connection.sendRequest("initialize", {
    processId: process.pid,
    rootUri: pathToFileURL(root).href,
    capabilities: {},
  });
  void connection.sendNotification("initialized", {});
  await once(published, deployment);
  void connection.sendNotification("textDocument/didOpen", {
    textDocument: { uri, languageId: "yaml", version, text: textOf(version) },
  });
  await once(published, uri);

  return {
    /** The milliseconds that each edit takes to show. */
    async edit(count) {
      const times = [];
      while (times.length < count) {
        const start = performance.now();
        const change = { textDocument: { uri, version: ++version }, contentChanges: [{ text: textOf(version) }] };
        void connection.sendNotification("textDocument/didChange", change);
        await once(published, deployment);
        times.push(performance.now() - start);
      }
      return times;
    },
    async heapMegabytes() {
      server.kill("SIGUSR2");
      const [line] = await once(server.stderr, "data");
      return Number(/heap (\d+)/.exec(String(line))[1]) / 1e6;
    },
    stop() {
      connection.dispose();
      server.kill();
    },
  };
}
