import { rmSync } from "node:fs";
import { join } from "node:path";
import { claimcheck, commitAll } from "./command";
import { claim, inNamespace } from "./objects";
import { temporaryFolder, writeFiles, yamlOf } from "./workspace";

export const inShop = (name, size = "1Gi") => yamlOf(inNamespace("shop", claim(name, { size })));

/** A path that is `undefined` is deleted. */
export function change(root, files) {
  for (const [name, text] of Object.entries(files)) {
    if (text === undefined) rmSync(join(root, name), { recursive: true });
    else writeFiles(root, { [name]: text });
  }
}

/** A git repository with `before` committed, and `after` in its working tree. */
export function repositoryWith(before, after = {}) {
  const root = temporaryFolder(before);
  commitAll(root);
  change(root, after);
  return root;
}

export const planIn = (root, ...args) => claimcheck(root, ["plan", "--since", "HEAD", ...args]);

/** The exit code, and each claim as `destroy notes`. */
export function outcomeIn(root, ...args) {
  const { status, stdout, stderr } = planIn(root, "--format", "json", ...args);
  if (!stdout) throw new Error(`exit ${status}: ${stderr}`);
  return [status, ...JSON.parse(stdout).claims.map(({ action, name }) => `${action} ${name}`)];
}
