import { basename, dirname, join, resolve } from "node:path/posix";
import { mentionsStorage } from "../kubernetes/storage-words";
import type { FileReader } from "../files/file-reader";
import type { ManifestFile } from "../files/manifest-file";
import { ancestorsOf } from "../files/paths";
import type { Layout } from "../config/layout";

/** A kind of file that can change a cluster, and that no build is made from. */
export interface UnreadSource {
  /** For the sentence "no build reads this NOUN". */
  readonly noun: string;
  /** How to make it readable. */
  readonly remedy: string;
  readonly name: RegExp;
  /** Where its name does not settle it. */
  readonly isOne?: (file: ManifestFile, workspace: Workspace) => boolean;
  /** The parts of its text that deploy something. By default, all of it does. */
  readonly essenceOf?: (text: string) => string[];
}

interface Workspace {
  readonly files: FileReader;
  readonly members: Iterable<readonly [string, unknown]>;
  readonly layout: Layout;
}

const NAME_THE_RELEASE = "Name its chart and its values under `helm:` in .claimcheck.yaml.";
const COMMIT_OUTPUT = "Commit the manifests that it gives, or compare them by hand.";

const YAML = /\.(ya?ml|json)(\.(gotmpl|tpl|tmpl|tftpl|template|j2|jinja2?|erb|in))?$|\.(gotmpl|tftpl)$/i;
const TERRAFORM_DEPLOYS =
  /\bresource\s+"(helm_release|kubectl_manifest|kubernetes_(manifest|namespace|persistent|stateful|storage))/;
/** What `kubectl apply` is given is compared anyway, unless it prunes by a selector too. */
export const DEPLOYS = /\bhelm\s.*\b(install|upgrade)\b|\b(kubectl|oc)\s.*\bapply\b.*--prune/;
const HOLDS_CLAIMS =
  /PersistentVolume|volumeClaimTemplate|^kind: *(Namespace|Kustomization|HelmRelease|Application|Cluster\b)/im;
const HELMFILE = /(^|\/)helmfile[^/]*(\/|$)/;

const has =
  (pattern: RegExp) =>
  ({ source }: ManifestFile) =>
    pattern.test(source.text);

const commandsIn = (text: string) =>
  text
    .replace(/\\\r?\n/g, " ")
    .split("\n")
    .map((line) => line.trim().replace(/\s+/g, " "))
    .filter((line) => !line.startsWith("#") && DEPLOYS.test(line));

/** The first row that fits counts. */
const UNREAD_SOURCES: readonly UnreadSource[] = [
  // A part of a helmfile that no environment which is known includes.
  {
    noun: "file beside a helmfile",
    remedy: NAME_THE_RELEASE,
    name: YAML,
    isOne: ({ source }) => HELMFILE.test(source.path),
  },
  {
    noun: "Terraform file",
    remedy: "Write it as a .tf file, or as a .tfvars file in or below its root module.",
    name: /\.(tfvars|(tf|tofu|tfvars)\.json)$/,
    isOne: (file, workspace) =>
      file.source.text.includes('"helm_release"') ||
      terraformAround(file, workspace).some((text) => TERRAFORM_DEPLOYS.test(text)),
  },
  {
    noun: "Terragrunt file",
    remedy: "Compare what `terragrunt plan` prints, or move the inputs to a .tfvars file.",
    name: /\/terragrunt\.hcl$/,
    isOne: ({ source: { path, text } }, workspace) => {
      const [, source = "."] = /\bsource\s*=\s*"(?:\$\{[^}]*\})?([^"?]*)/.exec(text) ?? [];
      const isModule = (folder: string) =>
        folder === resolve(dirname(path), source) || basename(folder) === basename(source);
      const deploys = (member: string) => TERRAFORM_DEPLOYS.test(workspace.files.file(member)?.source.text ?? "");
      return [...workspace.members].some(([member]) => isModule(dirname(member)) && deploys(member));
    },
  },
  { noun: "Fleet bundle", remedy: NAME_THE_RELEASE, name: /\/fleet\.ya?ml$/ },
  { noun: "Skaffold file", remedy: NAME_THE_RELEASE, name: /\/skaffold[^/]*\.ya?ml$/, isOne: has(/\bhelm:/) },
  {
    noun: "Jsonnet file",
    remedy: COMMIT_OUTPUT,
    name: /\.(jsonnet|libsonnet)$/,
    isOne: ({ source }) => mentionsStorage(source.text) || /\bnamespace\b|\bkind:/.test(source.text),
  },
  {
    noun: "program that makes manifests",
    remedy: COMMIT_OUTPUT,
    name: /\.(cue|k|pkl|dhall|nix|ts|js|py|go|cs|java)$/,
    isOne: ({ source: { path, text } }) =>
      mentionsStorage(text) &&
      (/\.(cue|k|pkl|dhall|nix)$/.test(path) ? /\bkind\b|k8s/.test(text) : /cdk8s|pulumi[/_.-]kubernetes/i.test(text)),
  },
  {
    noun: "template of manifests",
    remedy: COMMIT_OUTPUT,
    name: /\.(gotmpl|tpl|tmpl|tftpl|template|j2|jinja2?|erb|in|envsubst)$/,
    isOne: ({ source: { text } }) => /^apiVersion:/m.test(text) && HOLDS_CLAIMS.test(text),
  },
  { noun: "values file", remedy: NAME_THE_RELEASE, name: YAML, isOne: isValuesFile },
  {
    noun: "command that deploys",
    remedy: `For a release: ${NAME_THE_RELEASE} Otherwise, check by hand what the command now applies.`,
    name: /\.(sh|bash|ya?ml|mk|just)$|\/(Makefile|\.?[Jj]ustfile|Jenkinsfile)$|\/[^./]+$/,
    isOne: ({ source: { path, text } }) =>
      DEPLOYS.test(text) && (/[^/]\.\w+$|file$/.test(path) || text.startsWith("#!")),
    essenceOf: commandsIn,
  },
];

/** By its name alone, so that most of a repository is never opened. */
export const mayBeUnreadSource = (path: string): boolean => UNREAD_SOURCES.some(({ name }) => name.test(path));

export const unreadSourceOf = (file: ManifestFile, workspace: Workspace): UnreadSource | undefined =>
  UNREAD_SOURCES.find(({ name, isOne }) => name.test(file.source.path) && (isOne?.(file, workspace) ?? true));

/** These have an `apiVersion` and a `kind`, and yet no cluster gets them. */
export const isToolFile = (path: string): boolean => /\/skaffold[^/]*\.ya?ml$/.test(path);

/** The texts of the module in a file's folder, or else in the nearest one above that has any. */
function terraformAround({ source }: ManifestFile, { files, layout }: Workspace): string[] {
  const folders = ancestorsOf(dirname(source.path)).filter((folder) => layout.rootOf(folder) !== undefined);
  const modules = folders.map((folder) =>
    (files.list(folder) ?? []).filter((name) => /\.(tf|tofu)$/.test(name)).map((name) => join(folder, name)),
  );
  return (modules.find(({ length }) => length > 0) ?? []).flatMap((path) => files.file(path)?.source.text ?? []);
}

const CHART_KEYS = /^(persistence|replicaCount|fullnameOverride|nameOverride|volumeClaimTemplates?):/m;
const NOT_VALUES = /\.schema\.json$|\/(ci|tests?|testdata|examples?|docs?)\//;

/** By its name, by the keys that charts take, or because a release in another unread file names it. */
function isValuesFile(file: ManifestFile, workspace: Workspace): boolean {
  const { path, text } = file.source;
  const inRepository = `/${workspace.layout.inRepository(path)}`;
  if (!NOT_VALUES.test(inRepository) && (/(^|[/._-])values([/._-]|$)/i.test(inRepository) || CHART_KEYS.test(text)))
    return true;
  const name = `${basename(dirname(path))}/${basename(path)}`;
  const hasFileName = (other: string) => other.split(/[^\w.-]+/).includes(basename(path));
  const names = (other: string) => other.includes(name) || (hasFileName(other) && !NOT_VALUES.test(inRepository));
  return (
    terraformAround(file, workspace).some((other) => TERRAFORM_DEPLOYS.test(other) && names(other)) ||
    [...workspace.members].some(([member]) => {
      const other = member === path ? undefined : workspace.files.file(member);
      if (!other || other.resources.length > 0 || !hasFileName(other.source.text)) return false;
      return /^releases:/m.test(other.source.text) || commandsIn(other.source.text).some(names);
    })
  );
}
