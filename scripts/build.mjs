import { build } from "esbuild";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const forNode = { absWorkingDir: root, bundle: true, platform: "node", target: "node20", logLevel: "warning" };

await Promise.all([
  build({
    ...forNode,
    entryPoints: ["server/src/cli/main.ts"],
    outfile: "dist/claimcheck.js",
    banner: { js: "#!/usr/bin/env node" },
    // The Node build of `yaml` reads process.env for every token, which is slow.
    alias: { yaml: "./node_modules/yaml/browser/index.js" },
  }),
  build({ ...forNode, entryPoints: ["client/src/extension.ts"], outfile: "dist/extension.js", external: ["vscode"] }),
]);
