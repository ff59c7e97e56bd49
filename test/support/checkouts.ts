// Apps that take their files from a revision of a repository.

import { claim } from "../../server/src/rules/examples";
import { claimcheck } from "./command";
import { yamlOf } from "./workspace";

export const claims = (...names) => yamlOf(names.map((name) => claim(name)));

export const application = (spec, name = "shop") =>
  yamlOf({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name, namespace: "argocd", finalizers: ["resources-finalizer.argocd.argoproj.io"] },
    spec: {
      ...spec,
      destination: { server: "https://kubernetes.default.svc", namespace: name },
      syncPolicy: { automated: { prune: true } },
    },
  });

export const gitRepository = (url, ref, name = "apps") => ({
  apiVersion: "source.toolkit.fluxcd.io/v1",
  kind: "GitRepository",
  metadata: { name, namespace: "flux-system" },
  spec: { url, ref },
});

export const fluxKustomization = (name, path, source = "apps") => ({
  apiVersion: "kustomize.toolkit.fluxcd.io/v1",
  kind: "Kustomization",
  metadata: { name, namespace: "flux-system" },
  spec: { path, prune: true, sourceRef: { kind: "GitRepository", name: source } },
});

export const chartRelease = (chart) => ({
  apiVersion: "helm.toolkit.fluxcd.io/v2",
  kind: "HelmRelease",
  metadata: { name: "shop", namespace: "flux-system" },
  spec: { chart: { spec: { chart, sourceRef: { kind: "GitRepository", name: "apps" } } } },
});

/** A chart that makes a claim for each of the names in its values. */
export const chartOfClaims = (...names) => ({
  "chart/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
  "chart/values.yaml": yamlOf({ names }),
  "chart/templates/claims.yaml": `{{- range .Values.names }}\n---\n${claims("NAME").replace("NAME", "{{ . }}")}{{- end }}\n`,
});

/** The plan as JSON, with `lines` for what fails, each as `ACTION NAME FILE`. */
export function planJson(root, args = ["--since", "HEAD"], options = {}) {
  const { status, stdout, stderr } = claimcheck(root, ["plan", "--format", "json", ...args], options);
  if (!stdout) throw new Error(`exit ${status}: ${stderr}`);
  const plan = JSON.parse(stdout);
  const lines = [...plan.claims, ...plan.notCompared]
    .filter(({ fails }) => fails)
    .map(({ action, cause, name, file }) => [action ?? cause, name ?? [], file].flat().join(" "));
  return { ...plan, status, lines };
}
