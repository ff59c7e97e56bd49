import { execFileSync } from "node:child_process";
import { chmodSync, chownSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { symptomsLike } from "../../../server/src/why/symptoms";
import { temporaryFolder, writeFiles } from "../../support/workspace";
import { initdb, runInContainer, serverArguments, start, startTwice } from "./server";

const OK = { status: 0 };

function database(): string {
  const directory = temporaryFolder();
  expect(initdb(17, directory)).toMatchObject(OK);
  return directory;
}

/** The program failed with these words, and `why` knows them as this rule's. */
function expectRefusal({ status, output }, words: string, rule: string) {
  expect(output).toContain(words);
  expect(status).toBe(1);
  expect(symptomsLike(output).flatMap(({ causes }) => causes)).toContain(rule);
}

test("two servers in two containers both write to one directory, and a committed row is lost", async () => {
  const directory = database();
  const old = await start(17, directory);
  expect(old.sql("create table orders (id int primary key, writer text)")).toMatchObject(OK);
  const next = await start(17, directory);
  expect(old.sql("insert into orders values (1, 'old')")).toMatchObject(OK);
  expect(next.sql("insert into orders values (1, 'new')")).toMatchObject(OK);
  expect([old, next].map(({ sql }) => sql("select writer from orders").output)).toEqual(["old", "new"]);
  await old.kill();
  expect(next.sql("checkpoint")).toMatchObject(OK);
  await next.kill();
  expect((await start(17, directory)).sql("select writer from orders").output).toBe("new");
});

test("in one container, the second server is refused", () => {
  expect(startTwice(17, database()).output).toContain('lock file "postmaster.pid" already exists');
});

test("another major refuses the directory, and the old one then finds its data", async () => {
  const directory = database();
  const old = await start(17, directory);
  expect(old.sql("create table kept as select 42")).toMatchObject(OK);
  await old.kill();
  const refusal = runInContainer(18, "postgres", ...serverArguments(directory));
  expectRefusal(refusal, "database files are incompatible with server", "data-version-mismatch");
  expect((await start(17, directory)).sql("table kept").output).toBe("42");
});

test.each([17, 18])("initdb %i refuses lost+found, and accepts a folder beside it", (major) => {
  const disk = temporaryFolder();
  mkdirSync(join(disk, "lost+found"));
  expectRefusal(initdb(major, disk), "It contains a lost+found directory", "lost-and-found");
  expect(initdb(major, join(disk, "pgdata"))).toMatchObject(OK);
});

/**
 * An empty directory that is not the server's. Root is the server's user inside the container, so it gives one away.
 * Anyone else cannot make such a directory, and takes one of root's, which initdb is unable to change.
 */
function foreignDisk(): string {
  if (process.getuid() !== 0) {
    const isEmpty = (path: string) => existsSync(path) && statSync(path).uid === 0 && readdirSync(path).length === 0;
    const found = ["/var/empty", "/srv", "/media", "/mnt", "/var/opt", "/usr/local/games"].find(isEmpty);
    if (!found) throw new Error("This test needs an empty directory that belongs to root, such as /var/empty.");
    return found;
  }
  const disk = temporaryFolder();
  chownSync(disk, 2, 0);
  chmodSync(disk, 0o755);
  return disk;
}

test("on a disk that is not its own, initdb can use neither the top nor a folder", () => {
  const disk = foreignDisk();
  expectRefusal(initdb(17, disk), "could not change permissions of directory", "volume-not-writable");
  expectRefusal(initdb(17, join(disk, "pgdata")), "could not create directory", "volume-not-writable");
});

test("where it may write but is not the owner, as with fsGroup, initdb accepts a folder", () => {
  // For anyone but root, the system's temporary directory is such a place, though not an empty one.
  if (process.getuid() !== 0) return expect(initdb(17, temporaryFolder())).toMatchObject(OK);
  const disk = foreignDisk();
  chmodSync(disk, 0o2775);
  expectRefusal(initdb(17, disk), "could not change permissions of directory", "volume-not-writable");
  expect(initdb(17, join(disk, "pgdata"))).toMatchObject(OK);
});

test("a group that may write to everything, as with fsGroup, does not let another user start the server", () => {
  // Only root can give files away. Anyone else is refused an empty directory of root's in the same way.
  const directory = process.getuid() === 0 ? database() : foreignDisk();
  if (process.getuid() === 0) execFileSync("sh", ["-c", 'chown -R 2:0 "$0" && chmod -R g+rwX "$0"', directory]);
  const config = join(database(), "postgresql.conf");
  const refusal = runInContainer(17, "postgres", ...serverArguments(directory), "-c", `config_file=${config}`);
  expectRefusal(refusal, "has wrong ownership", "data-owner-changed");
});

test("the server keeps the password of its first start", async () => {
  const directory = temporaryFolder();
  const secret = join(temporaryFolder({ password: "first" }), "password");
  const flags = ["--no-sync", "--auth=trust", "--username=postgres", `--pwfile=${secret}`, "-D", directory];
  expect(runInContainer(17, "initdb", ...flags)).toMatchObject(OK);
  writeFiles(directory, { "pg_hba.conf": "local postgres all trust\nlocal template1 all scram-sha-256\n" });
  // As the image's entrypoint does at each start.
  writeFileSync(secret, "second");
  expect(runInContainer(17, "initdb", ...flags).output).toContain("exists but is not empty");
  const { sql } = await start(17, directory);
  expect(sql("select 1", "dbname=template1 password=first")).toMatchObject(OK);
  const { output } = sql("select 1", "dbname=template1 password=second");
  expect(
    symptomsLike(output).flatMap(({ causes }) => causes),
    output,
  ).toContain("credential-regenerated");
});

test("a directory whose settings were kept elsewhere, as Bitnami's image does, is refused", () => {
  const directory = database();
  rmSync(join(directory, "postgresql.conf"));
  const { output } = runInContainer(17, "postgres", ...serverArguments(directory));
  expect(
    symptomsLike(output).flatMap(({ causes }) => causes),
    output,
  ).toContain("data-version-mismatch");
});
