import type { Value } from "../../source/value";
import type { KubeObject } from "../../kubernetes/object";
import type { Claim } from "../../kubernetes/storage";
import { deliveryOf, toolOf } from "../../builds/deliveries";
import type { Revision } from "../../index/revision";

// Under label tracking, its default before 3.0, Argo CD takes whatever has an Application's label for that Application's own.

const DEFAULT_LABEL = "app.kubernetes.io/instance";
/** What the argo-cd chart puts in argocd-cm. */
const CHART_LABEL = "argocd.argoproj.io/instance";

const METHOD = /resourceTrackingMethod$/;
const LABEL_KEY = /instanceLabelKey$/i;
const MAJOR_VERSION = /argoproj\/argo-?cd(?::|\/|\S*[?&]ref=)v(\d+)\./g;

/** The labels by which the revision's Argo CD may know its objects. Where it does not show the version, that is an old one. */
export function trackingLabelsIn({ members, files, plan }: Revision): string[] {
  const read = Array.from(members).flatMap(([path]) => files.file(path) ?? []);
  // The settings may be in argocd-cm, a patch of it, a chart's values or an operator's resource.
  const documents = read
    .filter(({ source }) => /resourceTrackingMethod|instanceLabelKey/i.test(source.text))
    .flatMap((file) => file.documents.flatMap(({ value }) => value ?? []));
  const settings = (key: RegExp) => documents.flatMap((document) => textsUnder(key, document));
  const methods = settings(METHOD);
  const versions = read.flatMap(({ source }) =>
    Array.from(source.text.matchAll(MAJOR_VERSION), ([, major]) => Number(major)),
  );
  const tracksByLabel =
    methods.length > 0
      ? methods.some((method) => !method.startsWith("annotation"))
      : versions.length === 0 || versions.some((major) => major < 3);
  if (!tracksByLabel) return [];
  const keys = settings(LABEL_KEY);
  const isFromChart = plan.builds.some(({ output }) =>
    output.charts?.some(({ request }) => request.name === "argo-cd"),
  );
  return keys.length > 0 ? keys : [isFromChart ? CHART_LABEL : DEFAULT_LABEL];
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
