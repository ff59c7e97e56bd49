import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { defineConfig } from "vitest/config";

const scratch = mkdtempSync(join(tmpdir(), "claimcheck-tests-"));
process.once("exit", () => rmSync(scratch, { recursive: true, force: true }));

// No test reads or fills the cache of whoever runs it.
const ownCache = { CLAIMCHECK_CACHE: join(scratch, "cache") };
const compiledOnce = {
  ...ownCache,
  NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, "test/support/compile-once.cjs"))}`,
  COMPILED_CODE: join(scratch, "compiled"),
};
// A first run that takes in most of the code.
spawnSync(process.execPath, ["dist/claimcheck.js", "check", "examples", "--format", "json"], {
  cwd: import.meta.dirname,
  env: { ...process.env, ...compiledOnce },
});

const MINUTE = 60_000;
// By default one core is left free, which halves the speed of a two-core runner.
const maxWorkers = availableParallelism();

/** As esbuild's `binary` and `text` loaders do. */
const assets = {
  name: "assets",
  enforce: "pre",
  load(id) {
    if (id.endsWith(".sh")) return `export default ${JSON.stringify(readFileSync(id, "utf8"))}`;
    return id.endsWith(".wasm") ? `export default Buffer.from("${readFileSync(id, "base64")}", "base64")` : undefined;
  },
};

// The limits are there to end a hang, and not to time anything: even a clean-up can be slow on a busy disk.
const project = (name, folders, options) => ({
  plugins: [assets],
  test: {
    server: { deps: { inline: [/\.wasm$/] } },
    name,
    include: [`test/${folders}/**/*.test.ts`],
    testTimeout: 5 * MINUTE,
    hookTimeout: 5 * MINUTE,
    env: ownCache,
    isolate: false,
    ...options,
  },
});

export default defineConfig({
  test: {
    projects: [
      // Needs nothing but Node.
      project("unit", "{unit,protocol,cli}", { maxWorkers, env: compiledOnce }),
      // Needs the real kustomize, helm, git and bash.
      project("tools", "tools", { maxWorkers, env: compiledOnce }),
      // Needs a real VS Code.
      project("editor", "editor", {
        expect: { poll: { timeout: MINUTE } },
        fileParallelism: false,
        env: {
          ...ownCache,
          NODE_COMPILE_CACHE: join(scratch, "node"),
          INSTALLED_EXTENSIONS: join(scratch, "extensions"),
        },
      }),
      // Needs the real control plane.
      project("cluster", "cluster", {
        globalSetup: "test/cluster/harness/control-plane.ts",
        // The concurrent tests of one file are load enough for one control plane.
        fileParallelism: false,
        sequence: { groupOrder: 1 },
        isolate: true,
        maxConcurrency: 16,
      }),
    ],
  },
});
