import type { Value } from "../../source/value";
import { commandLineOf, type CommandLine, type Program } from "../script/command-line";

const HELM: Program = {
  name: /(^|[/.])helm3?(\.exe)?$|^\$(\w+_)?HELM(_(BIN\w*|CMD|EXE))?__[\da-f]{8}$/,
  launchers: /^(sudo|env|command|exec|time|timeout|retry|microk8s|eval|aws-vault|mise)$/,
  longNames: new Map(Object.entries({ n: "namespace", f: "values", o: "output", l: "labels" })),
  flagsWithValues: new Set([
    ..."set set-string set-file set-json set-literal repo version timeout description name name-template".split(" "),
    ..."history-max post-renderer post-renderer-args username password ca-file cert-file key-file keyring".split(" "),
    ..."kube-context kubeconfig kube-token kube-apiserver kube-as-user kube-as-group kube-ca-file cascade".split(" "),
    ..."kube-tls-server-name registry-config repository-cache repository-config burst-limit qps".split(" "),
  ]),
};

/** Nothing for any other program. */
export function helmCommandOf(words: readonly Value[]): CommandLine | undefined {
  const line = commandLineOf(words, HELM);
  // The plugin helm-secrets passes its arguments on.
  return line?.operands[0]?.text === "secrets" ? { ...line, operands: line.operands.slice(1) } : line;
}
