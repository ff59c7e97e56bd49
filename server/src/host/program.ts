import { spawn, spawnSync, type ChildProcess } from "node:child_process";
import { onExit } from "signal-exit";

const IS_WINDOWS = process.platform === "win32";
const MOST_OUTPUT_LENGTH = 64 * 1024 * 1024;

interface RunOptions {
  readonly cwd?: string;
  readonly env: NodeJS.ProcessEnv;
  readonly input?: string;
  readonly timeLimitMs: number;
  readonly signal?: AbortSignal;
}

export interface Printed {
  readonly succeeded: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** A program was ended for passing a limit. The message follows its name. */
export class PastLimit extends Error {}

/** Runs a program, and ends it with all that it has started at a limit, on `signal`, or when this process ends. */
export function runProgram(command: string, args: readonly string[], options: RunOptions): Promise<Printed> {
  const { cwd, env, input, timeLimitMs, signal } = options;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    // The program may be a script that starts the real one, so it gets a process group of its own.
    const child = spawn(command, args, { cwd, env, detached: !IS_WINDOWS });
    const printed = { stdout: "", stderr: "" };
    const stopWatching = () => {
      clearTimeout(timer);
      stopWatchingExit();
      signal?.removeEventListener("abort", abort);
    };
    const fail = (error: Error) => {
      stopWatching();
      killTree(child);
      reject(error);
    };
    const abort = () => fail(new Error("cancelled"));
    const timer = setTimeout(
      () => fail(new PastLimit(`took longer than the limit of ${timeLimitMs / 1000} s`)),
      timeLimitMs,
    );
    const stopWatchingExit = onExit(() => killTree(child));
    signal?.addEventListener("abort", abort);
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (text: string) => {
        if ((printed[stream] += text).length <= MOST_OUTPUT_LENGTH) return;
        fail(new PastLimit(`printed more than the limit of ${MOST_OUTPUT_LENGTH / 2 ** 20} MB`));
      });
    }
    child.stdin.on("error", () => undefined).end(input);
    child.on("error", fail).on("close", (code) => {
      stopWatching();
      resolve({ succeeded: code === 0, ...printed });
    });
  });
}

function killTree({ pid, stdio }: ChildProcess): void {
  // A process that has left the group would hold these open.
  for (const stream of stdio) stream?.destroy();
  if (pid === undefined) return;
  try {
    if (IS_WINDOWS) spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
    else process.kill(-pid, "SIGKILL");
  } catch {
    // All of them have ended already.
  }
}
