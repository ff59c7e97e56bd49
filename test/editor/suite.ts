// Runs inside VS Code's extension host, on a copy of examples/.

import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { checkGrammars, grammarsOf } from "../support/grammar";

const { commands, languages, window, workspace, Range, Uri, WorkspaceEdit } = vscode;

const WEB = "web/deployment.yaml";
const CLAIM = "web/claim.yaml";

const uriOf = (name) => (name instanceof Uri ? name : Uri.joinPath(workspace.workspaceFolders[0].uri, name));
const findings = (name) => languages.getDiagnostics(uriOf(name)).filter(({ source }) => source === "claimcheck");
const tabs = () => window.tabGroups.all.flatMap((group) => group.tabs.map(({ label }) => label));

async function until(assertion) {
  const deadline = Date.now() + 90_000;
  for (;;) {
    try {
      return await assertion();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}

const expectRules = (name, ...rules) =>
  until(() =>
    assert.deepEqual(
      findings(name).map(({ code }) => code.value),
      rules,
    ),
  );

async function find(name, needle) {
  const document = await workspace.openTextDocument(uriOf(name));
  const offset = document.getText().indexOf(needle);
  assert.notEqual(offset, -1, `${name} has no "${needle}"`);
  return new Range(document.positionAt(offset), document.positionAt(offset + needle.length));
}

async function type(name, needle, text) {
  await window.showTextDocument(uriOf(name), { preview: false });
  const edit = new WorkspaceEdit();
  edit.replace(uriOf(name), await find(name, needle), text);
  assert.ok(await workspace.applyEdit(edit));
}

async function provide(feature, name, needle) {
  return commands.executeCommand(`vscode.execute${feature}Provider`, uriOf(name), (await find(name, needle)).start);
}

/** VS Code drops a request for code actions when the diagnostics change under it. */
const action = (name, needle, title) =>
  until(async () => {
    const range = await find(name, needle);
    const actions = await commands.executeCommand("vscode.executeCodeActionProvider", uriOf(name), range);
    const found = actions.find((one) => title.test(one.title));
    assert.ok(found, `no ${title} among: ${actions.map((one) => one.title).join("; ")}`);
    return found;
  });

async function revertAll() {
  for (const document of workspace.textDocuments.filter(({ isDirty }) => isDirty)) {
    await window.showTextDocument(document);
    await commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
  }
  await commands.executeCommand("workbench.action.closeAllEditors");
}

const TESTS = {
  async "opening a manifest brings its warning, and those of closed files"() {
    await window.showTextDocument(uriOf(WEB));
    await expectRules(WEB, "rwo-multi-replica");
    const [{ range, relatedInformation }] = findings(WEB);
    assert.ok(range.isEqual(await find(WEB, "replicas: 3")));
    assert.ok(relatedInformation.some(({ location }) => location.uri.path.endsWith(CLAIM)));
    await expectRules("shop/production/kustomization.yaml", "rwo-multi-replica");
  },

  async "an unsaved edit of the claim changes the warning on the Deployment"() {
    await type(CLAIM, "ReadWriteOnce", "ReadWriteOncePod");
    await expectRules(WEB, "rwop-multi-pod");
  },

  async "a quick fix clears the warning"() {
    await expectRules(WEB, "rwo-multi-replica");
    await window.showTextDocument(uriOf(WEB));
    assert.ok(await workspace.applyEdit((await action(WEB, "replicas", /one node/)).edit));
    await expectRules(WEB);
    await find(WEB, "podAffinity");
  },

  async "an untitled buffer is checked"() {
    const content = (await workspace.openTextDocument(uriOf(CLAIM))).getText().replace("5Gi", "5GB");
    const { uri } = await workspace.openTextDocument({ language: "yaml", content });
    await expectRules(uri, "rejected-field");
  },

  async "the link on a warning opens the rule's page rendered"() {
    await expectRules(WEB, "rwo-multi-replica");
    const { path, query } = findings(WEB)[0].code.target;
    await commands.executeCommand(path, ...JSON.parse(query));
    await until(() => assert.match(tabs().join(), /Preview\]? rwo-multi-replica\.md/));
  },

  async "definition, references and symbols cross files"() {
    const files = (places) => places.map(({ uri }) => workspace.asRelativePath(uri)).sort();
    assert.deepEqual(files(await provide("Definition", WEB, "claimName")), [CLAIM]);
    assert.deepEqual(files(await provide("Reference", CLAIM, "uploads")), [CLAIM, WEB]);
    const symbols = await commands.executeCommand("vscode.executeWorkspaceSymbolProvider", "uploads");
    assert.deepEqual(files(symbols.map(({ location }) => location)), [CLAIM]);
  },

  async "a hover explains the claim, and can run no command"() {
    const [{ contents }] = await provide("Hover", WEB, "claimName");
    assert.match(contents[0].value, /attaches to one node.*ebs\.csi\.aws\.com/);
    assert.ok(!contents[0].isTrusted && !contents[0].supportHtml);
  },

  async "classes are completed"() {
    const { items } = await provide("CompletionItem", CLAIM, "gp3");
    assert.deepEqual(items.map(({ label }) => label).sort(), ["archive", "gp3"]);
  },

  async "a claim is renamed across files"() {
    const { start } = await find(CLAIM, "uploads");
    const edit = await commands.executeCommand("vscode.executeDocumentRenameProvider", uriOf(CLAIM), start, "photos");
    assert.ok(await workspace.applyEdit(edit));
    await find(WEB, "claimName: photos");
    await find(CLAIM, "name: photos");
  },

  async "the lens and the hint show, until they are switched off"() {
    const everything = new Range(0, 0, 99, 0);
    await Promise.all([WEB, CLAIM].map((name) => workspace.openTextDocument(uriOf(name))));
    const lenses = () => commands.executeCommand("vscode.executeCodeLensProvider", uriOf(CLAIM));
    const hints = () => commands.executeCommand("vscode.executeInlayHintProvider", uriOf(WEB), everything);
    await until(async () => assert.equal((await hints())[0]?.label, "RWO · 5Gi · gp3"));
    const [{ command }] = await lenses();
    assert.equal(command.title, "mounted by 1 workload");
    await window.showTextDocument(uriOf(CLAIM));
    await commands.executeCommand(command.command, ...command.arguments);

    for (const feature of ["codeLens", "inlayHints"]) {
      await workspace.getConfiguration("claimcheck").update(`${feature}.enabled`, false, true);
    }
    await until(async () => assert.deepEqual([await lenses(), await hints()], [[], []]));
  },

  async "the server answers again after a restart"() {
    await commands.executeCommand("claimcheck.restart");
    await type(WEB, "replicas: 3", "replicas: 1");
    await expectRules(WEB, "rwo-rolling-update");
  },

  async "the grammars work inside VS Code's own YAML grammar"() {
    const { extensionPath } = vscode.extensions.getExtension("claimcheck.claimcheck");
    await checkGrammars(extensionPath, grammarsOf(join(vscode.env.appRoot, "extensions/yaml")));
  },
};

export async function run() {
  const failures = [];
  for (const [name, test] of Object.entries(TESTS)) {
    try {
      await test();
      console.log(`ok: ${name}`);
    } catch (error) {
      console.log(`FAILED: ${name}\n${error.stack}`);
      failures.push(name);
    }
    await revertAll();
  }
  assert.deepEqual(failures, []);
}
