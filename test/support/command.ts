import { execFileSync, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const BIN = fileURLToPath(new URL("../../dist/claimcheck.js", import.meta.url));

/** Node would parse any extra certificates at each of hundreds of starts, though nothing here uses TLS. */
export const QUICK_START = { NODE_EXTRA_CA_CERTS: undefined };

/** Runs the built command. */
export function claimcheck(cwd, args, { input = "", env = {} } = {}) {
  const environment = { ...process.env, ...QUICK_START, FORCE_COLOR: undefined, NO_COLOR: undefined, ...env };
  const options = { cwd, input, env: environment, encoding: "utf8", maxBuffer: Infinity };
  const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, ...args], options);
  return { status, stdout, stderr };
}

export function checkJson(cwd, args = [], options = {}) {
  const { status, stdout, stderr } = claimcheck(cwd, ["check", "--format", "json", ...args], options);
  if (!stdout) throw new Error(`exit ${status}: ${stderr}`);
  return { status, ...JSON.parse(stdout) };
}

export const placesOf = ({ findings }) => findings.map(({ rule, file }) => `${rule} ${file}`);

export function git(cwd, ...args) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  return execFileSync("git", [...identity, ...args], { cwd, encoding: "utf8", stdio: "pipe" });
}

export function commitAll(cwd) {
  git(cwd, "init", "--quiet");
  git(cwd, "add", "--all");
  git(cwd, "commit", "--quiet", "--allow-empty", "--message", "state");
}
