import { DEPLOYS } from "../unread-sources";
import { isWorkflowPath } from "./github";
import { isGitLabPath } from "./gitlab";

// Commands that delete, told by their words, so that one in a Makefile or a hook counts like one in a script.

/** A command that can delete a release, a claim or a namespace. */
export interface Deletion {
  readonly line: string;
  /** What it may name. Nothing where it takes all there is. */
  readonly words: readonly string[] | undefined;
}

const OF_ALL =
  /\bhelmfile\b.*\b(destroy|delete)\b|\bdelete\b.*\b(pvc|persistentvolumeclaims?)\b.*\s(--all|-l|--selector)\b/;
const OF_NAMED =
  /\bhelm\b.*\s(uninstall|delete|del|un)\s|\b(kubectl|oc)\b.*\sdelete\s(.*[\s,])?(pvc?|persistentvolume\w*|ns|namespaces?|project)\b|^args:.*\buninstall\b/;

export function deletionsIn(text: string): Deletion[] {
  const lines = text
    .replace(/\\\r?\n/g, " ")
    .split("\n")
    .map((line) => line.trim().replace(/\s+/g, " "));
  const valueOf = (name: string) =>
    new RegExp(`\\b${name}(?:=|: *)["']?(?:\\$\\{\\w+:-)?([\\w.-]+)`).exec(text)?.[1] ?? "";
  return lines
    .filter((line) => !/^(#|echo\b|printf\b)|--dry-run/.test(line) && (OF_ALL.test(line) || OF_NAMED.test(line)))
    .map((line) => {
      const filled = line.replace(/\$[{(]?(\w+)[})]?/g, (_, name: string) => valueOf(name) || "?");
      const words = filled
        .replace(/(\s|, )(-n|--namespace|--kube-context|--context)[=, ]+[^\s,]+/g, " ")
        .split(/[\s,/"'[\];]+/);
      return { line, words: OF_ALL.test(line) ? undefined : words };
    });
}

/** Whether a line gives one of these variables a value, as a shell, an env file or a pipeline does. */
export const setsOneOf = (variables: readonly string[], line: string): boolean =>
  Array.from(line.matchAll(/(?:^|[\s{,])(\w+) ?[:?]?[:=]/g)).some(([, name = ""]) => variables.includes(name));

export const isPipelinePath = (path: string): boolean => isWorkflowPath(path) || isGitLabPath(path);

export const deploys = (text: string): boolean =>
  DEPLOYS.test(text) || /\b(kubectl|helmfile)\b.*\b(apply|sync)\b|^releases:/m.test(text);
