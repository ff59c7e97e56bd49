import { build } from "esbuild";
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const common = { absWorkingDir: root, bundle: true, logLevel: "warning" };
const forNode = { ...common, platform: "node", target: "node20" };

/** On Node 20 an object that starts with a spread gets a shape of its own, which slows every use of js-yaml's state. */
const oneParserShape = {
  name: "one-parser-shape",
  setup: ({ onLoad }) =>
    onLoad({ filter: /js-yaml\.mjs$/ }, async ({ path }) => {
      const [text, spread] = [await readFile(path, "utf8"), "...DEFAULT_PARSER_OPTIONS,"];
      if (!text.includes(spread)) throw new Error("js-yaml has changed: measure whether this plugin is still needed");
      return { contents: text.replace(spread, `__proto__: Object.prototype, ${spread}`) };
    }),
};

await Promise.all([
  build({
    ...forNode,
    entryPoints: ["server/src/cli/main.ts"],
    outfile: "dist/claimcheck.js",
    banner: { js: "#!/usr/bin/env node" },
    plugins: [oneParserShape],
    loader: { ".wasm": "binary" },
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
