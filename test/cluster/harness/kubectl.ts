import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { Connection } from "./api";

export interface Finished {
  /** Null if a signal ended it. */
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface RunOptions {
  readonly input?: string;
  readonly cwd?: string;
  readonly env?: Record<string, string>;
}

export function writeKubeconfig({ server, token, folder }: Connection, namespace: string) {
  const file = join(folder, `${namespace}.kubeconfig`);
  const config = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": "test",
    clusters: [{ name: "test", cluster: { server, "certificate-authority": join(folder, "apiserver.crt") } }],
    users: [{ name: "test", user: { token } }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test", namespace } }],
  };
  writeFileSync(file, JSON.stringify(config));
  return file;
}

/** Runs a program that inherits only PATH, so that no kubectl under it can find the developer's own clusters. */
export async function runAgainst(
  { folder }: Connection,
  kubeconfig: string,
  [program, ...args]: readonly string[],
  { input, cwd, env }: RunOptions = {},
): Promise<Finished> {
  // kubectl is too short-lived to gain from collecting garbage, or from a second thread.
  const base = { PATH: process.env.PATH, HOME: folder, KUBECONFIG: kubeconfig, GOGC: "off", GOMAXPROCS: "1" };
  const child = spawn(program, args, { cwd, env: { ...base, ...env } });
  // A program may exit without reading its input.
  child.stdin.on("error", () => child.stdin.destroy()).end(input);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { status, stdout, stderr };
}
