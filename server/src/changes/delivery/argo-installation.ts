import type { Value } from "../../source/value";
import type { KubeObject } from "../../kubernetes/object";
import type { Claim } from "../../kubernetes/storage";
import type { ManifestFile } from "../../files/manifest-file";
import { deliveryOf } from "../../builds/deliveries";
import type { Revision } from "../../index/revision";
import { toolOf } from "../../builds/sources";

const DEFAULT_LABEL = "app.kubernetes.io/instance";
/** What the argo-cd chart puts in argocd-cm. */
const CHART_LABEL = "argocd.argoproj.io/instance";

const METHOD = /resourceTrackingMethod/;
const LABEL_KEY = /instanceLabelKey/i;
const VERSION = /argoproj\/argo-?cd(?::|\/|\S*[?&]ref=)v(\d+)\.(\d+)/g;

/** What a revision shows of the Argo CD that applies it. Where it does not show the version, that is an old one. */
export class ArgoInstallation {
  #versions: (readonly [major: number, minor: number])[] | undefined;
  #trackingLabels: readonly string[] | undefined;

  constructor(private readonly revision: Revision) {}

  readonly isAtLeast = (major: number, minor: number): boolean => {
    this.#versions ??= this.files.flatMap(({ source }) =>
      Array.from(source.text.matchAll(VERSION), (match) => [Number(match[1]), Number(match[2])] as const),
    );
    return this.#versions.length > 0 && this.#versions.every((own) => (own[0] - major || own[1] - minor) >= 0);
  };

  /** Under label tracking, the default before 3.0, whatever has an Application's name in one of these is that Application's. */
  get trackingLabels(): readonly string[] {
    if (this.#trackingLabels) return this.#trackingLabels;
    const methods = this.settings(METHOD);
    const tracksByLabel =
      methods.length > 0 ? methods.some((method) => !method.startsWith("annotation")) : !this.isAtLeast(3, 0);
    const keys = this.settings(LABEL_KEY);
    const isFromChart = this.revision.buildSet.builds.some(({ output }) =>
      output.charts?.some(({ request }) => request.name === "argo-cd"),
    );
    const labels = keys.length > 0 ? keys : [isFromChart ? CHART_LABEL : DEFAULT_LABEL];
    return (this.#trackingLabels = tracksByLabel ? labels : []);
  }

  /** A setting may be in argocd-cm, a patch of it, a chart's values or an operator's resource. */
  private settings(key: RegExp): string[] {
    const documents = this.files.flatMap((file) => (key.test(file.source.text) ? file.documents : []));
    return documents.flatMap(({ value }) => (value ? textsUnder(key, value) : []));
  }

  private get files(): ManifestFile[] {
    const { members, files } = this.revision;
    return Array.from(members).flatMap(([path]) => files.file(path) ?? []);
  }
}

function textsUnder(key: RegExp, value: Value): string[] {
  return [...value.entries].flatMap(([name, child]) =>
    key.test(name) && child.text ? child.text : textsUnder(key, child),
  );
}

/** The labels of a StatefulSet's claims that have the name of its Application. A claim gets its set's selector as labels. */
export function instanceLabelsOf(set: KubeObject, template: Claim): string[] {
  const { instance } = toolOf(deliveryOf(set));
  const labels = new Map([
    ...(template.labels?.entries ?? []),
    ...(set.spec("selector", "matchLabels")?.entries ?? []),
  ]);
  return [...labels].flatMap(([key, { text }]) => (instance !== undefined && text === instance ? key : []));
}
