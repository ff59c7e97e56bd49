import {
  commands,
  Disposable,
  EventEmitter,
  ThemeColor,
  ThemeIcon,
  TreeItem,
  Uri,
  window,
  workspace,
  type TreeView,
} from "vscode";
import { State, type LanguageClient } from "vscode-languageclient/node";
import type { PlanPlace, PlanResult, PlanRow } from "../../server/src/lsp/protocol";
import { request } from "./language-client";
import { inert } from "./text";

const PAST_SCHEME = "claimcheck-head";

const icon = (id: string, colour?: string) =>
  new ThemeIcon(id, colour === undefined ? undefined : new ThemeColor(colour));

const ICONS: Record<PlanRow["kind"], ThemeIcon> = {
  destroy: icon("trash", "list.errorForeground"),
  race: icon("warning", "list.errorForeground"),
  refuse: icon("circle-slash", "list.errorForeground"),
  unusable: icon("error", "list.errorForeground"),
  release: icon("archive", "list.warningForeground"),
  remove: icon("remove", "list.warningForeground"),
  orphan: icon("debug-disconnect", "list.warningForeground"),
  grow: icon("arrow-up", "charts.green"),
  create: icon("add", "charts.green"),
  "not-compared": icon("question", "list.warningForeground"),
};

const withoutRows = (summary: string): PlanResult => ({ summary, rows: [], pastTexts: {} });

/** Lists what the working tree would do to each claim of HEAD. A deleted file has no line to underline, so this counts it. */
export class PlanView {
  private readonly rowsChanged = new EventEmitter<undefined>();
  private readonly pastChanged = new EventEmitter<Uri>();
  private readonly view: TreeView<PlanRow>;
  private readonly subscriptions: Disposable;
  /** By the URI of their editor. They outlive the rows, so that an open editor does not go blank. */
  private readonly pastTexts = new Map<string, string>();
  private plan = withoutRows("");
  private requests = 0;

  constructor(private readonly client: LanguageClient) {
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
      this.pastChanged,
      workspace.registerTextDocumentContentProvider(PAST_SCHEME, {
        onDidChange: this.pastChanged.event,
        provideTextDocumentContent: (uri) => this.pastTexts.get(uri.toString()),
      }),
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
    if (!isSame) this.rowsChanged.fire(undefined);
  }

  private async open({ uri, range, isPast }: PlanPlace): Promise<void> {
    const convert = this.client.protocol2CodeConverter;
    let target = convert.asUri(uri);
    if (isPast) {
      target = target.with({ scheme: PAST_SCHEME, path: target.path.replace(/(\.\w+)?$/, " (HEAD)$1") });
      this.pastTexts.set(target.toString(), this.plan.pastTexts[uri] ?? "");
      this.pastChanged.fire(target);
    }
    await window.showTextDocument(target, { selection: convert.asRange(range) });
  }
}

function toItem({ kind, name, size, build, reason, safeRoute, place }: PlanRow): TreeItem {
  const isClaim = kind !== "not-compared";
  const label = `${kind.replace("-", " ")} ${name}`;
  return Object.assign(new TreeItem(inert(label)), {
    description: inert(isClaim ? [size, build].filter(Boolean).join(" · ") : reason),
    tooltip: inert(
      [`${label}, in ${build}`, reason, safeRoute && `Safe route: ${safeRoute}`].filter(Boolean).join("\n\n"),
    ),
    iconPath: ICONS[kind],
    command: place && { title: "Open the cause", command: "claimcheck.openCause", arguments: [place] },
  });
}
