// Builds the command when npm installs the package from git.
import { execSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";

// For `npm install --global GIT_URL`, npm prepares a temporary clone with that flag still set. So the clone gets none of
// its dependencies, and is linked into the place that the package is about to be unpacked to.
if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global) {
  const place = join(execSync("npm root --global", { encoding: "utf8" }).trim(), "claimcheck");
  if (lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink() && realpathSync(place) === realpathSync(".")) {
    rmSync(place);
    mkdirSync(place);
  }
}
if (!existsSync("node_modules/esbuild")) {
  execSync("npm ci --global=false --prefix=. --include=dev --ignore-scripts --no-audit --prefer-offline", {
    stdio: "inherit",
  });
}
await import("./build.mjs");
