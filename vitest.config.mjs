import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const MINUTE = 60_000;
// By default one core is left free, which halves the speed of a two-core runner.
const maxWorkers = availableParallelism();

export default defineConfig({
  test: {
    projects: [
      // Needs nothing but Node.
      {
        test: {
          name: "unit",
          include: ["test/{unit,protocol,cli}/**/*.test.ts"],
          testTimeout: 2 * MINUTE,
          isolate: false,
          maxWorkers,
        },
      },
      // Needs the real kustomize, helm and git.
      { test: { name: "tools", include: ["test/tools/**/*.test.ts"], testTimeout: 3 * MINUTE, maxWorkers } },
      // Needs a real VS Code.
      {
        test: {
          name: "editor",
          include: ["test/editor/**/*.test.ts"],
          testTimeout: 4 * MINUTE,
          hookTimeout: 4 * MINUTE,
          expect: { poll: { timeout: MINUTE } },
        },
      },
      // Needs the real control plane.
      {
        test: {
          name: "cluster",
          include: ["test/cluster/**/*.test.ts"],
          globalSetup: "test/cluster/harness/control-plane.ts",
          testTimeout: 5 * MINUTE,
          // The concurrent tests of one file are load enough for one control plane.
          fileParallelism: false,
          sequence: { groupOrder: 1 },
          maxConcurrency: 16,
        },
      },
    ],
  },
});
