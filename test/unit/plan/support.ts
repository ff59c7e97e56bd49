import { isDeepStrictEqual } from "node:util";
import { expect } from "vitest";
import { planOf } from "../../../server/src/plan/plan";
import { Service } from "../../../server/src/service/service";
import { hostOf, ROOT } from "../../support/analysis";
import { annotated, claim, deployment, object, withMetadata } from "../../support/objects";
import { yamlOf } from "../../support/workspace";

/** Prints the `objects` of a release's values, as the charts in `CHARTS` would. */
export const helm = {
  run: () => Promise.resolve(),
  resultOf({ values }) {
    const { objects = [] } = JSON.parse(values) ?? {};
    return { output: objects.map((one) => `---\n# Source: app/templates/all.yaml\n${yamlOf(one)}`).join("") };
  },
};

export const CHARTS = Object.fromEntries(
  ["app", "other"].flatMap((name) => [
    [`charts/${name}/Chart.yaml`, `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`],
    [`charts/${name}/templates/all.yaml`, "{{- range .Values.objects }}\n---\n{{ toYaml . }}\n{{- end }}\n"],
  ]),
);

/** A file that is `undefined` is not there. */
export function planBetween(before, after) {
  const [past, present] = [before, after].map((files) =>
    hostOf(Object.fromEntries(Object.entries({ ...CHARTS, ...files }).filter(([, content]) => content !== undefined))),
  );
  const service = new Service(present, { roots: [ROOT], home: ROOT, helm });
  service.setRevision(past);
  const names = Object.keys({ ...before, ...after }).filter((name) => !isDeepStrictEqual(before[name], after[name]));
  service.setChangedFiles(names.map((name) => `${ROOT}/${name}`));
  service.finish();
  expect(service.failures().map(({ error }) => error)).toEqual([]);
  return planOf(service.comparing);
}

/** `destroy data, create data`, with `unread` for each part that could not be compared. */
export function summaryOf(before, after) {
  const { claims, notCompared } = planBetween(before, after);
  const fates = claims.map(({ action, name, isDelayed }) => `${action} ${name}${isDelayed ? " later" : ""}`);
  return [...fates, ...notCompared.map(() => "unread")].join(", ");
}

export const holds = (_, before, after, expected) => expect(summaryOf(before, after)).toBe(expected);

export const REPLACED = "destroy data, create data";
export const WEB = deployment("web", { claims: ["data"] });
export const SETTINGS = object("v1", "ConfigMap", "settings");
export const data = (annotations = undefined, spec = {}) => annotated(claim("data", spec), annotations);
export const namespace = (name, annotations = undefined) => annotated(object("v1", "Namespace", name), annotations);
export const KEEP = { "helm.sh/resource-policy": "keep" };
export const SHARED = { mode: "ReadWriteMany" };
export const GROWN = { size: "2Gi" };

const SOURCE = { kind: "GitRepository", name: "flux-system" };

export const kustomization = (name, spec = {}, metadata = {}) =>
  withMetadata(
    object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, {
      spec: { path: "./apps/shop", prune: true, sourceRef: SOURCE, ...spec },
    }),
    { namespace: "flux-system", ...metadata },
  );

export const release = (name, objects, { chart = "app", ...spec } = {}, metadata = {}) =>
  withMetadata(
    object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, {
      spec: { chart: { spec: { chart: `./charts/${chart}`, sourceRef: SOURCE } }, ...spec, values: { objects } },
    }),
    { namespace: "shop", ...metadata },
  );

/** A bootstrapped cluster that applies these objects. */
export const cluster = (objects, name = "prod", spec = {}) => ({
  [`clusters/${name}/flux-system/sync.yaml`]: [kustomization("flux-system", { path: `./clusters/${name}`, ...spec })],
  [`clusters/${name}/apps.yaml`]: objects.length > 0 ? objects : undefined,
});

/** A folder that stays, whatever else is in it. */
export const folder = (objects, name = "shop") => ({
  [`apps/${name}/settings.yaml`]: [withMetadata(SETTINGS, { name })],
  [`apps/${name}/app.yaml`]: objects.length > 0 ? objects : undefined,
});
