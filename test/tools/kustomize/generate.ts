import { createHash } from "node:crypto";
import { stringify } from "yaml";

/** Random overlays on a random base. Most are valid; the real tool decides which. */
export function generateWorkspace(seed: number): Record<string, string> {
  let drawn = 0;
  const next = () => createHash("sha1").update(`${seed} ${drawn++}`).digest().readUInt32BE();
  const below = (limit) => next() % limit;
  const pick = (...options) => options[below(options.length)];
  const maybe = (make, percent = 50) => (below(100) < percent ? make() : undefined);
  const some = (options, percent = 50) =>
    options
      .filter(() => below(100) < percent)
      .map((option) => [next(), option])
      .sort(([a], [b]) => a - b)
      .map(([, option]) => option);
  const times = (most, make) => Array.from({ length: 1 + below(most) }, make);

  const labels = () => ({ [pick("app", "tier", "example.com/team")]: pick("web", "db", "blue") });
  const selector = () => pick({ matchLabels: labels() }, { matchExpressions: [{ key: "app", operator: "Exists" }] });
  const term = () => ({ topologyKey: pick("kubernetes.io/hostname", "zone"), labelSelector: selector() });
  const affinity = () => ({
    [pick("podAffinity", "podAntiAffinity")]: {
      requiredDuringSchedulingIgnoredDuringExecution: maybe(() => times(2, term), 70),
      preferredDuringSchedulingIgnoredDuringExecution: maybe(() => [{ weight: 1, podAffinityTerm: term() }]),
    },
  });
  const spread = () =>
    some(["zone DoNotSchedule", "zone ScheduleAnyway", "host DoNotSchedule"]).map((keys) => {
      const [topologyKey, whenUnsatisfiable] = keys.split(" ");
      return { topologyKey, whenUnsatisfiable, maxSkew: 1 + below(3), labelSelector: maybe(selector) };
    });
  const claimRef = () => ({ claimName: pick("data", "logs", "elsewhere") });
  const volume = (name) => ({
    name,
    ...pick({ persistentVolumeClaim: claimRef() }, { persistentVolumeClaim: claimRef() }, { emptyDir: {} }),
  });
  const mounts = (...repeated) =>
    some(["/a", "/b", "/c", ...repeated]).map((mountPath) => ({ mountPath, name: pick("v1", "v2", "v3") }));
  const container = (name) => ({ name, image: "app", volumeMounts: maybe(() => mounts("/a"), 80) });
  const podSpec = () => ({
    containers: ["main", ...some(["side"])].map(container),
    initContainers: maybe(() => [container("init")], 20),
    volumes: ["v1", ...some(["v2", "v3"])].map(volume),
    affinity: maybe(affinity),
    topologySpreadConstraints: maybe(spread),
    nodeSelector: maybe(labels, 30),
    tolerations: maybe(() => [{ key: pick("a", "b") }], 30),
  });
  const template = () => ({ metadata: maybe(() => ({ labels: labels() }), 80), spec: podSpec() });
  const controller = () => ({ replicas: maybe(() => below(4)), selector: maybe(selector, 80), template: template() });
  const claimSpec = () => ({
    accessModes: [pick("ReadWriteOnce", "ReadWriteMany")],
    storageClassName: maybe(() => pick("fast", "slow"), 80),
    volumeName: maybe(() => "disk"),
    resources: { requests: { storage: pick("1Gi", "5Gi") } },
  });
  const claimTemplates = () => some(["t1", "t2"], 70).map((name) => ({ metadata: { name }, spec: claimSpec() }));

  const namespace = maybe(() => pick("home", "default"), 40);
  const object = (apiVersion, kind, name, body) => ({
    apiVersion,
    kind,
    metadata: {
      name,
      namespace: /^(PersistentVolume|StorageClass)$/.test(kind) ? undefined : namespace,
      labels: maybe(labels),
      finalizers: maybe(() => some(["x/a", "x/b"]), 15),
      annotations: maybe(() => pick({ note: "a" }, { note: "b" }, { "config.kubernetes.io/local-config": "true" }), 15),
    },
    ...body,
  });
  const objects = [
    object("apps/v1", "Deployment", "web", {
      spec: { ...controller(), strategy: maybe(() => ({ rollingUpdate: { maxSurge: 1 } })) },
    }),
    object("v1", "PersistentVolumeClaim", "data", { spec: claimSpec() }),
    ...some(
      [
        object("apps/v1", "StatefulSet", pick("db", "web"), {
          spec: { ...controller(), serviceName: "db", volumeClaimTemplates: claimTemplates() },
        }),
        object("apps/v1", pick("DaemonSet", "ReplicaSet"), "agent", { spec: controller() }),
        object("v1", "ReplicationController", "old", { spec: { selector: maybe(labels), template: template() } }),
        object("argoproj.io/v1alpha1", "Rollout", "canary", { spec: controller() }),
        object("batch/v1", "Job", "once", { spec: { selector: maybe(selector), template: template() } }),
        object("batch/v1", "CronJob", "nightly", { spec: { jobTemplate: { spec: { template: template() } } } }),
        object("v1", "Pod", "lone", { spec: podSpec() }),
        object("v1", "PersistentVolumeClaim", "logs", { spec: claimSpec() }),
        object("v1", "PersistentVolume", "disk", { spec: { storageClassName: "fast", claimRef: { name: "data" } } }),
        object("storage.k8s.io/v1", "StorageClass", "fast", { provisioner: "disk.example.com" }),
        object("v1", "Service", "db", {
          spec: { clusterIP: maybe(() => "None"), selector: maybe(labels), ports: [{ port: 80 }] },
        }),
        object("autoscaling/v2", "HorizontalPodAutoscaler", "web", {
          spec: { scaleTargetRef: { kind: "Deployment", name: pick("web", "db", "agent") }, maxReplicas: 3 },
        }),
        object("keda.sh/v1alpha1", "ScaledObject", "web", { spec: { scaleTargetRef: { name: "web" } } }),
        object("policy/v1", "PodDisruptionBudget", "web", { spec: { minAvailable: 1, selector: selector() } }),
      ],
      40,
    ),
  ];

  const POD_PATHS = { Pod: "spec", CronJob: "spec.jobTemplate.spec.template.spec" };
  const podPath = ({ kind, spec }) => POD_PATHS[kind] ?? (spec?.template && "spec.template.spec");
  const nest = (path, value) => path.split(".").reduceRight((inner, key) => ({ [key]: inner }), value);
  const directive = (value) => pick(value, value, value, null, { ...value, $patch: "replace" }, { $patch: "delete" });
  const listPatch = (items, key) => {
    const changes = items.map((item) =>
      pick(item, item, item, { [key]: item[key], $patch: "delete" }, { ...item, $patch: "replace" }),
    );
    return pick(changes, changes, changes, changes, [...items, { $patch: "replace" }], null);
  };
  const podPatch = () => ({
    containers: maybe(() =>
      some(["main", "side", "new"]).map((name) => ({ name, volumeMounts: listPatch(mounts(), "mountPath") })),
    ),
    volumes: maybe(() => listPatch(some(["v2", "v3", "v4"]).map(volume), "name")),
    affinity: maybe(() => directive(affinity()), 30),
    topologySpreadConstraints: maybe(spread, 30),
    nodeSelector: maybe(() => directive(labels()), 30),
    tolerations: maybe(() => [{ key: "c" }], 20),
  });
  const mergeBody = (target) => {
    if (podPath(target) && below(4) > 0) return nest(podPath(target), podPatch());
    if (target.kind === "PersistentVolumeClaim")
      return { spec: pick(claimSpec(), { ...claimSpec(), $patch: "replace" }) };
    if (target.kind === "StatefulSet") return { spec: { volumeClaimTemplates: claimTemplates() } };
    if (target.kind === "Deployment")
      return { spec: { replicas: below(5), strategy: directive({ type: "Recreate" }) } };
    if (target.kind === "Service") return { spec: { ports: [{ port: pick(80, 81), name: "http" }] } };
    return pick({}, {}, { $patch: "delete" });
  };
  const mergePatch = (target, identity) => ({
    apiVersion: target.apiVersion,
    kind: target.kind,
    metadata: {
      ...identity,
      labels: maybe(() => pick(labels(), labels(), { app: null }), 30),
      finalizers: maybe(() => some(["x/b", "x/c"]), 15),
    },
    ...mergeBody(target),
  });
  const operations = (target) => {
    const pod = podPath(target) && `/${podPath(target).replaceAll(".", "/")}`;
    const general = [
      { op: "add", path: "/metadata/labels", value: labels() },
      { op: "add", path: "/metadata/annotations/example.com~1note", value: "set" },
      { op: "replace", path: "/metadata/name", value: `${target.metadata.name}-${below(1000)}` },
      { op: "test", path: "/kind", value: target.kind },
    ];
    if (!pod) return some(general);
    return times(2, () =>
      pick(
        ...general,
        { op: pick("add", "replace"), path: "/spec/replicas", value: below(5) },
        { op: "add", path: `${pod}/volumes/${pick("-", 0, -1)}`, value: volume(`j${below(1000)}`) },
        { op: "replace", path: `${pod}/volumes/${pick(0, -1)}`, value: volume("v1") },
        { op: "remove", path: `${pod}/containers/0/image` },
        { op: "remove", path: `${pod}/volumes/0` },
        { op: "copy", from: `${pod}/containers`, path: `${pod}/initContainers` },
        { op: "move", from: `${pod}/containers/0`, path: `${pod}/containers/-` },
      ),
    );
  };

  const files = {};
  const yaml = (value) => stringify(value, { aliasDuplicateObjects: false });
  const targetOf = ({ kind, metadata }) => ({
    kind,
    name: maybe(() => pick(metadata.name, metadata.name, `.*${metadata.name}`, `(a-|b-)${metadata.name}`), 70),
    namespace: maybe(() => pick("home", "default", "prod"), 15),
    labelSelector: maybe(() => pick("app", "!tier", "app=web", "app!=web", "tier in (web, db),app notin (blue)"), 15),
  });

  function overlay(folder, settings) {
    const save = (value) => {
      const name = `file-${Object.keys(files).length}.yaml`;
      files[`${folder}/${name}`] = yaml(value);
      return name;
    };
    const source = (value) => (below(2) ? { path: save(value) } : { patch: yaml(value) });
    const named = (target) => mergePatch(target, { name: target.metadata.name, namespace: target.metadata.namespace });
    const jsonPatch = (target) => ({
      target: targetOf(target),
      ...source([{ op: "test", path: "/kind", value: target.kind }, ...operations(target)]),
    });
    const patch = (target) =>
      pick(
        () => (settings.isAmbiguous ? jsonPatch(target) : source(named(target))),
        () => jsonPatch(target),
        () => ({
          target: targetOf(target),
          ...source(mergePatch(target, { name: `any-${below(1000)}` })),
          options: maybe(() => ({ allowNameChange: true }), 15),
        }),
      )();
    const replacement = () => {
      const setting = (key) => ({ kind: "ConfigMap", name: "settings", fieldPath: `data.${key}` });
      const claim = { kind: "PersistentVolumeClaim", name: "data" };
      const [from, kind, path, options] = pick(
        [setting("count"), "Deployment", "spec.replicas", { create: folder === "top" }],
        [setting("size"), "PersistentVolumeClaim", "spec.resources.requests.storage"],
        [setting("count"), "PersistentVolumeClaim", "metadata.labels.[example.com/count]", { create: true }],
        [
          { ...setting("path"), options: { delimiter: "/", index: 1 } },
          "Deployment",
          "spec.template.spec.containers.*.name",
          { delimiter: "-", index: pick(-1, 1, 5) },
        ],
        [
          claim,
          "Deployment",
          `spec.template.spec.volumes.[name=${pick("v1", "v9", "v")}].persistentVolumeClaim.claimName`,
          { create: true },
        ],
        [{ ...claim, fieldPath: "spec.accessModes" }, "PersistentVolumeClaim", "spec.accessModes"],
        [{ ...claim, fieldPath: "spec.accessModes.0" }, "PersistentVolumeClaim", "spec.accessModes.0"],
      );
      const reject = maybe(
        () => [pick({ name: "logs" }, { labelSelector: "app" }, { name: "web", labelSelector: "tier" })],
        30,
      );
      return { source: from, targets: [{ select: { kind }, reject, fieldPaths: [path], options }] };
    };
    const { isAmbiguous, ...written } = settings;
    files[`${folder}/kustomization.yaml`] = yaml({
      namespace: maybe(() => pick("prod", "home"), 30),
      namePrefix: maybe(() => pick("a-", "b-"), 30),
      nameSuffix: maybe(() => pick("-x", "-y"), 20),
      commonLabels: maybe(labels, 20),
      commonAnnotations: maybe(() => ({ owner: folder }), 15),
      labels: maybe(
        () => [{ pairs: labels(), includeSelectors: below(3) === 0, includeTemplates: below(2) === 0 }],
        30,
      ),
      replicas: maybe(() => [{ name: "web", count: below(5) }], 25),
      patches: maybe(() => times(3, () => patch(pick(...objects))), 70),
      patchesStrategicMerge: maybe(() => [pick(save, yaml)(named(pick(...objects)))], isAmbiguous ? 0 : 20),
      patchesJson6902: maybe(
        () =>
          [pick(...objects)].map((target) => ({
            ...jsonPatch(target),
            target: { kind: target.kind, name: target.metadata.name },
          })),
        20,
      ),
      replacements: maybe(
        () => times(2, replacement).map((entry) => (below(3) ? entry : { path: save(entry) })),
        isAmbiguous ? 0 : 30,
      ),
      ...written,
    });
  }

  const component = (folder) => {
    overlay(folder, { apiVersion: "kustomize.config.k8s.io/v1alpha1", kind: "Component" });
    return [`../${folder}`];
  };
  files["base/objects.yaml"] = objects.map(yaml).join("---\n");
  files["base/settings.env"] = "# sizes\nsize=9Gi\n";
  const configMapGenerator = [{ name: "settings", literals: ["count=4", 'path="a/b/c"'], envs: ["settings.env"] }];
  overlay("base", { resources: ["objects.yaml"], configMapGenerator });
  if (below(4) === 0) {
    // One base twice: a reference has to find the copy that went through its own overlay.
    overlay("left", {
      resources: ["../base"],
      ...pick({ namePrefix: "left-" }, { namespace: "left", nameSuffix: "-l" }),
    });
    overlay("right", { bases: ["../base"], nameSuffix: "-right" });
    overlay("top", { resources: ["../left", "../right"], isAmbiguous: true });
  } else {
    overlay("top", {
      resources: ["../base"],
      components: maybe(() => component("extra"), 40),
      configMapGenerator: maybe(() => [{ name: "settings", behavior: "merge", literals: ["count=7"] }], 30),
    });
  }
  return files;
}
