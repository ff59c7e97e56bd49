import { readFileSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const cache = fileURLToPath(new URL("test-results/cache", import.meta.url));
rmSync(cache, { recursive: true, force: true });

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
    // No test reads or fills the cache of whoever runs it.
    env: { CLAIMCHECK_CACHE: cache },
    ...options,
  },
});

export default defineConfig({
  test: {
    projects: [
      // Needs nothing but Node.
      project("unit", "{unit,protocol,cli}", { isolate: false, maxWorkers }),
      // Needs the real kustomize, helm, git and bash.
      project("tools", "tools", { maxWorkers }),
      // Needs a real VS Code.
      project("editor", "editor", { expect: { poll: { timeout: MINUTE } } }),
      // Needs the real control plane.
      project("cluster", "cluster", {
        globalSetup: "test/cluster/harness/control-plane.ts",
        // The concurrent tests of one file are load enough for one control plane.
        fileParallelism: false,
        sequence: { groupOrder: 1 },
        maxConcurrency: 16,
      }),
    ],
  },
});
