import { basename, resolve } from "node:path/posix";
import { wholeText } from "../../source/documents";
import { Mapping, mapValues, Scalar, Unknown, type Value } from "../../source/value";
import { isGoTemplatePath } from "../../files/languages";
import { isManifestPath } from "../../config/discovery";
import { placeholderFor } from "../go-template/data";
import { chartNamedBy, recipeOfRelease, type Declaration } from "../helm/declared";
import { fits, type ChartRequest } from "../helm/find-chart";
import { readValues } from "../helm/values";
import type { ValuesSource } from "../helm/values-sources";
import { causedBy, field, itemsAt, mappingOf, textAt, Unevaluable } from "../kustomize/values";
import type { Reader } from "../reader";
import type { Recipe } from "../recipe";
import { documentsAt, filledIn, pathsNamedBy } from "./dialect";
import { layered, type State } from "./state";

// From helmfile's pkg/state/state_exec_tmpl.go, release.go and state.go.

/** The releases that one helmfile lists. `cluster` serves where nothing gives a `kubeContext`. */
export function releasesOf(state: State, cluster: string | undefined, variant: string, reader: Reader): Recipe[] {
  const { settings, environment } = state;
  const defaults = settings.get("helmDefaults");
  return itemsAt(settings, "releases").flatMap((entry) => {
    const release = new Release(withTemplates(entry, state), state, reader);
    if (release.isLeftOut) return [];
    const contexts = [settings, release.entry, settings.get("environments", environment), defaults].map((one) =>
      release.filled(field(one, "kubeContext")),
    );
    const installed = release.installed;
    const setting = (key: string) => release.entry.get(key) ?? defaults?.get(key);
    return recipeOfRelease({
      tool: "helmfile",
      noun: "helmfile release",
      at: entry,
      name: release.name,
      namespace: release.namespace,
      cluster: contexts.find((one) => one?.text)?.string ?? cluster,
      variant,
      release: {
        switchedOffAt: installed?.text === "false" ? installed : undefined,
        reusesValues: setting("reuseValues")?.isTrue,
        takesOwnership: setting("takeOwnership")?.isTrue,
        replacesAt: setting("force")?.isTrue ? setting("force") : undefined,
      },
      contents: () => release.contents(),
      inputs: () => ({ inputs: release.entry, paths: release.valuesFiles }),
    });
  });
}

function withTemplates(entry: Value, { settings }: State): Value {
  const inheriting = (own: Value, names: readonly Value[], trail: readonly string[]): Value => {
    const templates = names.map((one) => {
      const name = (field(one, "template") ?? one).text ?? "";
      const template = settings.get("templates", name);
      if (!template || trail.includes(name))
        throw new Unevaluable(`the template "${name}" is missing, or inherits from itself`, one.origin);
      const whole = inheriting(template, itemsAt(template, "inherit"), [...trail, name]);
      const except = field(one, "except")?.strings ?? [];
      return new Mapping(whole.origin, new Map([...whole.entries].filter(([key]) => !except.includes(key))));
    });
    return [...templates, own].reduce<Value | undefined>(layered, undefined) ?? own;
  };
  const named = itemsAt(entry, "inherit");
  const common = settings.get("defaultInherit");
  const unnamed = (common?.text ? [common] : (common?.items ?? [])).filter(({ text }) =>
    named.every((one) => textAt(one, "template") !== text),
  );
  return inheriting(entry, [...unnamed, ...named], []);
}

/** What changes a release's objects after helm has printed them, or adds to them. */
const NOT_FOLLOWED = [
  "strategicMergePatches",
  "jsonPatches",
  "transformers",
  "dependencies",
  "postRenderer",
  "forceNamespace",
];

class Release {
  readonly name: Value | undefined;
  readonly namespace: Value | undefined;
  #data: Value;

  constructor(
    readonly entry: Value,
    private readonly state: State,
    private readonly reader: Reader,
  ) {
    const names = ["name", "namespace", "chart"];
    const dataWith = ([Name, Namespace, Chart]: (Value | undefined)[]) =>
      state.data.with(
        "Release",
        mappingOf(entry.origin, {
          Name,
          Namespace: state.settings.get("namespace") ?? Namespace,
          Chart,
          Labels: entry.get("labels"),
        }),
      );
    this.#data = dataWith(names.map((key) => entry.get(key)));
    // Each of these may be made from the others.
    for (let pass = 0; pass < names.length; pass++)
      this.#data = dataWith(names.map((key) => this.filled(entry.get(key))));
    this.name = this.#data.get("Release")?.entries.get("Name");
    this.namespace = this.#data.get("Release")?.entries.get("Namespace");
  }

  filled(value: Value | undefined): Value | undefined {
    try {
      return value && filledIn(value, this.#data, this.state.dialect);
    } catch (error) {
      if (error instanceof Unevaluable) return new Scalar(error.at, placeholderFor(value?.text ?? ""));
      throw error;
    }
  }

  get installed(): Value | undefined {
    return this.filled(this.entry.get("installedTemplate") ?? this.entry.get("installed"));
  }

  /** Whether its condition is false, or its chart is a folder of manifests, which are read as they stand. */
  get isLeftOut(): boolean {
    const condition = this.filled(this.entry.get("conditionTemplate") ?? this.entry.get("condition"));
    const enabled = condition?.text?.endsWith(".enabled")
      ? this.state.values.get(...condition.text.split("."))
      : condition;
    const names = this.reader.list(resolve(this.state.folder, this.filled(this.entry.get("chart"))?.text ?? "."));
    return (
      (condition !== undefined && !enabled?.isTrue && !enabled?.isUnknown) ||
      (this.entry.get("chart") !== undefined &&
        names?.length !== undefined &&
        names.length > 0 &&
        !names.includes("Chart.yaml") &&
        names.some(isManifestPath))
    );
  }

  /** As far as they are known. */
  get valuesFiles(): string[] {
    const texts = ["valuesTemplate", "values", "secrets"]
      .flatMap((key) => itemsAt(this.entry, key))
      .map((one) => this.filled(one)?.text);
    return texts.flatMap((text) => (text ? resolve(this.state.folder, text) : []));
  }

  contents(): ReturnType<Declaration["contents"]> {
    const { entry, state, reader } = this;
    const at = this.filled(entry.get("chart"));
    if (!at) throw new Unevaluable("it names no chart", entry.origin);
    const chart = chartNamedBy(
      at,
      { version: this.filled(entry.get("version")), aliases: this.repositories },
      state.folder,
      reader,
    );
    const deeplyFilled = (key: string) =>
      itemsAt(entry, key).map((one) => mapValues(one, (part) => this.filled(part) ?? part));
    const values = [
      ...[...deeplyFilled("valuesTemplate"), ...itemsAt(entry, "values")].flatMap((one) => this.valuesIn(one)),
      ...itemsAt(entry, "secrets").flatMap((one) => this.hidden(one)),
      ...[...deeplyFilled("setTemplate"), ...itemsAt(entry, "set")].map((one) => this.setting(one, false)),
      ...itemsAt(entry, "setString").map((one) => this.setting(one, true)),
      ...NOT_FOLLOWED.flatMap((key) =>
        (entry.get(key)?.items.length ? itemsAt(entry, key) : [entry.get(key) ?? []].flat()).flatMap((one) =>
          this.hidden(one, key),
        ),
      ),
      ...(this.installed?.isUnknown ? this.hidden(this.installed, "installed") : []),
    ];
    const apiVersions = (entry.get("apiVersions") ?? state.settings.get("apiVersions"))?.strings;
    return {
      chart: "request" in chart ? { ...chart, request: this.locked(chart.request) } : chart,
      at,
      values,
      apiVersions,
    };
  }

  private get repositories(): Map<string, string> {
    return new Map(
      itemsAt(this.state.settings, "repositories").map((one) => {
        const url = textAt(one, "url");
        return [textAt(one, "name"), field(one, "oci")?.isTrue ? url.replace(/^(oci:\/\/)?/, "oci://") : url];
      }),
    );
  }

  private locked(request: ChartRequest): ChartRequest {
    const { source, settings, folder } = this.state;
    const path = resolve(
      folder,
      settings.get("lockFilePath")?.text ?? basename(source.path).replace(/\.ya?ml(\.gotmpl)?$/, ".lock"),
    );
    const locks = itemsAt(readValues(this.reader.file(path)?.source), "dependencies").filter(
      (one) => textAt(one, "name") === request.name,
    );
    return {
      ...request,
      version:
        locks.map((one) => textAt(one, "version")).find((version) => fits(version, request.version)) ?? request.version,
    };
  }

  private valuesIn(written: Value): ValuesSource[] {
    if (written instanceof Mapping) return [{ type: "inline", value: written }];
    const { entry, state, reader } = this;
    const isOptional =
      ((entry.get("missingFileHandler") ?? state.settings.get("missingFileHandler"))?.text ?? "Error") !== "Error";
    return pathsNamedBy(this.filled(written) ?? written, state.folder, reader).flatMap((path): ValuesSource[] => {
      const documents = isGoTemplatePath(path) ? documentsAt(path, this.#data, reader) : undefined;
      return documents ? documents.map((value) => ({ type: "inline", value })) : [{ type: "file", path, isOptional }];
    });
  }

  private hidden(written: Value, key?: string): ValuesSource[] {
    const text = this.filled(written)?.text;
    const isFile = text !== undefined && (key === undefined || /Patches$|^transformers$/.test(key));
    const name = isFile
      ? `"${text}"`
      : `${key ?? "secrets"} ${itemsAt(this.entry, key ?? "secrets").indexOf(written) + 1 || ""}`.trim();
    return [
      isFile ? { type: "secret", name, path: resolve(this.state.folder, text) } : { type: "secret", name, written },
    ];
  }

  private setting(item: Value, isString: boolean): ValuesSource {
    const path = this.filled(field(item, "name"))?.text ?? "";
    const file = this.filled(field(item, "file"));
    const source = file && this.reader.file(resolve(this.state.folder, file.text ?? ""))?.source;
    if (file)
      return {
        type: "set",
        path,
        value: source ? wholeText(source) : new Unknown(file.origin),
        isString: source !== undefined,
      };
    const list = field(item, "values");
    const value = list
      ? new Scalar(causedBy(list.origin), `{${list.strings.join(",")}}`)
      : this.filled(field(item, "value"));
    return { type: "set", path, value: value ?? new Scalar(causedBy(item.origin), ""), isString };
  }
}
