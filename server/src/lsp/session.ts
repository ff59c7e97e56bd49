import { setImmediate as nextTurn } from "node:timers/promises";
import { inspect } from "node:util";
import type {
  CancellationToken,
  ClientCapabilities,
  Connection,
  WorkDoneProgressServerReporter,
} from "vscode-languageserver";
import { reasonOf } from "../files/host";
import type { Finding } from "../findings/finding";
import { Cancelled } from "../trials/fixing";
import type { Progress } from "../service/indexing";
import type { Failure } from "../findings/occurrences";
import { deployedFrom } from "../trials/reach";
import { isAwaited } from "../service/renders";
import type { Service } from "../service/service";
import type { Checkouts } from "../host/checkouts";
import { deletionsIn } from "./deletions";
import { Publisher } from "./diagnostics";
import { Documents } from "./documents";
import type { Head, HeadWatcher } from "./head";
import type { ClientCommand, Notifications } from "./protocol";
import { TypingFilter } from "./typing-filter";
import { supportOf, type Support } from "./support";
import { Typing } from "./typing";
import { Notices } from "./unread";

/** How long the analysis runs before requests get their turn. */
const SLICE_MS = 12;

/** Counting a large workspace takes a while, so it waits for a pause in typing. */
const STATUS_DELAY_MS = 250;

/** Runs the analysis for one editor between its requests, and tells it what comes out. */
export class Session {
  readonly documents: Documents;
  readonly supports: Support;
  readonly typing: Typing;
  readonly notices = new Notices();
  /** Nothing where the workspace is not trusted. */
  headWatcher: HeadWatcher | undefined;
  private readonly publisher: Publisher;
  private readonly typingFilter = new TypingFilter();
  private readonly logged = new WeakSet<Failure>();
  private readonly listeners: (() => void)[] = [];
  private readonly isDeployed: (path: string) => boolean;
  private running: Promise<void> | undefined;
  private statusTimer: NodeJS.Timeout | undefined;
  private head: Head | undefined;

  constructor(
    readonly connection: Connection,
    readonly service: Service,
    readonly checkouts: Checkouts,
    readonly capabilities: ClientCapabilities,
    readonly clientCommands: readonly ClientCommand[],
  ) {
    this.supports = supportOf(capabilities);
    this.documents = new Documents(connection, (path, text) => {
      service.setBuffer(path, text);
      this.publisher.owe(path);
      this.wake();
    });
    this.typing = new Typing(this.documents, this.supports.saves, () => this.wake());
    this.publisher = new Publisher(this);
    this.isDeployed = deployedFrom(service, this.isInWorkspace);
    // Helm may have been installed meanwhile, or have memory again.
    this.documents.finished.event(() => {
      service.renders.retry();
      this.wake();
    });
    service.onRendered = () => this.wake();
  }

  /** Why changes are not compared with git HEAD, if they are not. */
  get comparisonOff(): string | undefined {
    return this.head?.files ? undefined : this.head?.reason;
  }

  /** Has the service catch up with the changes that it was told of. */
  wake(): void {
    this.running ??= this.run().catch((error: unknown) => {
      this.running = undefined;
      this.connection.console.error(inspect(error));
    });
  }

  /** For a request that nothing waits for. The editor may refuse it, and the server goes on without. */
  inBackground(request: Promise<unknown>): void {
    request.catch((error: unknown) => this.connection.console.warn(`The editor refused a request: ${reasonOf(error)}`));
  }

  /** Resolves once the findings are up to date. Of the charts, it waits only for those that read `path`. */
  async settled(path?: string): Promise<void> {
    const { service } = this;
    const isRendering = () =>
      path !== undefined && service.renders.isBusy && isAwaited(service.revision.buildSet, path);
    while (this.running ?? isRendering()) await (this.running ?? service.renders.idle("any"));
  }

  /** Resolves once nothing is left to do, for helm either. */
  async idle(): Promise<void> {
    const { renders } = this.service;
    while (this.running ?? renders.isBusy) await (this.running ?? renders.idle("any"));
  }

  /** Calls back each time that the findings have come up to date and typing has paused. */
  onSettled(listener: () => void): void {
    this.listeners.push(listener);
  }

  /** For long requests: lets other messages in, and throws if they made the request pointless. */
  pauseFor(token: CancellationToken): () => Promise<void> {
    return async () => {
      await nextTurn();
      if (token.isCancellationRequested || this.running) throw new Cancelled();
    };
  }

  compareWith(head: Head): void {
    this.head = head;
    if (head.files ?? this.service.comparing) this.service.setRevision(head.files, head.uncommitted);
    this.wake();
  }

  takeInChangedFiles(paths: readonly string[]): void {
    if (this.service.setChangedFiles(paths)) this.wake();
  }

  /** Whether either revision has asked for this file. */
  hasRead(path: string): boolean {
    const { revision, comparing } = this.service;
    return revision.files.has(path) || (comparing?.past.files.has(path) ?? false);
  }

  rereadCheckouts(): void {
    this.service.rereadCheckouts();
    this.wake();
  }

  /** These files of the cache have changed, for HEAD as well. */
  takeInCharts(paths: readonly string[]): void {
    this.service.touch(paths);
    if (this.head?.files) this.service.rereadPast();
    this.wake();
  }

  /** Outside the workspace folders, only what is open, or built or deployed from inside them, is the user's concern. */
  findings(): Finding[] {
    const { service, isOurs } = this;
    const isWanted = ({ span, occurrences }: Finding) =>
      isOurs(span.source.path) || occurrences.some(({ subject: { site } }) => site.build && isOurs(site.folder));
    return service.findings().filter(isWanted);
  }

  private readonly isInWorkspace = (path: string): boolean => this.service.revision.layout.rootOf(path) !== undefined;

  private readonly isOurs = (path: string): boolean =>
    this.service.isOpen(path) || this.isInWorkspace(path) || this.isDeployed(path);

  private async run(): Promise<void> {
    const { service } = this;
    await nextTurn();
    let reporter: Promise<WorkDoneProgressServerReporter | undefined> | undefined;
    let published = service.earlyFiles;
    for (let progress = this.slice(); progress; progress = this.slice()) {
      if (service.isIndexing)
        void (reporter ??= this.beginProgress().catch(() => undefined)).then((shown) => report(shown, progress));
      if (service.earlyFiles !== published && service.earlyFiles.length > 0) this.publishEarly();
      published = service.earlyFiles;
      await nextTurn();
    }
    this.running = undefined;
    void reporter?.then((shown) => shown?.done());
    this.publish();
  }

  private slice(): Progress | undefined {
    const end = performance.now() + SLICE_MS;
    let progress = this.service.step();
    while (progress && performance.now() < end) progress = this.service.step();
    return progress;
  }

  private async beginProgress(): Promise<WorkDoneProgressServerReporter> {
    const reporter = await this.connection.window.createWorkDoneProgress();
    reporter.begin("Claimcheck", 0, "finding manifests");
    return reporter;
  }

  private publishEarly(): void {
    const { earlyFiles } = this.service;
    this.publisher.publishEarly(this.findings().filter(({ span }) => earlyFiles.includes(span.source.path)));
  }

  private publish(): void {
    const { revision } = this.service;
    const unread = [
      ...this.notices.ofBuildsIn(revision),
      ...this.typingFilter.steadyBroken(this.typing.draft, this.notices.ofBrokenFilesIn(revision)),
    ].filter(({ at }) => this.isOurs(at.source.path));
    const mistakes = [...this.service.mistakes(), ...this.service.misnamedConfigs()];
    const present = this.findings();
    const findings = this.typingFilter.steady(this.service, this.typing.draft, present);
    const deletions = this.typingFilter.steadyDeletions(
      this.service,
      this.typing.draft,
      deletionsIn(this.service, [...present, ...findings]),
    );
    this.publisher.publish([...mistakes, ...unread, ...deletions, ...findings], (path) =>
      isAwaited(revision.buildSet, path),
    );
    for (const failure of this.service.failures().filter((one) => !this.logged.has(one))) {
      this.logged.add(failure);
      this.connection.console.error(`Rule ${failure.rule} failed on ${failure.on}: ${inspect(failure.error)}`);
    }
    clearTimeout(this.statusTimer);
    this.statusTimer = setTimeout(() => this.sendStatus(), STATUS_DELAY_MS).unref();
  }

  private sendStatus(): void {
    if (this.running) return;
    const { skipped, builds, ...counts } = this.service.coverage();
    const status: Notifications["claimcheck/status"] = {
      ...counts,
      builds: builds.read + builds.partial,
      unreadBuilds: builds.unread,
      skipped: skipped.map(({ file, line, reason }) => ({ uri: this.documents.uriOf(file), line, reason })),
      comparisonOff: this.comparisonOff,
    };
    void this.connection.sendNotification("claimcheck/status", status);
    for (const listener of this.listeners) listener();
  }
}

function report(reporter: WorkDoneProgressServerReporter | undefined, progress: Progress | undefined): void {
  if (progress?.total)
    reporter?.report(Math.floor((100 * progress.done) / progress.total), `${progress.done} of ${progress.total} files`);
}
