import { commands, window, type Disposable } from "vscode";
import type { DefaultClassParams, FactsParams } from "../../server/src/lsp/protocol";
import { inert } from "./text";

const TITLE = "Which class is the cluster's default?";
const WHERE_TO_LOOK = "kubectl get storageclass marks it with (default)";
const CLASS_NAME = /^[a-z\d]([-a-z\d.]{0,251}[a-z\d])?$/;

/** The one fact about the cluster that takes a name, and so cannot be a quick fix by itself. */
export function registerFacts(): Disposable {
  return commands.registerCommand("claimcheck.askDefaultClass", async ({ classes, ...where }: DefaultClassParams) => {
    const defaultStorageClass = await askForClass(classes);
    if (defaultStorageClass === undefined) return;
    const params: FactsParams = { ...where, facts: { defaultStorageClass } };
    await commands.executeCommand("claimcheck.recordFacts", params);
  });
}

async function askForClass(classes: readonly string[]): Promise<string | undefined> {
  if (classes.length > 0) {
    const other = { label: "Another class…", name: undefined, alwaysShow: true };
    const items = [...classes.map((name) => ({ label: inert(name), name })), other];
    const choice = await window.showQuickPick(items, {
      title: TITLE,
      placeHolder: WHERE_TO_LOOK,
      ignoreFocusOut: true,
    });
    if (choice !== other) return choice?.name;
  }
  const validateInput = (text: string) =>
    CLASS_NAME.test(text.trim()) ? undefined : "A class's name has lower-case letters, digits, dashes and dots.";
  return (
    await window.showInputBox({ title: TITLE, prompt: WHERE_TO_LOOK, ignoreFocusOut: true, validateInput })
  )?.trim();
}
