import { isAbsolute, join } from "node:path/posix";
import { isSameValue, Mapping, Sequence, type Value } from "../../source/value";
import { field, itemsAt } from "../kustomize/values";
import { unknownWord } from "../unknown-words";
import { combinationsOf, scriptOf, type Job } from "./jobs";
import { Shell, type Ran, type Script } from "./shell";

export const isWorkflowPath = (path: string): boolean =>
  /\/\.(github|gitea|forgejo)\/(workflows\/[^/]+|actions\/.+\/action)\.ya?ml$/.test(path);

const EXPRESSION = /\$\{\{(.*?)\}\}/gs;

/** The jobs of a workflow, once for each row of their matrix. A composite action is one job. */
export function workflowJobs(workflow: Value, repository: string): Job[] {
  const action = field(workflow, "runs");
  const jobs = action ? [["", action] as const] : [...(field(workflow, "jobs")?.entries ?? [])];
  return jobs.flatMap(([name, job]) =>
    rowsOf(field(field(job, "strategy"), "matrix")).map((row) => ({
      name,
      ran: commandsOf(workflow, job, row, repository),
      uses: itemsAt(job, "steps").filter((step) => field(step, "uses")),
    })),
  );
}

type Row = ReadonlyMap<string, Value>;

function rowsOf(matrix: Value | undefined): Row[] {
  const axes = [...(matrix?.entries ?? [])].filter(
    ([key, list]) => !/^(in|ex)clude$/.test(key) && list instanceof Sequence,
  );
  const agrees = (row: Row, entry: Value) =>
    [...entry.entries].every(
      ([key, value]) => axes.every(([axis]) => axis !== key) || isSameValue(value, row.get(key)),
    );
  const product = axes.length > 0 ? combinationsOf(new Map(axes.map(([key, { items }]) => [key, items]))) : [];
  const originals = (product ?? []).filter((row) => !itemsAt(matrix, "exclude").some((entry) => agrees(row, entry)));
  const added = itemsAt(matrix, "include").flatMap((entry) => {
    const extended = originals.filter((row) => agrees(row, entry));
    for (const row of extended) for (const [key, value] of entry.entries) row.set(key, value);
    return extended.length > 0 ? [] : [entry.entries];
  });
  const rows = [...originals, ...added];
  return product && rows.length > 0 ? rows : [new Map()];
}

function commandsOf(workflow: Value, job: Value, row: Row, repository: string): Ran[] {
  const shared = new Map([["GITHUB_WORKSPACE", repository]]);
  const filled = (text: string, env: ReadonlyMap<string, string>): string =>
    text.replace(EXPRESSION, (_, written: string) => {
      const expression = written.trim();
      const valueOf = (name: string) => {
        const [context, key = "", ...path] = name.split(".");
        if (name === "github.workspace") return repository;
        return context === "env" ? env.get(key) : context === "matrix" ? row.get(key)?.get(...path)?.text : undefined;
      };
      const known = /^[\w.-]+$/.test(expression) ? valueOf(expression) : undefined;
      return known?.includes("${{") === false
        ? known
        : unknownWord(expression, (expression.match(/[\w.-]+/g) ?? []).map(valueOf));
    });
  const withEnv = (env: Map<string, string>, holder: Value) => {
    const outer = new Map(env);
    for (const [name, { text = "" }] of field(holder, "env")?.entries ?? []) env.set(name, filled(text, outer));
    return env;
  };
  withEnv(withEnv(shared, workflow), job);

  return itemsAt(job, "steps").flatMap((step) => {
    const run = field(step, "run");
    if (!(step instanceof Mapping) || run?.text === undefined || field(step, "if")?.text === "false") return [];
    const env = withEnv(new Map(shared), step);
    const [folder = "."] = [step, ...[job, workflow].map((holder) => field(field(holder, "defaults"), "run"))].flatMap(
      (holder) => field(holder, "working-directory")?.text ?? [],
    );
    const start = filled(folder, env);
    env.set("PWD", isAbsolute(start) ? start : join(repository, start));
    const shell = new Shell(new Map(Array.from(env, ([name, value]) => [name, [value]])), repository);
    shell.run(withExpressions(scriptOf(run), (text) => filled(text, env)));
    const ran = shell.finish();
    for (const { words, isConditional } of ran) {
      const [, name, value = ""] =
        (words[0]?.text === "GITHUB_ENV" && /^(\w+)=(.*)$/s.exec(words.at(-1)?.text ?? "")) || [];
      if (name)
        shared.set(name, isConditional || field(step, "if") ? unknownWord(name, shared.get(name), value) : value);
    }
    return field(step, "if") ? ran.map((one) => ({ ...one, isConditional: true })) : ran;
  });
}

/** The shell would trip over `${{ }}`, so it gets a word of the same length in its place. */
function withExpressions(script: Script, fill: (expression: string) => string): Script {
  const expressions: string[] = [];
  const text = script.text.replace(EXPRESSION, (expression) =>
    `\uE000${expressions.push(expression) - 1}`.padEnd(expression.length, "\uE001"),
  );
  const literal = (part: string) =>
    part.replace(/\uE000(\d+)\uE001*/g, (_, index) => fill(expressions[Number(index)] ?? ""));
  // A heredoc is read from the file, where it still has them.
  return { text, literal, originOf: script.originOf };
}
