import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** What all the apps have in common, which is what makes a naive index quadratic. */
export const SHAPES = ["distinct", "one claim name", "one label", "one base", "a kustomization each"];

const repeat = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("");

const head = (apiVersion, kind, name, namespace) =>
  `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: ${name}\n  namespace: ${namespace}\n  labels:\n    app: ${name}\n`;

const APART = (label) => `      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 1
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app: ${label}
`;

export function appFiles({ name, namespace, replicas, claim = name, label = name, mode = "ReadWriteOnce" }) {
  const deployment = `${head("apps/v1", "Deployment", name, namespace)}spec:
  replicas: ${replicas}
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app: ${label}
  template:
    metadata:
      labels:
        app: ${label}
    spec:
${label === name ? "" : APART(label)}      containers:
        - name: main
          image: example.com/${name}:1.0
          env:
${repeat(12, (index) => `            - name: SETTING_${index}\n              value: "value-${index}"\n`)}          volumeMounts:
            - name: data
              mountPath: /data
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: ${claim}
`;
  const rule = (index) => `  - apiGroups: [""]\n    resources: [things${index}]\n    verbs: [get, list, watch]\n`;
  return {
    "deployment.yaml": deployment,
    "claim.yaml": `${head("v1", "PersistentVolumeClaim", claim, namespace)}spec:\n  accessModes: [${mode}]\n  storageClassName: fast\n  resources:\n    requests:\n      storage: 5Gi\n`,
    "service.yaml": `${head("v1", "Service", name, namespace)}spec:\n  selector:\n    app: ${label}\n  ports:\n    - port: 80\n      targetPort: 8080\n`,
    "config.yaml": `${head("v1", "ConfigMap", name, namespace)}data:\n${repeat(40, (index) => `  key-${index}: some configured value ${index}\n`)}`,
    "role.yaml": `${head("rbac.authorization.k8s.io/v1", "Role", name, namespace)}rules:\n${repeat(6, rule)}`,
  };
}

const kustomized = (files) => ({ ...files, "kustomization.yaml": `resources: [${Object.keys(files)}]\n` });

/** Five files an app, and a class. Every tenth app has several replicas on a ReadWriteOnce claim. */
export function writeWorkload(root, apps, shape = "distinct") {
  const write = (folder, files) => {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, folder, name)), { recursive: true });
      writeFileSync(join(root, folder, name), text);
    }
  };
  const storageClass = "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata:\n  name: fast\n";
  write(".", {
    "class.yaml": `${storageClass}provisioner: ebs.csi.aws.com\nvolumeBindingMode: WaitForFirstConsumer\n`,
  });
  const base = appFiles({ name: "app", namespace: "base", replicas: 1 });
  if (shape === "one base") write("base", kustomized(base));

  for (let index = 0; index < apps; index++) {
    const [name, namespace, replicas] = [`app-${index}`, `team-${index % 40}`, index % 10 === 0 ? 3 : 1];
    const shared = { "one claim name": { claim: "data" }, "one label": { label: "web" } }[shape];
    const overlay = `resources: [../../base]\nnamespace: ${namespace}\nnameSuffix: -${index}\nreplicas: [{name: app, count: ${replicas}}]\n`;
    const files =
      shape === "one base" ? { "kustomization.yaml": overlay } : appFiles({ name, namespace, replicas, ...shared });
    write(`${namespace}/${name}`, shape === "a kustomization each" ? kustomized(files) : files);
  }
  return root;
}
