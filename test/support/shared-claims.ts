import { helmRelease } from "./chart-repositories";
import * as k from "./objects";
import { yamlOf } from "./workspace";

// Repositories in which one component makes the claim of every app.

const component = (name) => ({
  "disk/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [claim.yaml]\n",
  "disk/claim.yaml": yamlOf(k.claim(name, { mode: "ReadWriteMany" })),
});

const mounting = (name, ...claims) => yamlOf(k.deployment(name, { ...k.RECREATE, claims }));

const patched = (app) => ({
  [`${app}/web.yaml`]: mounting(app, `${app}-data`),
  [`${app}/kustomization.yaml`]: `namespace: home
resources: [web.yaml]
components: [../disk]
patches:
  - target: { kind: PersistentVolumeClaim, name: app }
    patch: |-
      - op: replace
        path: /metadata/name
        value: ${app}-data
`,
});

export const COMPONENT = {
  ...component("app"),
  ...patched("shop"),
  ...patched("wiki"),
  "tools/web.yaml": mounting("tools", "shop-data", "wiki-data"),
  "tools/kustomization.yaml": "namespace: home\nresources: [web.yaml]\n",
};

const substituted = (app) => ({
  [`flux/${app}.yaml`]: `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: ${app} }
spec:
  path: ./${app}
  targetNamespace: home
  components: [../disk]
  postBuild:
    substitute:
      APP: ${app}
`,
  [`${app}/kustomization.yaml`]: "resources: [web.yaml, release.yaml]\n",
  [`${app}/web.yaml`]: mounting(app, "own").replace("claimName: own", "claimName: ${APP}"),
  [`${app}/release.yaml`]: helmRelease(
    app,
    "http://127.0.0.1:1",
    app,
    "1.0.0",
    '{ existingClaim: "{{ .Release.Name }}" }',
  ),
});

export const FROM_VARIABLES = { ...component("${APP}"), ...substituted("shop"), ...substituted("wiki") };
