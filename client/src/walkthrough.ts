import { rm } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { commands, languages, Range, Uri, window, workspace, type Disposable, type ExtensionContext } from "vscode";
import { Sample } from "./sample";
import { showSource } from "./show-source";

const OPEN_WALKTHROUGH = "workbench.action.openWalkthrough";
/** The user may have fixed the warning already. */
const LONGEST_WAIT_MS = 5000;
const PAUSE_MS = 700;

export async function showWalkthrough({ extension }: ExtensionContext, step?: string): Promise<void> {
  const category = `${extension.id}#start`;
  // VS Code reads the extensions' walkthroughs only when it first shows one, and in a new profile it shows its own meanwhile.
  await commands.executeCommand(OPEN_WALKTHROUGH, category);
  await commands.executeCommand(OPEN_WALKTHROUGH, step === undefined ? category : { category, step });
}

/** A press of its button would not do, since that may only have opened the sample or asked for trust. */
const markDone = (step: string) => commands.executeCommand("setContext", `claimcheck.sample.${step}`, true);

/** The walkthrough's buttons. They act only on the sample, and in any other window they open that. */
export function registerWalkthrough(context: ExtensionContext, start: () => Promise<unknown>): Disposable[] {
  const sample = new Sample(context);

  async function open(): Promise<void> {
    await sample.copy();
    const forceNewWindow = Boolean(workspace.workspaceFolders?.length);
    if (!sample.isOpen) await commands.executeCommand("vscode.openFolder", sample.uri, { forceNewWindow });
  }

  async function onReplicas(command: string, step: string): Promise<void> {
    const document = await workspace.openTextDocument(Uri.joinPath(sample.uri, "web/deployment.yaml"));
    const at = document.positionAt(document.getText().indexOf("replicas:"));
    await showSource(document.uri, new Range(at, at));
    await commands.executeCommand("editor.action.hideHover");
    await findingsIn(document.uri);
    await Promise.all([commands.executeCommand(command), markDone(step)]);
  }

  async function deleteClaim(): Promise<void> {
    if (!workspace.isTrusted) return askForTrust();
    if (!(await commit())) return;
    await rm(Uri.joinPath(sample.uri, "web/claim.yaml").fsPath, { force: true });
    await commands.executeCommand("claimcheck.showPlan");
    await markDone("sawPlan");
  }

  async function commit(): Promise<boolean> {
    try {
      await sample.commit();
      return true;
    } catch (error) {
      void window.showWarningMessage(`The plan needs git, which could not commit the sample. ${String(error)}`);
      return false;
    }
  }

  const step = (name: string, action: () => Promise<void>) =>
    commands.registerCommand(`claimcheck.sample.${name}`, () => (sample.isOpen ? start().then(action) : open()));

  if (sample.isOpen) {
    void showWalkthrough(context, "warning").then(() => markDone("opened"));
    if (workspace.isTrusted) void commit();
  }
  return [
    commands.registerCommand("claimcheck.sample.open", open),
    step("showWarning", () => onReplicas("editor.action.showHover", "sawWarning")),
    step("showFixes", () => onReplicas("editor.action.quickFix", "sawFixes")),
    step("deleteClaim", deleteClaim),
    workspace.onDidGrantWorkspaceTrust(() => sample.isOpen && commit()),
  ];
}

/** A file that is opened gets its findings again, and a hover that opens meanwhile never shows them. */
async function findingsIn(uri: Uri): Promise<void> {
  const deadline = Date.now() + LONGEST_WAIT_MS;
  do await setTimeout(PAUSE_MS);
  while (languages.getDiagnostics(uri).length === 0 && Date.now() < deadline);
}

async function askForTrust(): Promise<void> {
  const message = "The plan runs git, which Restricted Mode does not allow. Trust the sample, and try again.";
  if (await window.showWarningMessage(message, "Manage workspace trust"))
    await commands.executeCommand("workbench.trust.manage");
}
