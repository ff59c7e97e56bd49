import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, rmSync, statSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { chartFilesOf, jobOf } from "../../../server/src/builds/helm/helm";
import { HelmProcess } from "../../../server/src/host/helm";
import { BIN, checkJson } from "../../support/command";
import { startEditor } from "../../support/editor";
import { temporaryFolder, writeFiles } from "../../support/workspace";
import { chart, chartYaml, read, TWO_REPLICAS } from "./charts";

const HELM = process.env.CLAIMCHECK_HELM || "helm";
const ENDLESS = "{{ range until 9999 }}{{ range until 9999 }}{{ range until 9999 }}{{ end }}{{ end }}{{ end }}";

const jobFor = (chart) => jobOf({ chart, name: "app", namespace: "shop", values: "{}", apiVersions: [] });

test("a render that never ends is stopped at the time limit", async () => {
  const files = chartFilesOf(new Map(Object.entries({ "Chart.yaml": chartYaml("app"), "templates/a.yaml": ENDLESS })));
  const [helm, job] = [new HelmProcess(HELM, undefined, 300), jobFor(files)];
  await helm.run(job);
  expect(helm.resultOf(job)).toEqual({ cause: "chart-failed", reason: "helm took longer than the limit of 0.3 s" });
});

/** The real helm, behind a script that notes the id and the folder of each rendering, after it has done `first`. */
function watchedHelm(first = "") {
  const folder = temporaryFolder({
    helm: `#!/bin/sh\nhere=$(dirname "$0")\n${first}\n[ "$1" = template ] && echo "$$ $PWD" >>"$here/runs"\nexec ${HELM} "$@"\n`,
    runs: "",
  });
  chmodSync(`${folder}/helm`, 0o755);
  const runs = () =>
    Array.from(read(folder, "runs").matchAll(/(\d+) (.*)/g), ([, id, copy]) => ({ id: Number(id), copy }));
  return { folder, path: `${folder}/helm`, runs };
}

function isAlive({ id }) {
  try {
    // A process that nobody has waited for keeps its id.
    return process.kill(id, 0) && !(existsSync(`/proc/${id}/stat`) && / Z /.test(read(`/proc/${id}`, "stat")));
  } catch {
    return false;
  }
}

async function expectNothingLeft(helm) {
  await expect.poll(() => helm.runs().filter(isAlive), { timeout: 20_000 }).toEqual([]);
  expect(helm.runs().filter(({ copy }) => existsSync(copy))).toEqual([]);
}

const endless = () => temporaryFolder(chart("app", ["templates/endless.yaml", ENDLESS]));

test.each(["SIGTERM", "SIGINT", "SIGHUP"])("%s ends helm, and removes its folder", async (signal) => {
  const helm = watchedHelm();
  const command = spawn(process.execPath, [BIN, "check"], {
    cwd: endless(),
    env: { ...process.env, CLAIMCHECK_HELM: helm.path },
  });
  await expect.poll(() => helm.runs().length, { timeout: 60_000 }).toBe(2);
  command.kill(signal);
  expect(await once(command, "exit")).toEqual([null, signal]);
  await expectNothingLeft(helm);
});

test("the server's shutdown ends helm, and removes its folder", async () => {
  const helm = watchedHelm();
  const editor = await startEditor({}, { initializationOptions: { helmPath: helm.path } }, endless());
  await expect.poll(() => helm.runs().length, { timeout: 60_000 }).toBe(2);
  await editor.connection.sendRequest("shutdown");
  await expectNothingLeft(helm);
});

test("a second run takes its renderings from the cache, and the same findings", () => {
  const [helm, root, cache] = [watchedHelm(), temporaryFolder(chart("app", TWO_REPLICAS)), temporaryFolder()];
  const check = () => checkJson(root, [], { env: { CLAIMCHECK_HELM: helm.path, CLAIMCHECK_CACHE: cache } });
  const [first, runs] = [check(), helm.runs().length];
  expect(readdirSync(`${cache}/renderings`)).toHaveLength(runs);
  expect(check()).toEqual(first);
  expect(helm.runs()).toHaveLength(runs);
});

test.each([
  ["empty", () => 0],
  ["cut short", (size) => size - 20],
])("a rendering that is %s in the cache is made again", (_, sizeOf) => {
  const cache = temporaryFolder();
  const root = temporaryFolder(chart("app", TWO_REPLICAS));
  const check = () => checkJson(root, [], { env: { CLAIMCHECK_CACHE: cache } });
  const first = check();
  const files = readdirSync(`${cache}/renderings`).map((name) => `${cache}/renderings/${name}`);
  const sizes = files.map((file) => statSync(file).size);
  files.forEach((file, index) => truncateSync(file, sizeOf(sizes[index])));
  expect(check()).toEqual(first);
  expect(files.map((file) => statSync(file).size)).toEqual(sizes);
});

test("a switch of helm behind a shim ends the use of its renderings", () => {
  const helm = watchedHelm('[ "$1" = version ] && exec cat "$here/version"');
  const root = temporaryFolder(chart("app"));
  const env = { CLAIMCHECK_HELM: helm.path, CLAIMCHECK_CACHE: temporaryFolder() };
  const runs = ["v3", "v4", "v3"].map((version) => {
    writeFiles(helm.folder, { version });
    checkJson(root, [], { env });
    return helm.runs().length;
  });
  expect(runs).toEqual([2, 4, 4]);
});

test.each(["version", "template"])("the limit ends what a wrapper has started for helm %s", async (command) => {
  const helm = watchedHelm(`[ "$1" = ${command} ] && { sleep 600 & echo "$! $PWD" >>"$here/runs"; wait; }\nexit`);
  const process = new HelmProcess(helm.path, temporaryFolder(), 1000);
  const job = jobFor(chartFilesOf(new Map()));
  await process.run(job);
  expect(process.resultOf(job)).toEqual({ cause: "chart-failed", reason: "helm took longer than the limit of 1 s" });
  expect(helm.runs()).toHaveLength(1);
  await expectNothingLeft(helm);
});

test.each([
  ["a save", (editor) => editor.save("app/values.yaml")],
  [
    "an edit and its undo",
    async (editor) => {
      const text = editor.text("app/values.yaml");
      await editor.type("app/values.yaml", `${text}more: 1\n`);
      await editor.expectRules("app/values.yaml", "rwo-multi-replica");
      await editor.type("app/values.yaml", text);
    },
  ],
])("the server asks helm again after a failure, on %s", async (_, act) => {
  const helm = watchedHelm('[ -e "$here/broken" ] && exit 1');
  writeFiles(helm.folder, { broken: "" });
  const editor = await startEditor(chart("app", TWO_REPLICAS), { initializationOptions: { helmPath: helm.path } });
  await editor.open("app/values.yaml");
  await editor.until(() => expect(editor.sent("claimcheck/status").at(-1).skipped).toHaveLength(1));
  rmSync(`${helm.folder}/broken`);
  await act(editor);
  await editor.expectRules("app/values.yaml", "rwo-multi-replica");
});
