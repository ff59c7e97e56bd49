import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { checkJson, claimcheck } from "../../support/command";
import { writeFiles } from "../../support/workspace";

export function helm(cwd, ...args) {
  try {
    return execFileSync(process.env.CLAIMCHECK_HELM || "helm", args, { cwd, encoding: "utf8", stdio: "pipe" });
  } catch (error) {
    if (error.code !== "ENOENT") throw error;
    throw new Error("helm is not on PATH. Install it: micromamba install -c conda-forge kubernetes-helm", {
      cause: error,
    });
  }
}

export const read = (root, name) => readFileSync(join(root, name), "utf8");

function replaceIn(root, name, old, text) {
  expect(read(root, name)).toContain(old);
  writeFiles(root, { [name]: read(root, name).replace(old, text) });
}

/** What `helm create web` makes, with two replicas that mount a claim. */
export function createChartWithClaim(root) {
  helm(root, "create", "web");
  writeFiles(root, { "web/templates/claim.yaml": CLAIM.replaceAll("app.fullname", "web.fullname") });
  appendFileSync(join(root, "web/values.yaml"), PERSISTENCE);
  replaceIn(root, "web/values.yaml", "volumeMounts: []", "volumeMounts: [{ name: data, mountPath: /data }]");
  replaceIn(root, "web/values.yaml", "replicaCount: 1", "replicaCount: 2");
  replaceIn(
    root,
    "web/templates/deployment.yaml",
    "      {{- with .Values.volumes }}\n      volumes:\n",
    `      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: {{ include "web.fullname" . }}
      {{- with .Values.volumes }}\n`,
  );
}

const PERSISTENCE = `persistence:
  enabled: true
  existingClaim: ""
  accessMode: ReadWriteOnce
  size: 1Gi
`;

const CLAIM = `{{- if and .Values.persistence.enabled (not .Values.persistence.existingClaim) -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "app.fullname" . }}
  namespace: {{ .Release.Namespace }}
spec:
  {{- with .Values.persistence }}
  accessModes:
    - {{ .accessMode | quote }}
  {{- if .storageClass }}
  storageClassName: {{ .storageClass }}
  {{- end }}
  resources:
    requests:
      storage: {{ .size | quote }}
  {{- end }}
{{- end }}
`;

const HELPERS = `{{/* Braces in a comment: }} {{ end }} */}}
{{- define "app.fullname" -}}
{{ .Values.fullnameOverride | default (printf "%s-%s" .Release.Name .Chart.Name) }}
{{- end }}

{{- define "app.labels" -}}
app: {{ .Chart.Name }}
release: {{ .Release.Name }}
{{- end }}

{{- define "app.pod" -}}
containers:
  - name: app
    image: app
    volumeMounts:
      - { name: data, mountPath: /data }
{{- with .Values.affinity }}
affinity:
  {{- tpl (toYaml .) $ | nindent 2 }}
{{- end }}
volumes:
- name: data
  {{- if .Values.persistence.enabled }}
  persistentVolumeClaim:
    claimName: {{ .Values.persistence.existingClaim | default (include "app.fullname" .) }}
  {{- else }}
  emptyDir: {}
  {{- end }}
{{- with .Values.extraVolumes }}
{{ toYaml . }}
{{- end }}
{{- end }}
`;

const DEPLOYMENT = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "app.fullname" . }}
  namespace: {{ .Release.Namespace }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicaCount }}
  {{- end }}
  {{- with .Values.strategy }}
  strategy:
{{ toYaml . | indent 4 }}
  {{- end }}
  selector:
    matchLabels: {{- include "app.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "app.labels" . | nindent 8 }}
    spec:
      {{- include "app.pod" . | nindent 6 }}
`;

const AUTOSCALER = `{{- if .Values.autoscaling.enabled }}
{{- $scaling := .Values.autoscaling }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ include "app.fullname" . }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ include "app.fullname" . }} }
  maxReplicas: {{ $scaling.maxReplicas }}
{{- end }}
`;

export const DEFAULTS = `replicaCount: 1
strategy:
  type: Recreate
affinity: {}
autoscaling:
  enabled: false
  maxReplicas: 5
${PERSISTENCE}`;

export const chartYaml = (name, rest = "") => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${rest}`;

/** A sound chart in the common styles. Each edit is `[file, old, new]`, or `[file, text]` for a whole file. */
export function chart(folder, ...edits) {
  const files = {
    "Chart.yaml": chartYaml(folder.split("/").at(-1)),
    "values.yaml": DEFAULTS,
    "templates/_helpers.tpl": HELPERS,
    "templates/deployment.yaml": DEPLOYMENT,
    "templates/claim.yaml": CLAIM,
    "templates/hpa.yaml": AUTOSCALER,
  };
  for (const [name, old, text] of edits) {
    if (text !== undefined) expect(files[name]).toContain(old);
    files[name] = text === undefined ? old : files[name].replace(old, () => text);
  }
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));
}

export const TWO_REPLICAS = ["values.yaml", "replicaCount: 1", "replicaCount: 2"];

/** Values files for the chart in `app`, each with a `helm:` entry of its own. */
export const releases = (files) => ({
  ...files,
  ".claimcheck.yaml": JSON.stringify({ helm: Object.keys(files).map((name) => ({ chart: "app", values: [name] })) }),
});

/** `file: underlined text` */
export function placeOf(root, { file, range: { start, end } }) {
  const lines = read(root, file).split("\n");
  return `${file}: ${lines[start.line - 1].slice(start.column - 1, end.column - 1)}`;
}

/** Each finding as `rule @ file: underlined text`, where nothing was skipped. */
export function findingsIn(root, args = []) {
  const { findings, skipped } = checkJson(root, args);
  expect(skipped).toEqual([]);
  return findings.map((finding) => `${finding.rule} @ ${placeOf(root, finding)}`);
}

export const applyFix = (root, id) => claimcheck(root, ["fix", "--apply", id]);
