import { commands, Disposable, EventEmitter, ThemeColor, ThemeIcon, TreeItem, window, type TreeView } from "vscode";
import { State, type LanguageClient } from "vscode-languageclient/node";
import type { PlanPlace, PlanResult, PlanRow } from "../../server/src/lsp/protocol";
import { approve } from "./approve";
import type { HeadFiles } from "./head-files";
import { request } from "./language-client";
import { showSource } from "./show-source";
import { inert } from "./text";

const icon = (id: string, colour?: string) =>
  new ThemeIcon(id, colour === undefined ? undefined : new ThemeColor(colour));

const ICONS: Record<PlanRow["kind"], ThemeIcon> = {
  destroy: icon("trash", "list.errorForeground"),
  race: icon("warning", "list.errorForeground"),
  refuse: icon("circle-slash", "list.errorForeground"),
  unusable: icon("error", "list.errorForeground"),
  "no backup": icon("error", "list.errorForeground"),
  release: icon("archive", "list.warningForeground"),
  remove: icon("remove", "list.warningForeground"),
  orphan: icon("debug-disconnect", "list.warningForeground"),
  grow: icon("arrow-up", "charts.green"),
  create: icon("add", "charts.green"),
  "not-compared": icon("question", "list.errorForeground"),
};

const withoutRows = (summary: string): PlanResult => ({ summary, rows: [], pastTexts: {} });

/** Lists what the working tree would do to each claim of HEAD. */
export class PlanView {
  private readonly rowsChanged = new EventEmitter<undefined>();
  private readonly view: TreeView<PlanRow>;
  private readonly subscriptions: Disposable;
  private plan = withoutRows("");
  private requests = 0;

  constructor(
    private readonly client: LanguageClient,
    private readonly head: HeadFiles,
  ) {
    this.view = window.createTreeView("claimcheck.plan", {
      treeDataProvider: {
        onDidChangeTreeData: this.rowsChanged.event,
        getChildren: () => [...this.plan.rows],
        getTreeItem: toItem,
      },
    });
    this.subscriptions = Disposable.from(
      this.view,
      this.rowsChanged,
      commands.registerCommand("claimcheck.approveAll", () => this.approveAll()),
      commands.registerCommand("claimcheck.keepData", ({ moves }: PlanRow) =>
        commands.executeCommand("claimcheck.planMove", moves?.[0]),
      ),
      commands.registerCommand("claimcheck.showPlan", () => commands.executeCommand("claimcheck.plan.focus")),
      commands.registerCommand("claimcheck.openCause", (place: PlanPlace) => this.open(place)),
      client.onDidChangeState(({ newState }) => {
        this.requests++;
        const isBusy = newState === State.Starting || newState === State.Running;
        this.show(
          withoutRows(isBusy ? "Reading manifests…" : "Nothing is compared with HEAD: Claimcheck has stopped."),
        );
      }),
    );
  }

  async refresh(): Promise<void> {
    const turn = ++this.requests;
    const plan = await request(this.client, "claimcheck/plan", {}).catch((error: unknown) => {
      this.client.error("The plan could not be made.", error);
      return withoutRows("The plan could not be made. The log says why.");
    });
    if (turn === this.requests) this.show(plan);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private show(plan: PlanResult): void {
    const isSame = JSON.stringify(plan.rows) === JSON.stringify(this.plan.rows);
    this.plan = isSame ? { ...plan, rows: this.plan.rows } : plan;
    const { length } = plan.rows.filter(({ fails }) => fails);
    const tooltip = `${length} ${length === 1 ? "change since HEAD fails" : "changes since HEAD fail"} the plan`;
    this.view.badge = length > 0 ? { value: length, tooltip } : undefined;
    this.view.message = inert(plan.summary);
    // The last manifest may be the one that was deleted.
    void commands.executeCommand("setContext", "claimcheck.hasPlan", plan.rows.length > 0);
    void commands.executeCommand("setContext", "claimcheck.planFails", length > 0);
    if (!isSame) this.rowsChanged.fire(undefined);
  }

  /** Only the rows that are listed now, and nothing that comes to fail while the reason is typed. */
  private async approveAll(): Promise<void> {
    const rows = this.plan.rows.filter(({ fails }) => fails);
    if (rows.length === 0) return void window.showInformationMessage("There is nothing to approve.");
    const name = rows.length > 1 ? `all ${rows.length} changes that fail the plan` : (rows[0]?.name ?? "");
    await approve({ name, toApprove: rows.flatMap(({ toApprove }) => toApprove) });
  }

  private async open({ uri, range, isPast }: PlanPlace): Promise<void> {
    const convert = this.client.protocol2CodeConverter;
    const target = isPast ? this.head.add(convert.asUri(uri), this.plan.pastTexts[uri] ?? "") : convert.asUri(uri);
    await showSource(target, convert.asRange(range));
  }
}

function toItem({
  kind,
  name,
  size,
  build,
  reason,
  safeRoute,
  remedy,
  fails,
  excuse,
  place,
  moves,
}: PlanRow): TreeItem {
  const details = kind === "not-compared" ? [reason] : [size, build];
  const label = `${kind.replace("-", " ")} ${name}`;
  const paragraphs = [
    `${label}, in ${build}`,
    reason,
    excuse && `It does not fail the plan (${excuse}).`,
    safeRoute && `Safe route: ${safeRoute}`,
    remedy && `To compare it: ${remedy}`,
  ];
  return Object.assign(new TreeItem(inert(label)), {
    description: inert([excuse, ...details].filter(Boolean).join(" · ")),
    // A string, and not Markdown, since it quotes the manifests.
    tooltip: inert(paragraphs.filter(Boolean).join("\n\n")),
    iconPath: excuse ? icon("pass") : ICONS[kind],
    contextValue: fails ? (moves?.length ? "fails-movable" : "fails") : undefined,
    command: place && { title: "Open the cause", command: "claimcheck.openCause", arguments: [place] },
  });
}
