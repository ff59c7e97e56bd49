import { join } from "node:path/posix";
import { difference } from "../../source/collections";
import type { Reader } from "../reader";
import { readValues } from "./values";

/** One release of a chart that nothing names, going by the values files beside it. */
export interface Environment {
  readonly name: string;
  /** The last wins. */
  readonly paths: readonly string[];
}

const NAMED = /^(?:values[-._](.+)|(.+)[-._]values)\.ya?ml$/;
const SHARED = /^(common|base|global|shared|all)$/;
const NOT_DEPLOYED = /(^|[-._])(secrets?|enc|sops|schema|examples?|samples?|template|lint)($|[-._])/;

/** `values-prod.yaml` and its like, each over any `values-common.yaml`. */
export function environmentsOf(chart: string, reader: Reader): Environment[] {
  const files = (reader.list(chart) ?? []).flatMap((file) => {
    const [, after, before] = NAMED.exec(file) ?? [];
    const name = after ?? before;
    return name === undefined || NOT_DEPLOYED.test(name) ? [] : { name, path: join(chart, file) };
  });
  // An environment may be called `base`, and its file then says so.
  const namesItself = ({ name, path }: (typeof files)[number]) =>
    [...(readValues(reader.file(path)?.source)?.entries.values() ?? [])].some(({ text }) => text === name);
  const own = files.filter((file) => !SHARED.test(file.name) || namesItself(file));
  const shared = difference(files, own).map(({ path }) => path);
  return own.map(({ name, path }) => ({ name, paths: [...shared, path] }));
}

/** Where production has no file of its own, the chart's defaults may be what it runs. */
export const isProduction = (name: string): boolean => /(^|[-._])(prod|production|prd|live)($|[-._\d])/i.test(name);
