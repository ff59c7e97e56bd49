import { basename, dirname } from "node:path/posix";
import { distinctBy } from "../../source/collections";
import { wholeText } from "../../source/documents";
import type { SourceText } from "../../source/text";
import { Scalar, type Value } from "../../source/value";
import { couldBeEqual } from "../../kubernetes/object";
import { hostLanguageOf } from "../../files/languages";
import type { ManifestFile } from "../../files/manifest-file";
import { recipeOfRelease, type Declaration } from "../helm/declared";
import { canonicalDigestOf } from "../inputs";
import { field, Unevaluable } from "../kustomize/values";
import type { Reader } from "../reader";
import type { Recipe } from "../recipe";
import { ScriptTooLarge } from "../script/steps";
import { hasUnknownWord } from "../unknown-words";
import { DEPLOYS } from "../unread-sources";
import { flagOf, isDryRun } from "../script/command-line";
import { isPipelinePath } from "./deletions";
import { isWorkflowPath, workflowJobs } from "./github";
import { gitLabJobs } from "./gitlab";
import { helmCommandOf } from "./helm-command";
import { scriptJob, type Job } from "./jobs";
import { variablesOf, environmentsOf, installedBy, type Call } from "./releases";

export const runsHelm = (source: SourceText): boolean =>
  (isPipelinePath(source.path) || hostLanguageOf(source) === "shell") &&
  /helm/i.test(source.text) &&
  /\s(install|upgrade|uninstall|delete)\b|\buses:.*helm/i.test(source.text);

/** A command that installs or uninstalls one release. */
interface ReleaseCommand extends Pick<Declaration, "name" | "namespace" | "cluster"> {
  readonly job: Job;
  readonly call: Call;
  readonly variant: string;
  /** Nothing for an uninstall. */
  readonly install: ReturnType<typeof installedBy> | undefined;
}

export function commandReleases(paths: readonly string[], reader: Reader): Recipe[] {
  const files = paths.flatMap((path) => reader.file(path) ?? []).map((file) => readFile(file, reader));
  const changes = files.flatMap((file) => file.changes);
  const isSame = (a: ReleaseCommand, b: ReleaseCommand) =>
    a.name?.text === b.name?.text &&
    couldBeEqual(a.namespace?.text, b.namespace?.text) &&
    couldBeEqual(a.cluster, b.cluster);
  const uninstalls = changes.filter(({ install }) => !install);
  const surely = (one: ReleaseCommand, side: 1 | -1) =>
    uninstalls.find(
      (other) =>
        other.job === one.job &&
        !other.call.ran.isConditional &&
        isSame(one, other) &&
        Math.sign(one.job.ran.indexOf(other.call.ran) - one.job.ran.indexOf(one.call.ran)) === side,
    );
  const installs = changes.filter((one) => one.install && !surely(one, 1));
  const recipeOf = (
    { call, name, namespace, cluster, variant, install }: ReleaseCommand,
    release: Declaration["release"],
  ) =>
    recipeOfRelease({
      tool: "command",
      noun: "release",
      at: new Scalar(call.ran.at, ""),
      contents: () => {
        throw new Unevaluable("it is uninstalled", call.ran.at);
      },
      ...install,
      name,
      namespace,
      cluster,
      variant: `${variant}:${install?.variant ?? ""}`,
      release: { ...install?.release, ...release },
    });
  // An uninstall that stands beside an install is a way of tearing down, which someone has to choose.
  const installed = installs.map((one) =>
    recipeOf(one, {
      uninstalledFirstAt: surely(one, -1)?.name,
      canBeUninstalled: uninstalls.some((other) => isSame(one, other)),
    }),
  );
  const uninstalled = uninstalls
    .filter((one) => !installs.some((other) => isSame(one, other)))
    .map((one) => recipeOf(one, { switchedOffAt: one.name }));
  return [...installed, ...uninstalled, ...files.flatMap(({ unread }) => unread)];
}

function readFile(file: ManifestFile, reader: Reader): { changes: ReleaseCommand[]; unread: Recipe[] } {
  const { source } = file;
  const whole = (why: string) => ({
    changes: [],
    unread: [{ ...unreadRecipe(wholeText(source), 0, why, file), standsForSeveral: true }],
  });
  if (/\/(e2e|examples|testdata)\//.test(source.path.slice(reader.layout.rootOf(source.path)?.length)))
    return { changes: [], unread: [] };
  try {
    const jobs = jobsIn(file, reader.layout.boundaryOf(dirname(source.path)));
    if (!jobs) return whole("it is not valid YAML");
    const unfollowed = distinctBy(
      jobs.filter((job) => !makesOwnCluster(job)).flatMap(unfollowedIn),
      ({ origin, text }) => [origin.start, text].join(),
    );
    return {
      changes: jobs.flatMap((job) => changesIn(job, `${basename(source.path)}:${job.name}`, reader)),
      unread: unfollowed.map((at, turn) => unreadRecipe(at, turn, "what this step deploys is not followed", at)),
    };
  } catch (error) {
    if (!(error instanceof ScriptTooLarge)) throw error;
    return whole(`it has more than the limit of ${error.message}`);
  }
}

function jobsIn(file: ManifestFile, repository: string): Job[] | undefined {
  const { source } = file;
  if (hostLanguageOf(source) === "shell") return [scriptJob(source, repository)];
  if (file.documents.some(({ error }) => error)) return undefined;
  const jobsOf = isWorkflowPath(source.path) ? workflowJobs : gitLabJobs;
  return file.documents.flatMap(({ value }) => (value ? jobsOf(value, repository) : []));
}

const lineOf = (words: readonly Value[]) => words.map(({ text }) => text).join(" ");

const STARTS_CLUSTER =
  /(^|[/\s$])(kind\S* create cluster|k3d\S* cluster create|minikube\S* (\S+ )*start|ctlptl apply)\b/i;
const CLUSTER_ACTION = /(\/|-)(kind|k3d|k3s|minikube|microk8s)\b/i;
const LOCAL_CONTEXT = /^(kind-|k3d-|minikube$|docker-desktop$)/;

const makesOwnCluster = ({ ran, uses }: Job) =>
  ran.some(({ words, isConditional }) => !isConditional && !isMessage(words) && STARTS_CLUSTER.test(lineOf(words))) ||
  uses.some((one) => CLUSTER_ACTION.test(field(one, "uses")?.text ?? ""));

const isMessage = ([program]: readonly Value[]) =>
  /^(echo|printf|cat|grep|log\w*|info|warn\w*|error|die)$/.test(program?.text ?? "");

/** What deploys in some other way, such as helm behind ssh or inside an action. */
function unfollowedIn({ ran, uses }: Job): Value[] {
  const commands = ran.flatMap(({ at, words, input }) => {
    const text = `${lineOf(words)} ${/^(ssh|bash|sh)$/.test(words[0]?.text ?? "") ? input : ""}`;
    return !helmCommandOf(words) && !isMessage(words) && DEPLOYS.test(text) ? new Scalar(at, text) : [];
  });
  const actions = uses.flatMap((step) => {
    const settings = field(step, "with");
    const text = JSON.stringify(settings ?? {});
    const namesChart = /helm/i.test(field(step, "uses")?.text ?? "") && /"(release[\w-]*|namespace)":/i.test(text);
    return settings && (namesChart || DEPLOYS.test(text)) ? new Scalar(settings.origin, text) : [];
  });
  return [...commands, ...actions];
}

function unreadRecipe(at: Value, turn: number, why: string, inputs: unknown): Recipe {
  return recipeOfRelease({
    tool: "command",
    noun: "deployment in",
    at,
    name: new Scalar(at.origin, basename(at.origin.document.source.path)),
    namespace: undefined,
    cluster: undefined,
    variant: String(turn),
    contents: () => {
      throw new Unevaluable(why, at.origin);
    },
    inputs: () => ({ inputs: canonicalDigestOf(inputs) }),
  });
}

function changesIn(job: Job, variant: string, reader: Reader): ReleaseCommand[] {
  let aliases = new Map<string, string>();
  let context: string | undefined;
  let namespace: string | undefined;
  const changes = job.ran.flatMap((ran): ReleaseCommand[] => {
    context = /\bkubectl config use-context (\S+)$/.exec(lineOf(ran.words))?.[1] ?? context;
    namespace =
      /\bkubectl config set-context .*--namespace[= ](\S+)|^kubens (\S+)/.exec(lineOf(ran.words))?.slice(1).join("") ??
      namespace;
    const command = helmCommandOf(ran.words);
    const [verb = "", ...rest] = command?.operands.map(({ text = "" }) => text) ?? [];
    if (!command || isDryRun(command) || flagOf(command, "help")) return [];
    if (verb === "repo" && rest[0] === "add") aliases = new Map([...aliases, [rest[1] ?? "", rest[2] ?? ""]]);
    const call = { ...command, ran, aliases, context, job: job.ran };
    const implied = ran.namespace ?? namespace;
    const placeOf = (one: Call, environment?: string) => {
      const named = flagOf(one, "kube-context")?.text ?? one.context;
      const cluster = named === undefined || hasUnknownWord(named) ? environment : named;
      return {
        job,
        call: one,
        variant,
        cluster,
        namespace: flagOf(one, "namespace") ?? (implied === undefined ? undefined : new Scalar(ran.at, implied)),
      };
    };
    if (/^(uninstall|delete|del|un)$/.test(verb))
      return call.operands.slice(1).map((name) => ({ ...placeOf(call), name, install: undefined }));
    if (verb !== "install" && verb !== "upgrade") return [];
    return environmentsOf(call, reader).map((environment) => {
      const install = installedBy(environment.call, variablesOf(call), reader);
      return { ...placeOf(environment.call, environment.name), name: install.name, install };
    });
  });
  const isTest = makesOwnCluster(job);
  // A script often has one command to install a release, and its twin to upgrade it.
  return distinctBy(
    changes.filter(({ call }) => {
      const named = flagOf(call, "kube-context")?.text ?? call.context;
      return named === undefined || hasUnknownWord(named) ? !isTest : !LOCAL_CONTEXT.test(named);
    }),
    (one) =>
      one.install
        ? JSON.stringify([one.cluster, one.call.ran.folder, one.call.operands.slice(1), one.call.flags])
        : one,
  );
}
