import { dirname, join, relative } from "node:path/posix";
import ignore, { type Ignore } from "ignore";
import { ancestorsOf, isWithin } from "../../files/paths";
import type { Reader } from "../reader";
import type { GitSource } from "../recipe";

/** What Flux leaves out where nothing else is said, as far as that is YAML. */
const DEFAULTS =
  ".github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml".split(
    " ",
  );

const rulesOf = (patterns: string | string[]) => ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);

/** Tells whether `.sourceignore` files, or the source's own `ignore`, keep a file from Flux. */
export function sourceIgnore({ root, ignore: own }: GitSource, reader: Reader): (path: string) => boolean {
  const byFolder = new Map<string, Ignore | undefined>();
  const rulesIn = (folder: string) => {
    const text = byFolder.has(folder) ? undefined : reader.file(join(folder, ".sourceignore"))?.source.text;
    if (!byFolder.has(folder)) byFolder.set(folder, text === undefined ? undefined : rulesOf(text));
    return byFolder.get(folder);
  };
  const last = own === undefined ? undefined : rulesOf(own);
  const defaults = rulesOf(DEFAULTS);
  return (path) => {
    if (!isWithin(path, root)) return false;
    const folders = ancestorsOf(dirname(path)).filter((folder) => isWithin(folder, root));
    const sets = [[root, last] as const, ...folders.map((folder) => [folder, rulesIn(folder)] as const)];
    for (const [folder, rules] of sets) {
      const verdict = rules?.test(relative(folder, path));
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
    }
    return sets.every(([, rules]) => !rules) && defaults.ignores(relative(root, path));
  };
}
