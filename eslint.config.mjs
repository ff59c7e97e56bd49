import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import tseslint from "typescript-eslint";

// Data flows down this list, so a layer imports only the layers before it.
const LAYERS = [
  "source",
  "kubernetes",
  "files",
  "live",
  "config",
  "builds",
  "index",
  "graph",
  "storage",
  "scheduling",
  "databases",
  "changes",
  "fixes",
  "rules",
  "findings",
  "service",
  "trials",
  "inventory",
  "editor",
  "plan",
  "procedures",
  "why",
  "host",
  "lsp",
  "cli",
];
const SHELLS = ["host", "lsp", "cli"];

function boundaries(layer, position) {
  const later = LAYERS.slice(position + 1);
  const patterns = [
    later.length > 0 && { regex: `^(\\.\\./)+(${later.join("|")})/`, message: "Import only from earlier layers." },
    ["index", "graph", "storage", "scheduling", "databases", "changes", "fixes", "rules"].includes(layer) && {
      regex: "/builds/(flux|argo|kustomize)/",
      message: "Only builds/ knows which tool made an object.",
    },
    ["fixes", "rules"].includes(layer) && {
      regex: "/(index/revision|graph/explorer)$",
      message: "Read through the Graph, which records what a result depends on.",
    },
    layer !== "source" && { regex: "^(js-)?yaml$", message: "Only source/ reads YAML." },
    layer !== "lsp" && { regex: "^vscode-languageserver(/|$)", message: "Only lsp/ speaks the protocol." },
    !SHELLS.includes(layer) && { regex: "^node:(?!path/posix$|crypto$|util$)", message: "I/O goes through the Host." },
  ].filter(Boolean);
  return { files: [`server/src/${layer}/**`], rules: { "no-restricted-imports": ["error", { patterns }] } };
}

export default defineConfig(
  { ignores: ["dist", ".vscode-test", ".tools"] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: "error" } },
  {
    files: ["client/**/*.ts", "server/**/*.ts"],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    },
  },
  { files: ["**/*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  LAYERS.map(boundaries),
  {
    files: ["client/**"],
    rules: {
      "@typescript-eslint/no-restricted-imports": [
        "error",
        { patterns: [{ regex: "/server/", allowTypeImports: true, message: "The client holds no analysis." }] },
      ],
    },
  },
);
