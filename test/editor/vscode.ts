// Starts a real VS Code: the desktop one by default, or the code-server that CODE_SERVER names.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { downloadAndUnzipVSCode, runTests, runVSCodeCommand } from "@vscode/test-electron";
import { _electron, chromium } from "playwright-core";
import { QUICK_START } from "../support/command";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url)).replace(/[\\/]$/, "");

const { CODE_SERVER, CHROMIUM, PATH = "" } = process.env;
const VSIX = join(ROOT, "claimcheck.vsix");
const PATIENCE_MS = 35_000;
const run = promisify(execFile);

const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "window.dialogStyle": "custom",
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found =
    CHROMIUM ??
    PATH.split(delimiter)
      .flatMap((bin) => names.map((name) => join(bin, name)))
      .find(existsSync);
  if (!found) throw new Error("Chromium is missing. Run `apt-get install chromium`, or set CHROMIUM to its path.");
  return found;
}

export const findHelm = () =>
  process.env.CLAIMCHECK_HELM ||
  PATH.split(delimiter)
    .map((bin) => resolve(bin, "helm"))
    .find(existsSync);

/** One editor with a profile of its own, on a copy of a folder. */
export class VsCode {
  home = realpathSync(mkdtempSync(join(tmpdir(), "claimcheck-editor-")));
  cleanups = [() => rmSync(this.home, { recursive: true, force: true, maxRetries: 5 })];
  /** A run of the tests installs the VSIX once. */
  extensions = process.env.INSTALLED_EXTENSIONS ?? join(this.home, "extensions");

  get profile() {
    return [`--user-data-dir=${join(this.home, "data")}`, `--extensions-dir=${this.extensions}`];
  }

  /** With `roots`, those folders of the copy are opened as a multi-root workspace. */
  constructor({ folder = join(ROOT, "examples"), roots, settings = {}, isRestricted = false } = {}) {
    this.folder = join(this.home, basename(folder));
    this.opened = roots ? { workspace: join(this.home, "all.code-workspace") } : { folder: this.folder };
    const folders = roots?.map((root) => ({ path: join(this.folder, root) }));
    if (folders) writeFileSync(this.opened.workspace, JSON.stringify({ folders }));
    this.trust = isRestricted ? [] : ["--disable-workspace-trust"];
    cpSync(folder, this.folder, { recursive: true });
    this.settings = { ...SETTINGS, ...settings };
    this.writeSettings("User", this.settings);
  }

  /** The editor takes its PATH from a login shell, so it is told where helm is. */
  useHelm(path = findHelm()) {
    // code-server is a remote machine, and has settings of its own.
    this.writeSettings(CODE_SERVER ? "Machine" : "User", {
      ...(!CODE_SERVER && this.settings),
      "claimcheck.helm.path": path,
    });
  }

  writeSettings(owner, settings) {
    mkdirSync(join(this.home, "data", owner), { recursive: true });
    writeFileSync(join(this.home, "data", owner, "settings.json"), JSON.stringify(settings));
  }

  /** Runs a CommonJS module's `run` in the extension host, beside the extension as it is built in the checkout. */
  async runSuite(suite) {
    this.extensions = join(this.home, "extensions");
    if (!CODE_SERVER) {
      const launchArgs = [this.folder, ...this.profile, ...this.trust];
      return runTests({ extensionDevelopmentPath: ROOT, extensionTestsPath: suite, launchArgs });
    }
    const [address, page] = await Promise.all([this.serve(), this.browse()]);
    const log = [];
    let exit;
    const exited = new Promise((resolve) => (exit = resolve));
    await page.exposeFunction("codeAutomationLog", (type, args) => log.push(args.join(" ")));
    await page.exposeFunction("codeAutomationExit", exit);
    const remote = (path) => `vscode-remote://${address.host}${path}`;
    const payload = Object.entries({ extensionDevelopmentPath: remote(ROOT), extensionTestsPath: remote(suite) });
    await page.goto(`${address}?${new URLSearchParams({ folder: this.folder, payload: JSON.stringify(payload) })}`);
    const code = await exited;
    console.log(log.filter((line) => code !== 0 || line.startsWith("ok: ")).join("\n"));
    return code;
  }

  /** Installs the VSIX as a user would, and gives the editor's window. */
  async openWithPackage(pageOptions = {}) {
    if (!existsSync(VSIX)) throw new Error("claimcheck.vsix is missing. Run `npm run package`.");
    const install = [...this.profile, "--install-extension", VSIX];
    if (!existsSync(this.extensions))
      await (CODE_SERVER ? run(...this.codeServer(install)) : runVSCodeCommand(install));
    if (!CODE_SERVER) {
      const args = [...Object.values(this.opened), ...this.profile, ...this.trust, "--no-sandbox"];
      const app = await _electron.launch({ executablePath: await downloadAndUnzipVSCode(), args });
      this.cleanups.push(() => app.close());
      app.context().setDefaultTimeout(PATIENCE_MS);
      return app.firstWindow();
    }
    const [address, page] = await Promise.all([this.serve(), this.browse(pageOptions)]);
    await page.goto(`${address}?${new URLSearchParams(this.opened)}`);
    return page;
  }

  /** The text of each of the editor's log files whose name matches. */
  logs(pattern) {
    const files = readdirSync(this.home, { recursive: true }).filter((file) => pattern.test(basename(file)));
    return files.map((file) => readFileSync(join(this.home, file), "utf8"));
  }

  async close() {
    for (const cleanup of this.cleanups.splice(0).reverse()) await cleanup();
  }

  codeServer(args) {
    if (!existsSync(CODE_SERVER)) {
      throw new Error(`${CODE_SERVER} is missing. Run \`micromamba create -p FOLDER -c conda-forge code-server\`.`);
    }
    const env = {
      ...process.env,
      ...QUICK_START,
      // It needs the Node that came with it.
      PATH: dirname(CODE_SERVER) + delimiter + PATH,
      EXTENSIONS_GALLERY: "{}",
      XDG_CONFIG_HOME: this.home,
      XDG_DATA_HOME: this.home,
    };
    return [CODE_SERVER, args, { env }];
  }

  async serve() {
    const flags = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
    const [command, args, options] = this.codeServer([...flags, ...this.profile, ...this.trust]);
    // In a process group of its own, so that its extension hosts end with it.
    const server = spawn(command, args, { ...options, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    const exited = once(server, "exit");
    this.cleanups.push(() => server.exitCode === null && process.kill(-server.pid, "SIGKILL") && exited);
    return new Promise((resolve, reject) => {
      createInterface(server.stdout).on("line", (line) => {
        const [address] = /http:\/\/127\.0\.0\.1:\d+/.exec(line) ?? [];
        if (address) resolve(new URL(address));
      });
      exited.then(([code]) => reject(new Error(`code-server ended with ${code} before it listened`)), reject);
    });
  }

  async browse(pageOptions = {}) {
    const offline = [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--disable-quic",
    ];
    const browser = await chromium.launch({ executablePath: findChromium(), args: [...offline, "--disable-gpu"] });
    this.cleanups.push(() => browser.close());
    const permissions = ["clipboard-read", "clipboard-write"];
    const context = await browser.newContext({ viewport: { width: 1400, height: 800 }, permissions, ...pageOptions });
    context.setDefaultTimeout(PATIENCE_MS);
    await context.route(
      ({ hostname }) => hostname !== "127.0.0.1",
      (route) => route.abort(),
    );
    return context.newPage();
  }
}
