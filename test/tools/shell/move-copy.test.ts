import { spawnSync } from "node:child_process";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import COPY_COMMANDS from "../../../server/src/procedures/move/shell/files.sh";
import { temporaryFolder } from "../../support/workspace";

// What the pods of a move to another class run, on real folders. Like their image, it needs the GNU tools.

const IS_ROOT = process.getuid() === 0;
const ODD_NAMES = ["-rf", "a b", "new\nline", "back\\slash", "*", "$(x)", ".hidden", "é"];

const FILL = String.raw`
mkdir -p old/db/empty old/lost+found new/lost+found && cd old
for name in "$@" $'not-utf8-\xff' db/rows lost+found/found; do printf data >"./$name"; done
ln db/rows twin && ln -s db/rows link && ln -s /nowhere dangling && mkfifo pipe
truncate --size 1M sparse && printf end >>sparse
[ "$(id -u)" != 0 ] || chown -hR 999:70 .
chmod 4750 db/rows && chmod 2700 db && chmod 1770 . && touch --date 2001-02-03 db/rows`;

function volumes() {
  const root = temporaryFolder();
  const options = { cwd: root, env: { PATH: process.env.PATH, TMPDIR: root }, encoding: "utf8" };
  const bash = (script, ...args) =>
    spawnSync("bash", ["--norc", "-c", `set -euo pipefail\n${COPY_COMMANDS}\n${script}`, "bash", ...args], options);
  expect(bash(FILL, ...ODD_NAMES)).toMatchObject({ status: 0, stderr: "" });
  return { root, bash };
}

const ALL = "check_files old new; copy_files old new; verify_files old new";

test("a copy keeps owners, modes, times, links, holes and odd names", () => {
  const { root, bash } = volumes();
  expect(bash(ALL)).toMatchObject({ status: 0, stderr: "" });
  const stat = (side, name) => lstatSync(join(root, side, name));
  for (const name of [".", "db", "db/empty", "db/rows", "link", "pipe", "lost+found/found", ...ODD_NAMES]) {
    const { mode, uid, gid, mtimeMs } = stat("old", name);
    expect(stat("new", name), name).toMatchObject({ mode, uid, gid, mtimeMs });
  }
  expect(readdirSync(join(root, "new"), "buffer")).toEqual(readdirSync(join(root, "old"), "buffer"));
  expect(readFileSync(join(root, "new/new\nline"), "utf8")).toBe("data");
  expect(stat("new", "twin").ino).toBe(stat("new", "db/rows").ino);
  expect(readlinkSync(join(root, "new/dangling"))).toBe("/nowhere");
  expect(stat("new", "sparse").size).toBe(2 ** 20 + 3);
  expect(stat("new", "sparse").blocks * 512).toBeLessThan(2 ** 18);
});

test.for([
  [
    "a changed byte, with the size and time kept",
    "printf dAta >db/rows; chmod 4750 db/rows; touch -r ../old/twin twin",
  ],
  ["a missing file", "rm ./-rf"],
  ["a missing folder", "rmdir db/empty"],
  ["an extra file", "touch extra"],
  ["a lost setuid bit", "chmod u-s db/rows"],
  ["the mode of the top folder", "chmod 755 ."],
  ["a link that leads elsewhere", "ln -sfn twin link; chown -h --reference . link"],
  ["a hard link that became a copy", "rm twin; cp -p db/rows twin"],
  ["another owner", "chown -h 0 link"],
])("verifying finds %s, and copying again fixes it", ([, damage], { skip }) => {
  skip(damage.includes("chown -h 0") && !IS_ROOT, "only root can give a file away");
  const { bash } = volumes();
  expect(bash(`copy_files old new; cd new; ${damage}`)).toMatchObject({ status: 0, stderr: "" });
  expect(bash("verify_files old new")).toMatchObject({ status: 1, stderr: expect.stringMatching(/differs.*\n[<>] /) });
  expect(bash("copy_files old new; verify_files old new")).toMatchObject({ status: 0, stderr: "" });
});

test("a copy that is cut short fails, and the next one is whole", () => {
  const { bash } = volumes();
  expect(bash("ulimit -f 1; copy_files old new").status).not.toBe(0);
  expect(bash("verify_files old new").status).toBe(1);
  expect(bash("copy_files old new; verify_files old new")).toMatchObject({ status: 0, stderr: "" });
});

test("volumes that cannot be read are not taken to be equal", () => {
  expect(volumes().bash("verify_files gone gone").status).not.toBe(0);
});

test("a new volume that holds anything, or has no room, is refused", () => {
  const { bash } = volumes();
  expect(bash(`df() { printf 'Avail\\n    4\\n'; }; ${ALL}`).stderr).toMatch(/takes \d+ KiB, .* has 4 KiB free/);
  expect(bash(`touch new/lost+found/theirs; ${ALL}`).stderr).toContain("not empty: it holds ./lost+found/theirs");
});
