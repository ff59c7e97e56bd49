import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claimcheck, commitAll } from "../../support/command";
import { temporaryFolder, writeFiles, yamlOf } from "../../support/workspace";
import { chartYaml } from "./charts";
import { application, helmRelease } from "./releases";

const CHART = {
  "app/Chart.yaml": chartYaml("app"),
  "app/values.yaml": "database: true\nsize: 5Gi\n",
  "app/templates/db.yaml": `{{- if and .Values.database (.Capabilities.APIVersions.Has "postgresql.cnpg.io/v1") }}
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: { name: db }
spec: { instances: 1, logLevel: {{ .Values.logLevel | default "info" }}, storage: { size: {{ .Values.size }} } }
{{- end }}
`,
};

function planAfter(before, after) {
  const root = temporaryFolder({ ...CHART, "release.yaml": yamlOf(before) });
  commitAll(root);
  if (after) writeFiles(root, { "release.yaml": yamlOf(after) });
  else rmSync(join(root, "release.yaml"));
  return JSON.parse(claimcheck(root, ["plan", "--since", "HEAD", "--format", "json"]).stdout);
}

test.each([
  ["its switch is turned off", helmRelease({ values: { database: false } }), ["deletes the object"]],
  ["its release is deleted", undefined, ["deletes the object"]],
  ["it shrinks", helmRelease({ values: { size: "1Gi" } }), ["changes that storage"]],
  ["something else about it changes", helmRelease({ values: { logLevel: "debug" } }), []],
])("a database that is printed only where its API is served, when %s", (_, after, endings) => {
  const { notCompared } = planAfter(helmRelease(), after);
  expect(notCompared.map(({ reason }) => reason)).toEqual(
    endings.map((ending) => expect.stringMatching(`Cluster "db".*${ending}$`)),
  );
});

test("an Application that names the API is rendered with it", () => {
  const app = (valuesObject) =>
    application(undefined, {
      source: { path: "app", helm: { apiVersions: ["postgresql.cnpg.io/v1"], valuesObject } },
      syncPolicy: { automated: { prune: true } },
    });
  expect(planAfter(app({}), app({ database: false }))).toMatchObject({
    claims: [{ action: "destroy", name: "db-1" }],
    notCompared: [],
  });
});
