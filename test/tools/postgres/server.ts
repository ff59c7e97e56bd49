import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { temporaryFolder } from "../../support/workspace";

function program(major: number, name: string): string {
  const path = join(process.env[`POSTGRES_${major}`] ?? "", name);
  if (path !== name && existsSync(path)) return path;
  throw new Error(
    `PostgreSQL ${major} was not found. Install it (micromamba create -p DIR -c conda-forge postgresql=${major}), ` +
      `and set POSTGRES_${major} to DIR/bin.`,
  );
}

/** As in a container: process 1 of its own PID, IPC and network namespaces, and not root, whoever runs the tests. */
const CONTAINER = ["--map-user=1", "--map-group=1", "--pid", "--ipc", "--net", "--kill-child"];
const env = { PATH: process.env.PATH, LC_ALL: "C" };

function run(command: string, args: string[]) {
  const { status, stdout, stderr, error } = spawnSync(command, args, { env, encoding: "utf8", cwd: "/" });
  if (error) throw error;
  return { status, output: (stdout + stderr).trim() };
}

export const runInContainer = (major: number, name: string, ...args: string[]) =>
  run("unshare", [...CONTAINER, program(major, name), ...args]);

export const initdb = (major: number, directory: string) =>
  runInContainer(major, "initdb", "--no-sync", "--auth=trust", "--username=postgres", "-D", directory);

export const serverArguments = (directory: string, sockets = temporaryFolder()) => [
  "-D",
  directory,
  "-k",
  sockets,
  "-c",
  "listen_addresses=",
  "-c",
  "fsync=off",
  "-c",
  "dynamic_shared_memory_type=sysv",
];

/** Starts a server in a container of its own, and waits until it answers. */
export async function start(major: number, directory: string) {
  const sockets = temporaryFolder();
  const command = [...CONTAINER, program(major, "postgres"), ...serverArguments(directory, sockets)];
  const child = spawn("unshare", command, { env, cwd: "/", stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));
  const closed = once(child, "close");
  const kill = async () => void (child.kill("SIGKILL"), await closed);
  onTestFinished(kill);
  const sql = (text: string, connection = "postgres") =>
    run(program(major, "psql"), ["-XAtq", "-h", sockets, "-U", "postgres", "-c", text, connection]);
  await vi.waitUntil(() => child.exitCode !== null || sql("select 1").status === 0, {
    timeout: 120_000,
    interval: 100,
  });
  if (child.exitCode !== null) throw new Error(`The server exited: ${log}`);
  return { sql, kill };
}

/** Starts two servers in one container, and gives what the second says. */
export function startTwice(major: number, directory: string) {
  const script = '"$1" start --silent -D "$2" -o "-k $3 -h \'\'" && shift 3 && "$@"';
  const first = [program(major, "pg_ctl"), directory, temporaryFolder()];
  const second = [program(major, "postgres"), ...serverArguments(directory)];
  return run("unshare", [...CONTAINER, "sh", "-c", script, "sh", ...first, ...second]);
}
