import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ManifestFile } from "../../../server/src/files/manifest-file";
import { disk } from "../../../server/src/host/disk";
import { HelmProcess } from "../../../server/src/host/helm";
import { Service } from "../../../server/src/service/service";
import { SourceText } from "../../../server/src/source/text";
import { temporaryFolder } from "../../support/workspace";
import { applyFix, chart, chartYaml, findingsIn, read } from "./charts";

const ECHO = {
  "echo/Chart.yaml": chartYaml("echo"),
  "echo/templates/all.yaml": `apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }} }
data: { values: {{ toJson .Values | quote }} }
`,
};

const REPOSITORY = {
  ...ECHO,
  "helmfile.yaml.gotmpl": `bases: [shared/environments.yaml]
---
bases: [shared/templates.yaml]
values: [{ size: 1Gi, extras: { enabled: false } }]
---
helmfiles:
  - path: teams/*.yaml.gotmpl
    values: [{ team: {{ .Environment.Name }}-team }]
---
releases:
{{- range $name, $app := .Values.apps }}
  - name: {{ $name }}
    namespace: {{ $app | get "namespace" $name }}
    inherit: [{ template: common }]
    installed: {{ $app | get "installed" true }}
    values:
      - {{ toJson $app }}
    set:
      - { name: a.count, value: 2 }
      - { name: list, values: [1, two] }
    setString: [{ name: a.text, value: "3" }]
{{- end }}
  - name: extras
    namespace: shop
    chart: ./echo
    condition: extras.enabled
    missingFileHandler: Warn
    valuesTemplate: [{ own: "{{\`{{ .Release.Name }}\`}}", order: first }]
    values: [absent.yaml, { order: second }]
`,
  "shared/environments.yaml": `environments:
  dev: { values: [{ apps: { blog: { size: 2Gi } } }] }
  prod: { values: [env/prod.yaml, env/more.yaml.gotmpl] }
`,
  "shared/templates.yaml": `templates:
  base: { chart: ./echo, namespace: overridden, values: [{ from: base }] }
  common:
    inherit: [{ template: base }]
    values: ["values/{{ .Release.Name }}.yaml.gotmpl", values/plain*.yaml]
    missingFileHandler: Warn
`,
  "env/prod.yaml":
    "apps: { blog: { namespace: news }, wiki: {}, old: { installed: false } }\nextras: { enabled: true }\n",
  "env/more.yaml.gotmpl": 'size: {{ if eq .Environment.Name "prod" }}50Gi{{ else }}5Gi{{ end }}\n',
  "values/blog.yaml.gotmpl": `size: {{ .Values.size }}
host: {{ printf "%s.%s.%s" .Release.Name .Release.Namespace .Environment.Name | quote }}
copy:
  {{- readFile "plain.yaml" | fromYaml | toYaml | nindent 2 }}
`,
  "values/plain.yaml": "a: { count: 1, kept: true }\n",
  "teams/one.yaml.gotmpl": `releases:
  - &first
    name: {{ .Values.team }}
    namespace: teams
    chart: ../echo
  - <<: *first
    name: second
`,
};

const described = (resources) =>
  resources
    .map(({ value }) => [value.get("metadata").toJSON(), JSON.parse(value.get("data", "values").text)])
    .sort(([a], [b]) => a.name.localeCompare(b.name));

test("each environment has the releases, the namespaces and the values that `helmfile template` gives it", async () => {
  const root = temporaryFolder(REPOSITORY);
  const service = new Service(disk, { roots: [root], home: root, helm: new HelmProcess("helm", undefined) });
  await service.finishWithCharts();
  expect(service.coverage().skipped).toEqual([]);
  const env = { ...process.env, HOME: join(root, ".home"), HELMFILE_UPGRADE_NOTICE_DISABLED: "1" };
  for (const [environment, count] of [
    ["dev", 3],
    ["prod", 5],
  ]) {
    const printed = execFileSync("helmfile", ["template", "--skip-deps", "--quiet", "--environment", environment], {
      cwd: root,
      env,
      encoding: "utf8",
    });
    const own = service.revision.buildSet.builds
      .filter(({ site }) => site.cluster === environment)
      .flatMap(({ output }) => output.resources);
    expect(described(own)).toEqual(described(new ManifestFile(new SourceText("", printed)).resources));
    expect(own).toHaveLength(count);
  }
});

const RELEASE = "releases:\n  - name: {{ .Environment.Name }}\n    chart: ./app\n    values:\n";

test.each([
  [
    "the helmfile",
    { "helmfile.yaml.gotmpl": `${RELEASE}      {{- /* Ours */}}\n      - replicaCount: 2\n` },
    "helmfile.yaml.gotmpl",
    "replicaCount",
  ],
  [
    "a template of values",
    {
      "helmfile.yaml.gotmpl": `${RELEASE}      - web.yaml.gotmpl\n`,
      "web.yaml.gotmpl": "host: {{ .Release.Name }}\nreplicaCount: 2\n",
    },
    "web.yaml.gotmpl",
    "replicaCount",
  ],
  [
    "an environment's values",
    {
      "helmfile.yaml.gotmpl": `environments: { prod: { values: [prod.yaml] } }\n---\n${RELEASE}      - replicaCount: {{ .Values.pods }}\n`,
      "prod.yaml": "pods: 2\n",
    },
    "prod.yaml",
    "pods",
  ],
])("a finding sits in %s, and is fixed there", (_, files, file, key) => {
  const root = temporaryFolder({ ...chart("app"), ...files });
  expect(findingsIn(root)).toEqual([`rwo-multi-replica @ ${file}: ${key}: 2`]);
  applyFix(root, "single-replica");
  expect(read(root, file)).toBe(files[file].replace(`${key}: 2`, `${key}: 1`));
});

test("a fix adds a block to a template, and leaves its actions as they are", () => {
  const values = "host: {{ .Release.Name }}\n{{- if true }}\nreplicaCount: 2\n{{- end }}\nport: 80\n";
  const root = temporaryFolder({
    ...chart("app"),
    "helmfile.yaml.gotmpl": `${RELEASE}      - web.yaml.gotmpl\n`,
    "web.yaml.gotmpl": values,
  });
  applyFix(root, "colocate");
  expect(read(root, "web.yaml.gotmpl").startsWith(`${values}affinity:`)).toBe(true);
  expect(findingsIn(root)).toEqual([]);
});
