import { Scalar, type Value } from "../../source/value";

/** A command line of helm. */
export interface HelmCommand {
  /** The verb comes first. */
  readonly operands: readonly Value[];
  /** By their long names, in order. */
  readonly flags: readonly (readonly [name: string, value: Value])[];
}

const PROGRAM = /(^|[/.])helm3?(\.exe)?$|^\$(\w+_)?HELM(_(BIN\w*|CMD|EXE))?__[\da-f]{8}$/;
/** What may stand before it. */
const LAUNCHERS = /^(sudo|env|command|exec|time|timeout|retry|microk8s|eval|aws-vault|mise)$/;

const LONG_NAMES: Readonly<Record<string, string>> = { n: "namespace", f: "values", o: "output", l: "labels" };
const FLAGS_WITH_VALUES = new Set([
  ...Object.values(LONG_NAMES),
  ..."set set-string set-file set-json set-literal repo version timeout description name name-template".split(" "),
  ..."history-max post-renderer post-renderer-args username password ca-file cert-file key-file keyring".split(" "),
  ..."kube-context kubeconfig kube-token kube-apiserver kube-as-user kube-as-group kube-ca-file cascade".split(" "),
  ..."kube-tls-server-name registry-config repository-cache repository-config burst-limit qps".split(" "),
]);

/** Nothing for any other program. */
export function helmCommandOf(words: readonly Value[]): HelmCommand | undefined {
  const program = words.findIndex(({ text = "" }) => PROGRAM.test(text));
  if (program === -1 || (program > 0 && !LAUNCHERS.test(words[0]?.text ?? ""))) return undefined;
  const rest = words.slice(program + 1);
  const operands: Value[] = [];
  const flags: [string, Value][] = [];
  for (let word = rest.shift(); word; word = rest.shift()) {
    const [, long, short, attached] = /^(?:--([\w-]+)|-(\w))(?:=?(.+))?$/s.exec(word.text ?? "") ?? [];
    const name = long ?? (short && (LONG_NAMES[short] ?? short));
    if (!name) {
      operands.push(word);
      continue;
    }
    const next = attached === undefined && FLAGS_WITH_VALUES.has(name) ? rest.shift() : undefined;
    const origin = next ? { ...next.origin, keyStart: word.origin.start } : word.origin;
    flags.push([name, new Scalar(origin, attached ?? next?.text ?? "true")]);
  }
  // The plugin helm-secrets passes its arguments on.
  return { operands: operands.slice(operands[0]?.text === "secrets" ? 1 : 0), flags };
}

export const flagOf = ({ flags }: HelmCommand, name: string): Value | undefined =>
  flags.findLast(([other]) => other === name)?.[1];
