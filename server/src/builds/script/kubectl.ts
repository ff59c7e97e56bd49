import { Scalar, type Value } from "../../source/value";
import { flagOf, commandLineOf, type CommandLine, type Program } from "./command-line";
import type { Target } from "./steps";

/** A command line of kubectl or oc, with its verb taken off the operands. */
export interface Invocation extends CommandLine {
  readonly verb: string;
}

const KUBECTL: Program = {
  name: /(^|[/.])(kubectl|oc)(\.exe)?$|^\$(\w+_)?(KUBECTL|OC)(_\w+)?$/i,
  // `$` is a tutorial's prompt.
  launchers: /^(\$|sudo|env|command|exec|timeout|microk8s|minikube|k3s|k0s)$/,
  longNames: new Map(
    Object.entries({
      n: "namespace",
      f: "filename",
      l: "selector",
      o: "output",
      p: "patch",
      s: "server",
      c: "container",
      k: "kustomize",
      v: "v",
    }),
  ),
  flagsWithValues: new Set([
    ..."as cluster context kubeconfig request-timeout token user current-replicas replicas".split(" "),
    ..."field-manager field-selector for grace-period patch-file timeout type min max cpu-percent name".split(" "),
  ]),
};

/** Nothing for any other program. */
export function invocationOf(words: readonly Value[]): Invocation | undefined {
  const line = commandLineOf(words, KUBECTL);
  return line && { ...line, verb: line.operands[0]?.text ?? "", operands: line.operands.slice(1) };
}

/** `deploy/web`, `deployment web api` and `pvc,pod -l app=web`. */
export function targetsOf(line: Invocation): Target[] {
  const { operands } = line;
  const [type, ...names] = operands;
  if (!type) return [];
  const part = ({ origin }: Value, text: string) => new Scalar(origin, text);
  if (type.text?.includes("/")) {
    return operands.flatMap((word) => {
      const [kind = "", name] = word.text?.split("/") ?? [];
      return name === undefined ? [] : { kind: part(word, kind), name: part(word, name) };
    });
  }
  const selector = flagOf(line, "selector");
  return (type.text?.split(",") ?? []).flatMap((text): Target[] => {
    const kind = part(type, text);
    return selector || flagOf(line, "all") ? [{ kind, selector }] : names.map((name) => ({ kind, name }));
  });
}

const SHORT_NAMES: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries({
    Deployment: ["deploy", "all"],
    StatefulSet: ["sts", "all"],
    DaemonSet: ["ds", "all"],
    ReplicaSet: ["rs", "all"],
    ReplicationController: ["rc", "all"],
    DeploymentConfig: ["dc", "all"],
    Job: ["all"],
    CronJob: ["cj", "all"],
    Pod: ["po", "all"],
    Service: ["svc", "all"],
    HorizontalPodAutoscaler: ["hpa", "all"],
    PersistentVolumeClaim: ["pvc"],
    PersistentVolume: ["pv"],
    StorageClass: ["sc"],
    PodDisruptionBudget: ["pdb"],
    Namespace: ["ns", "project"],
  }),
);

/** Whether kubectl takes a word such as `deploy` or `deployments.apps` to cover this kind. */
export function namesKind({ text = "" }: Value, kind: string): boolean {
  const [word = ""] = text.toLowerCase().split(".");
  const singular = kind.toLowerCase();
  return [singular, `${singular}s`, `${singular}es`, ...(SHORT_NAMES.get(kind) ?? [])].includes(word);
}
