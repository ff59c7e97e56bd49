import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onExit } from "signal-exit";
import { CannotFetch, type Address } from "../builds/helm/address";
import { PastLimit, runProgram } from "./program";

const TIME_LIMIT_MS = 300_000;

export class HelmMissing extends Error {}

interface Repository {
  readonly name: string;
  readonly url: string;
}

/** A repository whose index has been downloaded, and the environment in which helm finds it. */
interface Index {
  readonly name: string;
  readonly env: NodeJS.ProcessEnv;
}

/** Downloads charts with the user's helm and credentials. All that helm writes goes to a folder that `close` removes. */
export class HelmPull {
  private readonly folder = mkdtempSync(join(tmpdir(), "claimcheck-fetch-"));
  private readonly closing = new AbortController();
  private readonly stopWatchingExit = onExit(() => this.close());
  private readonly indexes = new Map<string, Promise<Index>>();
  private repositories: Promise<Repository[]> | undefined;

  /** `command` is an absolute path, or a name to look for on PATH. */
  constructor(private readonly command: string) {}

  /** Gives the native path of the archive. */
  async pull(address: Address): Promise<string> {
    const destination = this.newFolder();
    const pull = ["pull", `--destination=${destination}`, ...(address.version ? [`--version=${address.version}`] : [])];
    if (address.type === "registry") {
      await this.helm([...pull, ...(address.isPlainHttp ? ["--plain-http"] : []), "--", address.reference]);
    } else {
      const { name, env } = await this.indexOf(address.repository.replace(/\/+$/, ""));
      await this.helm([...pull, "--", `${name}/${address.name}`], env).catch((error: unknown) => {
        const isAbsent = error instanceof CannotFetch && error.message.includes(`not found in ${name} index`);
        throw isAbsent ? new CannotFetch("the repository has no such chart or version") : error;
      });
    }
    const [archive] = readdirSync(destination);
    if (archive === undefined) throw new CannotFetch("helm downloaded nothing");
    return join(destination, archive);
  }

  /** Ends every download. */
  close(): void {
    this.closing.abort();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
    this.stopWatchingExit();
  }

  private indexOf(repository: string): Promise<Index> {
    const index = this.indexes.get(repository) ?? this.downloadIndex(repository);
    this.indexes.set(repository, index);
    return index;
  }

  /** `helm pull --repo` would download the index for each chart, and without the credentials of `helm repo add`. */
  private async downloadIndex(repository: string): Promise<Index> {
    const added = await (this.repositories ??= this.listRepositories());
    const own = added.find(({ name, url }) => [`@${name}`, url.replace(/\/+$/, "")].includes(repository));
    const folder = this.newFolder();
    if (own) {
      const env = { HELM_REPOSITORY_CACHE: folder };
      await this.helm(["repo", "update", "--", own.name], env);
      return { name: own.name, env };
    }
    // Any other scheme would start a plugin on a manifest's word.
    if (!/^https?:/.test(repository)) throw new CannotFetch("helm does not know that repository: run helm repo add");
    const index = {
      name: "claimcheck",
      env: { HELM_REPOSITORY_CACHE: folder, HELM_REPOSITORY_CONFIG: join(folder, "repositories.yaml") },
    };
    await this.helm(["repo", "add", "--", index.name, repository], index.env);
    return index;
  }

  private async listRepositories(): Promise<Repository[]> {
    try {
      return JSON.parse(await this.helm(["repo", "list", "--output=json"])) as Repository[];
    } catch (error) {
      // Helm 3 may take an empty list for a failure.
      if (error instanceof CannotFetch && error.message.includes("no repositories")) return [];
      throw error;
    }
  }

  private newFolder(): string {
    return mkdtempSync(join(this.folder, "helm-"));
  }

  private async helm(args: readonly string[], extra: NodeJS.ProcessEnv = {}): Promise<string> {
    const env = { ...process.env, TMPDIR: this.folder, HELM_CONTENT_CACHE: join(this.folder, "content"), ...extra };
    const options = { env, timeLimitMs: TIME_LIMIT_MS, signal: this.closing.signal };
    const { succeeded, stdout, stderr } = await runProgram(this.command, args, options).catch((error: unknown) => {
      throw this.failureOf(error);
    });
    if (!succeeded) throw new CannotFetch(complaintIn(stdout + stderr));
    return stdout;
  }

  private failureOf(error: unknown): unknown {
    if (error instanceof PastLimit) return new CannotFetch(`helm ${error.message}`);
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return new HelmMissing(`${this.command} is not installed`);
    return typeof code === "string" ? new HelmMissing(`${this.command} cannot be run (${code})`) : error;
  }
}

function complaintIn(printed: string): string {
  // `helm repo update` gives its reason on an indented line, and then an error that says nothing.
  const [, complaint = printed] = /^\t(.+)/m.exec(printed) ?? /^Error: ([^]*)/m.exec(printed) ?? [];
  const reason = complaint.replace(/^looks like .* cannot be reached: /, "");
  return reason.trim().replace(/\s+/g, " ") || "helm failed, and did not say why";
}
