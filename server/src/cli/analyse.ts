import { createReadStream, existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { dirname } from "node:path/posix";
import { reasonOf } from "../files/host";
import { isInAny, isKustomizationPath, outermost, repositoryOf, STDIN } from "../files/paths";
import { toSkipped } from "../files/skipped";
import type { Rule } from "../rules/rule";
import { compareFindings, type Finding } from "../findings/finding";
import { deployedFrom } from "../trials/reach";
import { Service } from "../service/service";
import { cacheFolder } from "../host/cache";
import { Checkouts } from "../host/checkouts";
import { disk, systemReason } from "../host/disk";
import { changedSince, resolveCommit } from "../host/git";
import { readCommits } from "../host/git-commit";
import { HelmProcess } from "../host/helm";
import { fromNative } from "../host/paths";
import { changedBetween, withOldFolder, type RenderedFolders } from "../host/rendered-folder";
import { readStream } from "../host/text";
import { finishWithProgress } from "./progress";
import { complain, HERE, shown, UsageError } from "./terminal";

export interface AnalysisOptions {
  readonly config?: string;
  readonly since?: string;
  /** A folder to compare the one path with, in place of a git revision. */
  readonly before?: string;
  readonly rules?: readonly Rule[];
  /** Whether a file stands for the folders that it deploys, as a folder always does. */
  readonly followsFiles?: boolean;
  /** Whether to read the whole repository around a folder, where whatever deploys that folder may be. */
  readonly readsRepository?: boolean;
  readonly rendersOnlyChange?: boolean;
}

/** A finished analysis of the paths on a command line. */
export class Analysis {
  private readonly isDeployed: (path: string) => boolean;

  constructor(
    readonly service: Service,
    readonly checkouts: Checkouts,
    private readonly folders: readonly string[],
    readonly files: ReadonlySet<string>,
    followsFiles = false,
    readonly rendered?: RenderedFolders,
  ) {
    this.isDeployed = deployedFrom(service, (path) => isInAny(path, folders) || (followsFiles && files.has(path)));
  }

  /** A file is resolved against its whole repository, but the rest of that was not asked about. */
  readonly covers = (path: string): boolean =>
    this.files.has(path) || isInAny(path, this.folders) || this.isDeployed(path);

  /** An overlay's finding counts even where it sits in a base outside the paths. */
  findings(): Finding[] {
    const named = new Set([...this.files].filter(isKustomizationPath).map(dirname));
    const isAskedFor = ({ span, occurrences }: Finding) =>
      this.covers(span.source.path) ||
      occurrences.some(({ subject: { site } }) => site.build && (this.covers(site.folder) || named.has(site.folder)));
    return this.service.findings().filter(isAskedFor).sort(compareFindings);
  }
}

export async function analyse(args: readonly string[], options: AnalysisOptions): Promise<Analysis> {
  // A change may delete the very folder that is planned.
  const deleted = options.readsRepository && options.since !== undefined ? args.filter(isMissing) : [];
  const inputs = (args.length > 0 ? args : ["."]).map((argument): Input =>
    deleted.includes(argument) ? { type: "folder", path: fromNative(argument) } : classify(argument),
  );
  const pathsOf = (type: Input["type"]) => inputs.filter((input) => input.type === type).map(({ path }) => path);
  const folders = pathsOf("folder");
  const files = pathsOf("file");
  const streams = pathsOf("stream");
  const rendered = options.before === undefined ? undefined : renderedFoldersOf(inputs, options.before);
  const surroundings = [
    ...new Set([...files.map(dirname), ...(options.readsRepository && !rendered ? folders : [])]),
  ].map((folder) => repositoryOf(folder, disk) ?? folder);
  const roots = outermost([...folders, ...surroundings]);
  const configPath = options.config === undefined ? undefined : classify(options.config).path;

  const helm = new HelmProcess(helmCommand(), cacheFolder());
  const cache = fromNative(cacheFolder());
  // Two folders are compared as they stand, whatever repository they lie in.
  const checkouts = new Checkouts({ cache, mayRunGit: !rendered, since: options.since });
  const service = new Service(disk, {
    checkouts,
    roots,
    home: HERE,
    configPath,
    named: new Set(files),
    helm,
    cache,
    rules: options.rules,
    rendersOnlyChange: options.rendersOnlyChange,
  });
  if (streams.length > 0) service.setBuffer(STDIN, await readStreams(streams));
  if (options.since !== undefined) {
    const { files: committed, changed } = await revisionOf(roots, options.since);
    const misspelt = deleted.find((argument) => !committed.exists(fromNative(argument)));
    if (misspelt !== undefined) throw new UsageError(`${misspelt}: no such file or directory`);
    service.setChangedFiles(changed);
    service.setRevision(committed);
  }
  if (rendered) {
    service.setChangedFiles(changedBetween(rendered));
    service.setRevision(withOldFolder(rendered, () => service.revision.layout.configAt(rendered.after).path));
  }
  await finishWithProgress(service);

  if (configPath === undefined)
    for (const { at, reason } of service.misnamedConfigs()) complain(`${shown(at.source.path)}: ${reason}`);
  const mistakes = service.mistakes().map(toSkipped);
  if (mistakes.length > 0)
    throw new UsageError(...mistakes.map(({ file, line = 1, reason }) => `${shown(file)}:${line}: ${reason}`));
  return new Analysis(
    service,
    checkouts,
    folders,
    new Set([...files, ...(streams.length > 0 ? [STDIN] : [])]),
    options.followsFiles,
    rendered,
  );
}

export const helmCommand = (): string => (process.env.CLAIMCHECK_HELM ? resolve(process.env.CLAIMCHECK_HELM) : "helm");

interface Input {
  readonly type: "folder" | "file" | "stream";
  readonly path: string;
}

const isMissing = (argument: string) => argument !== "-" && !existsSync(argument);

function classify(argument: string): Input {
  if (argument === "-") return { type: "stream", path: STDIN };
  try {
    const stats = statSync(argument);
    return { type: stats.isDirectory() ? "folder" : stats.isFile() ? "file" : "stream", path: fromNative(argument) };
  } catch (error) {
    throw new UsageError(`${argument}: ${systemReason(error)}`);
  }
}

function renderedFoldersOf([input, ...others]: readonly Input[], argument: string): RenderedFolders {
  const old = classify(argument);
  if (input?.type !== "folder" || old.type !== "folder" || others.length > 0)
    throw new UsageError("--before compares two folders: claimcheck plan NEW --before OLD");
  const real = [old.path, input.path].map((path) => disk.realPath(path));
  if (outermost(real).length < real.length)
    throw new UsageError(
      `--before ${argument}: it and ${shown(input.path)} must be two folders, and neither may lie in the other`,
    );
  return { before: old.path, after: input.path };
}

/** Standard input, and pipes such as `<(helm template .)`. */
async function readStreams(paths: readonly string[]): Promise<string> {
  const texts: string[] = [];
  for (const path of new Set(paths)) {
    try {
      texts.push(await readStream(path === STDIN ? process.stdin : createReadStream(path)));
    } catch (error) {
      throw new UsageError(`${shown(path)}: ${systemReason(error)}`);
    }
  }
  return texts.join("\n---\n");
}

async function revisionOf(roots: readonly string[], ref: string) {
  if (roots.length === 0) throw new UsageError("--since compares files, and cannot be used with standard input alone");
  const repositories = roots.map((root) => {
    const repository = repositoryOf(root, disk);
    if (repository === undefined) throw new UsageError(`--since ${ref}: ${shown(root)} is not in a git repository`);
    return repository;
  });
  try {
    const commits = await Promise.all([...new Set(repositories)].map((folder) => resolveCommit(folder, ref)));
    const [files, changed] = await Promise.all([readCommits(commits), changedSince(commits)]);
    return { files, changed };
  } catch (error) {
    throw new UsageError(`--since ${ref}: ${reasonOf(error)}`);
  }
}
