import {
  app,
  apartFrom,
  claim,
  claimSpec,
  deployment,
  EBS,
  NFS,
  statefulSet,
  storageClass,
  volume,
} from "../../server/src/rules/examples";
import { yamlOf } from "./workspace";

export const WEB = yamlOf(deployment("web", { replicas: 2, claims: ["data"] }));
export const CLAIM = yamlOf(claim("data"));
/** The main case, across two folders. */
export const FAULTY = { "web/deployment.yaml": WEB, "storage/claim.yaml": CLAIM };

const object = (apiVersion, kind, name, spec) => ({ apiVersion, kind, metadata: { name }, spec });

const spread = { maxSkew: 1, topologyKey: "topology.kubernetes.io/zone", whenUnsatisfiable: "DoNotSchedule" };

/** One of every link that the editor's features follow. Two applications each have a claim named "data". */
export const LINKED = {
  "classes.yaml": yamlOf(storageClass("fast", EBS)),
  "web/web.yaml": yamlOf(deployment("web", { replicas: 2, claims: ["data", "media"], pod: apartFrom(app("db")) })),
  "web/worker.yaml": yamlOf(deployment("worker", { claims: ["data"] })),
  "web/data.yaml": yamlOf(claim("data", { storageClassName: "fast", size: "5Gi" })),
  "web/media.yaml": yamlOf(claim("media", { mode: "ReadWriteMany", storageClassName: "", volumeName: "share" })),
  "web/share.yaml": yamlOf(volume("share", { ...NFS, accessModes: ["ReadWriteMany"], claimRef: { name: "media" } })),
  "web/scaling.yaml": yamlOf(
    object("autoscaling/v2", "HorizontalPodAutoscaler", "scaler", {
      scaleTargetRef: { kind: "Deployment", name: "worker" },
      maxReplicas: 4,
    }),
    object("policy/v1", "PodDisruptionBudget", "budget", { maxUnavailable: 1, selector: app("web") }),
  ),
  "blog/blog.yaml": yamlOf(deployment("blog", { claims: ["data"] }), claim("data")),
  "db/db.yaml": yamlOf(
    statefulSet("db", {
      serviceName: "peers",
      replicas: 3,
      volumeClaimTemplates: [{ metadata: { name: "state" }, spec: claimSpec({ storageClassName: "fast" }) }],
      mounts: ["state"],
      pod: { topologySpreadConstraints: [{ ...spread, labelSelector: app("db") }] },
    }),
  ),
  "db/service.yaml": yamlOf(object("v1", "Service", "peers", { ports: [{ port: 5432 }] })),
  "db/backup.yaml": yamlOf(
    deployment("backup", {
      pod: { volumes: [{ name: "source", persistentVolumeClaim: { claimName: "state-db-0" } }] },
    }),
  ),
};

/** A base, an overlay that prefixes its names and patches its claim in both ways, and one that leaves it alone. */
export const OVERLAID = {
  "base/kustomization.yaml": "resources: [shop.yaml, claim.yaml]\n",
  "base/shop.yaml": yamlOf(deployment("shop", { claims: ["images"] })),
  "base/claim.yaml": yamlOf(claim("images")),
  "staging/kustomization.yaml": "resources: [../base]\n",
  "prod/kustomization.yaml": `namePrefix: prod-
resources: [../base, resizer.yaml]
patches:
  - path: size.yaml
  - path: mount.yaml
  - target: { kind: PersistentVolumeClaim, name: images }
    patch: |
      - { op: add, path: /spec/storageClassName, value: fast }
`,
  "prod/resizer.yaml": yamlOf(deployment("resizer", { claims: ["images"] })),
  "prod/size.yaml": yamlOf(
    object("v1", "PersistentVolumeClaim", "images", { resources: { requests: { storage: "9Gi" } } }),
  ),
  "prod/mount.yaml": yamlOf(
    object("apps/v1", "Deployment", "shop", {
      template: { spec: { volumes: [{ name: "images", persistentVolumeClaim: { readOnly: true } }] } },
    }),
  ),
};

export const BASE = {
  "base/kustomization.yaml": "resources: [web.yaml, claim.yaml]\n",
  "base/web.yaml": yamlOf(deployment("web", { claims: ["data"] })),
  "base/claim.yaml": yamlOf(claim("data")),
};

/** The base's only overlay prefixes its names, and has its workload mount another claim. */
export const REPOINTED = {
  ...BASE,
  "prod/kustomization.yaml": "namePrefix: prod-\nresources: [../base, big.yaml]\npatches: [{ path: mount.yaml }]\n",
  "prod/big.yaml": yamlOf(claim("big", { size: "9Gi" })),
  "prod/mount.yaml": yamlOf(
    object("apps/v1", "Deployment", "web", {
      template: { spec: { volumes: [{ name: "data", persistentVolumeClaim: { claimName: "big" } }] } },
    }),
  ),
};

/** Of two claims that are written out for a StatefulSet, the second has no pod. */
export const ADOPTED = { ...LINKED, "db/restored.yaml": yamlOf(claim("state-db-1"), claim("state-db-7")) };
