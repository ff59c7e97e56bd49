// The manual, followed to the letter.
import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { BIN, git } from "../support/command";
import { ROOT } from "../support/sources";
import { temporaryFolder } from "../support/workspace";

const read = (page) => readFileSync(join(ROOT, page), "utf8");
const blocksOf = (page, language) =>
  Array.from(read(page).matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs")), ([, text]) => text);

/** The repository that the first page has the reader make, and a shell in it that has the command. */
function examples() {
  const home = temporaryFolder({ "bin/claimcheck": `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n` });
  chmodSync(join(home, "bin/claimcheck"), 0o755);
  cpSync(join(ROOT, "examples"), join(home, "clone/examples"), { recursive: true });
  const author = Object.fromEntries(
    ["AUTHOR", "COMMITTER"].flatMap((who) => [
      [`GIT_${who}_NAME`, "Reader"],
      [`GIT_${who}_EMAIL`, "reader@example.com"],
    ]),
  );
  const root = join(home, "claimcheck-examples");
  const shell = (script, { cwd = root, env = {} } = {}) =>
    spawnSync("bash", ["-ec", `exec 2>&1\n${script}`], {
      cwd,
      encoding: "utf8",
      env: { ...process.env, ...author, ...env, PATH: `${home}/bin:${process.env.PATH}` },
    });
  const setUp = blocksOf("docs/try.md", "sh").find((block) => block.startsWith("cp "));
  expect(shell(setUp, { cwd: join(home, "clone") }).status).toBe(0);
  return { root, shell };
}

test.each(["README.md", "docs/try.md", "docs/fix.md", "docs/approve.md"])("%s prints what it shows", (page) => {
  const { shell } = examples();
  const steps = blocksOf(page, "console").flatMap((block) => block.split(/^\$ /m).slice(1));
  expect(steps.length).toBeGreaterThan(1);
  for (const step of steps) {
    const [command, ...lines] = step.split("\n");
    const shown = lines
      .join("\n")
      .replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")
      .replace(/^…\n/gm, "[^]*")
      .replaceAll("…", ".*");
    expect(shell(command).stdout, command).toMatch(new RegExp(`^${shown}$`));
  }
});

test("the job for GitLab writes its report, and fails only where the plan does", () => {
  const { root, shell } = examples();
  const { script, artifacts } = parse(
    blocksOf("docs/ci.md", "yaml").find((block) => block.includes("codequality")),
  ).claimcheck;
  const base = git(root, "rev-parse", "HEAD").trim();
  const statusWith = (sha) => shell(script.join("\n"), { env: { CI_MERGE_REQUEST_DIFF_BASE_SHA: sha } }).status;
  expect([statusWith(""), statusWith(base)]).toEqual([0, 0]);
  shell("git rm --quiet -r web && git commit --quiet --message Retire");
  expect(statusWith(base)).toBe(1);
  const report = JSON.parse(readFileSync(join(root, artifacts.reports.codequality), "utf8"));
  expect(report.map(({ check_name }) => check_name)).toEqual(["claim-cannot-bind", "rwo-multi-replica"]);
});

test("every link leads to a file and a heading", () => {
  const pages = [
    "README.md",
    "CHANGELOG.md",
    "CONTRIBUTING.md",
    ...readdirSync(join(ROOT, "docs"), { recursive: true }).map((name) => `docs/${name}`),
  ];
  const anchorsOf = (page) =>
    Array.from(read(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages
    .filter((page) => page.endsWith(".md"))
    .flatMap((page) =>
      Array.from(read(page).matchAll(/\]\(([^):#]*)(?:#([^)]*))?\)/g))
        .filter(([, path, anchor]) => {
          const target = path ? join(dirname(page), path) : page;
          return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
        })
        .map(([link]) => `${page} ${link}`),
    );
  expect(broken).toEqual([]);
});
