import * as k from "../support/objects";

const web = (spec) => k.deployment("web", { replicas: 2, ...k.RECREATE, claims: ["data"], ...spec });

const ownedBy = (name) => ({
  "flux.yaml": [
    {
      apiVersion: "kustomize.toolkit.fluxcd.io/v1",
      kind: "Kustomization",
      metadata: { name },
      spec: { path: "./apps", prune: true },
    },
  ],
  "apps/data.yaml": [k.claim("data")],
});

const PROTECTED = {
  ...k.claim("data"),
  metadata: { name: "data", annotations: { "kustomize.toolkit.fluxcd.io/prune": "disabled" } },
};
const WITHOUT_CLAIM = { "flux.yaml": ownedBy("apps")["flux.yaml"], "apps/web.yaml": [web({ replicas: 1 })] };

/** By rule, the faults that offer those of its fixes that the bad example of its page does not. */
export const FURTHER_EXAMPLES = {
  "rwo-multi-replica": [[web(), k.claim("data", { storageClassName: "longhorn" })]],
  "claim-not-found": [
    { committed: { ...WITHOUT_CLAIM, "apps/data.yaml": [PROTECTED] }, files: WITHOUT_CLAIM },
    {
      "kustomization.yaml": "resources: [web.yaml]",
      "web.yaml": [web({ replicas: 1 })],
      "data.yaml": [k.claim("data")],
    },
  ],
  "claim-template-unmounted": [[k.templated("db", { data: {} }, { mounts: ["date"] })]],
  "rejected-field": [[k.deployment("web", { strategy: { type: "Recreate", rollingUpdate: { maxSurge: 1 } } })]],
  "claim-destroyed": [{ committed: ownedBy("apps"), files: ownedBy("shop") }],
  "stale-binding": [
    [k.volume("disk", { ...k.NFS, persistentVolumeReclaimPolicy: "Delete", claimRef: { name: "data", uid: "0b7c" } })],
  ],
  "placement-conflict": [
    [web({ pod: k.apartFrom(k.app("web")) }), k.claim("data", { storageClassName: "local-path" })],
  ],
};
