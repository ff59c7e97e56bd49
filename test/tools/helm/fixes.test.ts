import { expect, test } from "vitest";
import { parse } from "yaml";
import { checkJson } from "../../support/command";
import { temporaryFolder } from "../../support/workspace";
import { applyFix, chart, chartYaml, DEFAULTS, findingsIn, read, releases, TWO_REPLICAS } from "./charts";

const AFFINITY = `affinity:
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector:
          matchLabels:
            app: app
        topologyKey: kubernetes.io/hostname
`;

/** The files that a fix changed. It must leave no finding. */
function changedBy(id, files) {
  const root = temporaryFolder(files);
  expect(applyFix(root, id).status).toBe(0);
  expect(findingsIn(root)).toEqual([]);
  const texts = Object.keys(files).map((name) => [name, read(root, name)]);
  return Object.fromEntries(texts.filter(([name, text]) => text !== files[name]));
}

const offeredIn = (files) => checkJson(temporaryFolder(files)).findings.flatMap(({ fixes }) => fixes);

test("a fix fills an empty block, and leaves out the label with the release's name", () => {
  expect(changedBy("colocate", chart("app", TWO_REPLICAS))).toEqual({
    "app/values.yaml": DEFAULTS.replace("replicaCount: 1", "replicaCount: 2").replace("affinity: {}\n", AFFINITY),
  });
});

test("a new block goes to the rendering's own values file", () => {
  expect(changedBy("colocate", { ...chart("app"), ...releases({ "prod.yaml": "replicaCount: 2\n" }) })).toEqual({
    "prod.yaml": `replicaCount: 2\n${AFFINITY}`,
  });
});

test("a block that no values file mentions is added", () => {
  const files = chart("app", ["values.yaml", "strategy:\n  type: Recreate\n", ""]);
  expect(changedBy("use-recreate", files)).toEqual({
    "app/values.yaml": `${files["app/values.yaml"]}strategy:\n  type: Recreate\n`,
  });
});

test("a key is removed from every layer, or it would show through", () => {
  const rolling = "strategy:\n  type: RollingUpdate\n  rollingUpdate: { maxSurge: 1 }\n";
  const files = chart("app", ["values.yaml", "strategy:\n  type: Recreate\n", rolling]);
  const prod = "replicaCount: 1\nstrategy:\n  rollingUpdate: { maxSurge: 2 }\n";
  expect(changedBy("use-recreate", { ...files, ...releases({ "prod.yaml": prod }) })).toEqual({
    "app/values.yaml": DEFAULTS,
    "prod.yaml": "replicaCount: 1\n",
  });
});

test("a subchart's block is added under its name", () => {
  const files = { "top/Chart.yaml": chartYaml("top"), "top/values.yaml": "app:\n  replicaCount: 2\n" };
  expect(changedBy("colocate", { ...files, ...chart("top/charts/app") })).toEqual({
    "top/values.yaml": `app:\n  replicaCount: 2\n${AFFINITY.replace(/^(?=.)/gm, "  ")}`,
  });
});

test("only what values can do is offered", () => {
  const ids = (...edits) => offeredIn(chart("app", ...edits)).map(({ id }) => id);
  expect(ids(TWO_REPLICAS)).toEqual(["colocate", "single-replica"]);
  expect(ids(["templates/deployment.yaml", "{{ .Values.replicaCount }}", "2"])).toEqual(["colocate"]);
});

test.each([
  [
    "prints nothing",
    [
      "templates/_helpers.tpl",
      "{{- with .Values.affinity }}",
      "{{- with .Values.affinity }}{{ end }}{{ with and false .Values.affinity }}",
    ],
  ],
  ["fails to render", ["templates/guard.yaml", '{{ if .Values.affinity }}{{ fail "no affinity" }}{{ end }}']],
  ["drops the claim", ["templates/claim.yaml", "if and", "if and (not .Values.affinity)"]],
  ["needs the release's name", ["templates/_helpers.tpl", "app: {{ .Chart.Name }}\n", ""]],
])("a fix that %s is not offered", (_, edit) => {
  expect(offeredIn(chart("app", TWO_REPLICAS, edit)).map(({ id }) => id)).toEqual(["single-replica"]);
});

test("a value that reaches another workload is not changed", () => {
  const worker = `apiVersion: apps/v1
kind: Deployment
metadata: { name: worker }
spec:
  replicas: {{ .Values.replicaCount }}
  selector: { matchLabels: { app: worker } }
  template: { metadata: { labels: { app: worker } }, spec: { containers: [{ name: worker, image: worker }] } }
`;
  const offered = offeredIn(chart("app", TWO_REPLICAS, ["templates/worker.yaml", worker]));
  expect(offered.map(({ id }) => id)).toEqual(["colocate"]);
});

/** A chart that prints a Deployment for each of its `controllers`, from one template, as app-template does. */
const controllers = (affinity) => ({
  "app/Chart.yaml": chartYaml("app"),
  "app/values.yaml":
    "defaultPodOptions:\n  affinity: {}\ncontrollers:\n  photos:\n    replicas: 2\n  db:\n    replicas: 1\n",
  "app/templates/all.yaml": `{{- range $name, $controller := .Values.controllers }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: {{ $name }} }
spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: photos-{{ $name }} }
spec:
  replicas: {{ $controller.replicas }}
  strategy: { type: Recreate }
  selector: { matchLabels: { app: {{ $name }} } }
  template:
    metadata: { labels: { app: {{ $name }} } }
    spec: {{ dict "affinity" (${affinity} | default nil)
      "containers" (list (dict "name" "app" "image" "app" "volumeMounts" (list (dict "name" "data" "mountPath" "/data"))))
      "volumes" (list (dict "name" "data" "persistentVolumeClaim" (dict "claimName" $name))) | toJson }}
{{- end }}
`,
});

test("of several controllers, only the one that needs it gets the affinity", () => {
  const files = controllers("($controller.pod).affinity | default $.Values.defaultPodOptions.affinity");
  const values = parse(changedBy("colocate", files)["app/values.yaml"]);
  expect(values.defaultPodOptions).toEqual({ affinity: {} });
  expect(values.controllers).toEqual({
    photos: { replicas: 2, pod: { affinity: { podAffinity: expect.anything() } } },
    db: { replicas: 1 },
  });
});

test("where a chart takes one affinity for all its workloads, none gets it", () => {
  const files = controllers("$.Values.affinity");
  files["app/values.yaml"] = files["app/values.yaml"].replace("defaultPodOptions:\n  ", "");
  expect(offeredIn(files).map(({ id }) => id)).toEqual(["single-replica"]);
});
