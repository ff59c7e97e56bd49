import { stringify } from "yaml";
import { isolate } from "../harness/isolate";
import { DATA_PATH, isHelm, NAMESPACES, type App, type Repository, type Unit } from "./repository";

/** What `kubectl apply --prune` selects by. */
export const APPLIED = "claimcheck.test/applied";

const OTHER_STORAGE = { size: 2, mode: "ReadWriteOnce", className: "growing" };

const yamlOf = (...objects: object[]) =>
  objects.map((one) => stringify(one, { aliasDuplicateObjects: false })).join("---\n");
const object = (apiVersion, kind, metadata, rest = {}) => ({ apiVersion, kind, metadata, ...rest });

/** The classes and the static volumes, which no edit touches. */
export function infrastructureOf(repositories: readonly Repository[]): object[] {
  const storageClass = (name, rest) =>
    object("storage.k8s.io/v1", "StorageClass", { name }, { provisioner: "nfs.csi.k8s.io", ...rest });
  const volumes = repositories.flat().flatMap(({ apps }) => apps.flatMap(({ storage }) => storage.volume ?? []));
  const disk = {
    capacity: { storage: "5Gi" },
    accessModes: ["ReadWriteOnce"],
    persistentVolumeReclaimPolicy: "Retain",
  };
  return [
    storageClass("growing", { allowVolumeExpansion: true }),
    storageClass("fixed", {}),
    storageClass("retained", { allowVolumeExpansion: true, reclaimPolicy: "Retain" }),
    ...Array.from(new Set(volumes), (name) =>
      object(
        "v1",
        "PersistentVolume",
        { name },
        { spec: { ...disk, nfs: { server: "nfs.example.com", path: `/${name}` } } },
      ),
    ),
  ];
}

/** A StatefulSet cannot lose its claim template, so its emptyDir has a name of its own. */
function podOf({ kind, container, image, claim, volume, mounts, subPath, hasCache }: App) {
  const isSet = kind === "StatefulSet";
  const name = !isSet ? volume : mounts === "emptyDir" ? "scratch" : claim;
  const volumeMounts = [
    ...(hasCache ? [{ name: "cache", mountPath: "/cache" }] : []),
    ...(mounts === "nothing" ? [] : [{ name, mountPath: DATA_PATH, subPath }]),
  ];
  const emptyDirs = [...(hasCache ? ["cache"] : []), ...(mounts === "emptyDir" ? [name] : [])];
  return {
    containers: [{ name: container, image, volumeMounts }],
    emptyDirs: emptyDirs.map((one) => ({ name: one, emptyDir: {} })),
    claimVolume: isSet || mounts === "emptyDir" ? undefined : volume,
  };
}

const CHART = {
  "Chart.yaml": "apiVersion: v2\nname: apps\nversion: 1.0.0\n",
  "templates/namespace.yaml": "{{- with .Values.team }}\n{{ toYaml . }}\n{{- end }}\n",
  "templates/apps.yaml": `{{- $prefix := ternary (print .Release.Name "-") "" .Values.isPrefixed }}
{{- range .Values.apps }}
{{- $isSet := eq .kind "StatefulSet" }}
{{- if not (or $isSet .existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $prefix }}{{ .claim }}
  namespace: {{ .namespace }}
  annotations: {{- toYaml .annotations | nindent 4 }}
spec: {{- toYaml .storage | nindent 2 }}
{{- end }}
{{- if .otherClaim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $prefix }}{{ .otherClaim }}
  namespace: {{ .namespace }}
spec: {{- toYaml .otherStorage | nindent 2 }}
{{- end }}
---
apiVersion: apps/v1
kind: {{ .kind }}
metadata:
  name: {{ $prefix }}{{ .name }}
  namespace: {{ .namespace }}
  {{- if $isSet }}
  annotations: {{- toYaml .annotations | nindent 4 }}
  {{- end }}
spec:
  replicas: {{ .replicas }}
  selector:
    matchLabels:
      app: {{ $prefix }}{{ .name }}
  template:
    metadata:
      labels:
        app: {{ $prefix }}{{ .name }}
    spec:
      containers: {{- toYaml .containers | nindent 8 }}
      {{- if or .emptyDirs .claimVolume }}
      volumes:
        {{- with .emptyDirs }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
        {{- if .claimVolume }}
        - name: {{ .claimVolume }}
          persistentVolumeClaim:
            claimName: {{ .existingClaim | default (print $prefix (.otherClaim | default .claim)) }}
        {{- end }}
      {{- end }}
      {{- if not $isSet }}
  paused: {{ not .replicas }}
      {{- else }}
  ordinals:
    start: {{ .firstOrdinal }}
  persistentVolumeClaimRetentionPolicy: {{- toYaml .retention | nindent 4 }}
  volumeClaimTemplates:
    - metadata:
        name: {{ .claim }}
      spec: {{- toYaml .storage | nindent 8 }}
      {{- end }}
{{- end }}
`,
};

const within = (folder: string, files: Record<string, string>) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));

/** Writes repositories with the cluster-wide names of one scenario, so that the plan reads the very files that are applied. */
export class Files {
  constructor(
    private readonly id: string,
    private readonly infrastructure: readonly object[],
  ) {}

  of(repository: Repository): Record<string, string> {
    const infrastructure = yamlOf(...this.infrastructure.map((one) => isolate(structuredClone(one), this.id)));
    return Object.assign({ "storage.yaml": infrastructure }, ...repository.map((unit) => this.ofUnit(unit)));
  }

  valuesOf({ isPrefixed, team, apps }: Unit) {
    return {
      isPrefixed,
      team: team && this.team(team),
      apps: apps.map((app) => ({
        ...app,
        ...podOf(app),
        file: undefined,
        namespace: this.real(app.namespace),
        storage: this.claimSpec(app.storage),
        otherStorage: app.otherClaim && this.claimSpec(OTHER_STORAGE),
      })),
    };
  }

  chartOf = ({ type, folder }: Unit) => (type === "chart" ? folder : "charts/apps");

  private ofUnit(unit: Unit): Record<string, string> {
    if (!isHelm(unit)) return within(unit.folder, this.manifests(unit));
    if (unit.type === "chart") return within(unit.folder, { ...CHART, "values.yaml": yamlOf(this.valuesOf(unit)) });
    const chart = { spec: { chart: "./charts/apps", sourceRef: { kind: "GitRepository", name: "flux-system" } } };
    const metadata = { name: unit.id, namespace: this.real("default") };
    const spec = { releaseName: unit.name, chart, values: this.valuesOf(unit) };
    return {
      ...within(this.chartOf(unit), { ...CHART, "values.yaml": "isPrefixed: false\napps: []\n" }),
      [`${unit.folder}/release.yaml`]: yamlOf(object("helm.toolkit.fluxcd.io/v2", "HelmRelease", metadata, { spec })),
    };
  }

  private manifests({ type, name, isPrefixed, team, apps }: Unit) {
    const labelled = (objects) =>
      yamlOf(
        ...objects.map((one) => ({
          ...one,
          metadata: { ...one.metadata, labels: { ...one.metadata.labels, [APPLIED]: this.id } },
        })),
      );
    // kubectl prunes only in the namespaces to which it applies something.
    const anchors = NAMESPACES.map((one) => object("v1", "ConfigMap", { name: "settings", namespace: this.real(one) }));
    const files = {
      "common.yaml": labelled([...(team ? [this.team(team)] : []), ...anchors]),
      ...Object.fromEntries(apps.map((app) => [app.file, labelled(this.objectsOf(app))])),
    };
    const kustomization = { namePrefix: isPrefixed ? `${name}-` : undefined, resources: Object.keys(files) };
    return type === "kustomize" ? { ...files, "kustomization.yaml": yamlOf(kustomization) } : files;
  }

  private objectsOf(app: App): object[] {
    const { kind, name, claim, annotations, replicas, existingClaim, otherClaim } = app;
    const [namespace, labels, spec] = [this.real(app.namespace), { app: name }, this.claimSpec(app.storage)];
    const { containers, emptyDirs, claimVolume } = podOf(app);
    const persistentVolumeClaim = { claimName: existingClaim ?? otherClaim ?? claim };
    const volumes = [...emptyDirs, ...(claimVolume ? [{ name: claimVolume, persistentVolumeClaim }] : [])];
    const workload = (metadata, rest) => {
      const template = { metadata: { labels }, spec: { containers, volumes } };
      return object(
        "apps/v1",
        kind,
        { name, namespace, ...metadata },
        { spec: { replicas, selector: { matchLabels: labels }, template, ...rest } },
      );
    };
    if (kind === "StatefulSet") {
      return [
        workload(
          { annotations },
          {
            ordinals: { start: app.firstOrdinal },
            persistentVolumeClaimRetentionPolicy: app.retention,
            volumeClaimTemplates: [{ metadata: { name: claim }, spec }],
          },
        ),
      ];
    }
    return [
      ...(existingClaim
        ? []
        : [object("v1", "PersistentVolumeClaim", { name: claim, namespace, annotations }, { spec })]),
      ...(otherClaim
        ? [
            object(
              "v1",
              "PersistentVolumeClaim",
              { name: otherClaim, namespace },
              { spec: this.claimSpec(OTHER_STORAGE) },
            ),
          ]
        : []),
      // Pausing one that has no pods saves the control plane a ReplicaSet.
      workload({}, { paused: replicas === 0 }),
    ];
  }

  private claimSpec({ size, mode, className, volume }: App["storage"]) {
    return {
      accessModes: [mode],
      storageClassName: className && this.real(className),
      volumeName: volume && this.real(volume),
      resources: { requests: { storage: `${size}Gi` } },
    };
  }

  private team(annotations: object) {
    return isolate(object("v1", "Namespace", { name: "team", annotations }), this.id);
  }

  private real = (written: string) => `${this.id}-${written}`;
}
