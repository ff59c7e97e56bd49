// Builds the command when npm installs the package from git.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

// Under `npm install --global`, npm passes that flag on to the clone, which then gets none of its dependencies.
if (!existsSync("node_modules/esbuild")) {
  execSync("npm ci --global=false --prefix=. --include=dev --ignore-scripts --no-audit", { stdio: "inherit" });
}
await import("./build.mjs");
