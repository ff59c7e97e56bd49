import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claim, database, RECREATE } from "../../../server/src/rules/examples";
import { claimcheck, commitAll } from "../../support/command";
import { temporaryFolder, writeFiles, yamlOf } from "../../support/workspace";

const container = { envFrom: [{ configMapRef: { name: "settings" } }] };
const CHART = {
  "charts/db/Chart.yaml": "apiVersion: v2\nname: db\nversion: 1.0.0\n",
  "charts/db/values.yaml": 'image:\n  repository: postgres\n  tag: "16"\n',
  "charts/db/templates/db.yaml": yamlOf(
    database({ image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}", spec: RECREATE, container }),
    claim("data"),
  ),
};

const release = (tag) => `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: db, namespace: shop }
spec:
  chart:
    spec:
      chart: ./charts/db
      sourceRef: { kind: GitRepository, name: flux-system }
  values:
    image:
      tag: "${tag}" # raised by a bot
---
apiVersion: v1
kind: ConfigMap
metadata: { name: settings, namespace: shop }
data: { PGDATA: /var/lib/postgresql/data/pgdata }
`;

test("a bot's new major in a release's values fails the plan, and can be restored", () => {
  const committed = release("17.6-alpine@sha256:1111");
  const root = temporaryFolder({
    ...CHART,
    "apps/db.yaml": committed,
    "apps/kustomization.yaml": "resources: [db.yaml]",
  });
  commitAll(root);
  writeFiles(root, { "apps/db.yaml": release("18.1-alpine@sha256:2222") });
  const since = ["--since", "HEAD"];
  expect(claimcheck(root, ["plan", ...since])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/unusable +shop\/data +apps\/db\.yaml:11\b.*data-version-mismatch/),
  });
  expect(claimcheck(root, ["plan", ...since, "--allow", "shop/data"]).status).toBe(0);
  claimcheck(root, ["fix", "--apply", "restore-value", ...since]);
  expect(readFileSync(join(root, "apps/db.yaml"), "utf8")).toBe(committed);
});

const RANGED = `
{{- range $name, $given := .Values.env }}
{{- $env = append $env (dict "name" $name "value" (kindIs "map" $given | ternary $given (dict "value" $given)).value) }}
{{- end }}`;

test.each([
  ["PGDATA: /var/lib/postgresql/data/a", "PGDATA: /var/lib/postgresql/data/b"],
  ["PGDATA: { value: /var/lib/postgresql/data/a }", "PGDATA: { value: /var/lib/postgresql/data/b }"],
  ["", "PGDATA: /var/lib/postgresql/data/b"],
])("a variable that a chart takes as a mapping is found in the values, and restored: %j", (before, after) => {
  const objects = yamlOf(database({ spec: RECREATE, container: { env: "ENV" } }), claim("data"));
  const withVariable = (line) =>
    release("17").replace("  values:\n", `  values:\n    env:\n      TZ: UTC\n${line && `      ${line}\n`}`);
  const root = temporaryFolder({
    ...CHART,
    "charts/db/templates/db.yaml": `{{- $env := list }}${RANGED}\n${objects.replace("ENV", "{{ toJson $env }}")}`,
    "db.yaml": withVariable(before),
  });
  commitAll(root);
  writeFiles(root, { "db.yaml": withVariable(after) });
  expect(claimcheck(root, ["check", "--since", "HEAD"]).stdout).toMatch(/^db\.yaml:12:\d+: warning\[data-left-behind/m);
  expect(claimcheck(root, ["fix", "--since", "HEAD", "--apply", "restore-value"]).status).toBe(0);
  expect(readFileSync(join(root, "db.yaml"), "utf8")).toBe(withVariable(before));
});
