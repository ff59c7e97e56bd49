import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitAll } from "../../support/command";
import { startEditor } from "../../support/editor";
import { temporaryFolder, writeFiles } from "../../support/workspace";
import { chart, createChartWithClaim, DEFAULTS, read, releases, TWO_REPLICAS } from "./charts";

const VALUES = "app/values.yaml";
const withReplicas = (count) => DEFAULTS.replace("replicaCount: 1", `replicaCount: ${count}`);

/** The real helm, behind a script that notes each run and holds it up for as long as the file `hold` is there. */
function gatedHelm() {
  const folder = temporaryFolder({ hold: "", started: "" });
  const script = `#!/bin/sh
[ "$1" = version ] && exec "\${CLAIMCHECK_HELM:-helm}" version
echo $$ >> '${folder}/started'
while [ -e '${folder}/hold' ]; do sleep 0.02; done
exec "\${CLAIMCHECK_HELM:-helm}" "$@"
`;
  writeFiles(folder, { helm: script });
  chmodSync(join(folder, "helm"), 0o755);
  return {
    params: (options) => ({ initializationOptions: { helmPath: join(folder, "helm"), ...options } }),
    processes: () => read(folder, "started").split("\n").filter(Boolean).map(Number),
    release: () => rmSync(join(folder, "hold")),
  };
}

test("a value is underlined, and a fix clears it", async () => {
  const root = temporaryFolder();
  createChartWithClaim(root);
  const editor = await startEditor({}, {}, root);
  await editor.open("web/values.yaml");
  const [{ range }] = await editor.expectRules("web/values.yaml", "rwo-multi-replica");
  expect(range.start).toEqual(editor.at("web/values.yaml", "replicaCount: 2").position);
  const actions = await editor.codeActions("web/values.yaml", "replicaCount: 2");
  await editor.apply(actions.find(({ data }) => data?.fix === "colocate").edit);
  await editor.expectRules("web/values.yaml");
});

test("unsaved values and templates are rendered, and no version gets another's diagnostics", async () => {
  const editor = await startEditor(chart("app"));
  await editor.type(VALUES, withReplicas(2));
  await editor.expectRules(VALUES, "rwo-multi-replica");
  await editor.type(VALUES, `\n\n${withReplicas(2)}`);
  const actions = await editor.codeActions(VALUES, "replicaCount");
  expect(actions.map(({ data }) => data?.fix)).toContain("single-replica");
  const moved = editor.history(VALUES).filter(({ version }) => version === 3);
  expect(moved.map(({ diagnostics }) => diagnostics[0].range.start.line)).toEqual([2]);

  const helpers = "app/templates/_helpers.tpl";
  await editor.open(helpers, editor.text(helpers), "helm");
  await editor.type(helpers, editor.text(helpers).replace("if .Values.persistence.enabled", "if false"));
  await editor.expectRules(VALUES);
});

test("a finding in a template offers no edit of it", async () => {
  const template = "app/templates/deployment.yaml";
  const editor = await startEditor(chart("app", ["templates/deployment.yaml", "{{ .Values.replicaCount }}", "2"]));
  await editor.expectRules(template, "rwo-multi-replica");
  const edits = (await editor.codeActions(template, "replicas: 2")).flatMap(({ edit }) => edit?.documentChanges ?? []);
  expect(edits.map(({ textDocument }) => textDocument.uri)).toEqual([editor.uri(VALUES)]);
});

test("charts and entries come and go", async () => {
  const editor = await startEditor({ "kustomization.yaml": "resources: []" });
  writeFiles(editor.root, chart("app", TWO_REPLICAS));
  await editor.changedOnDisk({ app: "created" });
  await editor.expectRules(VALUES, "rwo-multi-replica");
  writeFiles(editor.root, releases({ "prod.yaml": "replicaCount: 3" }));
  await editor.changedOnDisk({ ".claimcheck.yaml": "created", "prod.yaml": "created" });
  await editor.expectRules("prod.yaml", "rwo-multi-replica");
  rmSync(join(editor.root, "app"), { recursive: true });
  await editor.changedOnDisk({ app: "deleted" });
  await editor.expectRules(VALUES);
  await editor.expectRules("prod.yaml");
  await editor.expectRules(".claimcheck.yaml", "missing-file");
});

test("plain manifests do not wait for helm, a newer edit ends an older render, and a repeat needs none", async () => {
  const helm = gatedHelm();
  const claim =
    "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: { name: a }\nspec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1GB } } }";
  const editor = await startEditor({ ...chart("app"), "claim.yaml": claim }, helm.params());
  await editor.expectRules("claim.yaml", "rejected-field");
  expect(await editor.codeActions("claim.yaml", "1GB")).not.toEqual([]);

  await editor.until(() => expect(helm.processes()).toHaveLength(2));
  await editor.type(VALUES, withReplicas(2));
  await editor.until(() => expect(() => process.kill(helm.processes()[0], 0)).toThrow("ESRCH"));
  helm.release();
  await editor.expectRules(VALUES, "rwo-multi-replica");

  await editor.type(VALUES, withReplicas(1));
  await editor.expectRules(VALUES);
  const before = helm.processes();
  await editor.type(VALUES, withReplicas(2));
  await editor.expectRules(VALUES, "rwo-multi-replica");
  expect(helm.processes()).toEqual(before);
});

test("helm does not run in a workspace that is not trusted", async () => {
  const helm = gatedHelm();
  const editor = await startEditor(chart("app", TWO_REPLICAS), helm.params({ trusted: false }));
  const reason = "Helm chart app is not rendered: helm runs only in a trusted workspace";
  await editor.until(() => expect(editor.sent("claimcheck/status").at(-1)?.skipped).toMatchObject([{ reason }]));
  expect(helm.processes()).toEqual([]);
});

test("an unsaved value is compared with HEAD", async () => {
  const root = temporaryFolder(chart("app"));
  commitAll(root);
  const editor = await startEditor({}, {}, root);
  await editor.type(VALUES, DEFAULTS.replace("1Gi", "1Mi"));
  await editor.expectRules(VALUES, "immutable-field");
});
