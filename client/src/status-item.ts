import { languages, LanguageStatusSeverity, Range, Uri, window, workspace } from "vscode";
import { State, type LanguageClient } from "vscode-languageclient/node";
import type { Status } from "../../server/src/lsp/protocol";
import { DOCUMENTS } from "./language-client";
import { showSource } from "./show-source";
import { inert } from "./text";

const SHOW_LOG = { title: "Show log", command: "claimcheck.showLog" };
const SHOW_SKIPPED = { title: "List skipped", command: "claimcheck.showSkipped" };

const plural = (count: number, noun: string) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Says how much was analysed, so that an empty Problems panel never stands for "could not read it". */
export class StatusItem {
  private readonly item = languages.createLanguageStatusItem("claimcheck.status", DOCUMENTS);
  private readonly subscription: { dispose(): void };
  private skipped: Status["skipped"] = [];

  constructor(client: LanguageClient) {
    this.item.name = "Claimcheck";
    this.subscription = client.onDidChangeState(({ newState }) => this.showState(newState));
  }

  show({ files, objects, builds, unreadBuilds, skipped, comparisonOff }: Status): void {
    this.skipped = skipped;
    const { item } = this;
    item.selector = objects + skipped.length > 0 ? DOCUMENTS : [];
    item.busy = false;
    item.severity = skipped.length > 0 ? LanguageStatusSeverity.Warning : LanguageStatusSeverity.Information;
    item.text = `Claimcheck: ${plural(objects, "object")}${skipped.length > 0 ? `, ${skipped.length} skipped` : ""}`;
    const all = builds + unreadBuilds;
    const share = `${unreadBuilds > 0 ? `${builds.toLocaleString("en")} of ` : ""}${plural(all, "build")}`;
    const analysed = `Read ${plural(files, "file")}${all > 0 ? ` and ${share}` : ""}.`;
    item.detail = comparisonOff ? `${analysed} Not compared with git: ${inert(comparisonOff)}.` : analysed;
    item.command = skipped.length > 0 ? SHOW_SKIPPED : SHOW_LOG;
  }

  async listSkipped(): Promise<void> {
    const choices = this.skipped.map(({ uri, line, reason }) => ({
      label: inert(workspace.asRelativePath(Uri.parse(uri)) + (line === undefined ? "" : `:${line}`)),
      detail: inert(reason),
      uri: Uri.parse(uri),
      line: (line ?? 1) - 1,
    }));
    const placeHolder = choices.length > 0 ? "Claimcheck did not analyse these" : "Claimcheck skipped nothing";
    const choice = await window.showQuickPick(choices, { placeHolder, matchOnDetail: true });
    if (choice) await showSource(choice.uri, new Range(choice.line, 0, choice.line, 0));
  }

  dispose(): void {
    this.subscription.dispose();
    this.item.dispose();
  }

  private showState(state: State): void {
    const { item } = this;
    item.selector = DOCUMENTS;
    item.busy = state === State.Starting || state === State.Running;
    item.severity = item.busy ? LanguageStatusSeverity.Information : LanguageStatusSeverity.Error;
    item.text = item.busy ? "Claimcheck: reading manifests" : "Claimcheck: stopped";
    item.detail = undefined;
    item.command = SHOW_LOG;
  }
}
