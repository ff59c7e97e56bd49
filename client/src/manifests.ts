import { constants, open } from "node:fs/promises";
import { CancellationTokenSource, Disposable, workspace, type TextDocument, type Uri } from "vscode";

// Only a guess at whether the server has anything to read, which errs towards yes.

const LANGUAGES = ["yaml", "helm", "json", "shellscript", "markdown"];

/** The likeliest first, since the search ends at the first manifest. */
const FILES = ["**/{*.yaml,*.yml,Kustomization}", "**/*.{sh,bash,json,tf,tofu,gotmpl}"];
const NEVER_READ = "**/{.git,node_modules,vendor}/**";
const IN_NEVER_READ = /(^|\/)(\.git|node_modules|vendor)\//;

const TELLING_NAME = /\/(\.claimcheck\.yaml|Chart\.yaml|kustomization\.ya?ml|Kustomization|helmfile[^/]*)$/;
const MANIFEST_KEYS = [/\bapiVersion["']?\s*:/, /\bkind["']?\s*:/];
const DECLARES_RELEASE = /"helm_release"|^releases:|\bhelm +(install|upgrade)\b/m;

/** A manifest starts with its type, but may follow a licence or the first part of a script. */
const HEAD_BYTES = 64 * 1024;

const isManifest = (text: string) => MANIFEST_KEYS.every((key) => key.test(text)) || DECLARES_RELEASE.test(text);

/** Calls back once the workspace or an open document holds a manifest, now or later. */
export function watchForManifests(onFound: () => void): Disposable {
  const cancellation = new CancellationTokenSource();
  const { token } = cancellation;
  const found = () => !token.isCancellationRequested && onFound();
  const inspect = async (uri: Uri) => (await holdsManifest(uri)) && found();
  const search = async () => {
    for (const pattern of FILES) {
      for (const uri of await workspace.findFiles(pattern, NEVER_READ, undefined, token)) {
        if (token.isCancellationRequested) return;
        await inspect(uri);
      }
    }
  };
  const inspectDocument = (document: TextDocument) => {
    const isOurs = LANGUAGES.includes(document.languageId) && ["file", "untitled"].includes(document.uri.scheme);
    if (isOurs && isManifest(document.getText())) found();
  };
  const inspectWritten = (uri: Uri) => IN_NEVER_READ.test(workspace.asRelativePath(uri)) || inspect(uri);
  const watchers = FILES.map((pattern) => workspace.createFileSystemWatcher(pattern));

  workspace.textDocuments.forEach(inspectDocument);
  void search();
  return Disposable.from(
    new Disposable(() => cancellation.cancel()),
    ...watchers.flatMap((watcher) => [
      watcher,
      watcher.onDidCreate(inspectWritten),
      watcher.onDidChange(inspectWritten),
    ]),
    workspace.onDidChangeWorkspaceFolders(search),
    workspace.onDidOpenTextDocument(inspectDocument),
    workspace.onDidChangeTextDocument(({ document }) => inspectDocument(document)),
  );
}

async function holdsManifest({ path, fsPath }: Uri): Promise<boolean> {
  if (TELLING_NAME.test(path)) return true;
  const file = await open(fsPath, constants.O_RDONLY | constants.O_NONBLOCK).catch(() => undefined);
  try {
    const head = await file?.read(Buffer.allocUnsafe(HEAD_BYTES));
    // Without its zero bytes, UTF-16 reads as ASCII.
    return isManifest(head?.buffer.toString("latin1", 0, head.bytesRead).replaceAll("\0", "") ?? "");
  } catch {
    return false;
  } finally {
    await file?.close();
  }
}
