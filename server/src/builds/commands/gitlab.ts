import { Mapping, Sequence, type Value } from "../../source/value";
import { mergeValues } from "../helm/values";
import { field, itemsAt } from "../kustomize/values";
import { unknownWord } from "../unknown-words";
import { combinationsOf, scriptOf, type Job } from "./jobs";
import { Shell } from "./shell";

export const isGitLabPath = (path: string): boolean => /(gitlab-ci[^/]*|\/\.gitlab(-ci)?\/.+)\.ya?ml$/.test(path);

const MOST_LEVELS = 11;

/** A hidden job counts too where this file does not use it, since another may. */
export function gitLabJobs(pipeline: Value, repository: string): Job[] {
  const listOf = (value: Value | undefined) => (value instanceof Sequence ? value.items : value ? [value] : []);
  const extended = (job: Value | undefined, above: readonly (Value | undefined)[] = []): Value | undefined =>
    above.includes(job) || above.length > MOST_LEVELS
      ? undefined
      : [
          ...listOf(field(job, "extends")).map(({ text = "" }) => extended(field(pipeline, text), [...above, job])),
          job,
        ].reduce(mergeValues, undefined);
  const linesOf = (value: Value | undefined, above: readonly (Value | undefined)[] = []): Value[] => {
    if (!(value instanceof Sequence)) return value?.text === undefined ? [] : [value];
    if (above.includes(value) || above.length > MOST_LEVELS) return [];
    // `!reference [.setup, script]`
    const target = value.items.length > 1 && above.length > 0 ? pipeline.get(...value.strings) : undefined;
    return (target && value.strings.length > 1 ? [target] : value.items).flatMap((item) =>
      linesOf(item, [...above, value]),
    );
  };
  const jobs = [...pipeline.entries].flatMap(([name, written]) => {
    const job = written instanceof Mapping && name !== "default" ? extended(written) : undefined;
    const inherited = (key: string) =>
      field(job, key) ?? field(field(pipeline, "default"), key) ?? field(pipeline, key);
    const parts = ["before_script", "script", "after_script"].map(inherited);
    const lines = parts.flatMap((part) => linesOf(part && new Sequence(part.origin, [part])));
    return job && field(job, "script")
      ? { name, job, lines, uses: ["image", "services"].flatMap((key) => inherited(key) ?? []) }
      : [];
  });
  const isHidden = ({ name }: { name: string }) => name.startsWith(".");
  const used = new Set(
    jobs.filter((job) => !isHidden(job)).flatMap(({ lines }) => lines.map(({ origin }) => origin.start)),
  );
  return jobs
    .filter((one) => !isHidden(one) || linesOf(field(one.job, "script")).some(({ origin }) => !used.has(origin.start)))
    .flatMap(({ name, job, lines, uses }) => {
      const rows = itemsAt(field(job, "parallel"), "matrix").flatMap(
        ({ entries }) => combinationsOf(new Map(Array.from(entries, ([key, list]) => [key, listOf(list)]))) ?? [],
      );
      return (rows.length > 0 ? rows : [new Map<string, Value>()]).map((row) => {
        const shell = new Shell(variablesOf(pipeline, job, row, repository), repository);
        for (const line of lines) shell.run(scriptOf(line));
        return { name, ran: shell.finish(), uses };
      });
    });
}

function variablesOf(pipeline: Value, job: Value, row: ReadonlyMap<string, Value>, repository: string) {
  const environment = field(job, "environment");
  const written = new Map<string, Value | undefined>([
    ["CI_ENVIRONMENT_NAME", field(environment, "name") ?? environment],
    ...[pipeline, job].flatMap((holder) => [...(field(holder, "variables")?.entries ?? [])]),
    ...row,
  ]);
  // One that a rule sets depends on which rule matches.
  const rules = [...itemsAt(field(pipeline, "workflow"), "rules"), ...itemsAt(job, "rules")];
  const known = new Map([
    ["CI_PROJECT_DIR", repository],
    ["PWD", repository],
  ]);
  const valueOf = (name: string): string => {
    const given = written.get(name);
    if (!known.has(name)) {
      known.set(name, unknownWord(name));
      const text = (field(given, "value") ?? given)?.text?.replace(/\$\{?([A-Za-z_]\w*)\}?/g, (_, inner: string) =>
        valueOf(inner),
      );
      const others = rules.flatMap((rule) => field(field(rule, "variables"), name) ?? []);
      if (others.length > 0 || (text?.length ?? 0) > MOST_LENGTH) known.set(name, unknownWord(name, text, others));
      else if (text !== undefined) known.set(name, text);
    }
    return known.get(name) ?? "";
  };
  const ofRules = rules.flatMap((rule) => [...(field(rule, "variables")?.entries.keys() ?? [])]);
  const names = [...known.keys(), ...ofRules, ...[...written].flatMap(([name, value]) => (value ? name : []))];
  return new Map(names.map((name) => [name, [valueOf(name)]]));
}

const MOST_LENGTH = 10_000;
