import { deepStrictEqual } from "node:assert";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

/** The grammars that the extension in `folder` contributes. */
export function grammarsOf(folder) {
  const read = (path) => JSON.parse(readFileSync(join(folder, path), "utf8"));
  return read("package.json").contributes.grammars.map(({ path }) => read(path));
}

/** Lines, each with the words that must be marked on it. Read in order, they are one YAML document. */
const SAMPLE = [
  ["spec:"],
  ["  accessModes: [ReadWriteOnce, 'ReadOnlyMany']", "access-mode ReadWriteOnce", "access-mode ReadOnlyMany"],
  ["  modes:"],
  ["    - ReadWriteOncePod # or ReadWriteOnce", "access-mode ReadWriteOncePod"],
  ['    - "ReadWriteMany"', "access-mode ReadWriteMany"],
  ["    - ReadWriteOnceish"],
  ["    # - ReadWriteMany"],
  ["  persistentVolumeReclaimPolicy: Retain", "reclaim-policy Retain"],
  ['  reclaimPolicy: "Delete"', "reclaim-policy Delete"],
  ["  retention: { whenScaled: Delete, verb: Delete }", "reclaim-policy Delete"],
  ["  volumeBindingMode: WaitForFirstConsumer", "binding-mode WaitForFirstConsumer"],
  ["  mode: Immediate"],
  ["  terms:"],
  ["    - topologyKey: example.com/rack", "topology-key example.com/rack"],
  ["      key: topology.kubernetes.io/zone", "topology-key topology.kubernetes.io/zone"],
  ["      kubernetes.io/hostname: node-1"],
  ["  note: prefer ReadWriteMany"],
  ["  script: |"],
  ["    reclaimPolicy: Delete"],
  ["  # claimcheck-ignore: a-b, c -- one-off", "suppression claimcheck-ignore", "rule a-b", "rule c"],
  ["  replicas: 2 # claimcheck-ignore: d", "suppression claimcheck-ignore", "rule d"],
  ["  # see claimcheck-ignore: e"],
  ["kind: Last"],
];

/** For each line, its tokens. */
async function tokenise(root, hosts, injections) {
  // Both are UMD bundles, which Node and esbuild would import differently.
  const load = createRequire(join(root, "package.json"));
  const [oniguruma, textmate] = [load("vscode-oniguruma"), load("vscode-textmate")];
  await oniguruma.loadWASM(readFileSync(load.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async (scope) => [...hosts, ...injections].find(({ scopeName }) => scopeName === scope),
    getInjections: (scope) => (scope === "source.yaml" ? injections.map(({ scopeName }) => scopeName) : []),
  });
  const grammar = await registry.loadGrammar("source.yaml");
  let state = textmate.INITIAL;
  return SAMPLE.map(([line]) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.map(({ startIndex, endIndex, scopes }) => ({ text: line.slice(startIndex, endIndex), scopes }));
  });
}

/** Asserts that, injected into `hosts`, the project's grammars mark what they should and disturb nothing else. */
export async function checkGrammars(root, hosts) {
  const [plain, injected] = [await tokenise(root, hosts, []), await tokenise(root, hosts, grammarsOf(root))];
  const markOf = ({ scopes }) => /([\w-]+)\.claimcheck$/.exec(scopes.at(-1))?.[1];
  const marks = (tokens) => tokens.filter(markOf).map((token) => `${markOf(token)} ${token.text}`);
  deepStrictEqual(
    injected.map((tokens, line) => [SAMPLE[line][0], ...marks(tokens)]),
    SAMPLE,
  );

  const characters = (lines) => lines.flat().flatMap((token) => [...token.text].map((text) => ({ ...token, text })));
  const isUnmarked = characters(injected).map((one) => !markOf(one) && one.text !== " ");
  const rest = (lines) =>
    characters(lines).flatMap(({ text, scopes }, index) => (isUnmarked[index] ? `${text} ${scopes.at(-1)}` : []));
  deepStrictEqual(rest(injected), rest(plain));
}
