import { shellWord } from "./quoting";
import { destinationOf, type MoveRequest } from "./request";
import CHECKS from "./shell/checks.sh";
import SHARED_STEPS from "./shell/shared.sh";
import SUPPORT from "./shell/support.sh";
import { procedureOf } from "./steps";
import type { Procedure } from "./steps/step";

/** The text of move.sh. What the manifests say enters it in the assignments at its top, and nowhere else. */
export function moveScript(request: MoveRequest): string {
  const procedure = procedureOf(request);
  return `#!/usr/bin/env bash
# Written by Claimcheck. README.md says what this does, and gives the reason for each step.
#
# Each step looks at the cluster first and does only what is still to do, so after an
# interruption, run the script again. It never forces and never removes a finalizer.
set -euo pipefail

${assignments(request, procedure).join("\n")}

${[mainOf(procedure), ...procedure.shell, SHARED_STEPS, CHECKS, SUPPORT].join("\n")}
main "$@"
`;
}

function assignments(request: MoveRequest, { settings, options }: Procedure): string[] {
  const { claim, companions, arrivals = [], namespace, target } = request;
  const list = (words: readonly string[]) => `(${words.map(shellWord).join(" ")})`;
  const namesOf = (isNumbered: boolean) =>
    companions.filter((one) => one.isNumbered === isNumbered).map(({ name }) => name);
  return [
    `CLAIMS=${list([claim, ...namesOf(false)])}`,
    `NUMBERED=${list(namesOf(true))} # Every claim of such a name, a dash and an ordinal goes along.`,
    `OLD_NAMES=${list(arrivals.map(({ name }) => name))} # Those that are renamed, each with its new name and its patch below.`,
    `NEW_NAMES=${list(arrivals.map(({ newName }) => newName))}`,
    `ARRIVALS=${list(arrivals.map(({ patch }) => JSON.stringify(patch)))}`,
    `NAMESPACE=${shellWord(namespace ?? "")}${namespace === undefined ? " # that of the kubectl context, unless --namespace is given" : ""}`,
    ...Object.entries({ NEW_NAMESPACE: target.namespace ?? "", DESTINATION: destinationOf(target), ...settings }).map(
      ([name, value]) => `${name}=${shellWord(value)}`,
    ),
    `OWN_OPTIONS='${options.join("\n")}'`,
  ];
}

function mainOf({ rounds }: Procedure): string {
  const all = rounds.flatMap(({ steps }) => steps);
  const body = (lines: readonly string[]) => `{\n${lines.map((line) => `  ${line}\n`).join("")}}\n`;
  const main = ['read_options "$@"', "choose_cluster", "check_everything", "confirm"];
  return [
    `main() ${body([...main, ...rounds.map(({ of }, index) => `${of} round_${index + 1}`), "finish"])}`,
    ...rounds.map(
      ({ steps }, index) =>
        `round_${index + 1}() ${body(steps.map((step) => `step ${all.indexOf(step) + 1} '${step.title}.' ${step.check} ${step.action}`))}`,
    ),
  ].join("\n");
}
