import { expect, test } from "vitest";
import { checkJson } from "../../support/command";
import { temporaryFolder } from "../../support/workspace";
import { chart, chartYaml, releases, TWO_REPLICAS } from "./charts";

const remote = "dependencies: [{ name: redis, version: 1.0.0, repository: 'file://../redis' }]";

test("a chart that cannot be rendered is skipped with helm's reason, and the others are checked", () => {
  const root = temporaryFolder({
    ...chart("app", TWO_REPLICAS),
    ...chart("lacking", ["Chart.yaml", chartYaml("lacking", remote)]),
    ...chart("strict", ["templates/guard.yaml", '{{ required "set a password" .Values.password }}']),
    ...releases({ "broken.yaml": "a: [" }),
  });
  const { findings, skipped } = checkJson(root);
  expect(findings.map(({ file }) => file)).toEqual(["app/values.yaml"]);
  expect(skipped).toMatchObject([
    {
      file: ".claimcheck.yaml",
      reason: expect.stringMatching(/"app with broken.yaml" is not rendered: failed to parse/),
    },
    { file: "lacking/Chart.yaml", reason: expect.stringMatching(/there is no Chart.yaml in redis$/) },
    { file: "strict/Chart.yaml", reason: expect.stringMatching(/templates\/guard.yaml:1:3\): set a password$/) },
  ]);
});

test("an entry that names a missing chart or values file is skipped", () => {
  const config = "helm: [{ chart: gone }, { chart: app, values: [gone.yaml] }]";
  expect(checkJson(temporaryFolder({ ...chart("app"), ".claimcheck.yaml": config })).skipped).toMatchObject([
    { file: ".claimcheck.yaml", reason: expect.stringMatching(/is not rendered: gone.yaml: no such file$/) },
    { file: ".claimcheck.yaml", reason: expect.stringMatching(/is not rendered: there is no Chart.yaml in gone$/) },
  ]);
});

test("without helm, a chart is skipped", () => {
  const root = temporaryFolder(chart("app", TWO_REPLICAS));
  expect(checkJson(root, [], { env: { PATH: root, CLAIMCHECK_HELM: "" } })).toMatchObject({
    status: 0,
    skipped: [{ file: "app/Chart.yaml", reason: "Helm chart app is not rendered: helm is not installed" }],
  });
});

test("a schema's references are not followed", () => {
  const schema = ["values.schema.json", '{ "$ref": "file:///no/such/schema.json" }'];
  const { findings, skipped } = checkJson(temporaryFolder(chart("app", TWO_REPLICAS, schema)));
  expect([findings.length, skipped]).toEqual([1, []]);
});
