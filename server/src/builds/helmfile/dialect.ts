import { dirname, join, resolve } from "node:path/posix";
import { wholeText } from "../../source/documents";
import type { Parsed } from "../../source/parse";
import { Scalar, Unknown, type Value } from "../../source/value";
import { isGoTemplatePath } from "../../files/languages";
import { goMatcher } from "../go-match";
import { childOf, isOpaque, textOf, type Datum } from "../go-template/data";
import type { Dialect } from "../go-template/execute";
import { Template } from "../go-template/render";
import { isRemote } from "../kustomize/locate";
import { Unevaluable } from "../kustomize/values";
import type { Reader } from "../reader";

/** helmfile's own functions, for a template in `folder`. Those that run a program or read the environment stay unknown. */
export function helmfileDialect(folder: string, reader: Reader): Dialect {
  const pathOf = (datum: Datum) => resolve(folder, textOf(datum));
  const valueAt = (path: Datum, datum: Datum) => textOf(path).split(".").filter(Boolean).reduce(childOf, datum);
  return {
    functions: {
      get: (args) => valueAt(args[0], args.at(-1)) ?? (args.length > 2 ? args[1] : undefined),
      getOrNil: ([path, datum]) => valueAt(path, datum),
      readFile([path], at) {
        const source = reader.file(pathOf(path))?.source;
        return source ? wholeText(source) : new Unknown(at);
      },
      isFile: ([path], at) => new Scalar(at, reader.file(pathOf(path)) !== undefined),
      isDir: ([path], at) => new Scalar(at, reader.list(pathOf(path)) !== undefined),
    },
  };
}

/** A string with its actions filled in. Throws `Unevaluable`. */
export const filledIn = (value: Value, data: Value, dialect: Dialect): Value =>
  value.text?.includes("{{") ? Template.inValue(value, dialect).toText(data) : value;

/** The files that a path or a glob names. Throws `Unevaluable` where that is not known. */
export function pathsNamedBy(written: Value, folder: string, reader: Reader): string[] {
  const { text = "", origin } = written;
  if (isRemote(text)) throw new Unevaluable(`"${text}" is remote and is not fetched`, origin, "remote-resource");
  if (text === "" || isOpaque(written))
    throw new Unevaluable("one of its paths is not known", origin, "unknown-values");
  if (!/[*?[]/.test(text)) return [resolve(folder, text)];
  return resolve(folder, text)
    .split("/")
    .slice(1)
    .reduce(
      (parents, step) =>
        parents.flatMap((parent) =>
          (/[*?[]/.test(step) ? (reader.list(parent) ?? []).filter(goMatcher(step)) : [step]).map((name) =>
            join(parent, name),
          ),
        ),
      ["/"],
    )
    .filter((path) => reader.file(path));
}

/** The documents of a file of values, which is a template if its name says so. Nothing if there is no such file. */
export function documentsAt(path: string, data: Value, reader: Reader): Value[] | undefined {
  const file = reader.file(path);
  if (!file || !isGoTemplatePath(path)) return file?.documents.map(valueOrThrow);
  const { source } = file;
  return Template.inSpan(
    { source, start: 0, end: source.text.length },
    helmfileDialect(dirname(path), reader),
  ).toDocuments(data);
}

export function valueOrThrow({ value, error }: Parsed): Value {
  if (value) return value;
  const { start, end } = error.at;
  throw new Unevaluable(
    `it is not valid YAML: ${error.reason}`,
    { document: error.at, start, keyStart: start, end, indirect: true },
    "invalid-manifest",
  );
}
