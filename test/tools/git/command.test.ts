import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { checkJson, claimcheck, commitAll, git, placesOf } from "../../support/command";
import { CLAIM, FAULTY } from "../../support/manifests";
import * as k from "../../support/objects";
import { temporaryFolder, writeFiles, yamlOf } from "../../support/workspace";

test("a file is reported on alone, and resolved against its repository", () => {
  const root = temporaryFolder({ ...FAULTY, "other.yaml": yamlOf(k.claim("other", { size: "6GB" })) });
  expect(placesOf(checkJson(root, ["web/deployment.yaml"]))).toEqual(["claim-not-found web/deployment.yaml"]);
  commitAll(root);
  expect(placesOf(checkJson(join(root, "web"), ["deployment.yaml"]))).toEqual(["rwo-multi-replica deployment.yaml"]);
});

test("--since compares with a revision", () => {
  const root = temporaryFolder({ "my app/claim.yaml": yamlOf(k.claim("data", { size: "5Gi" })) });
  commitAll(root);
  writeFiles(root, { "my app/claim.yaml": CLAIM });
  expect(placesOf(checkJson(root))).toEqual([]);
  expect(placesOf(checkJson(join(root, "my app"), ["--since", "HEAD"]))).toEqual(["immutable-field claim.yaml"]);
  expect(claimcheck(root, ["check", "--since", "nope"])).toMatchObject({
    status: 2,
    stderr: "claimcheck: --since nope: no such revision in this clone\n",
  });
});

test("--dry-run writes nothing, and prints a patch that applies", () => {
  const before = yamlOf(k.deployment("web", { replicas: 2, ...k.RECREATE, claims: ["data"] }), k.claim("data"));
  const root = temporaryFolder({ "my app/a.yaml": before });
  const read = () => readFileSync(join(root, "my app/a.yaml"), "utf8");
  const { stdout } = claimcheck(root, ["fix", "--apply", "single-replica", "--dry-run"]);
  expect(read()).toBe(before);
  execFileSync("git", ["apply"], { cwd: root, input: stdout });
  expect(read()).toBe(before.replace("replicas: 2", "replicas: 1"));
});

test.each([
  ["--depth=1", "no such revision in this clone"],
  ["--filter=blob:none", "this clone does not have all the files of that revision"],
])("a clone with %s is named as the cause", (option, cause) => {
  const [origin, clone] = [temporaryFolder({ "claim.yaml": `# old\n${CLAIM}` }), temporaryFolder()];
  commitAll(origin);
  writeFiles(origin, { "claim.yaml": CLAIM });
  commitAll(origin);
  git(origin, "config", "uploadpack.allowFilter", "true");
  git(clone, "clone", option, pathToFileURL(origin).href, ".");
  expect(claimcheck(clone, ["check", "--since", "HEAD~"])).toMatchObject({
    status: 2,
    stderr: `claimcheck: --since HEAD~: ${cause}\n`,
  });
});
