import { commands, window, type Disposable } from "vscode";
import type { Approvable, ApprovalParams } from "../../server/src/lsp/protocol";
import { inert } from "./text";

/** A row of the plan is such a subject, and so is the argument of a quick fix. */
export function registerApprove(): Disposable {
  return commands.registerCommand("claimcheck.approve", approve);
}

export async function approve({ name, toApprove }: Approvable): Promise<void> {
  const reason = await window.showInputBox({
    title: inert(`Approve ${name}`),
    prompt: "Why is this meant? The reason goes into .claimcheck.yaml, and is reviewed with the change.",
    placeHolder: "The app is retired",
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() === "" ? "An approval needs a reason." : undefined),
  });
  if (reason === undefined) return;
  await commands.executeCommand("claimcheck.recordApproval", { toApprove, reason } satisfies ApprovalParams);
}
