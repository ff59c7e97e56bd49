import { execFile } from "node:child_process";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { Uri, workspace, type ExtensionContext } from "vscode";

/** The walkthrough's copy of examples/, which lies in the extension's own storage. */
export class Sample {
  readonly uri: Uri;
  private committing: Promise<void> | undefined;

  constructor(private readonly context: ExtensionContext) {
    this.uri = Uri.file(join(context.globalStorageUri.fsPath, "claimcheck-sample"));
  }

  get isOpen(): boolean {
    return workspace.getWorkspaceFolder(this.uri)?.uri.fsPath === this.uri.fsPath;
  }

  /** Puts each file back as it came. */
  copy(): Promise<void> {
    return cp(this.context.asAbsolutePath("examples"), this.uri.fsPath, { recursive: true });
  }

  /** Gives the plan a HEAD to compare with, unless there is one. It runs git, so it needs trust. */
  commit(): Promise<void> {
    return (this.committing ??= this.makeFirstCommit().finally(() => (this.committing = undefined)));
  }

  private async makeFirstCommit(): Promise<void> {
    await this.git("init");
    if (await this.git("rev-list", "--all", "--max-count=1")) return;
    // The files as they came, whatever was done to the copy before it was trusted.
    await this.git("--work-tree", this.context.asAbsolutePath("examples"), "add", "--all", "--force");
    await this.git("commit", "--message", "Add the sample");
  }

  /** The user's identity, signing key, hooks and GIT_DIR are for their own repositories. */
  private async git(...args: string[]): Promise<string> {
    const settings = ["user.name=Claimcheck", "user.email=", "commit.gpgSign=false", "core.hooksPath=.git/no-hooks"];
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_")));
    const options = { cwd: this.uri.fsPath, env };
    return (await promisify(execFile)("git", [...settings.flatMap((one) => ["-c", one]), ...args], options)).stdout;
  }
}
