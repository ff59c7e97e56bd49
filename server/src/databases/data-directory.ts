import { isAbsolute, resolve } from "node:path/posix";
import type { Value } from "../source/value";
import { isInside, type Container } from "../kubernetes/container";
import type { ServerImage } from "../kubernetes/server-image";
import { entriesOf, type Environment, type Variable } from "./environment";
import type { Graph } from "../graph/graph";

/** Where in its container a server keeps its data. */
export interface DataDirectory {
  readonly path: string;
  /** The flag or the variable that says so. Nothing for the image's default. */
  readonly setting?: Variable & { readonly name: string };
  /** Something that cannot be read, and could move it. */
  readonly doubt?: Value;
}

/** Nothing where it is moved to a place that is not known. */
export function dataDirectoryOf(
  graph: Graph,
  container: Container,
  image: ServerImage,
  environment: Environment,
): DataDirectory | undefined {
  const { otherArguments, otherVariables, movedBy = [] } = image;
  if (container.words.some(({ text = "" }) => otherArguments?.test(text))) return undefined;
  if (environment.names.some((name) => otherVariables?.test(name))) return undefined;
  let doubt = container.openWord;
  const at = (text: string | undefined, below = "", setting?: DataDirectory["setting"]) => {
    const path = absolutePath(container, image, text);
    return path === undefined ? undefined : { path: resolve(path, below), setting, doubt };
  };

  for (const mover of movedBy) {
    const flag = "flag" in mover ? container.flag(mover.flag) : undefined;
    if (flag && "flag" in mover) return at(flag.text, mover.below, { ...flag, name: mover.flag });
  }
  const files = configurationOf(graph, container, image);
  if (files.movesData) return undefined;
  doubt ??= files.unread;
  for (const mover of movedBy) {
    if (!("variable" in mover)) continue;
    doubt ??= environment.doubtAbout(mover.variable);
    const variable = environment.get(mover.variable);
    if (variable && variable.text !== "") return at(variable.text, mover.below, { ...variable, name: mover.variable });
  }
  if (otherVariables) doubt ??= environment.unread;
  return at(defaultDirectory(container, image, environment));
}

function defaultDirectory(container: Container, image: ServerImage, { names }: Environment): string | undefined {
  const { directoryWithVariables: other, directoryWithArguments, directory, link } = image;
  const user = container.security("runAsUser");
  if (image.isInHome && user && user.integer !== image.user) return undefined;
  if (image.isSetByEntrypoint && container.written.get("command", 0)) return undefined;
  if (link && container.mounts.some(({ path = "" }) => isInside(link, path))) return link;
  if (other && names.some((name) => name.startsWith(other.prefix))) return other.directory;
  return container.words.length > 0 ? (directoryWithArguments ?? directory) : directory;
}

/** Nothing for anything but one plain path: a list, a range or an address names several places. */
function absolutePath(container: Container, image: ServerImage, text: string | undefined): string | undefined {
  if (text === undefined || !/^[\w./][\w./@+-]*$/.test(text)) return undefined;
  if (isAbsolute(text)) return text;
  const written = container.written.get("workingDir");
  const base = written ? written.string : image.workingDirectory;
  return base === undefined ? undefined : resolve("/", base, text);
}

const CONFIGURATION_FILE = /[^\s=]+\.(?:conf|cnf|cfg|config|ini|ya?ml|xml|toml|properties)$/;
/** A path after one of these is a configuration file, whatever its name. */
const NAMES_CONFIGURATION = /^(?:-f|--?config|--config-file|\S*(?:redis|valkey)-server)$/;
const LONGEST_PATH = 4096;

/** What the mounted configuration files say of the data directory. */
function configurationOf(
  graph: Graph,
  { words, mounts, workload }: Container,
  { configuration }: ServerImage,
): { movesData?: boolean; unread?: Value } {
  if (!configuration) return {};
  const named = words.flatMap(({ text = "" }, index) =>
    isAbsolute(text) && NAMES_CONFIGURATION.test(words[index - 1]?.text ?? "")
      ? text
      : (CONFIGURATION_FILE.exec(text.slice(-LONGEST_PATH))?.[0] ?? []),
  );
  let unread: Value | undefined;
  for (const { path, volumeName, pathValue } of mounts) {
    if (path === undefined) continue;
    const volume = workload.volumes.find(({ name }) => name === volumeName);
    const isClaim = !volume || volume.claimName !== undefined;
    const holdsFile =
      named.some((file) => !isAbsolute(file) || isInside(path, file)) ||
      configuration.paths.some((usual) => isInside(usual, path) || (!isClaim && isInside(path, usual)));
    if (!holdsFile) continue;
    const files = entriesOf(graph, workload, "ConfigMap", volume?.written.get("configMap", "name"));
    const texts = Array.from(files?.values() ?? [undefined], (file) => file?.text);
    if (texts.some((text) => text !== undefined && configuration.key.test(text))) return { movesData: true };
    if (texts.includes(undefined)) unread ??= pathValue;
  }
  return { unread };
}
