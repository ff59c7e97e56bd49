import { build } from "esbuild";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const common = { absWorkingDir: root, bundle: true, logLevel: "warning" };
const forNode = { ...common, platform: "node", target: "node20" };

await Promise.all([
  build({
    ...forNode,
    entryPoints: ["server/src/cli/main.ts"],
    outfile: "dist/claimcheck.js",
    banner: { js: "#!/usr/bin/env node" },
    loader: { ".wasm": "binary", ".sh": "text" },
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    // The Node build of `yaml` reads process.env for every token, which is slow.
    alias: { yaml: "./node_modules/yaml/browser/index.js" },
    // The ES module of web-tree-sitter asks where it lies, although it is handed its WebAssembly.
    define: { "import.meta.url": "__filename" },
  }),
  build({ ...forNode, entryPoints: ["client/src/extension.ts"], outfile: "dist/extension.js", external: ["vscode"] }),
  build({
    ...common,
    entryPoints: ["client/webview/map.ts", "client/webview/map.css"],
    outdir: "dist",
    target: "chrome122",
  }),
]);
