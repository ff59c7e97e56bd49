import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkJson, claimcheck } from "../support/command";
import * as k from "../support/objects";
import { temporaryFolder, yamlOf } from "../support/workspace";

const app = (name) => yamlOf(k.deployment(name, { replicas: 2, ...k.RECREATE, claims: [name] }), k.claim(name));
const single = (text) => text.replaceAll("replicas: 2", "replicas: 1");
const apply = (root, id, ...args) => claimcheck(root, ["fix", "--apply", id, ...args]);
const read = (root, name, encoding = "utf8") => readFileSync(join(root, name), encoding);

test("it repairs every finding that offers the fix, and states the cost", () => {
  const root = temporaryFolder({ "ab.yaml": `${app("a")}---\n${app("b")}`, "c.yaml": app("c") });
  const { status, stdout, stderr } = apply(root, "convert-to-statefulset");
  expect({ status, stdout }).toEqual({
    status: 0,
    stdout: "Applied convert-to-statefulset to 3 findings in 2 files.\n",
  });
  expect(stderr).toContain('it stays in claim "c"');
  expect(checkJson(root).findings).toEqual([]);
  expect(apply(root, "convert-to-statefulset").stdout).toContain("Nothing was changed");
});

test("it keeps to the paths that it is given", () => {
  const root = temporaryFolder({ "a.yaml": app("a"), "b.yaml": app("b") });
  apply(root, "single-replica", "a.yaml");
  expect([read(root, "a.yaml"), read(root, "b.yaml")]).toEqual([single(app("a")), app("b")]);
});

test.each([
  ["UTF-8", (text) => Buffer.from(`\uFEFF# é\r\n${text}`)],
  ["UTF-16LE", (text) => Buffer.from(`\uFEFF# 😀\r\n${text}`, "utf16le")],
  ["UTF-16BE", (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
])("a file keeps its mode, its link and its encoding: %s", (_, encode) => {
  const text = app("a").replaceAll("\n", "\r\n");
  const root = temporaryFolder({ "real.txt": encode(text) });
  chmodSync(join(root, "real.txt"), 0o640);
  symlinkSync("real.txt", join(root, "a.yaml"));
  expect(apply(root, "single-replica").status).toBe(0);
  expect(read(root, "real.txt", null)).toEqual(encode(single(text)));
  expect([statSync(join(root, "real.txt")).mode & 0o777, lstatSync(join(root, "a.yaml")).isSymbolicLink()]).toEqual([
    0o640,
    true,
  ]);
  expect(readdirSync(root)).toEqual(["a.yaml", "real.txt"]);
});

test("nothing is written if one file cannot be written faithfully", () => {
  const latin = Buffer.from(`# café\n${yamlOf(k.hpa("a", { maxReplicas: 3 }))}`, "latin1");
  const root = temporaryFolder({ "a.yaml": app("a"), "hpa.yaml": latin });
  const { status, stderr } = apply(root, "single-replica");
  expect({ status, stderr }).toEqual({
    status: 2,
    stderr: expect.stringMatching(/cannot write hpa\.yaml: .*UTF-8.*Nothing was changed/),
  });
  expect([read(root, "a.yaml"), read(root, "hpa.yaml", null)]).toEqual([app("a"), latin]);
});

test("a finding for which the fix is not safe is named, and fails the command", () => {
  const root = temporaryFolder({ "a.yaml": yamlOf(k.daemonSet("a", { claims: ["a"] }), k.claim("a")) });
  expect(apply(root, "colocate")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^a\.yaml:2:1: colocate does not apply/),
  });
});
