import { HOSTNAME } from "../../server/src/kubernetes/nodes";
import { REQUIRED } from "../../server/src/kubernetes/pod-terms";
import { claimSpec, deployment, statefulSet } from "../../server/src/rules/examples";

export * from "../../server/src/rules/examples";
export { HOSTNAME, ZONE } from "../../server/src/kubernetes/nodes";
export { PREFERRED, REQUIRED } from "../../server/src/kubernetes/pod-terms";

export const object = (apiVersion, kind, name, rest) => ({ apiVersion, kind, metadata: { name }, ...rest });

export const withMetadata = (original, metadata) => ({ ...original, metadata: { ...original.metadata, ...metadata } });
export const inNamespace = (namespace, original) => withMetadata(original, { namespace });
export const annotated = (original, annotations) => withMetadata(original, { annotations });
export const asKind = (apiVersion, kind, original) => ({ ...original, apiVersion, kind });

export const daemonSet = (name, options) => asKind("apps/v1", "DaemonSet", deployment(name, options));

function jobSpec(name, { claims, pod, ...spec } = {}) {
  return { ...spec, template: deployment(name, { claims, pod: { restartPolicy: "Never", ...pod } }).spec.template };
}

export const job = (name, options) => object("batch/v1", "Job", name, { spec: jobSpec(name, options) });

export const cronJob = (name, options) =>
  object("batch/v1", "CronJob", name, { spec: { schedule: "@daily", jobTemplate: { spec: jobSpec(name, options) } } });

export function barePod(name, options) {
  const { metadata, spec } = deployment(name, options).spec.template;
  return withMetadata(object("v1", "Pod", name, { spec }), metadata);
}

/** A StatefulSet that mounts a template of each name. */
export function templated(name, templates, options = {}) {
  const volumeClaimTemplates = Object.entries(templates).map(([key, spec]) => ({
    metadata: { name: key },
    spec: claimSpec(spec),
  }));
  return statefulSet(name, { serviceName: name, mounts: Object.keys(templates), ...options, volumeClaimTemplates });
}

export const hpa = (name, spec) =>
  object("autoscaling/v2", "HorizontalPodAutoscaler", name, {
    spec: { scaleTargetRef: { kind: "Deployment", name }, ...spec },
  });

export const budget = (name, matchLabels, spec) =>
  object("policy/v1", "PodDisruptionBudget", name, { spec: { ...spec, selector: { matchLabels } } });

export const defaultClass = (original) =>
  annotated(original, { "storageclass.kubernetes.io/is-default-class": "true" });

export const term = (labelSelector, topologyKey = HOSTNAME, rest = {}) => ({ labelSelector, topologyKey, ...rest });

/** Required terms by role, as the fields of a pod. */
export const affinity = (roles) => ({
  affinity: Object.fromEntries(Object.entries(roles).map(([role, terms]) => [role, { [REQUIRED]: [terms].flat() }])),
});

export const spread = (labelSelector, rest = {}) => ({
  topologySpreadConstraints: [{ maxSkew: 1, whenUnsatisfiable: "DoNotSchedule", ...term(labelSelector), ...rest }],
});

export const onHost = (node) => ({ nodeSelector: { [HOSTNAME]: node } });

export function nodeAffinity(key, ...values) {
  return {
    affinity: {
      nodeAffinity: { [REQUIRED]: { nodeSelectorTerms: [{ matchExpressions: [{ key, operator: "In", values }] }] } },
    },
  };
}

export const rolling = (maxSurge, maxUnavailable) => ({ strategy: { rollingUpdate: { maxSurge, maxUnavailable } } });

export const csi = (driver, volumeHandle = "disk-1") => ({ csi: { driver, volumeHandle } });

export const flux = (name, spec) => object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, { spec });
