import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { renderDocument } from "../server/src/source/edit/render";
import { BIN, measure } from "./command";
import { repositoryFrom } from "./releases";
import { writeFiles } from "./shapes";

const yamlOf = (...documents) => documents.flat().map(renderDocument).join("---\n");

const CHART = {
  "charts/app/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
  "charts/app/templates/app.yaml": `apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Release.Name }}
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: {{ .Values.size }} } }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  strategy: { type: Recreate }
  selector: { matchLabels: { app: {{ .Release.Name }} } }
  template:
    metadata: { labels: { app: {{ .Release.Name }} } }
    spec:
      containers: [{ name: app, image: "app:{{ .Values.tag }}", volumeMounts: [{ name: data, mountPath: /data }] }]
      volumes: [{ name: data, persistentVolumeClaim: { claimName: {{ .Release.Name }} } }]
`,
};

const RELEASES_PER_NAMESPACE = 5;

const release = (index, values = {}) =>
  yamlOf({
    apiVersion: "helm.toolkit.fluxcd.io/v2",
    kind: "HelmRelease",
    metadata: { name: `app-${index}`, namespace: `team-${Math.floor(index / RELEASES_PER_NAMESPACE)}` },
    spec: {
      chart: { spec: { chart: "./charts/app", sourceRef: { kind: "GitRepository", name: "flux-system" } } },
      values: { tag: "1", size: "1Gi", ...values },
    },
  });

/** A check of many releases, and a plan after an edit of one, each with an empty cache. */
export function measureReach(scratch, count, rounds) {
  const apps = Array.from({ length: count }, (_, index) => [`apps/app-${index}.yaml`, release(index)]);
  const root = repositoryFrom(
    writeFiles(join(scratch, "many"), [...Object.entries(CHART), ...apps]),
    join(scratch, "reach"),
  );
  const after = (values, ...args) =>
    Object.assign([BIN, ...args, root], {
      before() {
        rmSync(process.env.CLAIMCHECK_CACHE, { recursive: true, force: true });
        writeFileSync(join(root, "apps/app-0.yaml"), release(0, values));
      },
    });
  const plan = ["plan", "--since", "HEAD"];
  const [check, ofTag, ofSize] = measure(
    rounds,
    after({}, "check"),
    after({ tag: "2" }, ...plan),
    after({ size: "2Gi" }, ...plan),
  );
  if (!ofSize.stdout.includes("1 to grow")) throw new Error("the grown claim was not found");
  return { check, ofTag, ofSize };
}
