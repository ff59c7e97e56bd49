// npx tsx scripts/replay-history.ts FOLDER LABELS.tsv [PATTERN]: plans each labelled commit against its parent, and scores the plans.
// FOLDER holds a clone of each repository, under the name that LABELS gives it. Nothing is downloaded, and no clone is changed.
// LABELS has a heading, and then the columns repo, commit, label, claims and note. docs/verification.md says what the labels mean.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const BIN = fileURLToPath(new URL("../dist/claimcheck.js", import.meta.url));

const [folder, labels, pattern = ""] = process.argv.slice(2);
if (!labels) throw new Error("usage: npx tsx scripts/replay-history.ts FOLDER LABELS.tsv [PATTERN]");
const rows = readFileSync(labels, "utf8")
  .trim()
  .split(/\r?\n/)
  .slice(1)
  .map((line) => line.split("\t"))
  .filter(([repo, commit]) => new RegExp(pattern).test(`${repo} ${commit}`));
if (rows.length === 0) throw new Error("no commit matches");

const git = (cwd, ...args) => execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();

function outcomeOf({ status, stdout }, label, claims) {
  if (status !== 0 && status !== 1) return "crashed";
  const plan = JSON.parse(stdout);
  const failing = [...plan.claims, ...plan.findings].filter(({ fails }) => fails);
  switch (label) {
    case "block": {
      const names = failing.flatMap((line) => line.claims ?? line).map(({ name }) => name);
      const isNamed = claims.split(",").some((claim) => names.some((name) => name.includes(claim)));
      return !plan.fails ? "missed" : isNamed ? "right" : "not named";
    }
    case "pass":
      if (!plan.fails) return "right";
      return failing.length === 0 && plan.notCompared.every(({ fetchable }) => fetchable) ? "needs fetch" : "blocked";
    case "depends":
      return plan.fails ? "right" : "passed unread";
    default:
      throw new Error(`"${label}" is not a label`);
  }
}

const counts = {};
for (const repo of new Set(rows.map(([name]) => name))) {
  const clone = resolve(folder, repo);
  const cwd = mkdtempSync(join(tmpdir(), "claimcheck-history-"));
  try {
    git(cwd, "clone", "--shared", "--no-checkout", clone, ".");
    // Sources name the repository by its URL.
    git(cwd, "remote", "set-url", "origin", git(clone, "config", "--default", clone, "remote.origin.url"));
    for (const [, commit, label, claims = "", note = ""] of rows.filter(([name]) => name === repo)) {
      git(cwd, "checkout", "--force", commit);
      const args = [BIN, "plan", "--since", "HEAD~1", "--format", "json"];
      const outcome = outcomeOf(
        spawnSync(process.execPath, args, { cwd, encoding: "utf8", maxBuffer: Infinity }),
        label,
        claims,
      );
      counts[label] = { ...counts[label], [outcome]: (counts[label]?.[outcome] ?? 0) + 1 };
      if (outcome !== "right") console.log(`${outcome}: ${repo} ${commit} ${note}`);
    }
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
console.table(counts);
