import { basename, dirname, join, relative } from "node:path/posix";
import { distinctBy } from "../../source/collections";
import { isWithin } from "../../files/paths";
import { isTerraformPath } from "../../files/languages";
import { canonicalDigestOf } from "../inputs";
import type { Reader } from "../reader";
import { isProduction } from "../helm/environments";
import { calledBy, writtenAt, type Folder } from "./folder";
import type { Block } from "./syntax";

/** The modules that are applied: those that no other calls. A module's own examples and tests are not. */
export function rootsAmong(folders: readonly Folder[], { layout }: Reader): Folder[] {
  const callsOf = ({ path, blocks }: Folder) =>
    blocks.flatMap((block) => calledBy(block, path) ?? []).filter((called) => called !== path);
  const isSample = (folder: Folder) => {
    const inside = `/${relative(layout.rootOf(folder.path) ?? folder.path, folder.path)}/`;
    return callsOf(folder).some(
      (called) =>
        /\/examples?\//.test(inside) ||
        (isWithin(folder.path, called) && /^tests?\b/.test(relative(called, folder.path))),
    );
  };
  const live = folders.filter((folder) => !isSample(folder));
  const called = new Set(live.flatMap(callsOf));
  return live.filter(({ path }) => !called.has(path));
}

/** One way in which a root module is applied. */
export interface Environment {
  readonly name: string | undefined;
  /** The files of variables. The last wins. */
  readonly paths: readonly string[];
}

const isAutomatic = (name: string) => name === "terraform.tfvars" || name.endsWith(".auto.tfvars");

/** Each file that `-var-file` would have to name is an environment of its own. */
export function environmentsOf({ path, blocks }: Folder, reader: Reader): Environment[] {
  const names = reader.list(path) ?? [];
  const automatic = names
    .filter(isAutomatic)
    .sort((a, b) => Number(b === "terraform.tfvars") - Number(a === "terraform.tfvars"));
  const below = (folder: string, depth: number): string[] =>
    reader
      .subfolders(folder)
      .filter((name) => !name.startsWith("."))
      .flatMap((name) => {
        const inner = join(folder, name);
        const files = reader.list(inner) ?? [];
        if (files.some(isTerraformPath)) return [];
        return [...files.map((file) => join(inner, file)), ...(depth > 1 ? below(inner, depth - 1) : [])];
      });
  const others = [
    ...names.filter((name) => !isAutomatic(name)).map((name) => join(path, name)),
    ...below(path, 2),
  ].filter((file) => file.endsWith(".tfvars") && !/example|sample|backend|secret/i.test(relative(path, file)));
  const shared = [...automatic.map((name) => join(path, name)), ...others.filter(isShared)];
  const nameOf = (file: string) =>
    basename(GENERIC.test(basename(file)) && dirname(file) !== path ? dirname(file) : file, ".tfvars");
  const own = others.filter((file) => !isShared(file));
  const environments = distinctBy(own, nameOf).map((first) => ({
    name: nameOf(first),
    paths: [...shared, ...own.filter((file) => nameOf(file) === nameOf(first))],
  }));
  // Where production has no file of its own, the defaults may be what it runs.
  const hasDefaults =
    blocks.every(({ type, attributes }) => type !== "variable" || attributes.has("default")) || shared.length > 0;
  const usesDefaults =
    environments.length === 0 || (hasDefaults && !environments.some(({ name }) => isProduction(name)));
  return [...(usesDefaults ? [{ name: undefined, paths: shared }] : []), ...environments];
}

const GENERIC = /^(terraform|variables|vars|values|main|inputs)\.tfvars$/;
const isShared = (file: string) => /^(common|shared|global|defaults?)\.tfvars$/.test(basename(file));

const backendOf = ({ blocks }: Folder): Block | undefined =>
  blocks
    .flatMap((block) => (block.type === "terraform" ? block.blocks : []))
    .find(({ type }) => type === "backend" || type === "cloud");

/** A module that is meant to be called configures neither. */
export const isAppliedDirectly = (folder: Folder): boolean =>
  backendOf(folder) !== undefined || folder.blocks.some(({ type }) => type === "provider");

/** What a root's state is known by, so that it is still the same once its folder has moved, or its backend. */
export function statesOf(root: Folder, roots: readonly Folder[]): string[] {
  const settingsOf = (block: Block): unknown => [
    block.labels,
    Object.fromEntries(Array.from(block.attributes.keys(), (name) => [name, writtenAt(block, name)])),
    block.blocks.map(settingsOf),
  ];
  const digestOf = (folder: Folder) => {
    const backend = backendOf(folder);
    return backend && canonicalDigestOf(settingsOf(backend));
  };
  const backend = digestOf(root);
  const isOwn = backend !== undefined && roots.every((other) => other === root || digestOf(other) !== backend);
  return [root.path, ...(isOwn ? [backend] : []), ...(roots.length === 1 ? ["the only one"] : [])];
}
