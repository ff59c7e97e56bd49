import { describe, expect, test } from "vitest";
import { HelmProcess } from "../../../server/src/host/helm";
import { compareFindings } from "../../../server/src/findings/finding";
import { fixesFor } from "../../../server/src/trials/fixing";
import { Service } from "../../../server/src/service/service";
import { hostOf, nameOf, ROOT, textOf } from "../../support/analysis";
import * as k from "../../support/objects";
import { chart, chartYaml, TWO_REPLICAS } from "./charts";
import { application, configMap, fluxSource, helmRelease } from "./releases";

const real = new HelmProcess(process.env.CLAIMCHECK_HELM || "helm", undefined);

async function analyse(files) {
  const jobs = new Set();
  const helm = {
    resultOf: (job) => real.resultOf(job),
    run: (job, signal) => (jobs.add(job.name), real.run(job, signal)),
  };
  const service = new Service(hostOf(files), { roots: [ROOT], home: ROOT, helm });
  await service.finishWithCharts();
  expect(service.failures()).toEqual([]);
  const findings = service.findings().sort(compareFindings);
  const objects = service.revision.buildSet.builds.flatMap((build) => build.objects);
  return {
    service,
    findings,
    jobs,
    places: findings.map(({ severity, rule, span }) => `${severity} ${rule} @ ${nameOf(span.source)}: ${textOf(span)}`),
    skipped: service.coverage().skipped,
    claims: objects
      .filter(({ kind }) => kind === "PersistentVolumeClaim")
      .map(({ namespace, name }) => `${namespace}/${name}`),
  };
}

const scales = (name, files, place) =>
  test(name, async () =>
    expect(await analyse(files)).toMatchObject({ places: [`warning rwo-multi-replica @ ${place}`], skipped: [] }),
  );

const APP = chart("app");
const STAND_IN = { ...chart("vendor/app"), ".claimcheck.yaml": "charts: [{ name: app, path: vendor/app }]" };
const TWO = { replicaCount: 2 };
const HTTP = fluxSource("HelmRepository", "charts", { url: "https://example.com" });
const remote = (version = "1.x") => ({
  chart: { spec: { chart: "app", version, sourceRef: { kind: "HelmRepository", name: "charts" } } },
});
const withRelease = (spec, ...rest) => ({ ...APP, "r.yaml": [helmRelease(spec), ...rest] });

describe("a HelmRelease's finding sits on", () => {
  const from = (rest = {}) => ({ valuesFrom: [{ kind: "ConfigMap", name: "v", ...rest }] });
  const block = {
    "v.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: v }\ndata:\n  values.yaml: |\n    replicaCount: 3\n",
  };
  const underFlux = (spec, release, rest = {}) => ({
    ...APP,
    "apps/r.yaml": [release],
    "flux.yaml": [k.flux("apps", { path: "./apps", ...spec })],
    ...rest,
  });
  const patch = (kind, path) => ({ target: { kind }, patch: `[{ op: add, path: ${path}, value: 4 }]` });

  scales("its values", withRelease({ values: TWO }), "r.yaml: replicaCount: 2");
  scales("a ConfigMap's values", { ...withRelease(from()), ...block }, "v.yaml: replicaCount: 3");
  scales(
    "its values, over a ConfigMap's",
    { ...withRelease({ ...from(), values: TWO }), ...block },
    "r.yaml: replicaCount: 2",
  );
  scales(
    "a key that goes to a targetPath",
    withRelease(from({ valuesKey: "count", targetPath: "replicaCount" }), configMap("v", { count: "5" })),
    'r.yaml: count: "5"',
  );
  scales(
    "a file that replaces the chart's defaults",
    {
      ...withRelease({
        chart: { spec: { ...helmRelease().spec.chart.spec, valuesFiles: ["app/values.yaml", "prod.yaml"] } },
      }),
      "prod.yaml": "replicaCount: 6",
    },
    "prod.yaml: replicaCount: 6",
  );
  test.each([
    [
      "a post-renderer",
      withRelease({ postRenderers: [{ kustomize: { patches: [patch("Deployment", "/spec/replicas")] } }] }),
      "r.yaml",
    ],
    [
      "a patch of the HelmRelease",
      underFlux({ patches: [patch("HelmRelease", "/spec/values/replicaCount")] }, helmRelease({ values: { a: 1 } })),
      "flux.yaml",
    ],
    [
      "a variable from a ConfigMap",
      underFlux(
        { postBuild: { substituteFrom: [{ kind: "ConfigMap", name: "v" }] } },
        helmRelease({ values: { replicaCount: "${COUNT}" } }),
        { "v.yaml": [configMap("v", { COUNT: "4" })] },
      ),
      "v.yaml",
    ],
  ])("%s", async (_, files, file) =>
    expect((await analyse(files)).places).toEqual([expect.stringContaining(`rwo-multi-replica @ ${file}`)]),
  );
});

describe("a chart comes from", () => {
  const oci = fluxSource("OCIRepository", "x", { url: "oci://example.com/charts/app", ref: { tag: "1.0.0" } });
  const byRef = (kind) => helmRelease({ chartRef: { kind, name: "x" }, values: TWO });
  scales(
    "a HelmRepository",
    { ...STAND_IN, "r.yaml": [helmRelease({ ...remote(), values: TWO }), HTTP] },
    "r.yaml: replicaCount: 2",
  );
  scales("an OCIRepository", { ...STAND_IN, "r.yaml": [byRef("OCIRepository"), oci] }, "r.yaml: replicaCount: 2");
  scales(
    "a HelmChart",
    { ...STAND_IN, "r.yaml": [byRef("HelmChart"), fluxSource("HelmChart", "x", remote().chart.spec), HTTP] },
    "r.yaml: replicaCount: 2",
  );
  scales("this repository, by its name", withRelease({ ...remote(), values: TWO }, HTTP), "r.yaml: replicaCount: 2");
  test.each(["file://../app", "https://example.com"])("a dependency at %s", async (repository) => {
    const top = {
      "top/Chart.yaml": chartYaml(
        "top",
        `dependencies: [{ name: app, alias: db, version: 1.x, repository: "${repository}" }]`,
      ),
    };
    const result = await analyse({ ...APP, ...top, "top/values.yaml": "db: { replicaCount: 2 }" });
    expect(result).toMatchObject({
      places: ["warning rwo-multi-replica @ top/values.yaml: replicaCount: 2"],
      skipped: [],
    });
  });
  scales(
    "a kustomization's helmCharts",
    {
      ...STAND_IN,
      "k/kustomization.yaml":
        "helmCharts: [{ name: app, repo: https://example.com, valuesInline: { replicaCount: 2 } }]",
    },
    "k/kustomization.yaml: replicaCount: 2",
  );

  test("a stand-in of another version, which the finding says", async () => {
    const { findings } = await analyse({
      ...STAND_IN,
      "r.yaml": [helmRelease({ ...remote("2.0.0"), values: TWO }), HTTP],
    });
    expect(findings[0].message).toContain("This is with app 1.0.0, where 2.0.0 is asked for.");
  });

  test("nowhere, which is listed on the release's first line", async () => {
    const { skipped, service } = await analyse(withRelease(remote("2.0.0"), HTTP));
    expect(skipped).toMatchObject([{ cause: "chart-not-fetched", file: `${ROOT}/r.yaml`, line: 1 }]);
    expect(service.coverage().builds).toEqual({ read: 1, partial: 0, unread: 1 });
  });
});

describe("an Application's finding sits on", () => {
  const files = (helm, rest = {}) => ({
    ...APP,
    "prod.yaml": "replicaCount: 3",
    "a.yaml": [application({ path: "app", helm })],
    ...rest,
  });
  const valueFiles = ["../prod.yaml"];
  scales("a values file", files({ valueFiles }), "prod.yaml: replicaCount: 3");
  scales(
    "valuesObject, over a file and in place of values",
    files({ valueFiles, values: "replicaCount: 1", valuesObject: TWO }),
    "a.yaml: replicaCount: 2",
  );
  scales(
    "a parameter, over all",
    files({ valuesObject: TWO, parameters: [{ name: "replicaCount", value: "4" }] }),
    'a.yaml: value: "4"',
  );
  scales(
    "a file in the source",
    files({}, { "app/.argocd-source-blog.yaml": "helm: { valuesObject: { replicaCount: 5 } }" }),
    "app/.argocd-source-blog.yaml: replicaCount: 5",
  );
  const sources = [
    { repoURL: "https://example.com", chart: "app", helm: { valueFiles: ["$values/envs/*.yaml"] } },
    { ref: "values" },
  ];
  scales(
    "a file of another source",
    { ...STAND_IN, "envs/prod.yaml": "replicaCount: 3", "a.yaml": [application(undefined, { sources })] },
    "envs/prod.yaml: replicaCount: 3",
  );
});

test.each([
  [{}, "shop/wiki-app"],
  [{ targetNamespace: "docs" }, "docs/docs-wiki-app"],
  [{ targetNamespace: "docs", releaseName: "own" }, "docs/own-app"],
])(
  "a release with %j has its real name and namespace, and its chart is judged only as released",
  async (spec, claim) => {
    const result = await analyse({
      ...chart("app", TWO_REPLICAS),
      "r.yaml": [helmRelease({ ...spec, values: { replicaCount: 1 } })],
    });
    expect(result).toMatchObject({ claims: [claim], places: [] });
  },
);

test("releases of one cluster see each other's claims, and those of two do not", async () => {
  const [maker, user] = [
    helmRelease(),
    helmRelease({ values: { persistence: { existingClaim: "wiki-app" } } }, "search"),
  ];
  const rulesWith = async (other) =>
    (await analyse({ ...APP, "clusters/a/r.yaml": [maker], [`clusters/${other}/s.yaml`]: [user] })).findings.map(
      ({ rule }) => rule,
    );
  expect([await rulesWith("a"), await rulesWith("b")]).toEqual([["rwo-shared-claim"], ["claim-not-found"]]);
});

test("values that cannot be read raise no warning on what they may change", async () => {
  const rolling = chart("app", ["values.yaml", "Recreate", "RollingUpdate"]);
  const from = (kind) => analyse({ ...rolling, "r.yaml": [helmRelease({ valuesFrom: [{ kind, name: "v" }] })] });
  expect((await from("Secret")).findings).toMatchObject([
    { severity: "info", message: expect.stringContaining('Secret "v" cannot be read') },
  ]);
  expect((await from("ConfigMap")).skipped).toMatchObject([{ cause: "unknown-values" }]);
});

test("a fix overrides a default of a chart that the user cannot edit", async () => {
  const files = { ...STAND_IN, ...chart("vendor/app", TWO_REPLICAS), "r.yaml": [helmRelease(remote()), HTTP] };
  const { service, findings, places } = await analyse(files);
  expect(places).toEqual(["warning rwo-multi-replica @ r.yaml: chart: app"]);
  const fixes = await fixesFor(service, findings[0]);
  expect(fixes.map(({ id }) => id)).toEqual(["colocate", "single-replica"]);
  for (const {
    files: [{ source, newText }],
  } of fixes) {
    expect(nameOf(source)).toBe("r.yaml");
    expect(await analyse({ ...files, "r.yaml": newText })).toMatchObject({ places: [], claims: ["shop/wiki-app"] });
  }
});

describe("for a chart's author", () => {
  const off = chart("app", TWO_REPLICAS, ["values.yaml", "enabled: true", "enabled: false"]);
  scales(
    "the values in ci/ are rendered",
    { ...off, "app/ci/disk-values.yaml": "persistence: { enabled: true }" },
    "app/values.yaml: replicaCount: 2",
  );

  test("what persistence would show is info that names the switch", async () => {
    const { findings } = await analyse(off);
    expect(findings).toMatchObject([
      { severity: "info", message: expect.stringContaining("This is with persistence.enabled set to true.") },
    ]);
  });
});

test("an edit to one release renders only that one", async () => {
  const texts = { ...STAND_IN, "a.yaml": [helmRelease(remote(), "a"), HTTP], "b.yaml": [helmRelease(remote(), "b")] };
  const { service, jobs } = await analyse(texts);
  jobs.clear();
  service.setBuffer(`${ROOT}/b.yaml`, JSON.stringify(helmRelease({ ...remote(), values: { replicaCount: 7 } }, "b")));
  await service.finishWithCharts();
  expect([...jobs]).toEqual(["b"]);
});
