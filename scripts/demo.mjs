// Checks the examples. Their faults are on purpose, so findings are success here.
import { spawnSync } from "node:child_process";

const FINDINGS = 1;
const { status } = spawnSync(process.execPath, ["dist/claimcheck.js", "check", "examples"], { stdio: "inherit" });
process.exitCode = status === FINDINGS ? 0 : 1;
