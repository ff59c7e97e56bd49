import { dirname } from "node:path/posix";
import { splitDocuments, wholeText } from "../../source/documents";
import { parseDocument } from "../../source/parse";
import type { SourceText, Span } from "../../source/text";
import { Mapping, Scalar, Sequence, Unknown, type Value } from "../../source/value";
import { isGoTemplatePath } from "../../files/languages";
import type { Dialect } from "../go-template/execute";
import { Template } from "../go-template/render";
import { mergeValues } from "../helm/values";
import { causedBy, emptyMapping, isNull, itemsAt, mappingOf, Unevaluable } from "../kustomize/values";
import type { Reader } from "../reader";
import { documentsAt, filledIn, helmfileDialect, pathsNamedBy, valueOrThrow } from "./dialect";

// From helmfile's pkg/app/desired_state_file_loader.go and pkg/state/create.go.

export const DEFAULT_ENVIRONMENT = "default";

/** One helmfile as one environment has it, with its bases. */
export class State {
  settings: Value;
  /** The bases that it was made from. */
  readonly bases: string[] = [];
  readonly folder: string;
  readonly dialect: Dialect;
  #defaults: Value | undefined;
  #values: Value | undefined;

  /** `overrides` is the values that a parent helmfile gives. Throws `Unevaluable`. */
  constructor(
    readonly source: SourceText,
    readonly environment: string,
    private readonly overrides: Value | undefined,
    private readonly reader: Reader,
  ) {
    this.folder = dirname(source.path);
    this.dialect = helmfileDialect(this.folder, reader);
    this.settings = emptyMapping(wholeText(source).origin);
    for (const span of splitDocuments(source)) {
      const own = this.read(span);
      const part = [...itemsAt(own, "bases").flatMap((base) => this.baseAt(base)), own].reduce(layered, undefined);
      this.takeValuesOf(part);
      // A later part replaces a list, where a later layer adds to it.
      this.settings = mergeValues(this.settings, part) ?? this.settings;
    }
  }

  /** What its templates see as `.Values`. */
  get values(): Value {
    return [this.#defaults, this.#values, this.overrides].reduce(mergeValues) ?? emptyMapping(this.settings.origin);
  }

  /** What its templates see as `.`. */
  get data(): Mapping {
    const { origin } = this.settings;
    const { values } = this;
    const scalar = (value: Value | undefined) => value ?? new Scalar(causedBy(origin), "");
    const kubeContext = scalar(this.settings.get("environments", this.environment, "kubeContext"));
    const name = new Scalar(causedBy(origin), this.environment);
    return mappingOf(origin, {
      Environment: mappingOf(origin, { Name: name, Values: values, KubeContext: kubeContext }),
      Values: values,
      StateValues: values,
      Namespace: scalar(this.settings.get("namespace")),
    });
  }

  /** The values that a list of files and mappings gives. One that is not there may be made by a pipeline. */
  valuesIn(entries: readonly Value[]): Value | undefined {
    const { data, dialect, folder, reader } = this;
    const documentsOf = (entry: Value) =>
      pathsNamedBy(filledIn(entry, data, dialect), folder, reader).flatMap(
        (path) => documentsAt(path, data, reader) ?? [],
      );
    return entries
      .flatMap((entry) => (entry instanceof Mapping ? entry : documentsOf(entry)))
      .reduce<Value | undefined>(mergeValues, undefined);
  }

  /** Before version 1, helmfile took every file for a template, whatever its name. */
  private read(span: Span): Value | undefined {
    const text = span.source.text.slice(span.start, span.end);
    const parsed = parseDocument(span);
    const isTemplate =
      text.includes("{{") &&
      (isGoTemplatePath(span.source.path) || !parsed.value || hasBareAction(parsed.value) || /\{\{ *`/.test(text));
    const documents = isTemplate ? Template.inSpan(span, this.dialect).toDocuments(this.data) : [valueOrThrow(parsed)];
    return documents.filter((one) => one instanceof Mapping).reduce<Value | undefined>(mergeValues, undefined);
  }

  private baseAt(written: Value): (Value | undefined)[] {
    return pathsNamedBy(filledIn(written, this.data, this.dialect), this.folder, this.reader).flatMap((path) => {
      const source = this.reader.file(path)?.source;
      if (!source) throw new Unevaluable(`its base "${written.text ?? ""}" is missing`, written.origin, "missing-file");
      this.bases.push(path);
      return splitDocuments(source).map((span) => this.read(span));
    });
  }

  private takeValuesOf(part: Value | undefined): void {
    const environment = part?.get("environments", this.environment);
    // Only the values of a file of secrets are encrypted, so its keys still show which are unknown.
    this.#values = mergeValues(
      this.#values,
      this.valuesIn([...itemsAt(environment, "values"), ...itemsAt(environment, "secrets")]),
    );
    this.#defaults = mergeValues(this.#defaults, this.valuesIn(itemsAt(part, "values")));
  }
}

const hasBareAction = (value: Value): boolean =>
  value instanceof Unknown || [...value.items, ...value.entries.values()].some(hasBareAction);

/** Mappings merge and lists add up. Of two scalars, the later wins. */
export function layered(base: Value | undefined, over: Value | undefined): Value | undefined {
  if (base instanceof Sequence && over instanceof Sequence) return over.withItems([...base.items, ...over.items]);
  if (!(base instanceof Mapping && over instanceof Mapping)) return over && !isNull(over) ? over : base;
  const entries = Array.from(
    over.entries,
    ([key, child]) => [key, layered(base.entries.get(key), child) ?? child] as const,
  );
  return new Mapping(over.origin, new Map([...base.entries, ...entries]));
}
