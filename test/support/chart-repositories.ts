// Real chart repositories on loopback.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { vi } from "vitest";
import { writeFiles } from "./workspace";

/** A helm user with no repositories and no credentials yet. */
export const helmHome = (folder) =>
  Object.fromEntries(["CONFIG", "CACHE", "DATA"].map((kind) => [`HELM_${kind}_HOME`, join(folder, kind)]));

export async function helm(args, env = {}) {
  const command = process.env.CLAIMCHECK_HELM || "helm";
  const { stdout, stderr } = await promisify(execFile)(command, args, { env: { ...process.env, ...env } });
  return stdout + stderr;
}

/** Packs each `[name, version, files]`, and indexes them. Gives the repository's folder. */
export async function publish(folder, charts) {
  const packed = join(folder, "repository");
  mkdirSync(packed, { recursive: true });
  const sources = charts.map(([name, version, { dependencies = "", ...files } = {}]) => {
    const source = join(folder, version, name);
    writeFiles(source, {
      "Chart.yaml": `apiVersion: v2\nname: ${name}\nversion: ${version}\n${dependencies}`,
      ...files,
    });
    return source;
  });
  await helm(["package", "--destination", packed, ...sources]);
  await helm(["repo", "index", packed]);
  return packed;
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `127.0.0.1:${server.address().port}`;
}

export const LOGIN = "reader:hunter2";

/** Makes a key, and a certificate for loopback that signs itself. Gives their files. */
export async function certify(folder) {
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  const request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=charts -addext subjectAltName=IP:127.0.0.1";
  await promisify(execFile)("openssl", [...request.split(" "), "-keyout", key, "-out", cert]);
  return { key, cert };
}

/** Serves a folder under any path. Below /private it wants `LOGIN`. `answers` overrides files by their names. */
export async function serveFolder(folder, tls = undefined) {
  const [requests, answers] = [[], new Map()];
  const server = tls ? createTlsServer({ key: readFileSync(tls.key), cert: readFileSync(tls.cert) }) : createServer();
  server.on("request", ({ url, headers }, response) => {
    requests.push(url);
    const file = join(folder, basename(url));
    if (url.startsWith("/private") && headers.authorization !== `Basic ${btoa(LOGIN)}`) response.writeHead(401).end();
    else if (answers.has(basename(url))) answers.get(basename(url))(response);
    else if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
  const url = `${tls ? "https" : "http"}://${await listen(server)}`;
  return { url, requests, answers, close: () => server.close().closeAllConnections() };
}

/** Runs Debian's docker-registry, which keeps its data in `folder`. */
export async function serveRegistry(folder) {
  const probe = createServer();
  const addr = await listen(probe);
  await once(probe.close(), "close");
  const config = { version: "0.1", storage: { filesystem: { rootdirectory: folder } }, http: { addr } };
  writeFiles(folder, { "config.json": JSON.stringify(config) });
  const registry = spawn("docker-registry", ["serve", join(folder, "config.json")], { stdio: "ignore" });
  await once(registry, "spawn").catch(() => {
    throw new Error("docker-registry is missing. Run `apt-get install docker-registry`.");
  });
  await vi.waitFor(() => fetch(`http://${addr}/v2/`), { timeout: 60_000 });
  return { url: `oci://${addr}/charts`, close: () => registry.kill("SIGKILL") };
}

/** A chart whose one claim is named after the release. */
export const WITH_CLAIM = {
  "values.yaml": "size: 1Gi\n",
  "templates/claim.yaml": `apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Release.Name }}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: {{ .Values.size }}
`,
};

/** A HelmRelease, and then its HelmRepository. */
export const helmRelease = (name, url, chart, version, values = "{}") => `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: ${name}, namespace: shop }
spec:
  chart:
    spec:
      chart: ${JSON.stringify(chart)}
      version: ${JSON.stringify(version)}
      sourceRef: { kind: HelmRepository, name: ${name} }
  values: ${values}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: { name: ${name}, namespace: shop }
spec: { url: ${JSON.stringify(url)}, insecure: true }
`;
