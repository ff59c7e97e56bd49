import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { markdownCode, markdownText } from "../../server/src/features/markdown";
import { shellWord } from "../../server/src/features/move/quoting";
import { moveReadme } from "../../server/src/features/move/readme";
import type { MoveRequest } from "../../server/src/features/move/request";
import { moveScript } from "../../server/src/features/move/script";

const toNamespace: MoveRequest = {
  claim: "data",
  namespace: "shop",
  target: { kind: "namespace", namespace: "archive" },
  workloads: [{ kind: "Deployment", name: "web" }],
  manifests: [{ file: "shop/claim.yaml", line: 5, change: "Set the namespace to archive." }],
};
const toNode: MoveRequest = { ...toNamespace, target: { kind: "node", node: "node-2" } };

const AWKWARD_NAMES = ["$(touch made)", "`touch made`", "a'; touch made; '", "a\ntouch made", "--all", "da\0ta", "A"];

/** Runs the script in an empty folder, with a kubectl that only leaves a trace and fails. */
function run(request: MoveRequest, ...options: string[]) {
  const folder = mkdtempSync(join(tmpdir(), "claimcheck-move-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "move.sh"), moveScript(request));
  writeFileSync(join(folder, "kubectl"), "#!/bin/sh\ntouch called\nexit 1\n", { mode: 0o755 });
  const env = { PATH: `${folder}:${process.env.PATH}` };
  const result = spawnSync("bash", ["move.sh", ...options], { cwd: folder, env, encoding: "utf8" });
  return { ...result, made: readdirSync(folder).filter((file) => file !== "move.sh" && file !== "kubectl") };
}

describe("the script", () => {
  test.for([toNamespace, toNode])("to a $target.kind prints its usage without calling kubectl", (request) => {
    expect(run(request, "--help")).toMatchObject({ status: 0, stdout: expect.stringContaining("--yes"), made: [] });
  });

  test.for([
    [["--force"], "Unknown option: --force"],
    [["--namespace"], "--namespace needs a value"],
    [["--context", ""], "--context needs a value"],
    [["--timeout", "soon"], "--timeout takes a number"],
  ] as const)("refuses %j", ([options, message]) => {
    expect(run(toNode, ...options)).toMatchObject({ status: 1, stderr: expect.stringContaining(message), made: [] });
  });

  test("stops when there is no context", () => {
    expect(run(toNode, "--yes")).toMatchObject({ status: 1, stderr: "Stopped. Choose a cluster with --context.\n" });
  });

  test.for(AWKWARD_NAMES)("takes %j as a name, and refuses it", (name) => {
    const requests: MoveRequest[] = [
      { ...toNamespace, claim: name },
      { ...toNamespace, namespace: name },
      { ...toNamespace, target: { kind: "namespace", namespace: name } },
      { ...toNamespace, target: { kind: "node", node: name } },
    ];
    for (const request of requests) {
      expect(run(request, "--yes")).toMatchObject({
        status: 1,
        stderr: expect.stringMatching(/Not a valid/),
        made: [],
      });
    }
  });

  test("gets any printable word back from bash unchanged", () => {
    const words = fc.sample(fc.string({ unit: fc.constantFrom(..."ab:~=/ '\"\\$`!*?#&;|<>(){}[]é") }), {
      seed: 1,
      numRuns: 1000,
    });
    const input = words.map((word) => `word=${shellWord(word)}; printf '%s\\n' "$word"\n`).join("");
    expect(spawnSync("bash", { input, encoding: "utf8" }).stdout).toBe(words.map((word) => `${word}\n`).join(""));
  });

  test.for([toNamespace, toNode])(
    "to a $target.kind uses no force, no jq and nothing newer than bash 3.2",
    (request) => {
      expect(moveScript(request)).not.toMatch(/--force|--grace-period|\bjq\b/);
      expect(moveScript(request)).not.toMatch(/mapfile|readarray|(declare|local) -[Ang]|\$\{\w+(,|\^|@)|&>>|\|&|;;?&/);
    },
  );
});

describe("the README", () => {
  test("lists the manifests that must follow", () => {
    expect(moveReadme(toNamespace)).toContain("- `shop/claim.yaml:5`: Set the namespace to archive.\n");
  });

  test("stops each kind of workload in its own way", () => {
    const workloads = ["Deployment", "CronJob", "DaemonSet"].map((kind) => ({ kind, name: "web" }));
    expect(moveReadme({ ...toNode, workloads })).toContain(
      [
        "kubectl scale deployment/web --namespace shop --replicas 0",
        `kubectl patch cronjob/web --namespace shop --patch '{"spec":{"suspend":true}}' # then delete its Jobs`,
        "kubectl delete daemonset/web --namespace shop",
      ].join("\n"),
    );
  });

  test("warns that scaling a StatefulSet down can delete its claims, before it says to", () => {
    const readme = moveReadme({ ...toNode, workloads: [{ kind: "StatefulSet", name: "db" }] });
    expect(readme).toMatch(/whenScaled: Delete[^]*kubectl scale statefulset\/db/);
    expect(moveReadme(toNode)).not.toContain("whenScaled");
  });

  test("leaves an unknown namespace to the context", () => {
    const readme = moveReadme({ ...toNode, namespace: undefined });
    expect(readme).toContain("that of your kubectl context");
    expect(readme).toContain("kubectl scale deployment/web --replicas 0");
  });

  test("gives no name a line of its own", () => {
    const name = "x\n```\n# heading\r\u2028";
    const readme = moveReadme({
      claim: name,
      namespace: name,
      target: { kind: "node", node: name },
      workloads: [{ kind: name, name }],
      manifests: [{ file: name, line: 1, change: name }],
    });
    expect(readme.split(/[\n\r\u2028]/)).toHaveLength(moveReadme(toNode).split("\n").length);
  });

  test("keeps markup inert", () => {
    expect(markdownCode("`<b>``")).toBe("``` `<b>`` ```");
    expect(markdownText("[a](https://example.com) <b> *c* www.example.com")).toBe(
      String.raw`\[a\](https\://example.com) \<b\> \*c\* www\.example.com`,
    );
  });
});
